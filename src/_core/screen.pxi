# Rules out the units that cannot be nearest, by a matrix product in 16-bit integers.
#
# Rows and units are moved to the codebook's centre, scaled and rounded. The units are scaled to a
# length of REACH; so is a panel of rows, and then halved `shift` times, until it is no longer.
# A score is |w|^2 / 2^(1 + shift) - x.w. Integers add up without error, so scores rank the rounded
# points as their distances do, and `cutoff_for` need allow only for how far rounding moved them.

cdef enum:
    BLOCK = 2 * BLOCK_ROWS - 4  # units whose scores fit in the registers: 8 or 4
    REACH = 32000  # a score then fits in 32 bits
    MAX_SHIFT = 14  # a row that needs more is measured against every unit
    MAX_INPUTS = 1 << 16
    SAMPLES = 16  # of the units, to find their centre


cdef struct Screen:
    Py_ssize_t units, inputs, pairs
    Py_ssize_t padded  # the units, in whole groups and then whole panels
    Py_ssize_t span  # units that share a bound: GROUP or 1
    double* centre
    double scale  # to about 1, which float32 can hold
    float stretch  # and from there to REACH
    float error  # the furthest that rounding moved a unit
    int* factors  # [panel, pair of inputs, unit]: -w
    int* squares  # for each unit


cdef struct Panel:
    # PANEL rows, or units, on their way to integers.
    float* centred  # [input, row]
    int* pairs  # [pair of inputs, row]
    int* gaps  # the same, with every bit set where a value is missing
    bint has_gaps
    int shift
    float lengths[PANEL]  # squared, of the centred rows
    int squares[PANEL]  # the same, of the integers
    float errors[PANEL]  # how far rounding moved each


cdef struct Doubts:
    # The spans of units that are not ruled out for a panel, and for each a bit for those rows.
    Py_ssize_t count
    Py_ssize_t* spans
    uint64_t* rows
    int* constants  # scratch: the first term of each unit's score
    int* minima  # scratch: the least score, as [group, row]
    int* scores  # scratch: [unit, row], if the span is 1


cdef inline bint centre_values(
    const Screen* screen, const real* values, Py_ssize_t count, Panel* panel, bint skip_gaps
) noexcept nogil:
    """Whether some length is NaN."""
    cdef vec[float] squares[VECTORS]
    cdef vec[float] x, zero = splat(<float>0)
    cdef double centre, scale = screen.scale
    cdef float* out = panel.centred
    cdef Py_ssize_t i
    cdef int v
    for v in range(VECTORS):
        squares[v] = zero
    for i in range(screen.inputs):
        centre = screen.centre[i]
        for v in range(VECTORS):
            x = to_singles(
                (load_doubles(values) - splat(centre)) * splat(scale),
                (load_doubles(values + DOUBLES) - splat(centre)) * splat(scale),
            )
            store(out, x)
            if count < PANEL:
                x = load_first(out, max(0, min(count - v * SINGLES, <Py_ssize_t>SINGLES)))
                store(out, x)
            x = select(x == x, x, zero) if skip_gaps else x
            squares[v] = fma(x, x, squares[v])
            values, out = values + SINGLES, out + SINGLES
    x = zero
    for v in range(VECTORS):
        store(&panel.lengths[v * SINGLES], squares[v])
        x = x + squares[v]
    return not total(x) >= 0


cdef void centre_panel(
    const Screen* screen, const Matrix* matrix, Py_ssize_t start, real* values, Panel* panel
) noexcept nogil:
    """`values` is scratch. Lanes past the last row get zero."""
    gather_rows(values, PANEL, matrix, start)
    panel.has_gaps = centre_values(screen, <const real*>values, matrix.rows - start, panel, False)
    if panel.has_gaps:
        centre_values(screen, <const real*>values, matrix.rows - start, panel, True)


cdef inline float greatest_of(const float* values, float limit) noexcept nogil:
    """Of a panel's values, the greatest that is within the limit."""
    cdef vec[float] x, most = splat(<float>0)
    cdef int v
    for v in range(VECTORS):
        x = load(values + v * SINGLES)
        most = select(x <= splat(limit), larger(x, most), most)
    return greatest(most)


