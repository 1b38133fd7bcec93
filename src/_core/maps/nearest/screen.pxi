# Rules out the units that cannot be nearest, by a matrix product in 16-bit integers.
#
# A score is |w|^2 / 2^(1 + shift) - x.w. Integers add up without error, so scores rank the rounded
# points as their distances do, and `cutoff_for` need allow only for how far rounding moved them.

cdef enum:
    BLOCK = 4 + BYTES // 64 * 4  # units whose scores fit in the registers; it must divide PANEL
    FINE = BLOCK // 2  # the same in float64


cdef struct Candidates:
    # The spans of units that are not ruled out for a panel. Each has a mask of the rows for which
    # it may hold a winner, and `bits` counts the set bits of all the masks.
    Py_ssize_t count, bits
    Py_ssize_t* spans
    uint64_t* rows
    int* constants  # scratch: the first term of each unit's score
    int* minima  # scratch: the least score, as [group, row]
    int* scores  # scratch: [unit, row], if the span is 1


cdef inline void score_block(
    int* minima, int* out, const int* rows, const int* gaps, const int* factors,
    const int* constants, Py_ssize_t pairs, int shift, bint has_gaps, bint by_unit, bint fused,
    bint fresh,
) noexcept nogil:
    """Write each row's least score over BLOCK units. Unless `fresh`, `minima` competes too."""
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
    # Knowing that the loop runs at least once, GCC keeps the scores in registers.
    for k in range(max(<Py_ssize_t>1, pairs)):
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
    const Screen* screen, const Panel* panel, const Candidates* candidates, bint has_gaps,
    bint by_unit, bint fused,
) noexcept nogil:
    cdef Py_ssize_t group, unit, pairs = screen.pairs
    cdef const int* factors = screen.factors
    cdef Candidates out = candidates[0]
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
    const Screen* screen, Panel* panel, const Candidates* candidates, float stretch
) noexcept nogil:
    # Passing the flags as constants gives each case its own loop, with the scores in registers.
    if panel.has_gaps:
        round_panel(panel, screen.pairs, stretch, True)
        score_groups(screen, panel, candidates, True, screen.span == 1, False)
        return
    round_panel(panel, screen.pairs, stretch, False)
    if screen.span == 1 and can_fuse_pairs():
        score_groups(screen, panel, candidates, False, True, True)
    elif screen.span == 1:
        score_groups(screen, panel, candidates, False, True, False)
    elif can_fuse_pairs():
        score_groups(screen, panel, candidates, False, False, True)
    else:
        score_groups(screen, panel, candidates, False, False, False)


cdef inline vec[int] cutoff_for(
    const Screen* screen, const Panel* panel, int lane, vec[int] score
) noexcept nogil:
    """The score above which a unit is surely further from the row than one with this score.

    Say that rounding moved the row by a and no unit by more than b, and that the row is at most D
    from that unit. A rival that is no further is within 2 D of it, and within 2 MAX_LENGTH.
    Rounding the units can have added 2 b D to the rival's score, and rounding the row a times
    their distance.
    """
    cdef float growth = 1 << panel.shift
    cdef vec[float] a = load(&panel.errors[lane]), b = splat(screen.error)
    cdef vec[float] square = to_floats(load(&panel.squares[lane])) + splat(<float>1024)
    cdef vec[float] far = roots(fma(to_floats(score), splat(2 / growth), square)) + a + b
    cdef vec[float] apart = smaller(far * splat(growth), splat(<float>1.01 * <int>MAX_LENGTH))
    cdef vec[float] slack = fma(a, apart, fma(b, far, splat(<float>2)))
    return score + to_ints(slack + slack)


cdef inline void find_best_scores(
    const Screen* screen, const int* minima, int ranks, vec[int]* scores
) noexcept nogil:
    """For each row, a score that at least `ranks` units have or beat."""
    cdef vec[int] least[VECTORS]
    cdef vec[int] score
    cdef Py_ssize_t group
    cdef int v
    for v in range(VECTORS):
        least[v] = scores[v] = splat(<int>INT_MAX)
    for group in range(ceil_div(screen.units, GROUP)):
        for v in range(VECTORS):
            score = load(minima + group * PANEL + v * SINGLES)
            if ranks == 2:
                scores[v] = smaller(scores[v], larger(least[v], score))
            least[v] = smaller(least[v], score)
    for v in range(VECTORS if ranks == 1 else 0):
        scores[v] = least[v]


