"""The nearest-unit search, and the sums of the rows that each unit wins.

The interface is documented on its twin, encogpy.backends.numpy.nearest.

|x - w|^2 = |x|^2 + |w|^2 - 2 x.w is a matrix product, and fast, but it cancels badly. So it only
screens: in float32, about the codebook's mean, and less a margin that covers its rounding, it gives
a lower bound for each group of units. Every group that its bound cannot rule out, as a rule just
one, is then measured directly in float64.
"""

import numpy as np

from libc.float cimport FLT_EPSILON
from libc.math cimport INFINITY, NAN, sqrt

cimport encogpy._core.pool as pool
from simd cimport (
    BLOCK_ROWS, BYTES, MAX_LANES, ceil_div, fma, index_of_least, lanes_of, larger, load, load_first,
    magnitude, real, round_up, select, smaller, splat, store, store_first, total, transpose, vec,
)

include "arrays.pxi"
include "copies.pxi"

cdef enum:
    GROUP = 8  # units
    VECTORS = 3  # of rows in a panel; times GROUP, or half of it, they fill the registers
    SINGLES = BYTES // 4
    DOUBLES = BYTES // 8
    PANEL = VECTORS * SINGLES
    FEW_ROWS = 12  # below this, preparing the screen costs more than it saves

cdef double LARGEST = 1e150  # its square, summed over any number of inputs, is finite

include "screen.pxi"


cdef struct Search:
    Matrix rows
    Py_ssize_t inputs, groups, parts
    int ranks
    bint single, screened
    double* units  # [group, input, unit]; the last group is filled with units at infinity
    Screen screen
    char* scratch
    Py_ssize_t scratch_size  # for each worker
    cnp.npy_intp* winners
    double* distances


cdef struct Ranking:
    double squares[2]
    Py_ssize_t units[2]


