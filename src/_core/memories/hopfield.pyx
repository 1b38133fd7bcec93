"""Relaxes ±1 states. The interface is documented on its twin, encogpy.backends.numpy.hopfield."""

import numpy as np

cimport cython
from libc.math cimport fabs, frexp, ldexp
from libc.string cimport memchr

cimport encogpy._core.pool as pool
from simd cimport (
    BYTES, bits_of, ceil_div, load, lowest_bit, masked, prefetch, real, round_up, splat, store, vec,
)

include "../common/arrays.pxi"
include "bits.pxi"
include "exact.pxi"
include "fields.pxi"

cdef enum:
    TILE = 256  # states that share the cost of the tables
    MAX_NEURONS = 1 << 15  # a flip is logged in 16 bits


cdef struct Job:
    const IntegerWeights* net
    const IntegerWeights* back  # a BAM's weights in the other direction; or NULL
    unsigned char* states  # booleans
    Py_ssize_t rows, columns, tile
    Py_ssize_t words, back_words  # 64-bit words that hold the source states of `net` and `back`
    char* scratch
    Py_ssize_t scratch_size  # for each worker
    Py_ssize_t max_cycles, log_size
    bint simultaneous
    int64_t* cycles
    unsigned char* stable


include "flips.pxi"


cdef void update_layer(
    const IntegerWeights* net, whole* tables, const uint64_t* sources, uint64_t* targets,
    Py_ssize_t words, Py_ssize_t rows, unsigned char* stable,
) noexcept nogil:
    """Give each target the sign of its field, unless that is zero. Rows are `words` apart."""
    cdef Py_ssize_t strip, row, half, start, width = strip_width(tables)
    cdef whole* fields = tables + TABLE_BYTES // sizeof(whole)
    cdef uint64_t* word
    cdef uint64_t before, after, ties, doubts, every = <uint64_t>-1 >> max(0, 64 - width)
    cdef vec[whole]* vectors
    cdef int lane, sign
    for strip in range(net.strips):
        start_fields(net, strip, fields, tables, sources, words, rows)
        for half in range(ceil_div(width, 64)):
            start = strip * width + 64 * half
            for row in range(rows):
                vectors = <vec[whole]*>(fields + row * width + 64 * half)
                word = targets + row * words + (start >> 6)
                before = word[0] >> (start & 63) & every
                after = above(vectors, <const whole*>net.highs + start, 0)
                ties = doubts = above(vectors, <const whole*>net.floors + start, 0) & ~after
                while whole is int and doubts:
                    lane, doubts = lowest_bit(doubts), doubts & doubts - 1
                    if net.margins[start + lane]:
                        sign = exact_sign(net, sources + row * words, start + lane)
                        after |= <uint64_t>(sign > 0) << lane
                        ties ^= <uint64_t>(sign != 0) << lane
                after |= before & ties
                word[0] ^= (before ^ after) << (start & 63)
                stable[row] &= before == after


cdef void exchange_tile(
    const Job* job, char* tables, uint64_t* states, Py_ssize_t start, Py_ssize_t rows
) noexcept nogil:
    """Update the two layers of a BAM in turn, until a cycle changes neither."""
    cdef const IntegerWeights* nets[2]
    cdef uint64_t* sides[2]
    cdef unsigned char* stable = job.stable + start
    cdef Py_ssize_t _cycle, row, words = job.words + job.back_words
    cdef int k
    nets[0], nets[1], sides[0], sides[1] = job.net, job.back, states, states + job.words
    for _cycle in range(job.max_cycles):
        for row in range(rows):
            job.cycles[start + row] += not stable[row]
            stable[row] = True
        for k in range(2):
            if nets[k].item == 2:
                update_layer(nets[k], <short*>tables, sides[k], sides[1 - k], words, rows, stable)
            else:
                update_layer(nets[k], <int*>tables, sides[k], sides[1 - k], words, rows, stable)
        if memchr(stable, False, rows) == NULL:
            break


