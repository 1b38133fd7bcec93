"""Map updates: online learning, and the means of a batch update.

The interface is documented on its twin, encogpy.backends.numpy.maps.

Online learning is one row after another, so units go in the lanes. A single pass over the codebook
moves it towards one row and measures it against the next, as reading it costs more than either.
"""

import numpy as np

from libc.math cimport INFINITY, sqrt

cimport encogpy._core.pool as pool
from elementary cimport exp
from simd cimport (
    BLOCK_ROWS, BLOCK_VECTORS, BYTES, MAX_LANES, bits_of, ceil_div, fma, fnma, index_of_least,
    lanes_of, larger, load, load_first, magnitude, prefetch, real, round_up, select, splat, store,
    store_first, total, totals, transpose, vec,
)

include "../common/arrays.pxi"
include "../common/copies.pxi"
include "../common/products.pxi"
include "metrics.pxi"
include "neighborhoods.pxi"
include "tiles.pxi"
include "lookahead.pxi"
include "../common/signals.pxi"
include "means.pxi"


cdef struct Lesson:
    Matrix codebook, rows, free
    Lattice grid
    Py_ssize_t steps
    const cnp.npy_intp* order
    const double* rates
    const double* radii
    int metric
    int ahead  # the most rows in a pass
    bint distortion
    void* referee  # a Python function, or NULL
    cnp.npy_intp* winners  # negative until found, unless they are forced
    double* distances


cdef inline bint fetch(const Lesson* lesson, real* out, Py_ssize_t index) noexcept nogil:
    """Copy the row for a step. Whether it is complete."""
    cdef const real* values = <const real*>lesson.rows.data
    cdef const real* row = values + lesson.order[index] * lesson.rows.row_step
    cdef const real* later = values + (
        lesson.order[min(index + 2, lesson.steps - 1)] * lesson.rows.row_step
    )
    cdef Py_ssize_t i, step = lesson.rows.column_step
    cdef int gaps = 0
    for i in range(ceil_div(lesson.rows.columns, 8)):
        prefetch(later + 8 * i * step)
    for i in range(lesson.rows.columns):
        out[i] = row[i * step]
        gaps |= out[i] != out[i]
    return not gaps


