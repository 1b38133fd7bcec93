# One pass of online learning over a codebook that is stored in tiles of units. Each unit moves
# towards one row, and is then measured against the next.

cdef enum:
    TILE = 4  # vectors of units


cdef struct Pass:
    Py_ssize_t inputs, tiles, parts
    Py_ssize_t line  # the stride from one row's pulls or scores to the next row's
    void* weights  # [tile, input, unit]
    void* free  # the same, 1 where a weight may move; or NULL
    void* pulls  # for each unit, the share of the way that it moves
    void* scores  # for each unit; the least wins
    const void* learned  # the row that units move towards
    const void* measured  # the row that they are measured against
    double length  # of that row
    int metric
    bint fused  # moves use FMA; the same for all rows, so cutting calls cannot change rounding
    bint plain  # no value is missing, no weight is frozen, and moves are fused
    bint backwards  # the order in which the tiles are visited


cdef inline void pass_tile(
    const Pass* step, real* weights, Py_ssize_t tile, bint moves, bint plain, int metric
) noexcept nogil:
    """Callers give `moves`, `plain` and `metric` as constants, which removes their branches."""
    cdef Py_ssize_t i, lanes = lanes_of(weights), inputs = step.inputs, place
    cdef const real* learned = <const real*>step.learned
    cdef const real* measured = <const real*>step.measured
    cdef const real* free = <const real*>step.free
    cdef vec[real] pulls[TILE]
    cdef vec[real] scores[TILE]
    cdef vec[real] squares[TILE]
    cdef vec[real] w, gap, goal, probe, score, zero = splat(<real>0)
    cdef bint fused = plain or step.fused
    cdef int v
    for v in range(TILE):
        pulls[v] = load(<const real*>step.pulls + (tile * TILE + v) * lanes)
        scores[v], squares[v] = splat(<real>(-INFINITY if metric == EXCESS else 0)), zero
    for i in range(inputs):
        goal, probe = splat(<real>learned[i]), splat(<real>measured[i])
        for v in range(TILE):
            place = ((tile * inputs + i) * TILE + v) * lanes
            w = load(weights + place)
            if moves:
                gap = goal - w
                if not plain:
                    gap = select(goal == goal, gap, zero)
                    if free != NULL:
                        gap = gap * load(free + place)
                w = fma(pulls[v], gap, w) if fused else moved(w, pulls[v], gap, <real>0)
                store(weights + place, w)
            score = with_term(metric, scores[v], probe, w, <real>0)
            scores[v] = score if plain else select(probe == probe, score, scores[v])
            if metric == COSINE:
                squares[v] = select(probe == probe, fma(w, w, squares[v]), squares[v])
    for v in range(TILE):
        if metric == COSINE:
            scores[v] = cosine(scores[v], squares[v], <real>step.length)
        store(<real*>step.scores + (tile * TILE + v) * lanes, scores[v])


cdef inline void pass_by(
    int metric, const Pass* step, real* weights, Py_ssize_t tile, bint moves
) noexcept nogil:
    if not step.plain:
        pass_tile(step, weights, tile, moves, False, metric)
    elif moves:
        pass_tile(step, weights, tile, True, True, metric)
    else:
        pass_tile(step, weights, tile, False, True, metric)


cdef inline bint is_pulled(const real* pulls) noexcept nogil:
    """Whether any unit of a tile moves."""
    cdef vec[real] strongest = splat(<real>0)
    cdef int v
    for v in range(TILE):
        strongest = larger(strongest, magnitude(load(pulls + v * lanes_of(pulls))))
    return bits_of(strongest > splat(<real>0)) != 0


cdef inline void pass_tiles(const Pass* step, real* weights, Py_ssize_t part) noexcept nogil:
    cdef Py_ssize_t start = 0, stop = step.tiles, index, tile, lanes = lanes_of(weights)
    cdef bint moves
    if step.parts > 1:
        start = pool.share(step.tiles, step.parts, part)
        stop = pool.share(step.tiles, step.parts, part + 1)
    for index in range(start, stop):
        # Passes alternate in direction, so that each starts on tiles that are still in the cache.
        tile = start + stop - 1 - index if step.backwards else index
        moves = is_pulled(<const real*>step.pulls + tile * TILE * lanes)
        # Passing each metric as a constant gives it a loop of its own, with no branch inside.
        if step.metric == EUCLIDEAN:
            pass_by(EUCLIDEAN, step, weights, tile, moves)
        elif step.metric == MANHATTAN:
            pass_by(MANHATTAN, step, weights, tile, moves)
        elif step.metric == COSINE:
            pass_by(COSINE, step, weights, tile, moves)
        elif step.metric == CHEBYSHEV:
            pass_by(CHEBYSHEV, step, weights, tile, moves)
        elif step.metric == EXCESS:
            pass_by(EXCESS, step, weights, tile, moves)
        else:
            pass_by(PRODUCT, step, weights, tile, moves)


cdef void pass_singles(void* step, Py_ssize_t part, int _worker) noexcept nogil:
    pass_tiles(<Pass*>step, <float*>(<Pass*>step).weights, part)


cdef void pass_doubles(void* step, Py_ssize_t part, int _worker) noexcept nogil:
    pass_tiles(<Pass*>step, <double*>(<Pass*>step).weights, part)


cdef void copy_tiles(real* tiles, const Matrix* matrix, bint back) noexcept nogil:
    """Copy a matrix of units by inputs into tiles, or from the tiles if `back`."""
    cdef Py_ssize_t size = TILE * lanes_of(tiles), inputs = matrix.columns, tile, units, i, u
    cdef real* corner
    for tile in range(ceil_div(matrix.rows, size)):
        corner = <real*>matrix.data + tile * size * matrix.row_step
        units = min(size, matrix.rows - tile * size)
        if not back:
            copy_transposed(
                tiles, size, <const real*>corner, matrix.row_step, matrix.column_step, units, inputs
            )
        elif matrix.column_step == 1:
            copy_transposed(corner, matrix.row_step, <const real*>tiles, size, 1, inputs, units)
        else:
            for i in range(inputs):
                for u in range(units):
                    corner[u * matrix.row_step + i * matrix.column_step] = tiles[i * size + u]
        tiles += inputs * size


cdef inline double square_to(const Pass* step, const real* row, Py_ssize_t unit) noexcept nogil:
    """The squared Euclidean distance from a row to one unit, without missing values."""
    cdef Py_ssize_t i, size = TILE * lanes_of(row)
    cdef const real* w = <const real*>step.weights + unit // size * step.inputs * size + unit % size
    cdef double square = 0
    for i in range(step.inputs):
        if row[i] == row[i]:
            square += (row[i] - w[i * size]) * (row[i] - w[i * size])
    return square