cdef inline void list_candidates(
    const Screen* screen, Candidates* candidates, vec[int]* cutoffs, uint64_t always
) noexcept nogil:
    cdef const int* bounds = candidates.scores if screen.span == 1 else candidates.minima
    cdef Py_ssize_t span, count = 0, bits = 0
    cdef uint64_t rows
    cdef int v
    for span in range(ceil_div(screen.units, screen.span)):
        rows = always
        for v in range(VECTORS):
            rows |= bits_of(load(bounds + span * PANEL + v * SINGLES) <= cutoffs[v]) << v * SINGLES
        candidates.spans[count], candidates.rows[count] = span, rows
        count += rows != 0  # a branch here would be unpredictable
    for span in range(count):
        bits += count_bits(candidates.rows[span])
    candidates.count, candidates.bits = count, bits


cdef void screen_panel(
    const Screen* screen, Panel* panel, int ranks, Candidates* candidates
) noexcept nogil:
    """Find which units may be among the first `ranks` for each centred row."""
    cdef float reach = <int>MAX_LENGTH / screen.stretch
    cdef float limit = reach * reach * (1 << 2 * MAX_SHIFT)
    cdef float most = greatest_of(panel.lengths, limit)
    cdef Py_ssize_t unit
    cdef vec[int] cutoffs[VECTORS]
    cdef vec[int] square
    cdef uint64_t distant = 0
    cdef int v, shift = 0
    while most > reach * reach:
        most, shift = most / 4, shift + 1
    for unit in range(ceil_div(screen.units, SINGLES)):
        square = load(<const int*>screen.squares + unit * SINGLES)
        store(candidates.constants + unit * SINGLES, square >> 1 + shift)
    for unit in range(screen.units, round_up(screen.units, GROUP)):
        candidates.constants[unit] = INT_MAX
    panel.shift = shift
    score_panel(screen, panel, candidates, screen.stretch / (1 << shift))
    find_best_scores(screen, candidates.minima, ranks, cutoffs)
    for v in range(VECTORS):
        cutoffs[v] = cutoff_for(screen, panel, v * SINGLES, cutoffs[v])
        distant |= bits_of(load(&panel.lengths[v * SINGLES]) > splat(limit)) << v * SINGLES
    list_candidates(screen, candidates, cutoffs, distant)


cdef inline void measure_panel(
    const Screen* screen, const real* panel, const Matrix* codebook, const stored* weights,
    const Candidates* candidates, bint has_gaps,
) noexcept nogil:
    """Store squared distances as float32, whose bits sort as integer scores do."""
    cdef Py_ssize_t block, unit, i, last = screen.units - 1
    cdef vec[double] squares[FINE][2 * VECTORS]
    cdef const stored* points[FINE]
    cdef vec[double] x, w
    cdef vec[float] square
    cdef float* least
    cdef int u, v
    for block in range(ceil_div(screen.units, FINE)):
        for u in range(FINE):
            points[u] = weights + min(block * FINE + u, last) * codebook.row_step
            for v in range(2 * VECTORS):
                squares[u][v] = splat(<double>0)
        for i in range(screen.inputs):
            for v in range(2 * VECTORS):
                x = load_doubles(panel + i * PANEL + v * DOUBLES)
                for u in range(FINE):
                    w = splat(<double>points[u][i * codebook.column_step])
                    if has_gaps:
                        squares[u][v] = with_square(squares[u][v], x, w)
                    else:
                        squares[u][v] = fma(x - w, x - w, squares[u][v])
        for u in range(FINE):
            unit = block * FINE + u
            for v in range(VECTORS):
                square = to_singles(squares[u][2 * v], squares[u][2 * v + 1])
                if screen.span == 1:
                    store(<float*>candidates.scores + unit * PANEL + v * SINGLES, square)
                least = <float*>candidates.minima + unit // GROUP * PANEL + v * SINGLES
                store(least, smaller(square, load(least)) if unit % GROUP else square)


cdef void screen_finely(
    const Screen* screen, const real* panel, const Matrix* codebook, const stored* weights,
    int ranks, Candidates* candidates, bint has_gaps,
) noexcept nogil:
    """Screen by the real distances, for when outliers have made the integers too coarse."""
    cdef vec[int] cutoffs[VECTORS]
    cdef int v
    if has_gaps:
        measure_panel(screen, panel, codebook, weights, candidates, True)
    else:
        measure_panel(screen, panel, codebook, weights, candidates, False)
    find_best_scores(screen, candidates.minima, ranks, cutoffs)
    for v in range(VECTORS):
        cutoffs[v] = cutoffs[v] + splat(<int>1)  # allow for rounding in the last bit
    list_candidates(screen, candidates, cutoffs, 0)
