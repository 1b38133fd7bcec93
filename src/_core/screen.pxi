# Lower bounds on the squared distances from a panel of rows to each group of units.
#
# Rows and units are moved to the codebook's mean, scaled so that the units reach 1, and rounded to
# float32. A score is (1 - margin) |w|^2 - 2 x.w. All the rounding in it is less than
# margin (|x|^2 + |w|^2), so that score + (1 - margin) |x|^2 never exceeds the squared distance.

cdef enum:
    BLOCK = 2 * BLOCK_ROWS - 4  # units whose scores fit in the registers: 8 or 4


cdef struct Screen:
    Py_ssize_t groups, inputs
    double scale, kept  # kept is 1 - margin
    double* centre
    # [group, factor, unit]: the score's constant, then -2 w for each input, then -w^2 for each,
    # which takes a missing input out of the constant.
    float* factors


cdef struct Bounds:
    float* groups  # [group, row]: the least score in the group
    float likeliest[PANEL]  # the group with the least score
    float others[PANEL]  # the least score outside it
    float lengths[PANEL]  # |x|^2


cdef inline double margin_for(Py_ssize_t inputs) noexcept nogil:
    return (4.0 * inputs + 16) * FLT_EPSILON


cdef inline bint can_screen(Py_ssize_t groups, Py_ssize_t inputs) noexcept nogil:
    return 1 < groups <= 1 << 24 and margin_for(inputs) < 0.25


cdef inline Py_ssize_t screen_size(Py_ssize_t groups, Py_ssize_t inputs) noexcept nogil:
    return inputs * sizeof(double) + groups * (1 + 2 * inputs) * GROUP * sizeof(float)


