"""Map updates: online learning, and the smoothing of a batch update.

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
    lanes_of, larger, load, load_first, prefetch, real, round_up, select, splat, store, store_first,
    totals, transpose, vec,
)

include "arrays.pxi"
include "copies.pxi"
include "products.pxi"

cdef enum:
    TILE = 4  # vectors of units


cdef struct Pass:
    Py_ssize_t inputs, tiles, parts
    void* weights  # [tile, input, unit]
    void* free  # the same, 1 where a weight may move; or NULL
    void* pulls  # for each unit, the share of the way that it moves
    void* scores  # for each unit; the least wins
    const void* taught  # the row that units move towards
    const void* shown  # the row that they are measured against
    bint plain, by_product, backwards


cdef inline void pass_tile(
    const Pass* step, real* weights, Py_ssize_t tile, bint moves, bint plain
) noexcept nogil:
    """`plain` is for nothing missing, nothing frozen, and the winner by distance."""
    cdef Py_ssize_t i, lanes = lanes_of(weights), inputs = step.inputs, place
    cdef const real* taught = <const real*>step.taught
    cdef const real* shown = <const real*>step.shown
    cdef const real* free = <const real*>step.free
    cdef vec[real] pulls[TILE]
    cdef vec[real] scores[TILE]
    cdef vec[real] w, gap, goal, probe, zero = splat(<real>0)
    cdef int v
    for v in range(TILE):
        pulls[v] = load(<const real*>step.pulls + (tile * TILE + v) * lanes)
        scores[v] = zero
    for i in range(inputs):
        goal, probe = splat(<real>taught[i]), splat(<real>shown[i])
        for v in range(TILE):
            place = ((tile * inputs + i) * TILE + v) * lanes
            w = load(weights + place)
            if moves:
                gap = goal - w
                if not plain:
                    gap = select(goal == goal, gap, zero)
                    if free != NULL:
                        gap = gap * load(free + place)
                w = fma(pulls[v], gap, w)
                store(weights + place, w)
            if plain:
                gap = probe - w
                scores[v] = fma(gap, gap, scores[v])
            elif step.by_product:
                scores[v] = fnma(select(probe == probe, probe, zero), w, scores[v])
            else:
                gap = select(probe == probe, probe - w, zero)
                scores[v] = fma(gap, gap, scores[v])
    for v in range(TILE):
        store(<real*>step.scores + (tile * TILE + v) * lanes, scores[v])


cdef inline void pass_tiles(const Pass* step, real* weights, Py_ssize_t part) noexcept nogil:
    cdef Py_ssize_t start = 0, stop = step.tiles, index, tile, lanes = lanes_of(weights)
    cdef vec[real] strongest
    cdef bint moves
    cdef int v
    if step.parts > 1:
        start = pool.share(step.tiles, step.parts, part)
        stop = pool.share(step.tiles, step.parts, part + 1)
    for index in range(start, stop):
        # To and fro, so that each pass starts with what the last one left in the cache.
        tile = start + stop - 1 - index if step.backwards else index
        strongest = splat(<real>0)
        for v in range(TILE):
            strongest = larger(strongest, load(<const real*>step.pulls + (tile * TILE + v) * lanes))
        moves = bits_of(strongest > splat(<real>0)) != 0
        if not step.plain:
            pass_tile(step, weights, tile, moves, False)
        elif moves:
            pass_tile(step, weights, tile, True, True)
        else:
            pass_tile(step, weights, tile, False, True)


cdef void pass_singles(void* step, Py_ssize_t part, int _worker) noexcept nogil:
    pass_tiles(<Pass*>step, <float*>(<Pass*>step).weights, part)


cdef void pass_doubles(void* step, Py_ssize_t part, int _worker) noexcept nogil:
    pass_tiles(<Pass*>step, <double*>(<Pass*>step).weights, part)


cdef struct Lesson:
    Matrix codebook, rows, free
    Py_ssize_t steps, height, width
    const cnp.npy_intp* order
    const double* rates
    const double* radii
    const void* down
    const void* across
    bint gaussian, by_product
    cnp.npy_intp* winners
    double* distances


cdef inline void profile(
    real* out, const real* squares, Py_ssize_t count, double radius, bint gaussian
) noexcept nogil:
    """Along one axis of the grid: the Gaussian, or for a bubble just the squared distances."""
    cdef Py_ssize_t v, lanes = lanes_of(out)
    cdef vec[real] x, factor = splat(<real>(-0.5 / max(radius * radius, 1e-20)))
    for v in range(ceil_div(count, lanes)):
        x = load_first(squares + v * lanes, min(lanes, count - v * lanes))
        if gaussian:
            # Stopping short keeps the products clear of denormal numbers, which are slow.
            x = exp(larger(x * factor, splat(<real>(-30 if real is float else -100))), <real>1)
        store(out + v * lanes, x)


cdef inline void set_pulls(
    const Lesson* lesson, real* pulls, real* axes, Py_ssize_t winner, double rate, double radius
) noexcept nogil:
    cdef Py_ssize_t height = lesson.height, width = lesson.width, lanes = lanes_of(pulls), y, v
    cdef Py_ssize_t row = winner // width, span = 2 * width - 1, padded = round_up(width, lanes)
    cdef const real* across = <const real*>lesson.across + width - 1 - winner % width
    cdef real* down = axes + 2 * padded
    cdef vec[real] h, vertical, zero = splat(<real>0), reach = splat(<real>(radius * radius))
    # Less than this is lost in rounding; zero lets whole tiles go unwritten.
    cdef vec[real] faint = splat(<real>(1e-9 if real is float else 1e-18))
    profile(down, <const real*>lesson.down + height - 1 - row, height, radius, lesson.gaussian)
    profile(axes, across + span, width, radius, lesson.gaussian)
    if height > 1:
        profile(axes + padded, across + 2 * span * (1 - row % 2), width, radius, lesson.gaussian)
    for y in range(height):
        vertical = splat(<real>down[y])
        for v in range(padded // lanes):
            h = load(axes + ((y ^ row) & 1) * padded + v * lanes)
            if lesson.gaussian:
                h = h * vertical
                h = select(h > faint, h * splat(<real>rate), zero)
            else:
                h = select(h + vertical <= reach, splat(<real>rate), zero)
            store(pulls + y * width + v * lanes, h)  # the next row overwrites what spills over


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


cdef void copy_tiles(real* tiles, const Matrix* matrix, bint back) noexcept nogil:
    cdef Py_ssize_t size = TILE * lanes_of(tiles), tile, i, u
    cdef real* corner
    for tile in range(ceil_div(matrix.rows, size)):
        corner = <real*>matrix.data + tile * size * matrix.row_step
        for i in range(matrix.columns):
            for u in range(min(size, matrix.rows - tile * size)):
                if back:
                    corner[u * matrix.row_step + i * matrix.column_step] = tiles[u]
                else:
                    tiles[u] = corner[u * matrix.row_step + i * matrix.column_step]
            tiles += size


cdef inline double square_to(const Pass* step, const real* row, Py_ssize_t unit) noexcept nogil:
    cdef Py_ssize_t i, size = TILE * lanes_of(row)
    cdef const real* w = <const real*>step.weights + unit // size * step.inputs * size + unit % size
    cdef double square = 0
    for i in range(step.inputs):
        if row[i] == row[i]:
            square += (row[i] - w[i * size]) * (row[i] - w[i * size])
    return square


cdef Py_ssize_t scratch_values(const Lesson* lesson) noexcept nogil:
    cdef Py_ssize_t units = round_up(lesson.codebook.rows, TILE * MAX_LANES)
    cdef Py_ssize_t inputs = lesson.codebook.columns, copies = 1 + (lesson.free.data != NULL)
    return units * (copies * inputs + 2) + 2 * (inputs + lesson.width) + lesson.height + 80


cdef void learn(const Lesson* lesson, real* scratch) noexcept nogil:
    cdef Py_ssize_t units = lesson.codebook.rows, inputs = lesson.codebook.columns
    cdef Py_ssize_t index, winner, lanes = lanes_of(scratch)
    cdef Py_ssize_t padded = round_up(units, TILE * lanes), whole = round_up(units, lanes)
    cdef real* scores = scratch + padded * inputs * (1 + (lesson.free.data != NULL))
    cdef real* pulls = scores + padded
    cdef real* axes = pulls + padded + lanes
    cdef real* shown = axes + 2 * round_up(lesson.width, lanes) + round_up(lesson.height, lanes)
    cdef real* taught = shown + inputs
    cdef bint complete = True, was_complete
    cdef Pass step
    step.inputs, step.tiles = inputs, padded // (TILE * lanes)
    step.weights, step.free, step.pulls, step.scores = scratch, NULL, pulls, scores
    step.by_product = lesson.by_product
    copy_tiles(scratch, &lesson.codebook, False)
    if lesson.free.data != NULL:
        step.free = scratch + padded * inputs
        copy_tiles(<real*>step.free, &lesson.free, False)
    step.parts = pool.parts_for(12.0 * padded * inputs / lanes, step.tiles)
    cdef int workers = pool.workers_for(step.parts)
    step.parts = workers  # no sum crosses a tile, so the cut cannot change the result

    for index in range(lesson.steps + 1):
        was_complete = complete
        if index < lesson.steps:
            complete = fetch(lesson, shown, index)
        step.taught, step.shown, step.backwards = taught, shown, index % 2
        step.plain = complete and was_complete and step.free == NULL and not step.by_product
        pool.run(pass_singles if real is float else pass_doubles, &step, step.parts, workers)
        if index == lesson.steps:
            break
        fill(scores + units, <real>INFINITY, whole - units)
        winner = min(index_of_least(<const real*>scores, whole), units - 1)
        lesson.winners[index] = winner
        lesson.distances[index] = sqrt(
            square_to(&step, shown, winner) if step.by_product else scores[winner]
        )
        set_pulls(lesson, pulls, axes, winner, lesson.rates[index], lesson.radii[index])
        taught, shown = shown, taught
    copy_tiles(scratch, &lesson.codebook, True)


def adapt(
    codebook, rows, order, rates, radii, down, across, bint gaussian, frozen=None,
    bint by_product=False,
):
    cdef Lesson lesson
    cdef int kind = real_kind(codebook.dtype)
    lesson.codebook = matrix_of(codebook, kind, ANY, ANY)
    if not cnp.PyArray_ISWRITEABLE(<cnp.ndarray>codebook):
        raise ValueError("expected a writable codebook, got a read-only one")
    lesson.rows = matrix_of(rows, kind, ANY, lesson.codebook.columns)
    owned = np.array(order)  # so that no other thread can change it once it is checked
    lesson.order = <cnp.npy_intp*>vector_data(owned, cnp.NPY_INTP, ANY, False)
    lesson.steps = len(owned)
    if lesson.steps and not 0 <= owned.min() <= owned.max() < lesson.rows.rows:
        raise ValueError(f"order must be from 0 to {lesson.rows.rows - 1}")
    lesson.rates = <double*>vector_data(rates, cnp.NPY_DOUBLE, lesson.steps, False)
    lesson.radii = <double*>vector_data(radii, cnp.NPY_DOUBLE, lesson.steps, False)
    lesson.height, lesson.width = (len(down) + 1) // 2, (across.shape[1] + 1) // 2
    if not 0 < lesson.codebook.rows == int(lesson.height) * lesson.width or lesson.width < 0:
        raise ValueError(f"the grid does not have {lesson.codebook.rows} units")
    down, across = np.array(down, codebook.dtype), np.array(across, codebook.dtype).ravel()
    lesson.down = vector_data(down, kind, 2 * lesson.height - 1, False)
    lesson.across = vector_data(across, kind, 3 * (2 * lesson.width - 1), False)
    lesson.gaussian, lesson.by_product = gaussian, by_product
    lesson.free.data = NULL
    if frozen is not None:
        free = np.logical_not(frozen).astype(codebook.dtype)
        lesson.free = matrix_of(free, kind, lesson.codebook.rows, lesson.codebook.columns)

    winners, distances = np.empty(lesson.steps, np.intp), np.empty(lesson.steps)
    lesson.winners = <cnp.npy_intp*>cnp.PyArray_DATA(<cnp.ndarray>winners)
    lesson.distances = <double*>cnp.PyArray_DATA(<cnp.ndarray>distances)
    if lesson.codebook.rows * <double>lesson.codebook.columns > 1e15:
        raise MemoryError("the codebook is too large")
    cdef Memory scratch = Memory(scratch_values(&lesson) * (4 if kind == cnp.NPY_FLOAT else 8))
    with nogil:
        if kind == cnp.NPY_FLOAT:
            learn(&lesson, <float*>scratch.start)
        else:
            learn(&lesson, <double*>scratch.start)
    return winners, distances


cdef struct Smoothing:
    Matrix lines
    const double* weights
    double* out
    Py_ssize_t parts


cdef void smooth_part(void* smoothing, Py_ssize_t part, int _worker) noexcept nogil:
    cdef const Smoothing* job = <Smoothing*>smoothing
    cdef Py_ssize_t start = pool.share(job.lines.rows, job.parts, part)
    cdef Product shape
    shape.rows = pool.share(job.lines.rows, job.parts, part + 1) - start
    shape.columns = shape.depth = shape.out_row = job.lines.columns
    shape.scalar_row, shape.scalar_step = job.lines.row_step, job.lines.column_step
    shape.vector_step = -1  # each row of the matrix is the one above it, moved along by one
    shape.add = False
    multiply(
        job.out + start * shape.out_row, <const double*>job.lines.data + start * shape.scalar_row,
        job.weights + shape.columns - 1, <const double*>NULL, &shape,
    )


def smooth(lines, weights):
    cdef Smoothing job
    job.lines = matrix_of(lines, cnp.NPY_DOUBLE, ANY, ANY)
    cdef Py_ssize_t length = job.lines.columns
    job.weights = <double*>vector_data(weights, cnp.NPY_DOUBLE, max(1, 2 * length - 1), False)
    out = new_matrix(cnp.NPY_DOUBLE, job.lines.rows, length)
    job.out = <double*>cnp.PyArray_DATA(<cnp.ndarray>out)
    job.parts = pool.parts_for(8.0 * job.lines.rows * length * length / BYTES, job.lines.rows)
    with nogil:
        pool.run(smooth_part, &job, job.parts, pool.workers_for(job.parts))
    return out
