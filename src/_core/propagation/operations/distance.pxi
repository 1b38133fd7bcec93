# Distance: each unit gets its squared distance from its centre, which is its column of a matrix.

cdef enum:
    CHAINS = 8  # sums made at once, to hide the latency of each; spare ones repeat the last


cdef inline void distance_forward_at(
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


cdef void distance_forward(
    real* sums, const real* source, const real* centres, Py_ssize_t inputs, Py_ssize_t size,
    Py_ssize_t width,
) noexcept nogil:
    if width == 1:
        distance_forward_at(sums, source, centres, inputs, size, 1, 1)
    else:
        distance_forward_at(sums, source, centres, inputs, size, width, 0)


cdef inline vec[real] pull_of_centre(
    const real* deltas, const real* source, const real* centres, Py_ssize_t unit, Py_ssize_t size,
    Py_ssize_t width,
) noexcept nogil:
    """Half a loss's derivative with respect to one input, through one group's distances."""
    cdef vec[real] gap = fetch(source, width) - of_group(centres, unit, size, width)
    return gap * (of_group(deltas, unit, size, 1) if width == 1 else load(deltas + unit * width))


cdef void distance_backward(
    real* out, const real* deltas, const real* source, const real* centres, Py_ssize_t inputs,
    Py_ssize_t size, Py_ssize_t width, bint add,
) noexcept nogil:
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


cdef inline void distance_gradient_at(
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


cdef void distance_gradient(
    real* out, const real* sources, const real* deltas, const real* centres, const Dots* dots
) noexcept nogil:
    if dots.width == 1:
        distance_gradient_at(out, sources, deltas, centres, dots, 1)
    else:
        distance_gradient_at(out, sources, deltas, centres, dots, 0)


cdef inline vec[real] distance_weight_slope(vec[real] source, real centre) noexcept nogil:
    cdef vec[real] gap = splat(centre) - source
    return gap + gap