cdef inline void round_panel(
    Panel* panel, Py_ssize_t pairs, float stretch, bint has_gaps
) noexcept nogil:
    cdef vec[float] errors[VECTORS]
    cdef vec[int] squares[VECTORS]
    cdef vec[int] rounded[2]
    cdef vec[int] gaps[2]
    cdef vec[float] x, zero = splat(<float>0)
    cdef vec[int] pair
    cdef const float* centred = panel.centred
    cdef int* out = panel.pairs
    cdef Py_ssize_t k
    cdef int v, half
    for v in range(VECTORS):
        errors[v], squares[v] = zero, splat(<int>0)
    for k in range(pairs):
        for v in range(VECTORS):
            for half in range(2):
                x = load(centred + (2 * k + half) * PANEL + v * SINGLES) * splat(stretch)
                if has_gaps:
                    gaps[half] = to_ints(select(x == x, zero, splat(<float>-1)))
                    x = select(x == x, x, zero)
                rounded[half] = to_ints(x)
                x = x - to_floats(rounded[half])
                errors[v] = fma(x, x, errors[v])
            pair = pair_of(rounded[0], rounded[1])
            squares[v] = add_pairs(pair, pair, squares[v])
            store(out + k * PANEL + v * SINGLES, pair)
            if has_gaps:
                store(panel.gaps + k * PANEL + v * SINGLES, pair_of(gaps[0], gaps[1]))
    for v in range(VECTORS):
        store(&panel.squares[v * SINGLES], squares[v])
        # The extra covers float32's own rounding, and float64's in the distances that decide.
        x = fma(roots(errors[v]), splat(<float>1.01), splat(<float>0.02))
        store(&panel.errors[v * SINGLES], x)


cdef void find_centre(Screen* screen, const Matrix* codebook, const real* values) noexcept nogil:
    """Any centre and scale are correct, so a few units, in no step with the grid, will do."""
    cdef Py_ssize_t i, k
    cdef const real* samples[SAMPLES]
    cdef double centre, spread = 1e-140  # below which the distances underflow
    for k in range(SAMPLES):
        samples[k] = values + (2 * k + 1) * 39 % 101 * codebook.rows // 101 * codebook.row_step
    for i in range(screen.inputs):
        centre = 0
        for k in range(SAMPLES):
            centre += samples[k][i * codebook.column_step]
        screen.centre[i] = centre = centre / <int>SAMPLES
        for k in range(0, SAMPLES, 4):
            spread = max(spread, abs(samples[k][i * codebook.column_step] - centre))
    screen.scale = 1 / spread


cdef bint prepare_screen(
    Screen* screen, const Matrix* codebook, real* scratch, Panel panel
) noexcept nogil:
    """Round a finite codebook. False if its units are all alike, or float32 cannot hold them."""
    cdef Py_ssize_t index, panels = ceil_div(screen.units, PANEL)
    cdef float reach = 0
    find_centre(screen, codebook, <const real*>codebook.data)
    for index in range(panels):
        centre_panel(screen, codebook, index * PANEL, scratch, &panel)
        reach = max(reach, greatest_of(panel.lengths, INFINITY))
    if not 1e-20 < reach < 1e20:
        return False
    screen.stretch, screen.error = <int>REACH / sqrt(reach), 0
    for index in range(panels):
        centre_panel(screen, codebook, index * PANEL, scratch, &panel)
        panel.pairs = screen.factors + index * screen.pairs * PANEL
        round_panel(&panel, screen.pairs, -screen.stretch, False)
        memcpy(screen.squares + index * PANEL, panel.squares, sizeof(panel.squares))
        screen.error = max(screen.error, greatest_of(panel.errors, INFINITY))
    return True


cdef inline void score_block(
    int* minima, int* out, const int* rows, const int* gaps, const int* factors,
    const int* constants, Py_ssize_t pairs, int shift, bint has_gaps, bint by_unit, bint fused,
    bint fresh,
) noexcept nogil:
    """Write the least score of BLOCK units, with what is there unless `fresh`."""
    cdef vec[int] scores[BLOCK][VECTORS]
    cdef vec[int] x[VECTORS]
    cdef vec[int] w
    cdef Py_ssize_t k
    cdef int u, v
    for u in range(BLOCK):
        for v in range(VECTORS):
            scores[u][v] = splat(<int>0)
    for k in range(pairs if has_gaps else 0):  # take the missing inputs out of |w|^2
        for v in range(VECTORS):
            x[v] = load(gaps + k * PANEL + v * SINGLES)
        for u in range(BLOCK):
            w = splat(<int>factors[k * PANEL + u])
            for v in range(VECTORS):
                scores[u][v] = add_pairs(masked(w, x[v]), w, scores[u][v])
    for u in range(BLOCK):
        w = splat(<int>constants[u])
        for v in range(VECTORS):
            scores[u][v] = w - (scores[u][v] >> 1 + shift) if has_gaps else w
    for k in range(max(<Py_ssize_t>1, pairs)):  # told of one turn, GCC keeps the scores in place
        for v in range(VECTORS):
            x[v] = load(rows + k * PANEL + v * SINGLES)
        for u in range(BLOCK):
            w = splat(<int>factors[k * PANEL + u])
            for v in range(VECTORS):
                if fused:
                    scores[u][v] = fuse_pairs(w, x[v], scores[u][v])
                else:
                    scores[u][v] = add_pairs(w, x[v], scores[u][v])
    for v in range(VECTORS):
        w = scores[0][v]
        for u in range(1, BLOCK):
            w = smaller(w, scores[u][v])
        store(minima + v * SINGLES, w if fresh else smaller(w, load(minima + v * SINGLES)))
        for u in range(BLOCK if by_unit else 0):
            store(out + u * PANEL + v * SINGLES, scores[u][v])


