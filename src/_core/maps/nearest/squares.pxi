# The squared distances that decide a search: in float64, with missing values left out.
#
# A row's terms are added in strands, of every so many inputs, and those half to half: two
# for a narrow row, and STRANDS for a wide one. That gives the same bits whether the lanes hold
# units, inputs or rows, so one row agrees with many.

ctypedef fused stored:
    float
    double

cdef enum:
    STRANDS = 2 * DOUBLES
    HALVES = GROUP // DOUBLES  # vectors in a group of units


cdef inline vec[double] with_square(vec[double] sums, vec[double] x, vec[double] w) noexcept nogil:
    cdef vec[double] gap = select(x == x, x - w, splat(<double>0))
    return fma(gap, gap, sums)


cdef inline void add_squares(vec[double]* sums, double x, const stored* units) noexcept nogil:
    cdef int v
    for v in range(HALVES):
        sums[v] = with_square(sums[v], splat(x), load_doubles(units + v * DOUBLES))


cdef inline void measure_group(
    double* squares, const real* row, const stored* units, Py_ssize_t step, Py_ssize_t inputs,
    int strands,
) noexcept nogil:
    """For GROUP units side by side, whose inputs are `step` apart."""
    cdef vec[double] sums[STRANDS][HALVES]
    cdef Py_ssize_t _turn
    cdef int level, s, v
    for s in range(strands):
        for v in range(HALVES):
            sums[s][v] = splat(<double>0)
    for _turn in range(inputs // strands):
        for s in range(strands):
            add_squares(sums[s], row[s], units + s * step)
        row, units = row + strands, units + strands * step
    for s in range(strands - 1):
        if s < inputs % strands:
            add_squares(sums[s], row[s], units + s * step)
    for v in range(HALVES):
        for level in range(1, 5):
            for s in range(strands >> level):
                sums[s][v] = sums[s][v] + sums[(strands >> level) + s][v]
        store(squares + v * DOUBLES, sums[0][v])


cdef inline double measure_unit(
    const real* row, const stored* unit, Py_ssize_t inputs
) noexcept nogil:
    cdef vec[double] sums[2]
    cdef double strands[DOUBLES]
    cdef real last_row[STRANDS + MAX_LANES]
    cdef stored last_unit[STRANDS + MAX_LANES]
    cdef Py_ssize_t _turn
    cdef int level, s, v
    sums[0] = sums[1] = splat(<double>0)
    for _turn in range(inputs // STRANDS):
        for v in range(2):
            sums[v] = with_square(sums[v], load_doubles(row), load_doubles(unit))
            row, unit = row + DOUBLES, unit + DOUBLES
    if inputs % STRANDS:
        copy_padded(&last_row[0], row, inputs % STRANDS)
        copy_padded(&last_unit[0], unit, inputs % STRANDS)
        for v in range(2):
            s = v * DOUBLES
            sums[v] = with_square(sums[v], load_doubles(&last_row[s]), load_doubles(&last_unit[s]))
    store(&strands[0], sums[0] + sums[1])
    for level in range(2, 5):
        for s in range(STRANDS >> level):
            strands[s] += strands[(STRANDS >> level) + s]
    return strands[0]


cdef inline void measure_rows(
    vec[double]* squares, const double* rows, const double* unit, Py_ssize_t inputs
) noexcept nogil:
    """For VECTORS of a panel's narrow rows. A missing value gives NaN."""
    cdef vec[double] odd[VECTORS]
    cdef vec[double] gap
    cdef Py_ssize_t i
    cdef int v
    for v in range(VECTORS):
        squares[v] = odd[v] = splat(<double>0)
    for i in range(ceil_div(inputs, 2)):
        for v in range(VECTORS):
            gap = load(rows + 2 * i * PANEL + v * DOUBLES) - splat(<double>unit[2 * i])
            squares[v] = fma(gap, gap, squares[v])
            gap = load(rows + (2 * i + 1) * PANEL + v * DOUBLES) - splat(<double>unit[2 * i + 1])
            odd[v] = fma(gap, gap, odd[v])
    for v in range(VECTORS):
        squares[v] = squares[v] + odd[v]


cdef inline void copy_padded(real* out, const real* source, int count) noexcept nogil:
    """Up to STRANDS values, and zeros after them."""
    cdef int v, used, lanes = lanes_of(out)
    for v in range(STRANDS // lanes):
        used = max(0, min(lanes, count - v * lanes))
        store(out + v * lanes, load_first(source + v * lanes, used))
