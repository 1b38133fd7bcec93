"""The nearest-unit search, and the sums of the rows that each unit wins.

The interface is documented on its twin, encogpy.backends.numpy.nearest.

|x - w|^2 = |x|^2 + |w|^2 - 2 x.w is a matrix product, and fast, but it cancels badly. So it only
screens, for which 16 bits are enough, at twice the rate of float32. The units that it cannot rule
out, as a rule one or one group, are then measured directly in float64.
"""

import numpy as np

from libc.float cimport FLT_MAX
from libc.limits cimport INT_MAX
from libc.math cimport INFINITY, NAN, sqrt
from libc.stdint cimport uint64_t
from libc.string cimport memcpy

cimport encogpy._core.pool as pool
from simd cimport (
    BYTES, MAX_LANES, add_pairs, bits_of, can_fuse_pairs, ceil_div, count_bits, fma,
    fuse_pairs, greatest, index_of_least, lanes_of, larger, load, load_doubles, load_first,
    lowest_bit, magnitude, masked, pair_of, prefetch, real, round_up, select, smaller, splat, store,
    store_first, to_floats, to_ints, to_singles, total, transpose, vec,
)
from simd cimport sqrt as roots

include "../../common/arrays.pxi"
include "../../common/copies.pxi"
include "../../common/signals.pxi"

cdef enum:
    GROUP = 8  # units
    VECTORS = 3  # of rows in a panel; times GROUP, or half of it, they fill the registers
    SINGLES = BYTES // 4
    DOUBLES = BYTES // 8
    PANEL = VECTORS * SINGLES
    NARROW = 32  # inputs
    FEW_ROWS = 8  # below this, preparing the screen costs more than it saves

cdef double LARGEST = 1e150  # its square, summed over any number of inputs, is finite

include "squares.pxi"
include "rounding.pxi"
include "screen.pxi"
include "tally.pxi"


cdef struct Search:
    Matrix rows
    Matrix codebook  # contiguous along the units if the span is GROUP, else along the inputs
    Py_ssize_t spans, parts
    int ranks
    bint single_rows, single_units, wide, screened
    Screen screen
    double* points  # [unit, input], padded to pairs, if the map is small enough; or NULL
    char* scratch
    Py_ssize_t scratch_size  # for each worker
    cnp.npy_intp* winners
    double* distances
    Watch watch


cdef struct Workspace:
    void* values  # a panel of rows or units, as they came
    Panel panel
    Candidates candidates


cdef Py_ssize_t lay_out(Workspace* space, const Search* search, char* start) noexcept nogil:
    """Divide the memory at `start`, unless it is NULL, among the buffers. Returns their size."""
    cdef Py_ssize_t pairs = search.screen.pairs, line = PANEL * sizeof(int)
    cdef bint copied = search.rows.rows >= FEW_ROWS or search.rows.column_step != 1
    cdef Py_ssize_t copies = 4 * pairs * copied, lines = copies, units = search.screen.padded
    if search.screened:
        lines += 4 * pairs + units // PANEL + units // GROUP + units * (search.screen.span == 1)
    cdef Py_ssize_t size = round_up(lines * line + 16 * search.spans, CACHE_LINE)
    if start == NULL:
        return size
    space.values = start
    if search.screened:
        space.panel.centred = <float*>(start + copies * line)
        space.panel.pairs = <int*>space.panel.centred + 2 * pairs * PANEL
        space.panel.gaps = space.panel.pairs + pairs * PANEL
        space.candidates.constants = space.panel.gaps + pairs * PANEL
        space.candidates.minima = space.candidates.constants + units
        space.candidates.scores = space.candidates.minima + units // GROUP * PANEL
    space.candidates.rows = <uint64_t*>(start + lines * line)
    space.candidates.spans = <Py_ssize_t*>(space.candidates.rows + search.spans)
    return size


include "ranking.pxi"