cdef bint pack(Search* search, const Matrix* codebook, const real* values) noexcept nogil:
    """Copy the codebook into groups. False if a weight is not finite, or too large."""
    cdef Py_ssize_t group, i, u, size, step = codebook.row_step
    cdef const real* source
    cdef double* out = search.units
    cdef vec[double] zero = splat(<double>0), one = splat(<double>1), bad = zero
    for group in range(search.groups):
        size = min(<Py_ssize_t>GROUP, codebook.rows - group * GROUP)
        for i in range(search.inputs):
            source = values + group * GROUP * step + i * codebook.column_step
            if size == GROUP and step == 1:
                for u in range(GROUP):
                    out[u] = source[u]
            else:
                for u in range(size):
                    out[u] = source[u * step]
            for u in range(GROUP // DOUBLES):
                bad = select(magnitude(load(out + u * DOUBLES)) <= splat(LARGEST), bad, one)
            for u in range(size, GROUP):
                out[u] = INFINITY
            out += GROUP
    return total(bad) == 0


cdef inline void add_squares(vec[double]* sums, const double* units, double value) noexcept nogil:
    cdef vec[double] gap, x = splat(value)
    cdef int v
    for v in range(GROUP // DOUBLES):
        gap = select(x == x, x - load(units + v * DOUBLES), splat(<double>0))
        sums[v] = fma(gap, gap, sums[v])


cdef inline bint beats(double square, Py_ssize_t unit, Ranking* best, int rank) noexcept nogil:
    return square < best.squares[rank] or (square == best.squares[rank] and unit < best.units[rank])


cdef inline void measure_group(
    const Search* search, Py_ssize_t group, const real* row, Py_ssize_t step, Ranking* best,
    int ranks,
) noexcept nogil:
    """Enter a group's units in the ranking of a row, whose values are `step` apart."""
    cdef const double* units = search.units + group * search.inputs * GROUP
    cdef vec[double] even[GROUP]
    cdef vec[double] odd[GROUP]
    cdef double squares[GROUP]
    cdef Py_ssize_t i, place, unit
    cdef int v, _rank
    for v in range(GROUP // DOUBLES):
        even[v] = odd[v] = splat(<double>0)
    for i in range(search.inputs // 2):
        add_squares(even, units + 2 * i * GROUP, row[2 * i * step])
        add_squares(odd, units + (2 * i + 1) * GROUP, row[(2 * i + 1) * step])
    if search.inputs % 2:
        add_squares(even, units + (search.inputs - 1) * GROUP, row[(search.inputs - 1) * step])
    for v in range(GROUP // DOUBLES):
        store(&squares[v * DOUBLES], even[v] + odd[v])
    for _rank in range(ranks):
        place = index_of_least(<const double*>squares, GROUP)
        unit = group * GROUP + place
        if beats(squares[place], unit, best, 0):
            best.squares[1], best.units[1] = best.squares[0], best.units[0]
            best.squares[0], best.units[0] = squares[place], unit
        elif ranks == 2 and beats(squares[place], unit, best, 1):
            best.squares[1], best.units[1] = squares[place], unit
        squares[place] = INFINITY


cdef inline bint is_blank(const real* row, Py_ssize_t step, Py_ssize_t inputs) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(inputs):
        if row[i * step] == row[i * step]:
            return False
    return True


cdef inline void rank_panel(
    const Search* search, const real* panel, const Bounds* bounds, Py_ssize_t start, int ranks
) noexcept nogil:
    cdef Py_ssize_t lane, group, likeliest
    cdef Ranking best
    cdef double cutoff
    cdef int rank
    cdef const real* row
    cdef Py_ssize_t step = 1 if search.rows.column_step == 1 else PANEL
    for lane in range(min(<Py_ssize_t>PANEL, search.rows.rows - start)):
        row = panel + lane
        if step == 1:  # in one piece, the caller's row takes less of the cache
            row = <const real*>search.rows.data + (start + lane) * search.rows.row_step
        best.squares[0] = best.squares[1] = INFINITY
        best.units[0] = best.units[1] = 0
        if search.screened:
            likeliest = min(<Py_ssize_t>bounds.likeliest[lane], search.groups - 1)
            measure_group(search, likeliest, row, step, &best, ranks)
            cutoff = cutoff_for(&search.screen, bounds, lane, best.squares[ranks - 1])
            if not bounds.others[lane] > cutoff:
                for group in range(search.groups):
                    if not bounds.groups[group * PANEL + lane] > cutoff and group != likeliest:
                        measure_group(search, group, row, step, &best, ranks)
                        cutoff = cutoff_for(&search.screen, bounds, lane, best.squares[ranks - 1])
        else:
            for group in range(search.groups):
                measure_group(search, group, row, step, &best, ranks)
        if best.squares[0] == 0 and is_blank(row, step, search.inputs):
            best.squares[0] = NAN
        search.distances[start + lane] = sqrt(best.squares[0])
        for rank in range(ranks):
            search.winners[(start + lane) * ranks + rank] = best.units[rank]


cdef void search_panels(const Search* search, Py_ssize_t part, real* panel) noexcept nogil:
    cdef float* centred = <float*>(panel + search.inputs * PANEL)
    cdef Py_ssize_t index, panels = ceil_div(search.rows.rows, PANEL)
    cdef Bounds bounds
    bounds.groups = centred + 2 * search.inputs * PANEL
    for index in range(
        pool.share(panels, search.parts, part), pool.share(panels, search.parts, part + 1)
    ):
        gather_rows(panel, PANEL, &search.rows, index * PANEL)
        if search.screened:
            screen_panel(&search.screen, panel, centred, &bounds)
        if search.ranks == 1:
            rank_panel(search, panel, &bounds, index * PANEL, 1)
        else:
            rank_panel(search, panel, &bounds, index * PANEL, 2)


cdef void search_part(void* job, Py_ssize_t part, int worker) noexcept nogil:
    cdef const Search* search = <Search*>job
    cdef char* scratch = search.scratch + worker * search.scratch_size
    if search.single:
        search_panels(search, part, <float*>scratch)
    else:
        search_panels(search, part, <double*>scratch)


def nearest(codebook, rows, int ranks=1):
    cdef int kind = real_kind(codebook.dtype), row_kind = real_kind(rows.dtype)
    cdef Matrix book = matrix_of(codebook, kind, ANY, ANY)
    if not (1 <= ranks <= min(2, book.rows) and book.columns):
        raise ValueError(f"cannot rank {ranks} of {book.rows} units with {book.columns} inputs")
    cdef Search search
    search.rows = matrix_of(rows, row_kind, ANY, book.columns)
    search.single = row_kind == cnp.NPY_FLOAT
    search.inputs = book.columns
    search.groups = ceil_div(book.rows, GROUP)
    search.ranks = ranks
    search.screened = search.rows.rows >= FEW_ROWS and can_screen(search.groups, search.inputs)

    winners = new_matrix(cnp.NPY_INTP, search.rows.rows, ranks)
    distances = np.empty(search.rows.rows)
    search.winners = <cnp.npy_intp*>cnp.PyArray_DATA(<cnp.ndarray>winners)
    search.distances = <double*>cnp.PyArray_DATA(<cnp.ndarray>distances)
    cdef Memory units = Memory(int(search.groups) * search.inputs * GROUP * sizeof(double))
    cdef Memory screen = Memory(screen_size(search.groups, search.inputs) * search.screened)
    search.units = <double*>units.start

    cdef Py_ssize_t panels = ceil_div(search.rows.rows, PANEL)
    cdef double work = <double>(search.inputs + 2) * (search.groups * GROUP * VECTORS + 4 * PANEL)
    search.parts = pool.parts_for(panels * work, panels)
    cdef int workers = pool.workers_for(search.parts)
    search.scratch_size = round_up((16 * search.inputs + 4 * search.groups) * PANEL, CACHE_LINE)
    cdef Memory scratch = Memory(int(workers) * search.scratch_size)
    search.scratch = scratch.start

    cdef bint sound
    with nogil:
        if kind == cnp.NPY_FLOAT:
            sound = pack(&search, &book, <float*>book.data)
        else:
            sound = pack(&search, &book, <double*>book.data)
        if sound:
            if search.screened:
                prepare_screen(&search.screen, screen.start, search.units, book.rows, book.columns)
            pool.run(search_part, &search, search.parts, workers)
    if not sound:
        raise ValueError(f"the codebook must be finite, and no larger than {LARGEST:g}")
    return winners, distances


cdef struct Tally:
    Matrix rows
    const cnp.npy_intp* winners
    double* sums
    double* counts
    Py_ssize_t parts
    bint single


cdef inline void tally_columns(
    const Tally* tally, const real* values, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t step
) noexcept nogil:
    """Add to the sums, and take the missing values from counts that start with none missing."""
    cdef Py_ssize_t index, i, place
    cdef const real* row
    cdef double* sums
    cdef int gaps
    for index in range(tally.rows.rows):
        row = values + index * tally.rows.row_step
        place = tally.winners[index] * tally.rows.columns
        sums = tally.sums + place
        gaps = 0
        for i in range(start, stop):
            gaps |= row[i * step] != row[i * step]
        if not gaps:
            for i in range(start, stop):
                sums[i] += row[i * step]
            continue
        for i in range(start, stop):
            if row[i * step] == row[i * step]:
                sums[i] += row[i * step]
            else:
                tally.counts[place + i] -= 1


cdef void tally_range(
    const Tally* tally, const real* values, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    if tally.rows.column_step == 1:  # which the compiler vectorises
        tally_columns(tally, values, start, stop, 1)
    else:
        tally_columns(tally, values, start, stop, tally.rows.column_step)


cdef void tally_part(void* job, Py_ssize_t part, int _worker) noexcept nogil:
    # Parts are columns, so each sum is taken in the rows' order whatever the thread count.
    cdef const Tally* tally = <Tally*>job
    cdef Py_ssize_t start = pool.share(tally.rows.columns, tally.parts, part)
    cdef Py_ssize_t stop = pool.share(tally.rows.columns, tally.parts, part + 1)
    if tally.single:
        tally_range(tally, <float*>tally.rows.data, start, stop)
    else:
        tally_range(tally, <double*>tally.rows.data, start, stop)


def tally(rows, winners, Py_ssize_t units):
    cdef Tally job
    cdef int kind = real_kind(rows.dtype)
    job.rows = matrix_of(rows, kind, ANY, ANY)
    job.single = kind == cnp.NPY_FLOAT
    owned = np.array(winners)  # so that no other thread can change them once they are checked
    job.winners = <cnp.npy_intp*>vector_data(owned, cnp.NPY_INTP, job.rows.rows, False)
    totals = np.zeros((2, units, job.rows.columns))
    cdef Py_ssize_t index, winner
    cdef Memory memory = Memory(int(units) * sizeof(double))
    cdef double* hits = <double*>memory.start
    for index in range(job.rows.rows):
        winner = job.winners[index]
        if not 0 <= winner < units:
            raise ValueError(f"winners must be from 0 to {units - 1}")
        hits[winner] += 1
    job.sums = <double*>cnp.PyArray_DATA(<cnp.ndarray>totals)
    job.counts = job.sums + units * job.rows.columns
    job.parts = pool.parts_for(<double>job.rows.rows * job.rows.columns, job.rows.columns // 256)
    with nogil:
        for index in range(units):
            fill(job.counts + index * job.rows.columns, hits[index], job.rows.columns)
        pool.run(tally_part, &job, job.parts, pool.workers_for(job.parts))
    return totals
