"""Map updates: online learning, and the means of a batch update.

The interface is documented on its twin, encogpy.backends.numpy.maps.

Online learning takes one row after another, so the vector lanes hold units. Reading the codebook
costs more than the arithmetic, so one pass both moves it towards a row and measures it against the
next.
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
include "../common/codes.pxi"
include "../common/copies.pxi"
include "../common/products.pxi"
include "metrics.pxi"
include "neighborhoods.pxi"
include "tiles.pxi"
include "lookahead.pxi"
include "../common/signals.pxi"
include "means.pxi"


cdef struct Training:
    Matrix codebook, rows, free
    Lattice grid
    Py_ssize_t steps
    const cnp.npy_intp* order
    const double* rates
    const double* radii
    int metric
    int ahead  # the most rows that one pass handles: 1, or AHEAD
    bint distortion
    void* tie_breaker  # a Python function, or NULL
    cnp.npy_intp* winners  # negative until found, unless they are forced
    double* distances


cdef inline bint copy_row(const Training* job, real* out, Py_ssize_t index) noexcept nogil:
    """Copy the row for step `index`, and return whether it has no missing value."""
    cdef const real* values = <const real*>job.rows.data
    cdef const real* row = values + job.order[index] * job.rows.row_step
    cdef const real* later = values + (
        job.order[min(index + 2, job.steps - 1)] * job.rows.row_step
    )
    cdef Py_ssize_t i, step = job.rows.column_step
    cdef int gaps = 0
    for i in range(ceil_div(job.rows.columns, 8)):
        prefetch(later + 8 * i * step)
    for i in range(job.rows.columns):
        out[i] = row[i * step]
        gaps |= out[i] != out[i]
    return not gaps


cdef Py_ssize_t break_tie(const Training* job, const Pass* step, real best) except -1 with gil:
    """Let the Python function choose among the units whose scores differ only by rounding."""
    cdef Py_ssize_t i, place, unit, size = TILE * lanes_of(&best), inputs = step.inputs
    cdef real limit = tie_limit(step.metric, best, inputs)
    cdef const real* scores = <const real*>step.scores
    units = []
    for unit in range(job.codebook.rows):
        if scores[unit] <= limit:
            units.append(unit)
    points = new_matrix(cnp.NPY_FLOAT if real is float else cnp.NPY_DOUBLE, len(units) + 1, inputs)
    cdef real* out = <real*>cnp.PyArray_DATA(<cnp.ndarray>points)
    copy(out, <const real*>step.measured, inputs)
    for place, unit in enumerate(units, 1):
        for i in range(inputs):
            out[place * inputs + i] = (<real*>step.weights)[
                (unit // size * inputs + i) * size + unit % size
            ]
    return units[(<object>job.tie_breaker)(points[1:], points[0])]


cdef inline double distortion_of(
    const Training* job, real* pulls, real* scores, real rate
) noexcept nogil:
    """Return the sum of the distances, each times its pull; then scale the pulls by `rate`."""
    cdef Py_ssize_t v, lanes = lanes_of(pulls), units = job.codebook.rows
    cdef vec[real] h, score, sums = splat(<real>0)
    for v in range(ceil_div(units, lanes)):
        h = load(pulls + v * lanes)
        score = load_up_to(scores + v * lanes, min(lanes, units - v * lanes))
        sums = fma(h, roots(score) if job.metric == EUCLIDEAN else score, sums)
        store(pulls + v * lanes, h * splat(rate))
    return total(sums)


cdef bint looks_ahead(const Training* job, Py_ssize_t item) noexcept nogil:
    """Whether lookahead.pxi applies, and is faster at this size (benchmark job map_online)."""
    cdef Py_ssize_t index, units = job.codebook.rows, inputs = job.codebook.columns
    cdef bint smooth = job.grid.form == GAUSSIAN
    if not (smooth or job.grid.form == BUBBLE and job.tie_breaker == NULL):
        return False
    if job.metric != EUCLIDEAN or job.free.data != NULL or job.distortion:
        return False
    cdef bint bound_by_arithmetic = inputs < 12 or units < 32 or BYTES < 32
    cdef bint quick_to_read = units * inputs * item < max(1 << 16, (1 << 23) // max(inputs, 1))
    if bound_by_arithmetic or quick_to_read:
        return False
    for index in range(job.steps):
        if not 0 <= job.rates[index] <= 1 or job.winners[index] >= 0:
            return False
    return True


cdef Py_ssize_t scratch_values(const Training* job) noexcept nogil:
    cdef Py_ssize_t units = round_up(job.codebook.rows, TILE * MAX_LANES)
    cdef Py_ssize_t inputs = job.codebook.columns, copies = 1 + (job.free.data != NULL)
    cdef Py_ssize_t for_each_row = 2 * (units + MAX_LANES + inputs)
    return units * copies * inputs + job.ahead * for_each_row + axes_values(&job.grid)


cdef void run_pass(Pass* step, real* learned, int rows, bint ahead) noexcept nogil:
    """Move the units towards the first `rows` of `learned`, then score `step.measured`."""
    cdef Py_ssize_t lanes = lanes_of(learned), most = AHEAD if ahead else 1
    fill(<real*>step.pulls + rows * step.line, <real>0, (most - rows) * step.line)
    fill(learned + rows * step.inputs, <real>0, (most - rows) * step.inputs)
    # Each sum stays within one tile, so the number of parts cannot change the result.
    step.parts = pool.parts_for(12.0 * most * step.line * step.inputs / lanes, step.tiles)
    step.parts = pool.workers_for(step.parts) if step.parts > 1 else 1
    step.learned, step.backwards = learned, not step.backwards
    cdef pool.Task task = pass_singles if real is float else pass_doubles
    if ahead:
        task = pass_singles_ahead if real is float else pass_doubles_ahead
    pool.run(task, step, step.parts, step.parts)


cdef inline Py_ssize_t find_winner(
    const Training* job, const Pass* step, real* scores
) except -1 nogil:
    cdef Py_ssize_t units = job.codebook.rows, whole = round_up(units, lanes_of(scores))
    fill(scores + units, <real>INFINITY, whole - units)
    cdef Py_ssize_t winner = min(index_of_least(<const real*>scores, whole), units - 1)
    if job.tie_breaker != NULL:
        if is_close_call(step.metric, <const real*>scores, whole, winner, step.inputs):
            return break_tie(job, step, <real>scores[winner])
    return winner


cdef inline void set_winner(
    const Training* job, const Pass* step, real* axes, Py_ssize_t index, int row, Py_ssize_t winner
) noexcept nogil:
    """Record the winner of step `index` and its distance, and set the pulls around it."""
    cdef real* pulls = <real*>step.pulls + row * step.line
    cdef real* scores = <real*>step.scores + row * step.line
    cdef double rate = job.rates[index], radius = job.radii[index]
    job.winners[index] = winner
    set_pulls(&job.grid, pulls, axes, winner, 1 if job.distortion else rate, radius)
    if job.distortion:
        job.distances[index] = distortion_of(job, pulls, scores, <real>rate)
    elif step.metric == EUCLIDEAN:
        job.distances[index] = sqrt(scores[winner])
    else:
        job.distances[index] = sqrt(square_to(step, <const real*>step.measured, winner))


cdef int learn(const Training* job, real* scratch) except -1 nogil:
    """Kohonen's rule for every step, on a tiled copy of the codebook that is then copied back."""
    cdef Py_ssize_t units = job.codebook.rows, inputs = job.codebook.columns
    cdef Py_ssize_t winner, index = 0, next_try = 0, lanes = lanes_of(scratch)
    cdef Py_ssize_t padded = round_up(units, TILE * lanes), line = padded + lanes
    cdef real* scores = scratch + padded * inputs * (1 + (job.free.data != NULL))
    cdef real* axes = scores + 2 * job.ahead * line
    cdef real* measured = axes + axes_values(&job.grid)
    cdef real* learned = measured + job.ahead * inputs
    cdef bint complete = True, was_complete, breaks_ties = job.tie_breaker != NULL
    cdef int count, decided = 0
    cdef Pass step
    step.inputs, step.tiles, step.line = inputs, padded // (TILE * lanes), line
    step.weights, step.scores, step.pulls = scratch, scores, scores + job.ahead * line
    step.metric, step.length, step.backwards = job.metric, 0, False
    # A fused multiply-add rounds otherwise than numpy. That matters only where ties must match
    # numpy's and the form can make two units exactly equal, which a Gaussian does not.
    step.fused = job.grid.form == GAUSSIAN or not breaks_ties
    copy_tiles(scratch, &job.codebook, False)
    step.free = NULL
    if job.free.data != NULL:
        step.free = scratch + padded * inputs
        copy_tiles(<real*>step.free, &job.free, False)

    while index < job.steps:
        was_complete, complete, count = complete, copy_row(job, measured, index), 1
        if complete and was_complete and next_try <= index <= job.steps - job.ahead:
            while count < job.ahead and copy_row(job, measured + count * inputs, index + count):
                count += 1
        step.measured, step.plain = measured, step.fused and complete and was_complete
        step.plain &= step.free == NULL
        if step.metric == COSINE:
            step.length = length_of(<const real*>measured, inputs)
        if decided > 1 and not complete:  # a look-ahead pass cannot skip missing values
            run_pass(&step, learned, decided, True)
            decided = 0
        run_pass(&step, learned, decided, max(decided, count) > 1)

        winner = job.winners[index]
        winner, decided = find_winner(job, &step, scores) if winner < 0 else winner, 0
        while winner >= 0:
            set_winner(job, &step, axes, index, decided, winner)
            index, decided = index + 1, decided + 1
            if decided == count:
                break
            winner = winner_ahead(&step, scores, units, decided, breaks_ties)
        if count > 1 and decided < 3:  # looking ahead gained little, as when ties are common
            next_try = index + 32
        learned, measured = measured, learned
    step.measured, step.plain = learned, step.fused and complete and step.free == NULL
    run_pass(&step, learned, decided, decided > 1)
    copy_tiles(scratch, &job.codebook, True)
    return 0


