"""Gibbs sampling. The interface is documented on its twin, encogpy.backends.numpy.boltzmann.

Each chain keeps all its fields, and adds a row of weights to them only when a neuron flips. A
decision so close that the rounding gathered in that way could turn it is made exactly.
"""

import numpy as np

cimport cython
from libc.math cimport fabs

cimport encogpy._core.pool as pool
from simd cimport BYTES, ceil_div, fma, load, log, round_up, splat, store, vec

include "../common/arrays.pxi"
include "bits.pxi"
include "exact.pxi"

cdef enum:
    LANES = BYTES // 8
    DRAWS = 128  # random numbers made at a time
    MAX_UPDATES = 1 << 24  # in one call; each may add 2^-53 of a neuron's size to its rounding


cdef struct Job:
    const double* weights  # rows of `width`
    const double* thresholds
    const double* sizes
    Py_ssize_t neurons, width
    double temperature
    const int64_t* free
    Py_ssize_t free_count
    bint in_order
    Py_ssize_t first, updates
    Py_ssize_t chains, parts
    unsigned char* states
    const uint64_t* keys
    int64_t* tallies
    double* fields  # for each worker
    Py_ssize_t fields_step


cdef inline uint64_t splitmix(uint64_t key, uint64_t step) noexcept nogil:
    cdef uint64_t z = key + (step + 1) * 0x9E3779B97F4A7C15ULL
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9ULL
    z = (z ^ z >> 27) * 0x94D049BB133111EBULL
    return z ^ z >> 31


cdef inline void draw(
    const Job* job, uint64_t key, Py_ssize_t step, int count, unsigned int* picks, double* noise
) noexcept nogil:
    """For each update, a place in `free` and a logistic variate."""
    cdef uint64_t bits, choices = job.free_count
    cdef vec[double] uniform
    cdef int k
    for k in range(round_up(count, LANES)):
        bits = splitmix(key, step + k)
        picks[k] = (bits >> 32) * choices >> 32
        noise[k] = <unsigned int>bits + 0.5
    for k in range(ceil_div(count, LANES)):
        uniform = load(noise + k * LANES)
        store(noise + k * LANES, log(uniform / (splat(<double>4294967296.0) - uniform)))
    if job.in_order:
        bits = step % choices
        for k in range(count):
            picks[k] = bits
            bits = bits + 1 if bits + 1 < choices else 0


