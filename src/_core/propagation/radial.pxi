# Radial basis units. Their sums are squared distances from their centres, a matrix with a row for
# each input; their parameters are all their widths and then all their peaks.
#
# These loops run over groups of units: one unit in a panel, and a vector of units in a single row.

cdef enum:
    CHAINS = 8  # sums made at once, to hide the latency of each; spare ones repeat the last


cdef inline Py_ssize_t group_size(Py_ssize_t width, Py_ssize_t lanes) noexcept nogil:
    return lanes if width == 1 else 1


cdef inline vec[real] of_group(
    const real* numbers, Py_ssize_t unit, Py_ssize_t size, Py_ssize_t width
) noexcept nogil:
    """One number for each unit, as the lanes of that unit's group see it."""
    if width == 1:
        return load_first(numbers + unit, min(lanes_of(numbers), size - unit))
    return splat(<real>numbers[unit])


cdef inline void measure_distances_at(
    real* sums, const real* source, const real* centres, Py_ssize_t inputs, Py_ssize_t size,
    Py_ssize_t width, Py_ssize_t form,
) noexcept nogil:
    """`form` is a constant: 1 for a single row, and 0 for a panel."""
    cdef Py_ssize_t block, v, i, lanes = lanes_of(sums), step = group_size(form, lanes)
    cdef Py_ssize_t groups = ceil_div(size, step)
    cdef Py_ssize_t units[CHAINS]
    cdef vec[real] squares[CHAINS]
    cdef vec[real] value, gap
    cdef int c
    for block in range(ceil_div(groups, CHAINS)):
        for v in range(ceil_div(width, lanes)):
            for c in range(CHAINS):
                units[c] = min(block * CHAINS + c, groups - 1) * step
                squares[c] = splat(<real>0)
            for i in range(inputs):
                value = fetch(source + i * width + v * lanes, form)
                for c in range(CHAINS):
                    gap = value - of_group(centres + i * size, units[c], size, form)
                    squares[c] = fma(gap, gap, squares[c])
            for c in range(CHAINS):
                store(sums + units[c] * width + v * lanes, squares[c])


cdef void measure_distances(
    real* sums, const real* source, const real* centres, Py_ssize_t inputs, Py_ssize_t size,
    Py_ssize_t width,
) noexcept nogil:
    if width == 1:
        measure_distances_at(sums, source, centres, inputs, size, 1, 1)
    else:
        measure_distances_at(sums, source, centres, inputs, size, width, 0)


cdef inline vec[real] squared_width(vec[real] spread, real _) noexcept nogil:
    return larger(spread * spread, splat(<real>1e-30))  # training may land on a width of zero


cdef inline vec[real] basis(
    int kind, vec[real] square, vec[real] width2, vec[real] inverse, vec[real]* slope, real one
) noexcept nogil:
    """The basis function at a squared distance; its derivative there goes to `slope`."""
    cdef vec[real] half = splat(<real>0.5), value
    cdef vec[real] q = smaller(square * half * inverse, splat(<real>1e4))
    if kind == RADIAL_GAUSSIAN:
        value = exp(-q, one)
        slope[0] = -half * inverse * value
    elif kind == MEXICAN_HAT:
        value = exp(-half * q, one)
        slope[0] = splat(<real>0.25) * inverse * (q - splat(<real>3)) * value
        value = value * (splat(one) - q)
    elif kind == MULTIQUADRIC:
        value = sqrt(square + width2)
        slope[0] = half / value
    else:
        value = splat(one) / sqrt(square + width2)
        slope[0] = -half * value * value * value
    return value


cdef void activate_radial(
    int kind, real* values, const real* sums, const real* parameters, Py_ssize_t size,
    Py_ssize_t width,
) noexcept nogil:
    cdef Py_ssize_t group, unit, v, at, lanes = lanes_of(sums), step = group_size(width, lanes)
    cdef vec[real] width2, inverse, peak, slope, value
    for group in range(ceil_div(size, step)):
        unit = group * step
        width2 = squared_width(of_group(parameters, unit, size, width), <real>0)
        inverse = splat(<real>1) / width2
        peak = of_group(parameters + size, unit, size, width)
        for v in range(ceil_div(width, lanes)):
            at = unit * width + v * lanes
            value = basis(kind, load(sums + at), width2, inverse, &slope, <real>1)
            store(values + at, peak * value)


