# Online learning of AHEAD rows in one pass, for a codebook that is slow to read.
#
# The pass measures all of them against the units as they stand. If a unit w then moves the share h
# of the way to a row y, Stewart's theorem gives its squared distance from a later row x:
#     (1 - h) (|x - w|^2 - h |y - w|^2) + h |x - y|^2.
# That finds the winners, and the next pass makes the moves, one after another, so the weights get
# the same bits as from one row at a time. A row whose winner is in doubt waits for that pass.

cdef enum:
    AHEAD = 3 * BLOCK_ROWS // 2 - 3  # 6 or 3: their scores for a tile fill the registers
    STRETCH = 48  # inputs that are moved and then measured together, while they are in cache


cdef inline void move_ahead(
    const Pass* step, real* weights, const real* given, Py_ssize_t first, Py_ssize_t stop
) noexcept nogil:
    cdef Py_ssize_t i, lanes = lanes_of(weights)
    cdef const real* learned = <const real*>step.learned
    cdef vec[real] pulls[AHEAD][TILE]
    cdef vec[real] w[TILE]
    cdef vec[real] x
    cdef int k, v
    for k in range(AHEAD):
        for v in range(TILE):
            pulls[k][v] = load(given + k * step.line + v * lanes)
    for i in range(first, stop):
        for v in range(TILE):
            w[v] = load(weights + (i * TILE + v) * lanes)
        for k in range(AHEAD):
            x = splat(<real>learned[k * step.inputs + i])
            for v in range(TILE):
                w[v] = fma(pulls[k][v], x - w[v], w[v])
        for v in range(TILE):
            store(weights + (i * TILE + v) * lanes, w[v])


cdef inline void measure_ahead(
    const Pass* step, const real* weights, real* out, Py_ssize_t first, Py_ssize_t stop
) noexcept nogil:
    cdef Py_ssize_t i, lanes = lanes_of(weights)
    cdef const real* measured = <const real*>step.measured
    cdef vec[real] scores[AHEAD][TILE]
    cdef vec[real] x, w
    cdef int k, v
    for k in range(AHEAD):
        for v in range(TILE):
            scores[k][v] = load(out + k * step.line + v * lanes) if first else splat(<real>0)
    for i in range(first, stop):
        for v in range(TILE * BYTES // CACHE_LINE):
            prefetch(<const char*>(weights + (i + STRETCH) * TILE * lanes) + v * CACHE_LINE)
        for k in range(AHEAD):
            x = splat(<real>measured[k * step.inputs + i])
            for v in range(TILE):
                w = load(weights + (i * TILE + v) * lanes)
                scores[k][v] = with_term(EUCLIDEAN, scores[k][v], x, w, <real>0)
    for k in range(AHEAD):
        for v in range(TILE):
            store(out + k * step.line + v * lanes, scores[k][v])


cdef void pass_ahead(const Pass* shared, real* codebook, Py_ssize_t part) noexcept nogil:
    cdef Pass step = shared[0]  # a local copy, which the compiler knows that no store changes
    cdef Py_ssize_t index, tile, stretch, first, last, size = TILE * lanes_of(codebook)
    cdef Py_ssize_t start = pool.share(step.tiles, step.parts, part)
    cdef Py_ssize_t stop = pool.share(step.tiles, step.parts, part + 1)
    cdef const real* pulls
    cdef real* weights
    cdef bint moves
    cdef int k
    for index in range(start, stop):
        tile = start + stop - 1 - index if step.backwards else index
        weights, pulls = codebook + tile * size * step.inputs, <const real*>step.pulls + tile * size
        moves = False
        for k in range(AHEAD):
            moves = moves or is_pulled(pulls + k * step.line)
        for stretch in range(ceil_div(step.inputs, STRETCH)):
            first = stretch * STRETCH
            last = min(first + <Py_ssize_t>STRETCH, step.inputs)
            if moves:
                move_ahead(&step, weights, pulls, first, last)
            measure_ahead(
                &step, <const real*>weights, <real*>step.scores + tile * size, first, last
            )


cdef void pass_singles_ahead(void* step, Py_ssize_t part, int _worker) noexcept nogil:
    pass_ahead(<Pass*>step, <float*>(<Pass*>step).weights, part)


cdef void pass_doubles_ahead(void* step, Py_ssize_t part, int _worker) noexcept nogil:
    pass_ahead(<Pass*>step, <double*>(<Pass*>step).weights, part)


cdef inline real square_between(const real* x, const real* y, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t v, lanes = lanes_of(x)
    cdef vec[real] gap, sums = splat(<real>0)
    cdef int used
    for v in range(ceil_div(count, lanes)):
        used = min(lanes, count - v * lanes)
        gap = load_up_to(x + v * lanes, used) - load_up_to(y + v * lanes, used)
        sums = fma(gap, gap, sums)
    return total(sums)


cdef Py_ssize_t winner_ahead(
    const Pass* step, real* scores, Py_ssize_t units, int later, bint breaks_ties
) noexcept nogil:
    """Correct a later row's scores for the moves before it. Returns its winner; -1 if in doubt."""
    cdef Py_ssize_t v, lanes = lanes_of(scores), whole = round_up(units, lanes)
    cdef Py_ssize_t inputs = step.inputs, line = step.line
    cdef const real* pulls = <const real*>step.pulls
    cdef const real* row = <const real*>step.measured + later * inputs
    cdef real* own = scores + later * line
    cdef real apart[AHEAD]
    cdef double size = 0, epsilon = FLT_EPSILON if real is float else DBL_EPSILON
    cdef vec[real] h, score
    cdef int k
    for k in range(later):
        apart[k] = square_between(row, <const real*>step.measured + k * inputs, inputs)
        size = max(size, <double>apart[k])
    for v in range(whole // lanes):
        score = load(own + v * lanes)
        for k in range(later):
            h = load(pulls + k * line + v * lanes)
            score = fnma(h, load(scores + k * line + v * lanes), score)
            score = fma(h, splat(<real>apart[k]) - score, score)
        store(own + v * lanes, score)
    fill(own + units, <real>INFINITY, whole - units)

    cdef Py_ssize_t winner = min(index_of_least(<const real*>own, whole), units - 1)
    cdef double best = own[winner]
    for k in range(later):
        size = max(size, <double>scores[k * line + winner])
    # The sums are rounded, and so is each move, in proportion to its distance from the origin.
    cdef double length = sqrt(total(dot_lanes(row, row, inputs)))
    cdef double margin = 4 * epsilon * (
        sqrt(inputs + 4.0) * (size + best) + later * length * sqrt(max(best, 0))
    )
    cdef double tolerance = 1e-2 if real is float else 1e-10  # of the distance that is reported
    if not margin < best * tolerance:
        return -1
    cdef real limit = tie_limit(EUCLIDEAN, <real>best, inputs) if breaks_ties else best
    return -1 if has_rivals(<const real*>own, whole, <real>(limit + margin)) else winner