cdef void prepare_screen(
    Screen* screen, char* memory, const double* units, Py_ssize_t count, Py_ssize_t inputs
) noexcept nogil:
    """Lay out a screen in zeroed memory, for `count` units packed in groups."""
    cdef Py_ssize_t group, i, u, size
    cdef double value, reach = 0
    cdef double lanes[GROUP]
    cdef const double* source
    cdef float* factors
    screen.groups = ceil_div(count, GROUP)
    screen.inputs = inputs
    screen.kept = 1 - margin_for(inputs)
    screen.centre = <double*>memory
    screen.factors = <float*>(screen.centre + inputs)

    # Any centre is correct, so the whole groups will do for finding one.
    for i in range(inputs):
        fill(&lanes[0], <double>0, GROUP)
        for group in range(count // GROUP):
            for u in range(GROUP):
                lanes[u] += units[(group * inputs + i) * GROUP + u]
        for u in range(GROUP):
            screen.centre[i] += lanes[u] / (count // GROUP * GROUP)
    fill(&lanes[0], <double>0, GROUP)
    for group in range(screen.groups):
        for i in range(inputs):
            source = units + (group * inputs + i) * GROUP
            for u in range(min(<Py_ssize_t>GROUP, count - group * GROUP)):
                lanes[u] = max(lanes[u], abs(source[u] - screen.centre[i]))
    for u in range(GROUP):
        reach = max(reach, lanes[u])
    screen.scale = 1 / max(reach, 1 / LARGEST)

    for group in range(screen.groups):
        size = min(<Py_ssize_t>GROUP, count - group * GROUP)
        factors = screen.factors + group * (1 + 2 * inputs) * GROUP
        fill(&lanes[0], <double>0, GROUP)
        for i in range(inputs):
            source = units + (group * inputs + i) * GROUP
            for u in range(size):
                value = (source[u] - screen.centre[i]) * screen.scale
                factors[(1 + i) * GROUP + u] = <float>(-2 * value)
                factors[(1 + inputs + i) * GROUP + u] = <float>(-value * value)
                lanes[u] += value * value
        for u in range(GROUP):
            factors[u] = <float>(lanes[u] * screen.kept) if u < size else INFINITY


cdef inline bint measure_lengths(
    const float* centred, Py_ssize_t inputs, float* lengths
) noexcept nogil:
    """Write each row's |x|^2. False if some row has a missing value."""
    cdef vec[float] squares[VECTORS]
    cdef vec[float] x
    cdef Py_ssize_t i
    cdef int v
    for v in range(VECTORS):
        squares[v] = splat(<float>0)
    for i in range(inputs):
        for v in range(VECTORS):
            x = load(centred + i * PANEL + v * SINGLES)
            squares[v] = fma(x, x, squares[v])
    x = splat(<float>0)
    for v in range(VECTORS):
        x = x + squares[v]
        # A row so far out that its scores may overflow gets NaN, which rules nothing out.
        store(
            lengths + v * SINGLES,
            select(squares[v] < splat(<float>1e30), squares[v], splat(<float>NAN)),
        )
    return total(x) >= 0


cdef inline Py_ssize_t centre_panel(
    const Screen* screen, const real* panel, float* centred, float* lengths
) noexcept nogil:
    """Write the rows as the factors want them, and return how many factors they need."""
    cdef Py_ssize_t i, lane, inputs = screen.inputs
    cdef double centre, scale = screen.scale
    cdef vec[float] x, zero = splat(<float>0)
    for i in range(inputs):
        centre = screen.centre[i]
        for lane in range(PANEL):
            centred[i * PANEL + lane] = <float>((panel[i * PANEL + lane] - centre) * scale)
    if measure_lengths(centred, inputs, lengths):
        return inputs
    for i in range(inputs * VECTORS):
        x = load(centred + i * SINGLES)
        store(centred + i * SINGLES, select(x == x, x, zero))
        store(centred + i * SINGLES + inputs * PANEL, select(x == x, zero, splat(<float>1)))
    measure_lengths(centred, inputs, lengths)
    return 2 * inputs


cdef inline void score_block(
    vec[float]* least, const float* factors, const float* centred, Py_ssize_t depth, bint fresh
) noexcept nogil:
    cdef vec[float] scores[BLOCK][VECTORS]
    cdef vec[float] x[VECTORS]
    cdef vec[float] factor
    cdef Py_ssize_t k
    cdef int u, v
    for u in range(BLOCK):
        for v in range(VECTORS):
            scores[u][v] = splat(<float>factors[u])
    for k in range(depth):
        for v in range(VECTORS):
            x[v] = load(centred + k * PANEL + v * SINGLES)
        for u in range(BLOCK):
            factor = splat(<float>factors[(1 + k) * GROUP + u])
            for v in range(VECTORS):
                scores[u][v] = fma(factor, x[v], scores[u][v])
    for v in range(VECTORS):
        for u in range(BLOCK):
            least[v] = scores[u][v] if fresh and u == 0 else smaller(least[v], scores[u][v])


cdef void screen_panel(
    const Screen* screen, const real* panel, float* centred, Bounds* bounds
) noexcept nogil:
    cdef Py_ssize_t group, depth = centre_panel(screen, panel, centred, bounds.lengths)
    cdef const float* factors
    cdef vec[float] least[VECTORS]
    cdef vec[float] best, others, likeliest, score
    cdef int block, v
    for group in range(screen.groups):
        factors = screen.factors + group * (1 + 2 * screen.inputs) * GROUP
        for block in range(GROUP // BLOCK):
            score_block(least, factors + block * BLOCK, centred, depth, block == 0)
        for v in range(VECTORS):
            store(bounds.groups + group * PANEL + v * SINGLES, least[v])
    for v in range(VECTORS):
        best = others = splat(<float>INFINITY)
        likeliest = splat(<float>0)
        for group in range(screen.groups):
            score = load(bounds.groups + group * PANEL + v * SINGLES)
            likeliest = select(score < best, splat(<float>group), likeliest)
            others = smaller(others, larger(best, score))
            best = smaller(best, score)
        store(&bounds.likeliest[v * SINGLES], likeliest)
        store(&bounds.others[v * SINGLES], others)


cdef inline double cutoff_for(
    const Screen* screen, const Bounds* bounds, Py_ssize_t lane, double square
) noexcept nogil:
    """The score above which a unit is surely further from that row than `square`."""
    # The last term covers whatever underflowed in float32.
    return square * screen.scale * screen.scale - screen.kept * bounds.lengths[lane] + 1e-30