cdef Matrix writable(object codebook, int kind) except *:
    cdef Matrix matrix = matrix_of(codebook, kind, ANY, ANY)
    if not cnp.PyArray_ISWRITEABLE(<cnp.ndarray>codebook):
        raise ValueError("expected a writable codebook, got a read-only one")
    return matrix


def adapt(
    codebook, rows, order, rates, radii, down, across, form, frozen=None, metric="euclidean",
    *, bint by_columns=False, forced=None, tie_breaker=None, bint distortion=False,
):
    cdef Training job
    cdef int kind = kind_of(codebook)
    job.codebook = writable(codebook, kind)
    job.rows = matrix_of(rows, kind, ANY, job.codebook.columns)
    owned = np.array(order)  # so that no other thread can change it once it is checked
    job.order = <cnp.npy_intp*>vector_data(owned, cnp.NPY_INTP, ANY, False)
    job.steps = len(owned)
    if job.steps and not 0 <= owned.min() <= owned.max() < job.rows.rows:
        raise ValueError(f"order must be from 0 to {job.rows.rows - 1}")
    job.rates = <double*>vector_data(rates, cnp.NPY_DOUBLE, job.steps, False)
    job.radii = <double*>vector_data(radii, cnp.NPY_DOUBLE, job.steps, False)
    _tables = describe_lattice(&job.grid, codebook, down, across, form, by_columns)
    job.metric, job.distortion = metric_named(metric), distortion
    job.tie_breaker = NULL if tie_breaker is None else <void*>tie_breaker
    job.free.data = NULL
    if frozen is not None:
        free = np.logical_not(frozen).astype(codebook.dtype)
        job.free = matrix_of(free, kind, job.codebook.rows, job.codebook.columns)

    winners = np.full(job.steps, -1, np.intp) if forced is None else np.array(forced)
    job.winners = <cnp.npy_intp*>vector_data(winners, cnp.NPY_INTP, job.steps, True)
    if forced is not None and winners.max(initial=-1) >= job.codebook.rows:
        raise ValueError(f"winners must be below {job.codebook.rows}")
    distances = np.empty(job.steps)
    job.distances = <double*>cnp.PyArray_DATA(<cnp.ndarray>distances)
    if job.codebook.rows * <double>job.codebook.columns > 1e15:
        raise MemoryError("the codebook is too large")
    cdef Py_ssize_t item = 4 if kind == cnp.NPY_FLOAT else 8
    job.ahead = AHEAD if looks_ahead(&job, item) else 1
    cdef Memory scratch = Memory(scratch_values(&job) * item)
    with nogil:
        if kind == cnp.NPY_FLOAT:
            learn(&job, <float*>scratch.start)
        else:
            learn(&job, <double*>scratch.start)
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
    codebook, row, Py_ssize_t winner, double rate, double radius, down, across, form,
    bint by_columns,
):
    cdef Lattice grid
    cdef int kind = kind_of(codebook)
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
