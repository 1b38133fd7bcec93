"""Relaxes ±1 states. The interface is documented on its twin, encogpy.backends.numpy.hopfield.

Fields are computed once, and then only follow the neurons that flip. A tile of states visits one
strip of neurons at a time, so that the strip's weights stay in cache; each state keeps a log of
its flips, and a strip catches up with the log when its turn comes.
"""

import numpy as np

cimport cython
from libc.math cimport fabs, frexp, ldexp

cimport encogpy._core.pool as pool
from simd cimport (
    BYTES, bits_of, ceil_div, load, lowest_bit, magnitude, prefetch, real, round_up, splat, store,
    vec,
)

include "arrays.pxi"
include "exact.pxi"
include "fields.pxi"

cdef enum:
    TILE = 256  # states that share the cost of the tables
    MAX_NEURONS = 1 << 15  # a flip is logged in 16 bits


cdef struct Job:
    const Integers* net
    uint64_t* states  # a bit for each neuron
    Py_ssize_t rows, words, tile
    char* scratch
    Py_ssize_t scratch_size  # for each worker
    signed char* signs  # where the answer goes, unless the job is to relax
    Py_ssize_t max_cycles, log_size
    bint simultaneous
    int64_t* cycles
    unsigned char* stable


cdef struct Log:
    # A ring of 2 * neuron + (1 if it went off). No strip is ever two cycles behind.
    unsigned short* flips
    size_t* seen  # by each strip
    size_t length, before_cycle


