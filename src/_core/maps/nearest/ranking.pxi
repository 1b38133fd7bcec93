# Finds the nearest units of a panel's rows, among the candidates that the screen left.

cdef struct Ranking:
    double squares[2]
    Py_ssize_t units[2]


cdef inline void insert(Ranking* best, double square, Py_ssize_t unit, int ranks) noexcept nogil:
    """Units come in order, so the lowest keeps a tie."""
    if square < best.squares[0]:
        if ranks == 2:
            best.squares[1], best.units[1] = best.squares[0], best.units[0]
        best.squares[0], best.units[0] = square, unit
    elif ranks == 2 and square < best.squares[1]:
        best.squares[1], best.units[1] = square, unit


cdef inline void rank_group(
    const Search* search, const real* row, const stored* codebook, Py_ssize_t start, Ranking* best
) noexcept nogil:
    cdef Py_ssize_t place, units = search.screen.units, inputs = search.screen.inputs
    cdef Py_ssize_t first = max(0, min(start, units - GROUP)), step = search.codebook.column_step
    cdef double squares[GROUP]
    cdef double lanes[GROUP]
    cdef vec[double] unit
    cdef int v
    if search.wide:
        measure_group(squares, row, codebook + first, step, inputs, PARTIALS)
    else:
        measure_group(squares, row, codebook + first, step, inputs, 2)
    if start + GROUP > units:  # the last group overlaps the one before, or is padded
        for place in range(GROUP):
            lanes[place] = place
        for v in range(HALVES):
            unit = load(&lanes[v * DOUBLES]) + splat(<double>first)
            store(&squares[v * DOUBLES], select(
                (unit >= splat(<double>start)) & (unit < splat(<double>units)),
                load(&squares[v * DOUBLES]), splat(<double>INFINITY),
            ))
    unit = load(&squares[0])
    for v in range(1, HALVES):
        unit = smaller(unit, load(&squares[v * DOUBLES]))
    if not bits_of(unit < splat(best.squares[search.ranks - 1])):
        return
    place = index_of_least(<const double*>squares, GROUP)
    insert(best, squares[place], first + place, search.ranks)
    if search.ranks == 2:
        squares[place] = INFINITY
        place = index_of_least(<const double*>squares, GROUP)
        insert(best, squares[place], first + place, 2)


cdef inline bint is_blank(const real* row, Py_ssize_t inputs) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(inputs):
        if row[i] == row[i]:
            return False
    return True


cdef void rank_panel(
    const Search* search, const Candidates* candidates, const real* rows, Py_ssize_t step,
    const stored* codebook, Py_ssize_t start,
) noexcept nogil:
    """Measure the contiguous rows against their candidates."""
    cdef Py_ssize_t count = min(<Py_ssize_t>PANEL, search.rows.rows - start)
    cdef Py_ssize_t k, span, lane, inputs = search.screen.inputs
    cdef Ranking best[PANEL]
    cdef uint64_t word
    cdef double square
    cdef int rank
    for lane in range(count):
        best[lane].squares[0] = best[lane].squares[1] = INFINITY
        best[lane].units[0] = best[lane].units[1] = 0
    for k in range(candidates.count):
        span, word = candidates.spans[k], candidates.rows[k] & (<uint64_t>1 << count) - 1
        while word:
            lane, word = lowest_bit(word), word & word - 1
            if search.screen.span == GROUP:
                rank_group(search, rows + lane * step, codebook, span * GROUP, &best[lane])
            else:
                square = measure_unit(
                    rows + lane * step, codebook + span * search.codebook.row_step, inputs
                )
                insert(&best[lane], square, span, search.ranks)
    for lane in range(count):
        square = best[lane].squares[0]
        if square == 0 and is_blank(rows + lane * step, inputs):
            square = NAN
        search.distances[start + lane] = sqrt(square)
        for rank in range(search.ranks):
            search.winners[(start + lane) * search.ranks + rank] = best[lane].units[rank]


cdef bint search_small_map(const Search* search, real* scratch, Py_ssize_t start) noexcept nogil:
    """Measure a panel against every unit. False if a row has NaN, which needs the full search."""
    cdef Py_ssize_t i, unit, half, inputs = search.screen.inputs, padded = 2 * search.screen.pairs
    cdef double rows[NARROW * PANEL]
    cdef double distances[PANEL]
    cdef double winners[PANEL]
    cdef vec[double] squares[VECTORS]
    cdef vec[double] least[VECTORS]
    cdef vec[double] units[VECTORS]
    cdef vec[double] number, worst = splat(<double>0)
    cdef int v
    gather_rows(scratch, PANEL, &search.rows, start)
    for i in range(inputs * PANEL // DOUBLES):
        store(&rows[i * DOUBLES], load_doubles(<const real*>scratch + i * DOUBLES))
    fill(&rows[inputs * PANEL], <double>0, (padded - inputs) * PANEL)
    for half in range(2):
        number = splat(<double>0)
        for v in range(VECTORS):
            least[v], units[v] = splat(<double>INFINITY), number
        for unit in range(search.screen.units):
            measure_rows(squares, &rows[half * PANEL // 2], search.points + unit * padded, inputs)
            for v in range(VECTORS):
                units[v] = select(squares[v] < least[v], number, units[v])
                least[v] = smaller(least[v], squares[v])
            number = number + splat(<double>1)
        for v in range(VECTORS):
            worst = worst + squares[v]
            store(&distances[(half * VECTORS + v) * DOUBLES], roots(least[v]))
            store(&winners[(half * VECTORS + v) * DOUBLES], units[v])
    for i in range(min(<Py_ssize_t>PANEL, search.rows.rows - start)):
        search.winners[start + i], search.distances[start + i] = <int>winners[i], distances[i]
    return total(worst) >= 0
