# Radial basis functions. Their sums are squared distances, and their own weights are all their
# widths and then all their peaks.


cdef inline vec[real] squared_width(vec[real] spread, real _) noexcept nogil:
    return larger(spread * spread, splat(<real>1e-30))  # training may land on a width of zero


cdef inline vec[real] basis(
    int code, vec[real] square, vec[real] width2, vec[real] inverse, vec[real]* slope, real one
) noexcept nogil:
    """The basis function at a squared distance; its derivative there goes to `slope`."""
    cdef vec[real] half = splat(<real>0.5), value
    cdef vec[real] q = smaller(square * half * inverse, splat(<real>1e4))
    if code == RADIAL_GAUSSIAN:
        value = exp(-q, one)
        slope[0] = -half * inverse * value
    elif code == RADIAL_MEXICAN_HAT:
        value = exp(-half * q, one)
        slope[0] = splat(<real>0.25) * inverse * (q - splat(<real>3)) * value
        value = value * (splat(one) - q)
    elif code == RADIAL_MULTIQUADRIC:
        value = sqrt(square + width2)
        slope[0] = half / value
    else:
        value = splat(one) / sqrt(square + width2)
        slope[0] = -half * value * value * value
    return value


cdef void activate_radial(
    int code, real* values, const real* sums, const real* parameters, Py_ssize_t size,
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
            value = basis(code, load(sums + at), width2, inverse, &slope, <real>1)
            store(values + at, peak * value)


cdef void differentiate_radial(
    int code, real* deltas, Py_ssize_t stride, const real* sums, const real* parameters,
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
            delta = upstream * basis(code, square, width2, inverse, &slope, <real>1)
            store(deltas + 2 * stride + at, delta)
            delta = upstream * peak * slope
            store(deltas + at, delta)
            if code == RADIAL_GAUSSIAN or code == RADIAL_MEXICAN_HAT:
                delta = -delta * square * (inverse * spread)
            else:
                delta = delta * spread
            store(deltas + stride + at, delta + delta)