cdef void run_tile(void* shared, Py_ssize_t part, int worker) noexcept nogil:
    cdef const Job* job = <const Job*>shared
    cdef Py_ssize_t row, words = job.words + job.back_words, first = job.net.sources
    cdef Py_ssize_t start = part * job.tile, rows = min(job.tile, job.rows - start)
    cdef uint64_t* bits = <uint64_t*>(job.scratch + worker * job.scratch_size)
    cdef char* tables = <char*>bits + round_up(8 * job.tile * words, CACHE_LINE)
    cdef unsigned char* on = job.states + start * job.columns
    memset(bits, 0, 8 * rows * words)
    for row in range(rows):
        pack(bits + row * words, on + row * job.columns, first)
        pack(bits + row * words + job.words, on + row * job.columns + first, job.columns - first)
    if job.back != NULL:
        exchange_tile(job, tables, bits, start, rows)
    elif job.net.item == 2:
        relax_tile(job, <short*>tables, bits, start, rows)
    else:
        relax_tile(job, <int*>tables, bits, start, rows)
    for row in range(rows):
        unpack(bits + row * words, on + row * job.columns, first)
        unpack(bits + row * words + job.words, on + row * job.columns + first, job.columns - first)


@cython.final
cdef class Couplings:
    cdef IntegerWeights net
    cdef Memory matrix, columns
    cdef object held

    def __cinit__(self, weights, offsets):
        cdef IntegerWeights* net = &self.net
        cdef int kind = kind_of(weights)
        weights, offsets = np.ascontiguousarray(weights), np.array(offsets, np.float64)
        self.held = weights, offsets
        cdef Matrix checked = matrix_of(weights, kind, ANY, ANY)
        net.weights, net.single = checked.data, kind == cnp.NPY_FLOAT
        net.sources, net.targets = checked.rows, checked.columns
        net.offsets = <double*>vector_data(offsets, cnp.NPY_DOUBLE, net.targets, False)
        net.depth = round_up(net.sources, CHUNK)
        cdef Py_ssize_t padded = round_up(net.targets, BAND)
        self.columns = Memory(padded * (sizeof(double) + 6 * sizeof(int)) + padded // BAND)
        net.sizes = <double*>self.columns.start
        net.odd = <int*>(net.sizes + padded)
        net.margins = net.odd + padded
        net.resting = <char*>(net.odd + 2 * padded)
        net.highs = <char*>(net.odd + 3 * padded)
        net.lows = <char*>(net.odd + 4 * padded)
        net.floors = <char*>(net.odd + 5 * padded)
        net.failed = <char*>(net.odd + 6 * padded)
        if not (self.convert(sizeof(short)) or self.convert(sizeof(int))):
            require_summable(net.sizes, net.targets)

    cdef int convert(self, Py_ssize_t item) except -1:
        """Whether the weights fit integers of that size."""
        cdef IntegerWeights* net = &self.net
        cdef Py_ssize_t bands = ceil_div(net.targets, BAND)
        cdef int workers = pool.workers_for(pool.parts_for(net.sources * net.targets, bands))
        net.item = item
        net.strips = ceil_div(net.targets * item, STRIP_BYTES)
        self.matrix = None
        self.matrix = Memory(net.strips * net.depth * STRIP_BYTES)
        net.matrix = self.matrix.start
        with nogil:
            pool.run(convert_part, net, bands, workers)
        return not any(net.failed[:bands])

    cdef object run(self, Job* job, object states, Py_ssize_t row_scratch):
        cdef const IntegerWeights* net = &self.net
        job.net, job.words = net, round_up(net.sources, BAND) // 64
        job.rows = matrix_of(states, cnp.NPY_BOOL, ANY, job.columns).rows
        job.states = <unsigned char*>rows_data(states, cnp.NPY_BOOL, job.rows, job.columns)
        cycles = cnp.PyArray_ZEROS(1, <cnp.npy_intp*>&job.rows, cnp.NPY_INT64, False)
        stable = cnp.PyArray_ZEROS(1, <cnp.npy_intp*>&job.rows, cnp.NPY_BOOL, False)
        job.cycles = <int64_t*>cnp.PyArray_DATA(<cnp.ndarray>cycles)
        job.stable = <unsigned char*>cnp.PyArray_DATA(<cnp.ndarray>stable)
        cdef double work = <double>job.rows * net.strips * (net.depth + 200)
        cdef int workers = pool.workers_for(pool.parts_for(work, job.rows))
        cdef Py_ssize_t parts = round_up(ceil_div(job.rows, TILE), workers)
        job.tile = max(1, ceil_div(job.rows, max(1, parts)))
        row_scratch += 16 * (job.words + job.back_words)
        job.scratch_size = round_up(TABLE_BYTES + job.tile * row_scratch + CACHE_LINE, CACHE_LINE)
        cdef Memory scratch = Memory(workers * job.scratch_size)
        job.scratch = scratch.start
        with nogil:
            pool.run(run_tile, job, ceil_div(job.rows, job.tile), workers)
        return cycles, stable

    def relax(self, states, Py_ssize_t max_cycles, bint simultaneous):
        cdef Job job
        job.columns, job.back_words = self.net.sources, 0
        job.back = NULL
        if job.columns != self.net.targets or job.columns > MAX_NEURONS:
            raise ValueError(f"expected a square matrix of at most {MAX_NEURONS} rows")
        job.max_cycles, job.simultaneous = max_cycles, simultaneous
        job.log_size = 1
        while job.log_size < job.columns << simultaneous:
            job.log_size *= 2
        return self.run(
            &job, states, self.net.strips * (STRIP_BYTES + sizeof(size_t)) + 2 * job.log_size
        )

    def exchange(self, states, Py_ssize_t max_cycles, Couplings back not None):
        cdef Job job
        if (back.net.sources, back.net.targets) != (self.net.targets, self.net.sources):
            raise ValueError(f"expected {self.net.targets} by {self.net.sources} weights back")
        job.columns, job.max_cycles = self.net.sources + self.net.targets, max_cycles
        job.back, job.back_words = &back.net, round_up(self.net.targets, BAND) // 64
        return self.run(&job, states, STRIP_BYTES)


ctypedef fused number:
    float
    double
    int64_t


cdef bint compare(
    unsigned char* on, const number* values, Py_ssize_t count, int off
) noexcept nogil:
    cdef Py_ssize_t k
    cdef unsigned char is_on, faults = 0
    for k in range(count):
        on[k] = is_on = values[k] == 1
        faults |= is_on == (values[k] == off)
    return not faults


def booleans(values, int off):
    cdef int kind = values.dtype.num
    if kind != cnp.NPY_FLOAT and kind != cnp.NPY_INT64:
        kind = cnp.NPY_DOUBLE
    cdef cnp.ndarray given = cnp.PyArray_FROM_OTF(
        values, kind, cnp.NPY_ARRAY_IN_ARRAY | cnp.NPY_ARRAY_FORCECAST
    )
    on = cnp.PyArray_EMPTY(cnp.PyArray_NDIM(given), cnp.PyArray_DIMS(given), cnp.NPY_BOOL, False)
    cdef unsigned char* out = <unsigned char*>cnp.PyArray_DATA(<cnp.ndarray>on)
    cdef void* data = cnp.PyArray_DATA(given)
    cdef Py_ssize_t count = cnp.PyArray_SIZE(<cnp.ndarray>on)
    if kind == cnp.NPY_FLOAT:
        return on if compare(out, <float*>data, count, off) else None
    if kind == cnp.NPY_DOUBLE:
        return on if compare(out, <double*>data, count, off) else None
    return on if compare(out, <int64_t*>data, count, off) else None