cdef void differentiate_radial(
    int kind, real* deltas, Py_ssize_t stride, const real* sums, const real* parameters,
    Py_ssize_t size, Py_ssize_t width,
) noexcept nogil:
    """As `differentiate`. The deltas of the widths and of the peaks follow, `stride` apart."""
    cdef Py_ssize_t group, unit, v, at, lanes = lanes_of(sums), step = group_size(width, lanes)
    cdef vec[real] spread, width2, inverse, peak, slope, square, upstream, delta
    for group in range(ceil_div(size, step)):
        unit = group * step
        spread = of_group(parameters, unit, size, width)
        width2 = squared_width(spread, <real>0)
        inverse = splat(<real>1) / width2
        peak = of_group(parameters + size, unit, size, width)
        for v in range(ceil_div(width, lanes)):
            at = unit * width + v * lanes
            square = load(sums + at)
            upstream = load(deltas + at)
            delta = upstream * basis(kind, square, width2, inverse, &slope, <real>1)
            store(deltas + 2 * stride + at, delta)
            delta = upstream * peak * slope
            store(deltas + at, delta)
            if kind == RADIAL_GAUSSIAN or kind == MEXICAN_HAT:
                delta = -delta * square * (inverse * spread)
            else:
                delta = delta * spread
            store(deltas + stride + at, delta + delta)


cdef inline vec[real] pull_of_centre(
    const real* deltas, const real* source, const real* centres, Py_ssize_t unit, Py_ssize_t size,
    Py_ssize_t width,
) noexcept nogil:
    """Half a loss's derivative with respect to one input, through one group's distances."""
    cdef vec[real] gap = fetch(source, width) - of_group(centres, unit, size, width)
    return gap * (of_group(deltas, unit, size, 1) if width == 1 else load(deltas + unit * width))


cdef void pull_distances(
    real* out, const real* deltas, const real* source, const real* centres, Py_ssize_t inputs,
    Py_ssize_t size, Py_ssize_t width, bint add,
) noexcept nogil:
    """The deltas of the source, from those of the distances."""
    cdef Py_ssize_t group, v, i, at, lanes = lanes_of(out), step = group_size(width, lanes)
    cdef vec[real] pull
    for i in range(inputs):
        for v in range(ceil_div(width, lanes)):
            at = i * width + v * lanes
            pull = splat(<real>0)
            for group in range(ceil_div(size, step)):
                pull = pull + pull_of_centre(
                    deltas + v * lanes, source + at, centres + i * size, group * step, size, width
                )
            if width == 1:
                pull = splat(total(pull))
            give(out + at, pull + pull, width, add)


cdef inline void add_centre_gradient_at(
    real* out, const real* sources, const real* deltas, const real* centres, const Dots* dots,
    Py_ssize_t form,
) noexcept nogil:
    cdef Py_ssize_t size = dots.columns, width = dots.width, lanes = lanes_of(out)
    cdef Py_ssize_t group, unit, block, panel, v, step = group_size(form, lanes)
    cdef Py_ssize_t inputs[CHAINS]
    cdef vec[real] pulls[CHAINS]
    cdef vec[real] middles[CHAINS]
    cdef vec[real] delta, pull
    cdef const real* source
    cdef const real* later
    cdef real* place
    cdef int c
    for block in range(ceil_div(dots.rows, CHAINS)):
        for group in range(ceil_div(size, step)):
            unit = group * step
            for c in range(CHAINS):
                inputs[c] = min(block * CHAINS + c, dots.rows - 1)
                middles[c] = of_group(centres + inputs[c] * size, unit, size, form)
                pulls[c] = splat(<real>0)
            for panel in range(dots.runs):
                for v in range(ceil_div(width, lanes)):
                    source = sources + panel * dots.left_run + v * lanes
                    later = deltas + panel * dots.right_run + v * lanes
                    delta = of_group(later, unit, size, 1) if form else load(later + unit * width)
                    for c in range(CHAINS):
                        pull = middles[c] - fetch(source + inputs[c] * width, form)
                        pulls[c] = fma(pull, delta, pulls[c])
            for c in range(CHAINS):
                place = out + inputs[c] * size + unit
                if block * CHAINS + c >= dots.rows:
                    break
                if form:
                    pull = of_group(place, 0, size - unit, 1) + pulls[c] + pulls[c]
                    store_first(place, pull, min(lanes, size - unit))
                else:
                    place[0] += 2 * total(pulls[c])


cdef void add_centre_gradient(
    real* out, const real* sources, const real* deltas, const real* centres, const Dots* dots
) noexcept nogil:
    """As `add_dots`, for a matrix of centres."""
    if dots.width == 1:
        add_centre_gradient_at(out, sources, deltas, centres, dots, 1)
    else:
        add_centre_gradient_at(out, sources, deltas, centres, dots, 0)