cdef void search_panel(
    const Search* search, Workspace* space, real* scratch, const stored* codebook, Py_ssize_t start
) noexcept nogil:
    cdef const Matrix* given = &search.rows
    cdef const real* rows = <const real*>given.data + start * given.row_step
    cdef Py_ssize_t span, step = given.row_step
    cdef Candidates* candidates = &space.candidates
    if search.points != NULL and search_small_map(search, scratch, start):
        return
    if search.screened:
        centre_panel(&search.screen, given, start, scratch, &space.panel)
        screen_panel(&search.screen, &space.panel, search.ranks, candidates)
        if candidates.bits > PANEL * (search.ranks + 1 + search.spans // 5):
            screen_finely(
                &search.screen, <const real*>scratch, &search.codebook, codebook, search.ranks,
                candidates, space.panel.has_gaps,
            )
    else:
        candidates.count = search.spans
        for span in range(search.spans):
            candidates.spans[span], candidates.rows[span] = span, <uint64_t>-1
    if given.column_step != 1:
        copy_transposed(
            scratch, given.columns, rows, given.column_step, step, given.columns,
            min(<Py_ssize_t>PANEL, given.rows - start),
        )
        rows, step = scratch, given.columns
    rank_panel(search, candidates, rows, step, codebook, start)


cdef void search_part(void* job, Py_ssize_t part, int worker) noexcept nogil:
    cdef Search* search = <Search*>job
    cdef const void* book = search.codebook.data
    cdef double work = <double>PANEL * search.screen.units * (search.screen.inputs + 4) / DOUBLES
    cdef Py_ssize_t index, panels = ceil_div(search.rows.rows, PANEL)
    cdef Workspace space
    lay_out(&space, search, search.scratch + worker * search.scratch_size)
    for index in range(
        pool.share(panels, search.parts, part), pool.share(panels, search.parts, part + 1)
    ):
        if interrupted(&search.watch, worker, work):
            return
        if search.single_rows and search.single_units:
            search_panel(search, &space, <float*>space.values, <const float*>book, index * PANEL)
        elif search.single_rows:
            search_panel(search, &space, <float*>space.values, <const double*>book, index * PANEL)
        elif search.single_units:
            search_panel(search, &space, <double*>space.values, <const float*>book, index * PANEL)
        else:
            search_panel(search, &space, <double*>space.values, <const double*>book, index * PANEL)


cdef bint is_in_range(const real* values, Py_ssize_t count) noexcept nogil:
    cdef vec[real] largest = splat(<real>(FLT_MAX if real is float else LARGEST))
    cdef Py_ssize_t v, lanes = lanes_of(values), left = count % lanes
    cdef uint64_t every = (<uint64_t>1 << lanes) - 1
    for v in range(count // lanes):
        if bits_of(magnitude(load(values + v * lanes)) <= largest) != every:
            return False
    return bits_of(magnitude(load_first(values + count - left, left)) <= largest) == every


cdef bint prepare(Search* search, const Matrix* given, real* spare) noexcept nogil:
    """Check the codebook and make its screen. If `spare` is given, first copy it there in order."""
    cdef Matrix* book = &search.codebook
    cdef const real* values = <const real*>given.data
    cdef Py_ssize_t unit, i, units = given.rows, inputs = given.columns
    cdef Workspace space
    book[0] = given[0]
    if spare != NULL and search.screen.span == 1:
        book[0] = Matrix(spare, units, inputs, inputs, 1)
        copy_transposed(spare, inputs, values, given.column_step, given.row_step, inputs, units)
    elif spare != NULL:
        book[0] = Matrix(spare, units, inputs, 1, max(units, <Py_ssize_t>GROUP))
        copy_transposed(
            spare, book.column_step, values, given.row_step, given.column_step, units, inputs
        )
    cdef Py_ssize_t extent = max(units * book.row_step, inputs * book.column_step)
    if not is_in_range(<const real*>book.data, extent):
        return False
    for unit in range(units if search.points != NULL else 0):
        for i in range(inputs):
            search.points[unit * 2 * search.screen.pairs + i] = values[
                unit * given.row_step + i * given.column_step
            ]
    if search.screened:
        lay_out(&space, search, search.scratch)
        search.screened = prepare_screen(&search.screen, given, <real*>space.values, space.panel)
    return True


def nearest(codebook, rows, int ranks=1):
    cdef int kind = kind_of(codebook), row_kind = kind_of(rows)
    cdef Matrix book = matrix_of(codebook, kind, ANY, ANY)
    cdef Py_ssize_t units = book.rows, inputs = book.columns
    if not (1 <= ranks <= min(2, units) and inputs):
        raise ValueError(f"cannot rank {ranks} of {units} units with {inputs} inputs")
    if units * <double>inputs > 1e15:
        raise MemoryError("the codebook is too large")
    cdef Search search
    cdef Screen* screen = &search.screen
    search.rows, search.ranks = matrix_of(rows, row_kind, ANY, inputs), ranks
    search.single_rows, search.single_units = row_kind == cnp.NPY_FLOAT, kind == cnp.NPY_FLOAT
    search.screened = search.rows.rows >= FEW_ROWS and units > GROUP and inputs <= MAX_INPUTS
    # A small map is quicker to measure whole than to screen. Otherwise the screen rules out either
    # single units, which costs work for each unit, or groups, which leaves more inputs to measure.
    # The limits come from the benchmark job `nearest`.
    cdef bint small = inputs <= NARROW and units * (inputs + 2) <= DOUBLES * (68 + 2 * inputs)
    search.wide = not small and inputs >= 14 and units < 13 * inputs
    cdef bint by_inputs = book.column_step == 1 and book.row_step == inputs
    cdef bint by_units = book.row_step == 1 and book.column_step == units and units >= GROUP
    screen.span = 1 if search.wide and (search.screened or not by_units) else GROUP
    screen.units, screen.inputs, screen.pairs = units, inputs, ceil_div(inputs, 2)
    screen.padded = round_up(round_up(units, GROUP), PANEL)
    search.spans = ceil_div(units, screen.span)

    winners = new_matrix(cnp.NPY_INTP, search.rows.rows, ranks)
    distances = cnp.PyArray_EMPTY(1, <cnp.npy_intp*>&search.rows.rows, cnp.NPY_DOUBLE, False)
    search.winners = <cnp.npy_intp*>cnp.PyArray_DATA(<cnp.ndarray>winners)
    search.distances = <double*>cnp.PyArray_DATA(<cnp.ndarray>distances)

    cdef Py_ssize_t panels = ceil_div(search.rows.rows, PANEL), padded = screen.padded
    cdef double work = <double>(inputs + 2) * (units * VECTORS + 4 * PANEL)
    search.parts = pool.parts_for(panels * work, panels)
    cdef int workers = pool.workers_for(search.parts)
    cdef Workspace space
    search.scratch_size = lay_out(&space, &search, NULL)
    cdef Memory rounded, arranged, points, scratch = Memory(workers * search.scratch_size)
    search.scratch = scratch.start
    if search.screened:
        rounded = Memory(padded * (screen.pairs + 1) * sizeof(int) + inputs * sizeof(double))
        screen.factors = <int*>rounded.start
        screen.squares = screen.factors + padded * screen.pairs
        screen.centre = <double*>(screen.squares + padded)
    search.points = NULL
    if small and ranks == 1 and search.rows.rows >= FEW_ROWS:
        points = Memory(units * (inputs + 1) * sizeof(double))
        search.points = <double*>points.start
    cdef void* spare = NULL
    if not (by_inputs if screen.span == 1 else by_units):
        arranged = Memory(max(units, <Py_ssize_t>GROUP) * inputs * (8 >> search.single_units))
        spare = arranged.start

    cdef bint in_range
    search.watch = Watch(0, False)
    with nogil:
        if search.single_units:
            in_range = prepare(&search, &book, <float*>spare)
        else:
            in_range = prepare(&search, &book, <double*>spare)
        if in_range:
            pool.run(search_part, &search, search.parts, workers)
    pass_on(&search.watch)
    if not in_range:
        raise ValueError(f"the codebook must be finite, and no larger than {LARGEST:g}")
    return winners, distances
