# The squared distances that decide a search: in float64, with missing values left out.
#
# A row's terms go in turn to several partial sums: two for a narrow row, and PARTIALS for a wide
# one. Those are then added pairwise. This order gives the same bits whether the vector lanes hold
# units, inputs or rows, so a single row gets the same answer as it does in a batch.

ctypedef fused stored:
    float
    double

cdef enum:
    PARTIALS = 2 * DOUBLES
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
    int partials,
) noexcept nogil:
    """For GROUP units side by side, whose inputs are `step` apart."""
    cdef vec[double] sums[PARTIALS][HALVES]
    cdef Py_ssize_t _turn
    cdef int level, s, v
    for s in range(partials):
        for v in range(HALVES):
            sums[s][v] = splat(<double>0)
    for _turn in range(inputs // partials):
        for s in range(partials):
            add_squares(sums[s], row[s], units + s * step)
        row, units = row + partials, units + partials * step
    for s in range(partials - 1):
        if s < inputs % partials:
            add_squares(sums[s], row[s], units + s * step)
    for v in range(HALVES):
        for level in range(1, 5):
            for s in range(partials >> level):
                sums[s][v] = sums[s][v] + sums[(partials >> level) + s][v]
        store(squares + v * DOUBLES, sums[0][v])


cdef inline double measure_unit(
    const real* row, const stored* unit, Py_ssize_t inputs
) noexcept nogil:
    cdef vec[double] sums[2]
    cdef double partials[DOUBLES]
    cdef real last_row[PARTIALS + MAX_LANES]
    cdef stored last_unit[PARTIALS + MAX_LANES]
    cdef Py_ssize_t _turn
    cdef int level, s, v
    sums[0] = sums[1] = splat(<double>0)
    for _turn in range(inputs // PARTIALS):
        for v in range(2):
            sums[v] = with_square(sums[v], load_doubles(row), load_doubles(unit))
            row, unit = row + DOUBLES, unit + DOUBLES
    if inputs % PARTIALS:
        copy_padded(&last_row[0], row, inputs % PARTIALS)
        copy_padded(&last_unit[0], unit, inputs % PARTIALS)
        for v in range(2):
            s = v * DOUBLES
            sums[v] = with_square(sums[v], load_doubles(&last_row[s]), load_doubles(&last_unit[s]))
    store(&partials[0], sums[0] + sums[1])
    for level in range(2, 5):
        for s in range(PARTIALS >> level):
            partials[s] += partials[(PARTIALS >> level) + s]
    return partials[0]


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
    """Up to PARTIALS values, and zeros after them."""
    cdef int v, used, lanes = lanes_of(out)
    for v in range(PARTIALS // lanes):
        used = max(0, min(lanes, count - v * lanes))
        store(out + v * lanes, load_first(source + v * lanes, used))