cdef inline void add_row(
    const Job* job, double* fields, Py_ssize_t source, double sign
) noexcept nogil:
    cdef const double* row = job.weights + source * job.width
    cdef Py_ssize_t _v
    for _v in range(job.width // LANES):
        store(fields, fma(splat(sign), load(row), load(fields)))
        fields += LANES
        row += LANES


cdef bint decide_exactly(
    const Job* job, const unsigned char* state, Py_ssize_t target, double noise
) noexcept nogil:
    cdef ExactSum gap
    cdef Py_ssize_t i
    start_sum(&gap)
    add_term(&gap, -job.thresholds[target])
    add_term(&gap, -job.temperature * noise)
    for i in range(job.neurons):
        if state[i]:
            add_term(&gap, job.weights[i * job.width + target])
    cdef int sign = sign_of_sum(&gap)
    return sign > 0 if sign else noise < 0


cdef void run_chain(const Job* job, Py_ssize_t chain, double* fields) noexcept nogil:
    cdef unsigned char* state = job.states + chain * job.neurons
    cdef unsigned int[DRAWS] picks
    cdef double[DRAWS] noise
    cdef Py_ssize_t j, block
    cdef int k, count
    cdef double gap
    cdef bint on
    for j in range(job.neurons):
        fields[j] = -job.thresholds[j]
    for j in range(job.neurons):
        if state[j]:
            add_row(job, fields, j, 1)
    for block in range(ceil_div(job.updates, DRAWS)):
        count = min(<Py_ssize_t>DRAWS, job.updates - block * DRAWS)
        draw(job, job.keys[chain], job.first + block * DRAWS, count, picks, noise)
        for k in range(count):
            j = job.free[picks[k]]
            gap = fields[j] - job.temperature * noise[k]
            on = gap > 0
            if fabs(gap) <= job.sizes[j] * 1e-8:
                on = decide_exactly(job, state, j, noise[k])
            if on != state[j]:
                state[j] = on
                add_row(job, fields, j, 2 * on - 1)
            if job.tallies != NULL:
                job.tallies[chain * job.neurons + j] += 2 * on - 1


cdef void run_part(void* shared, Py_ssize_t part, int worker) noexcept nogil:
    cdef const Job* job = <const Job*>shared
    cdef Py_ssize_t chain
    for chain in range(
        pool.share(job.chains, job.parts, part), pool.share(job.chains, job.parts, part + 1)
    ):
        run_chain(job, chain, job.fields + worker * job.fields_step)


@cython.final
cdef class Sampler:
    cdef Job job
    cdef Memory weights
    cdef object held

    def __cinit__(self, weights, thresholds, double temperature, free, bint in_order):
        cdef Job* job = &self.job
        thresholds, free = np.array(thresholds, np.float64), np.array(free, np.int64)
        sizes = np.abs(thresholds)
        self.held = thresholds, free, sizes
        job.thresholds = <double*>vector_data(thresholds, cnp.NPY_DOUBLE, ANY, False)
        job.free = <int64_t*>vector_data(free, cnp.NPY_INT64, ANY, False)
        job.neurons, job.free_count = len(thresholds), len(free)
        job.temperature, job.in_order = temperature, in_order
        cdef Py_ssize_t i, j
        for i in range(job.free_count):
            if not 0 <= job.free[i] < job.neurons:
                raise ValueError(f"there is no neuron {job.free[i]}")

        weights = np.ascontiguousarray(weights, np.float64)
        cdef Matrix given = matrix_of(weights, cnp.NPY_DOUBLE, job.neurons, job.neurons)
        job.width = round_up(job.neurons, LANES)
        self.weights = Memory(job.neurons * job.width * sizeof(double))
        cdef double* copy = <double*>self.weights.start
        cdef double* summed = <double*>vector_data(sizes, cnp.NPY_DOUBLE, ANY, True)
        with nogil:
            for i in range(given.rows):
                for j in range(given.rows):
                    copy[i * job.width + j] = (<double*>given.data)[i * given.rows + j]
                    summed[j] += fabs(copy[i * job.width + j])
        job.weights, job.sizes = copy, summed
        require_summable(job.sizes, job.neurons)

    def advance(self, states, keys, Py_ssize_t first, Py_ssize_t updates, tallies=None):
        cdef Job job = self.job
        job.keys = <uint64_t*>vector_data(keys, cnp.NPY_UINT64, ANY, False)
        job.chains = len(keys)
        job.states = <unsigned char*>rows_data(states, cnp.NPY_BOOL, job.chains, job.neurons)
        job.tallies = NULL
        if tallies is not None:
            job.tallies = <int64_t*>rows_data(tallies, cnp.NPY_INT64, job.chains, job.neurons)
        if not 0 <= updates <= MAX_UPDATES:
            raise ValueError(f"expected 0 to {MAX_UPDATES} updates, got {updates}")
        job.first, job.updates = first, updates if job.free_count else 0
        job.parts = pool.parts_for(
            <double>job.chains * (updates + job.neurons) * (10 + job.width // LANES), job.chains
        )
        cdef int workers = pool.workers_for(job.parts)
        job.fields_step = job.width + 4096 // 8  # a page apart, so that workers share no lines
        cdef Memory scratch = Memory(workers * job.fields_step * sizeof(double))
        job.fields = <double*>scratch.start
        with nogil:
            pool.run(run_part, &job, job.parts, workers)
