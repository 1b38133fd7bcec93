# Rows and units as 16-bit integers, for the screen.
#
# The codebook's centre is subtracted from both, and both are scaled so that the longest unit has
# MAX_LENGTH. A panel of rows is then halved `shift` times, until no row is longer than that.

cdef enum:
    MAX_LENGTH = 32000  # a score then fits in 32 bits
    MAX_SHIFT = 14  # a row that needs more is measured against every unit
    MAX_INPUTS = 1 << 16
    SAMPLES = 16  # of the units, to find their centre


cdef struct Screen:
    Py_ssize_t units, inputs, pairs
    Py_ssize_t padded  # the units, in whole groups and then whole panels
    Py_ssize_t span  # units that share a bound: GROUP or 1
    double* centre
    double scale  # brings centred values to about 1, so that float32 can hold them
    float stretch  # then brings the longest unit to MAX_LENGTH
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


cdef inline bint centre_values(
    const Screen* screen, const real* values, Py_ssize_t count, Panel* panel, bint skip_gaps
) noexcept nogil:
    """Centre and scale a panel's values. Returns whether some row's length is NaN."""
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
    """Any centre and scale are correct, so a few units, picked at irregular places, will do."""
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
    screen.stretch, screen.error = <int>MAX_LENGTH / sqrt(reach), 0
    for index in range(panels):
        centre_panel(screen, codebook, index * PANEL, scratch, &panel)
        panel.pairs = screen.factors + index * screen.pairs * PANEL
        round_panel(&panel, screen.pairs, -screen.stretch, False)
        memcpy(screen.squares + index * PANEL, panel.squares, sizeof(panel.squares))
        screen.error = max(screen.error, greatest_of(panel.errors, INFINITY))
    return True