cdef inline void score_groups(
    const Screen* screen, const Panel* panel, const Doubts* doubts, bint has_gaps, bint by_unit,
    bint fused,
) noexcept nogil:
    cdef Py_ssize_t group, unit, pairs = screen.pairs
    cdef const int* factors = screen.factors
    cdef Doubts out = doubts[0]
    cdef const int* rows = panel.pairs
    cdef int block, place = 0
    for group in range(ceil_div(screen.units, GROUP)):
        for block in range(GROUP // BLOCK):
            unit = group * GROUP + block * BLOCK
            score_block(
                out.minima + group * PANEL, out.scores + by_unit * unit * PANEL, rows, panel.gaps,
                factors + place, out.constants + unit, pairs, panel.shift, has_gaps, by_unit,
                fused, block == 0,
            )
            place += BLOCK
            if place == PANEL:
                factors, place = factors + pairs * PANEL, 0


cdef void score_panel(
    const Screen* screen, Panel* panel, const Doubts* doubts, float stretch
) noexcept nogil:
    # Each case is named, so that its scores stay in the registers.
    if panel.has_gaps:
        round_panel(panel, screen.pairs, stretch, True)
        score_groups(screen, panel, doubts, True, screen.span == 1, False)
        return
    round_panel(panel, screen.pairs, stretch, False)
    if screen.span == 1 and can_fuse_pairs():
        score_groups(screen, panel, doubts, False, True, True)
    elif screen.span == 1:
        score_groups(screen, panel, doubts, False, True, False)
    elif can_fuse_pairs():
        score_groups(screen, panel, doubts, False, False, True)
    else:
        score_groups(screen, panel, doubts, False, False, False)


cdef inline vec[int] cutoff_for(
    const Screen* screen, const Panel* panel, int lane, vec[int] score
) noexcept nogil:
    """The score above which a unit is surely further from the row than one with this score.

    Say that rounding moved the row by a and no unit by more than b, and that the row is at most D
    from that unit. A rival that is no further is within 2 D of it, and within 2 REACH. Rounding the
    units can have added 2 b D to the rival's score, and rounding the row a times their distance.
    """
    cdef float growth = 1 << panel.shift
    cdef vec[float] a = load(&panel.errors[lane]), b = splat(screen.error)
    cdef vec[float] square = to_floats(load(&panel.squares[lane])) + splat(<float>1024)
    cdef vec[float] far = roots(fma(to_floats(score), splat(2 / growth), square)) + a + b
    cdef vec[float] apart = smaller(far * splat(growth), splat(<float>1.01 * <int>REACH))
    cdef vec[float] slack = fma(a, apart, fma(b, far, splat(<float>2)))
    return score + to_ints(slack + slack)


cdef void screen_panel(
    const Screen* screen, Panel* panel, int ranks, Doubts* doubts
) noexcept nogil:
    """Find which units may be among the first `ranks` for each centred row."""
    cdef float reach = <int>REACH / screen.stretch
    cdef float limit = reach * reach * (1 << 2 * MAX_SHIFT)
    cdef float most = greatest_of(panel.lengths, limit)
    cdef Py_ssize_t unit, group, span, count = 0
    cdef const int* bounds = doubts.scores if screen.span == 1 else doubts.minima
    cdef vec[int] least[VECTORS]
    cdef vec[int] second[VECTORS]
    cdef vec[int] cutoffs[VECTORS]
    cdef vec[int] score
    cdef uint64_t rows, distant = 0
    cdef int v, shift = 0
    while most > reach * reach:
        most, shift = most / 4, shift + 1
    for unit in range(ceil_div(screen.units, SINGLES)):
        score = load(<const int*>screen.squares + unit * SINGLES)
        store(doubts.constants + unit * SINGLES, score >> 1 + shift)
    for unit in range(screen.units, round_up(screen.units, GROUP)):
        doubts.constants[unit] = INT_MAX
    panel.shift = shift
    score_panel(screen, panel, doubts, screen.stretch / (1 << shift))

    for v in range(VECTORS):
        least[v] = second[v] = splat(<int>INT_MAX)
    for group in range(ceil_div(screen.units, GROUP)):
        for v in range(VECTORS):
            score = load(<const int*>doubts.minima + group * PANEL + v * SINGLES)
            if ranks == 2:
                second[v] = smaller(second[v], larger(least[v], score))
            least[v] = smaller(least[v], score)
    for v in range(VECTORS):
        score = least[v] if ranks == 1 else second[v]
        cutoffs[v] = cutoff_for(screen, panel, v * SINGLES, score)
        distant |= bits_of(load(&panel.lengths[v * SINGLES]) > splat(limit)) << v * SINGLES
    for span in range(ceil_div(screen.units, screen.span)):
        rows = distant
        for v in range(VECTORS):
            rows |= bits_of(load(bounds + span * PANEL + v * SINGLES) <= cutoffs[v]) << v * SINGLES
        doubts.spans[count], doubts.rows[count] = span, rows
        count += rows != 0  # without a branch, as none could be predicted
    doubts.count = count