cdef Py_ssize_t settle(const Lesson* lesson, const Pass* step, real best) except -1 with gil:
    """The referee's choice among the units whose scores are too close to call."""
    cdef Py_ssize_t i, place, unit, size = TILE * lanes_of(&best), inputs = step.inputs
    cdef real limit = tie_limit(step.metric, best, inputs)
    cdef const real* scores = <const real*>step.scores
    units = []
    for unit in range(lesson.codebook.rows):
        if scores[unit] <= limit:
            units.append(unit)
    points = new_matrix(cnp.NPY_FLOAT if real is float else cnp.NPY_DOUBLE, len(units) + 1, inputs)
    cdef real* out = <real*>cnp.PyArray_DATA(<cnp.ndarray>points)
    copy(out, <const real*>step.shown, inputs)
    for place, unit in enumerate(units, 1):
        for i in range(inputs):
            out[place * inputs + i] = (<real*>step.weights)[
                (unit // size * inputs + i) * size + unit % size
            ]
    return units[(<object>lesson.referee)(points[1:], points[0])]


cdef inline double weigh(const Lesson* lesson, real* pulls, real* scores, real rate) noexcept nogil:
    """Turn shares into pulls, and return the sum of the distances, each times its share."""
    cdef Py_ssize_t v, lanes = lanes_of(pulls), units = lesson.codebook.rows
    cdef vec[real] h, score, sums = splat(<real>0)
    for v in range(ceil_div(units, lanes)):
        h = load(pulls + v * lanes)
        score = load_up_to(scores + v * lanes, min(lanes, units - v * lanes))
        sums = fma(h, roots(score) if lesson.metric == EUCLIDEAN else score, sums)
        store(pulls + v * lanes, h * splat(rate))
    return total(sums)


cdef bint looks_ahead(const Lesson* lesson, Py_ssize_t item) noexcept nogil:
    """Whether it can, and that pays for a codebook of this size (benchmark job map_online)."""
    cdef Py_ssize_t index, units = lesson.codebook.rows, inputs = lesson.codebook.columns
    cdef bint smooth = lesson.grid.form == GAUSSIAN
    if not (smooth or lesson.grid.form == BUBBLE and lesson.referee == NULL):
        return False
    if lesson.metric != EUCLIDEAN or lesson.free.data != NULL or lesson.distortion:
        return False
    if inputs < 12 or units < 32 or BYTES < 32:  # then arithmetic takes longer than reading
        return False
    if units * inputs * item < max(1 << 16, (1 << 23) // inputs):
        return False
    for index in range(lesson.steps):
        if not 0 <= lesson.rates[index] <= 1 or lesson.winners[index] >= 0:
            return False
    return True


cdef Py_ssize_t scratch_values(const Lesson* lesson) noexcept nogil:
    cdef Py_ssize_t units = round_up(lesson.codebook.rows, TILE * MAX_LANES)
    cdef Py_ssize_t inputs = lesson.codebook.columns, copies = 1 + (lesson.free.data != NULL)
    cdef Py_ssize_t for_each_row = 2 * (units + MAX_LANES + inputs)
    return units * copies * inputs + lesson.ahead * for_each_row + axes_values(&lesson.grid)


cdef void run_pass(Pass* step, real* taught, int rows, bint ahead) noexcept nogil:
    """Teach that many rows, and measure those that are shown."""
    cdef Py_ssize_t lanes = lanes_of(taught), most = AHEAD if ahead else 1
    fill(<real*>step.pulls + rows * step.line, <real>0, (most - rows) * step.line)
    fill(taught + rows * step.inputs, <real>0, (most - rows) * step.inputs)
    # No sum crosses a tile, so the cut cannot change the result.
    step.parts = pool.parts_for(12.0 * most * step.line * step.inputs / lanes, step.tiles)
    step.parts = pool.workers_for(step.parts) if step.parts > 1 else 1
    step.taught, step.backwards = taught, not step.backwards
    cdef pool.Task task = pass_singles if real is float else pass_doubles
    if ahead:
        task = pass_singles_ahead if real is float else pass_doubles_ahead
    pool.run(task, step, step.parts, step.parts)


cdef inline Py_ssize_t choose(const Lesson* lesson, const Pass* step, real* scores) except -1 nogil:
    cdef Py_ssize_t units = lesson.codebook.rows, whole = round_up(units, lanes_of(scores))
    fill(scores + units, <real>INFINITY, whole - units)
    cdef Py_ssize_t winner = min(index_of_least(<const real*>scores, whole), units - 1)
    if lesson.referee != NULL:
        if is_close_call(step.metric, <const real*>scores, whole, winner, step.inputs):
            return settle(lesson, step, <real>scores[winner])
    return winner


cdef inline void record(
    const Lesson* lesson, const Pass* step, real* axes, Py_ssize_t index, int row, Py_ssize_t winner
) noexcept nogil:
    """Set the pulls that follow from a shown row's winner, and note how far it was."""
    cdef real* pulls = <real*>step.pulls + row * step.line
    cdef real* scores = <real*>step.scores + row * step.line
    cdef double rate = lesson.rates[index], radius = lesson.radii[index]
    lesson.winners[index] = winner
    set_pulls(&lesson.grid, pulls, axes, winner, 1 if lesson.distortion else rate, radius)
    if lesson.distortion:
        lesson.distances[index] = weigh(lesson, pulls, scores, <real>rate)
    elif step.metric == EUCLIDEAN:
        lesson.distances[index] = sqrt(scores[winner])
    else:
        lesson.distances[index] = sqrt(square_to(step, <const real*>step.shown, winner))


cdef int learn(const Lesson* lesson, real* scratch) except -1 nogil:
    cdef Py_ssize_t units = lesson.codebook.rows, inputs = lesson.codebook.columns
    cdef Py_ssize_t winner, index = 0, next_try = 0, lanes = lanes_of(scratch)
    cdef Py_ssize_t padded = round_up(units, TILE * lanes), line = padded + lanes
    cdef real* scores = scratch + padded * inputs * (1 + (lesson.free.data != NULL))
    cdef real* axes = scores + 2 * lesson.ahead * line
    cdef real* shown = axes + axes_values(&lesson.grid)
    cdef real* taught = shown + lesson.ahead * inputs
    cdef bint complete = True, was_complete, refereed = lesson.referee != NULL
    cdef int count, decided = 0
    cdef Pass step
    step.inputs, step.tiles, step.line = inputs, padded // (TILE * lanes), line
    step.weights, step.scores, step.pulls = scratch, scores, scores + lesson.ahead * line
    step.metric, step.length, step.backwards = lesson.metric, 0, False
    # Only a Gaussian's pulls are inexact anyway; other forms can make units equal to the last bit.
    step.fused = lesson.grid.form == GAUSSIAN or not refereed
    copy_tiles(scratch, &lesson.codebook, False)
    step.free = NULL
    if lesson.free.data != NULL:
        step.free = scratch + padded * inputs
        copy_tiles(<real*>step.free, &lesson.free, False)

    while index < lesson.steps:
        was_complete, complete, count = complete, fetch(lesson, shown, index), 1
        if complete and was_complete and next_try <= index <= lesson.steps - lesson.ahead:
            while count < lesson.ahead and fetch(lesson, shown + count * inputs, index + count):
                count += 1
        step.shown, step.plain = shown, step.fused and complete and was_complete
        step.plain &= step.free == NULL
        if step.metric == COSINE:
            step.length = length_of(<const real*>shown, inputs)
        if decided > 1 and not complete:  # only a pass for one row leaves out missing values
            run_pass(&step, taught, decided, True)
            decided = 0
        run_pass(&step, taught, decided, max(decided, count) > 1)

        winner = lesson.winners[index]
        winner, decided = choose(lesson, &step, scores) if winner < 0 else winner, 0
        while winner >= 0:
            record(lesson, &step, axes, index, decided, winner)
            index, decided = index + 1, decided + 1
            winner = foresee(&step, scores, units, decided, refereed) if decided < count else -1
        if count > 1 and decided < 3:  # that did not pay, as when ties are common
            next_try = index + 32
        taught, shown = shown, taught
    step.shown, step.plain = taught, step.fused and complete and step.free == NULL
    run_pass(&step, taught, decided, decided > 1)
    copy_tiles(scratch, &lesson.codebook, True)
    return 0


cdef Matrix writable(object codebook, int kind) except *:
    cdef Matrix matrix = matrix_of(codebook, kind, ANY, ANY)
    if not cnp.PyArray_ISWRITEABLE(<cnp.ndarray>codebook):
        raise ValueError("expected a writable codebook, got a read-only one")
    return matrix


def adapt(
    codebook, rows, order, rates, radii, down, across, int form, frozen=None, int metric=EUCLIDEAN,
    *, bint by_columns=False, forced=None, referee=None, bint distortion=False,
):
    cdef Lesson lesson
    cdef int kind = real_kind(codebook.dtype)
    lesson.codebook = writable(codebook, kind)
    lesson.rows = matrix_of(rows, kind, ANY, lesson.codebook.columns)
    owned = np.array(order)  # so that no other thread can change it once it is checked
    lesson.order = <cnp.npy_intp*>vector_data(owned, cnp.NPY_INTP, ANY, False)
    lesson.steps = len(owned)
    if lesson.steps and not 0 <= owned.min() <= owned.max() < lesson.rows.rows:
        raise ValueError(f"order must be from 0 to {lesson.rows.rows - 1}")
    lesson.rates = <double*>vector_data(rates, cnp.NPY_DOUBLE, lesson.steps, False)
    lesson.radii = <double*>vector_data(radii, cnp.NPY_DOUBLE, lesson.steps, False)
    _tables = describe_lattice(&lesson.grid, codebook, down, across, form, by_columns)
    check_metric(metric)
    lesson.metric, lesson.distortion = metric, distortion
    lesson.referee = NULL if referee is None else <void*>referee
    lesson.free.data = NULL
    if frozen is not None:
        free = np.logical_not(frozen).astype(codebook.dtype)
        lesson.free = matrix_of(free, kind, lesson.codebook.rows, lesson.codebook.columns)

    winners = np.full(lesson.steps, -1, np.intp) if forced is None else np.array(forced)
    lesson.winners = <cnp.npy_intp*>vector_data(winners, cnp.NPY_INTP, lesson.steps, True)
    if forced is not None and winners.max(initial=-1) >= lesson.codebook.rows:
        raise ValueError(f"winners must be below {lesson.codebook.rows}")
    distances = np.empty(lesson.steps)
    lesson.distances = <double*>cnp.PyArray_DATA(<cnp.ndarray>distances)
    if lesson.codebook.rows * <double>lesson.codebook.columns > 1e15:
        raise MemoryError("the codebook is too large")
    cdef Py_ssize_t item = 4 if kind == cnp.NPY_FLOAT else 8
    lesson.ahead = AHEAD if looks_ahead(&lesson, item) else 1
    cdef Memory scratch = Memory(scratch_values(&lesson) * item)
    with nogil:
        if kind == cnp.NPY_FLOAT:
            learn(&lesson, <float*>scratch.start)
        else:
            learn(&lesson, <double*>scratch.start)
    return winners, distances


cdef bint pull_units(
    const Matrix* codebook, const Lattice* grid, const real* given, real* pulls, Py_ssize_t winner,
    double rate, double radius,
) noexcept nogil:
    cdef Py_ssize_t unit, v, lanes = lanes_of(pulls), inputs = codebook.columns
    cdef real* axes = pulls + codebook.rows + lanes
    cdef real* row = axes + axes_values(grid)
    cdef real* point
    cdef vec[real] w
    cdef int used
    if not is_finite(given, inputs):
        return False
    copy(row, given, inputs)  # it may be one of the units
    set_pulls(grid, pulls, axes, winner, rate, radius)
    for unit in range(codebook.rows):
        point = <real*>codebook.data + unit * codebook.row_step
        for v in range(ceil_div(inputs, lanes) if pulls[unit] else 0):
            used = min(lanes, inputs - v * lanes)
            w = load_up_to(point + v * lanes, used)
            w = moved(w, splat(<real>pulls[unit]), load(row + v * lanes) - w, <real>0)
            store_up_to(point + v * lanes, w, used)
    return True


def pull(
    codebook, row, Py_ssize_t winner, double rate, double radius, down, across, int form,
    bint by_columns,
):
    cdef Lattice grid
    cdef int kind = real_kind(codebook.dtype)
    cdef Matrix book = writable(codebook, kind)
    if not cnp.PyArray_IS_C_CONTIGUOUS(<cnp.ndarray>codebook):
        raise ValueError("expected a contiguous codebook")
    _tables = describe_lattice(&grid, codebook, down, across, form, by_columns)
    if not 0 <= winner < book.rows:
        raise ValueError(f"winners must be below {book.rows}")
    if not is_plain_row(row, kind, book.columns):
        return False
    cdef void* values = cnp.PyArray_DATA(<cnp.ndarray>row)
    cdef Memory scratch = Memory(8 * (book.rows + axes_values(&grid) + book.columns + 32))
    cdef char* start = scratch.start
    cdef bint done
    with nogil:
        if kind == cnp.NPY_FLOAT:
            done = pull_units(&book, &grid, <float*>values, <float*>start, winner, rate, radius)
        else:
            done = pull_units(&book, &grid, <double*>values, <double*>start, winner, rate, radius)
    return done