cdef inline void follow(vec[whole]* fields, const whole* matrix, size_t flip) noexcept nogil:
    cdef Py_ssize_t v, width = strip_width(matrix)
    cdef const whole* row = matrix + (flip >> 1) * width
    cdef vec[whole] negate = splat(<whole>-(flip & 1))
    for v in range(STRIP):
        fields[v] = fields[v] + ((load(row + v * (width // STRIP)) ^ negate) - negate)


cdef inline uint64_t wavering(
    vec[whole] fields, vec[whole] low, vec[whole] high, uint64_t on
) noexcept nogil:
    """A bit for each neuron that is not sure to stay as it is."""
    return on & ~bits_of(fields > high) | ~on & bits_of(fields > low)


cdef inline void visit(
    const Job* job, Py_ssize_t strip, whole* stored, uint64_t* state, const uint64_t* before,
    Log* log,
) noexcept nogil:
    """Update one strip of one state, in index order. Fields are those of `before`."""
    cdef const Integers* net = job.net
    cdef Py_ssize_t first, width = strip_width(stored), lanes = width // STRIP
    cdef const whole* matrix = <const whole*>net.matrix + strip * net.depth * width
    cdef vec[whole] fields[STRIP]
    cdef vec[whole] high, low
    cdef bint simultaneous = job.simultaneous
    cdef size_t k, flip, ring = job.log_size - 1, length = log.length
    cdef size_t known = log.before_cycle if simultaneous else length
    cdef unsigned short* flips = log.flips
    cdef uint64_t word, on, waiting, unsettled, flipped
    cdef int v, lane, was_on
    for v in range(STRIP):
        fields[v] = load(stored + v * lanes)
    for k in range(log.seen[strip], known):
        follow(&fields[0], matrix, flips[k & ring])
    for v in range(STRIP):
        first = strip * width + v * lanes
        high = load(<const whole*>net.highs + first)
        low = load(<const whole*>net.lows + first)
        word = state[first >> 6]
        on = word >> (first & 63)
        waiting = (<uint64_t>1 << lanes) - 1
        flipped = 0
        while True:
            unsettled = waiting & wavering(fields[v], low, high, on)
            if not unsettled:
                break
            # A flip seldom changes which neurons follow it. Going on as if it had not, and then
            # checking, lets the processor overlap the flips.
            while True:
                lane = lowest_bit(unsettled)
                unsettled &= unsettled - 1
                waiting &= ~<uint64_t>1 << lane
                was_on = on >> lane & 1
                if whole is int and bits_of((fields[v] > low) & (high >= fields[v])) >> lane & 1:
                    if (exact_sign(net, before, first + lane) > 0) == was_on:
                        break
                flipped |= <uint64_t>1 << lane
                state[first >> 6] = word ^ flipped << (first & 63)
                flip = 2 * (first + lane) + was_on
                flips[length & ring] = flip
                length += 1
                if not simultaneous:
                    follow(&fields[0], matrix, flip)
                if not unsettled or unsettled ^ waiting & wavering(fields[v], low, high, on):
                    break
    for v in range(STRIP):
        store(stored + v * lanes, fields[v])
    log.length = length
    log.seen[strip] = known if simultaneous else length


cdef void relax_tile(
    const Job* job, whole* tables, Py_ssize_t start, Py_ssize_t rows
) noexcept nogil:
    cdef Py_ssize_t strips = job.net.strips, words = job.words, width = strip_width(tables)
    cdef whole* fields = tables + TABLE_BYTES // sizeof(whole)
    cdef uint64_t* states = job.states + start * words
    cdef uint64_t* copies = <uint64_t*>(fields + strips * rows * width)
    cdef size_t* seen = <size_t*>(copies + rows * words)
    cdef unsigned short* flips = <unsigned short*>(seen + rows * strips)
    cdef const uint64_t* before = copies if job.simultaneous else states
    cdef Log[TILE] logs
    cdef Py_ssize_t[TILE] moving
    cdef Py_ssize_t cycle, strip, row, k, kept, count = rows
    for row in range(rows):
        logs[row] = Log(flips + row * job.log_size, seen + row * strips, 0, 0)
        moving[row] = row
    for cycle in range(job.max_cycles):
        if job.simultaneous:
            memcpy(copies, states, rows * words * 8)
        for strip in range(strips):
            if cycle == 0:  # as late as can be, so that the flips so far need no following
                start_fields(
                    job.net, strip, fields + strip * rows * width, tables, before, words, rows
                )
                for row in range(rows):
                    logs[row].seen[strip] = 0 if job.simultaneous else logs[row].length
            for k in range(count):
                row = moving[k]
                visit(
                    job, strip, fields + (strip * rows + row) * width,
                    states + row * words, before + row * words, &logs[row],
                )
        kept = 0
        for k in range(count):
            row = moving[k]
            job.cycles[start + row] = cycle + 1
            job.stable[start + row] = logs[row].length == logs[row].before_cycle
            logs[row].before_cycle = logs[row].length
            moving[kept] = row
            kept += not job.stable[start + row]
        count = kept
        if not count:
            break


cdef void sign_tile(
    const Job* job, whole* tables, Py_ssize_t start, Py_ssize_t rows
) noexcept nogil:
    cdef const Integers* net = job.net
    cdef Py_ssize_t strip, row, j, first, count, width = strip_width(tables)
    cdef whole* fields = tables + TABLE_BYTES // sizeof(whole)
    cdef const uint64_t* states = job.states + start * job.words
    cdef const int* odd
    cdef signed char* signs
    cdef int field
    for strip in range(net.strips):
        start_fields(net, strip, fields, tables, states, job.words, rows)
        first = strip * width
        count = min(width, net.targets - first)
        odd = net.odd + first
        for row in range(rows):
            signs = job.signs + (start + row) * net.targets + first
            for j in range(count):
                field = 2 * fields[row * width + j] - odd[j]
                signs[j] = (field > 0) - (field < 0)
            if whole is int:
                for j in range(count):
                    field = 2 * fields[row * width + j] - odd[j]
                    if -net.margins[first + j] < field < net.margins[first + j]:
                        signs[j] = exact_sign(net, states + row * job.words, first + j)


cdef void run_tile(void* shared, Py_ssize_t part, int worker) noexcept nogil:
    cdef const Job* job = <const Job*>shared
    cdef char* scratch = job.scratch + worker * job.scratch_size
    cdef Py_ssize_t start = part * job.tile, rows = min(job.tile, job.rows - start)
    if job.signs != NULL and job.net.item == 2:
        sign_tile(job, <short*>scratch, start, rows)
    elif job.signs != NULL:
        sign_tile(job, <int*>scratch, start, rows)
    elif job.net.item == 2:
        relax_tile(job, <short*>scratch, start, rows)
    else:
        relax_tile(job, <int*>scratch, start, rows)


@cython.final
cdef class Couplings:
    cdef Integers net
    cdef Memory matrix, columns
    cdef object held

    def __cinit__(self, weights, offsets):
        cdef Integers* net = &self.net
        cdef int kind = real_kind(weights.dtype)
        weights, offsets = np.ascontiguousarray(weights), np.array(offsets, np.float64)
        self.held = weights, offsets
        cdef Matrix checked = matrix_of(weights, kind, ANY, ANY)
        net.weights, net.single = checked.data, kind == cnp.NPY_FLOAT
        net.sources, net.targets = checked.rows, checked.columns
        net.offsets = <double*>vector_data(offsets, cnp.NPY_DOUBLE, net.targets, False)
        net.depth = round_up(net.sources, CHUNK)
        cdef Py_ssize_t padded = round_up(net.targets, BAND)
        self.columns = Memory(padded * (sizeof(double) + 5 * sizeof(int)))
        net.sizes = <double*>self.columns.start
        net.odd = <int*>(net.sizes + padded)
        net.margins = net.odd + padded
        net.resting = <char*>(net.odd + 2 * padded)
        net.highs = <char*>(net.odd + 3 * padded)
        net.lows = <char*>(net.odd + 4 * padded)
        self.convert(sizeof(short))
        require_summable(net.sizes, net.targets)
        if not fits_short(net):
            self.convert(sizeof(int))

    cdef int convert(self, Py_ssize_t item) except -1:
        cdef Integers* net = &self.net
        cdef Py_ssize_t bands = ceil_div(net.targets, BAND)
        cdef int workers = pool.workers_for(pool.parts_for(net.sources * net.targets, bands))
        net.item = item
        net.strips = ceil_div(net.targets * item, STRIP_BYTES)
        self.matrix = None
        self.matrix = Memory(net.strips * net.depth * STRIP_BYTES)
        net.matrix = self.matrix.start
        with nogil:
            pool.run(convert_part, net, bands, workers)
        return 0

    cdef object run(self, Job* job, object states, Py_ssize_t row_scratch):
        """Do the job on a copy of the states, packed into bits, and return that."""
        cdef const Integers* net = &self.net
        job.net = net
        job.words = round_up(net.sources, BAND) // 64
        packed = np.zeros((job.rows, 8 * job.words), np.uint8)
        packed[:, :ceil_div(net.sources, 8)] = np.packbits(states, axis=1, bitorder="little")
        job.states = <uint64_t*>matrix_of(packed, cnp.NPY_UINT8, job.rows, ANY).data
        cdef double work = <double>job.rows * net.strips * (net.depth + 200)
        cdef int workers = pool.workers_for(pool.parts_for(work, job.rows))
        cdef Py_ssize_t parts = round_up(ceil_div(job.rows, TILE), workers)
        job.tile = max(1, ceil_div(job.rows, max(1, parts)))
        job.scratch_size = round_up(
            TABLE_BYTES + job.tile * (row_scratch + 8 * job.words), CACHE_LINE
        )
        cdef Memory scratch = Memory(workers * job.scratch_size)
        job.scratch = scratch.start
        with nogil:
            pool.run(run_tile, job, ceil_div(job.rows, job.tile), workers)
        return packed

    def signs(self, states):
        cdef Job job
        job.rows = matrix_of(states, cnp.NPY_BOOL, ANY, self.net.sources).rows
        signs = new_matrix(cnp.NPY_INT8, job.rows, self.net.targets)
        job.signs = <signed char*>matrix_of(signs, cnp.NPY_INT8, ANY, ANY).data
        self.run(&job, states, STRIP_BYTES)
        return signs

    def relax(self, states, Py_ssize_t max_cycles, bint simultaneous):
        cdef Job job
        cdef Py_ssize_t count = self.net.sources
        if count != self.net.targets or count > MAX_NEURONS:
            raise ValueError(f"expected a square matrix of at most {MAX_NEURONS} rows")
        job.rows = matrix_of(states, cnp.NPY_BOOL, ANY, count).rows
        cycles, stable = np.zeros(job.rows, np.int64), np.zeros(job.rows, bool)
        job.cycles = <int64_t*>vector_data(cycles, cnp.NPY_INT64, ANY, True)
        job.stable = <unsigned char*>vector_data(stable, cnp.NPY_BOOL, ANY, True)
        job.signs = NULL
        job.max_cycles, job.simultaneous = max_cycles, simultaneous
        job.log_size = 1
        while job.log_size < count << simultaneous:
            job.log_size *= 2
        packed = self.run(
            &job, states, self.net.strips * (STRIP_BYTES + sizeof(size_t)) + 2 * job.log_size
        )
        states = np.unpackbits(packed, axis=1, count=count, bitorder="little").view(bool)
        return states, cycles, stable
