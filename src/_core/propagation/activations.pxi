# Activations and their derivatives. The kinds and their settings are those of backends/plan.py.

from elementary cimport clamp, exp, sigmoid, tanh

cdef enum:
    LINEAR, SIGMOID, TANH, RELU, SOFTMAX, LOG, SIN, GAUSSIAN, RAMP, ELLIOTT, SOFTPLUS
    BIPOLAR, STEP, COMPETITIVE, EXP
    RADIAL_GAUSSIAN, MEXICAN_HAT, MULTIQUADRIC, INVERSE_MULTIQUADRIC

cdef struct Activation:
    int kind
    double settings[4]


cdef inline bint needs_sums(const Activation* activation) noexcept nogil:
    """Whether the sums must outlive the values, which otherwise overwrite them."""
    if activation.kind == RELU:
        return activation.settings[1] > activation.settings[0]
    return activation.kind > SOFTMAX


cdef inline vec[real] value_at(int kind, vec[real] z, const real* settings) noexcept nogil:
    cdef real p = settings[0], q = settings[1], r = settings[2], s = settings[3]
    cdef vec[real] zero = splat(<real>0), one = splat(<real>1)
    if kind == SIGMOID:
        return sigmoid(z, p)
    if kind == TANH:
        return tanh(z, p)
    if kind == RELU:
        return select(z <= splat(p), splat(q), z)
    if kind == SOFTMAX or kind == EXP:
        return exp(z, <real>1)
    if kind == LOG:
        return copysign(log1p(magnitude(z)), z)
    if kind == SIN:
        return sin(z * splat(p))
    if kind == GAUSSIAN:
        z = (z - splat(p)) * splat(<real>(1 / r))
        return splat(q) * exp(z * z * splat(<real>-0.5), <real>1)
    if kind == RAMP:
        return fma(clamp(z, p, q), splat(r), splat(s))
    if kind == ELLIOTT:
        z = clamp(z * splat(p), <real>-1e30, <real>1e30)
        return fma(z / (one + magnitude(z)), splat(q), splat(r))
    if kind == SOFTPLUS:
        return larger(z, zero) + log1p(exp(-magnitude(z), <real>1))
    if kind == BIPOLAR:
        return select(z > zero, one, select(z <= zero, -one, z))
    return select(z >= splat(p), splat(r), select(z < splat(p), splat(q), z))  # STEP


cdef inline vec[real] slope_at(
    int kind, vec[real] z, vec[real] a, const real* settings
) noexcept nogil:
    cdef vec[real] p = splat(<real>settings[0]), q = splat(<real>settings[1])
    cdef vec[real] r = splat(<real>settings[2])
    cdef vec[real] zero = splat(<real>0), one = splat(<real>1)
    if kind == SIGMOID:
        return p * fnma(a, a, a)
    if kind == TANH:
        return p * fnma(a, a, one)
    if kind == RELU:
        return select(z > p, one, zero)
    if kind == LOG:
        return one / (one + magnitude(z))
    if kind == SIN:
        return p * cos(p * z)
    if kind == GAUSSIAN:
        return a * (p - z) / (r * r)
    if kind == RAMP:
        return select((z > p) & (z < q), r, zero)
    if kind == ELLIOTT:
        z = one + magnitude(p * z)
        return p * q / (z * z)
    if kind == SOFTPLUS:
        return sigmoid(z, <real>1)
    if kind == EXP:
        return a
    return zero


cdef inline void map_values(
    int kind, real* values, const real* sums, Py_ssize_t count, const Activation* activation
) noexcept nogil:
    cdef Py_ssize_t v, lanes = lanes_of(values)
    cdef real settings[4]
    for v in range(4):
        settings[v] = activation.settings[v]
    for v in range(ceil_div(count, lanes)):
        store(values + v * lanes, value_at(kind, load(sums + v * lanes), &settings[0]))


cdef inline void map_slopes(
    int kind, real* deltas, const real* sums, const real* values, Py_ssize_t count,
    const Activation* activation,
) noexcept nogil:
    cdef Py_ssize_t v, lanes = lanes_of(values)
    cdef vec[real] slope
    cdef real settings[4]
    for v in range(4):
        settings[v] = activation.settings[v]
    for v in range(ceil_div(count, lanes)):
        slope = slope_at(kind, load(sums + v * lanes), load(values + v * lanes), &settings[0])
        store(deltas + v * lanes, load(deltas + v * lanes) * slope)


cdef void activate(
    real* values, const real* sums, Py_ssize_t size, Py_ssize_t width, const Activation* activation
) noexcept nogil:
    """values = f(sums), for `size` units of `width` rows each."""
    cdef int kind = activation.kind
    # The common kinds are named, so that each gets a loop without a branch.
    if kind == TANH:
        map_values(TANH, values, sums, size * width, activation)
    elif kind == SIGMOID:
        map_values(SIGMOID, values, sums, size * width, activation)
    elif kind == RELU:
        map_values(RELU, values, sums, size * width, activation)
    elif kind == SOFTMAX:
        subtract_largest(values, sums, size, width)
        map_values(SOFTMAX, values, values, size * width, activation)
        divide_by_total(values, size, width)
    elif kind == COMPETITIVE:
        compete(values, sums, size, width, <Py_ssize_t>min(activation.settings[0], size))
    elif kind != LINEAR:
        map_values(kind, values, sums, size * width, activation)


cdef void differentiate(
    real* deltas, const real* sums, const real* values, Py_ssize_t size, Py_ssize_t width,
    const Activation* activation,
) noexcept nogil:
    """Turn derivatives with respect to the values into ones with respect to the sums."""
    cdef int kind = activation.kind
    if kind == TANH:
        map_slopes(TANH, deltas, sums, values, size * width, activation)
    elif kind == SIGMOID:
        map_slopes(SIGMOID, deltas, sums, values, size * width, activation)
    elif kind == RELU:
        map_slopes(RELU, deltas, sums, values, size * width, activation)
    elif kind == SOFTMAX:
        differentiate_softmax(deltas, values, size, width)
    elif kind != LINEAR:
        map_slopes(kind, deltas, sums, values, size * width, activation)


# What follows combines the units of each row. `fetch` and `put` let one loop serve both a panel
# of rows and a single row.


cdef inline vec[real] fetch(const real* place, Py_ssize_t width) noexcept nogil:
    return splat(<real>place[0]) if width == 1 else load(place)


cdef inline void put(real* place, vec[real] value, Py_ssize_t width) noexcept nogil:
    if width == 1:
        place[0] = first(value)
    else:
        store(place, value)


cdef inline vec[real] largest_of(
    const real* column, Py_ssize_t size, Py_ssize_t width
) noexcept nogil:
    cdef vec[real] largest = fetch(column, width)
    cdef Py_ssize_t unit
    for unit in range(1, size):
        largest = larger(largest, fetch(column + unit * width, width))
    return largest


cdef inline vec[real] total_of(
    const real* column, Py_ssize_t size, Py_ssize_t width
) noexcept nogil:
    cdef vec[real] so_far = fetch(column, width)
    cdef Py_ssize_t unit
    for unit in range(1, size):
        so_far = so_far + fetch(column + unit * width, width)
    return so_far


cdef void subtract_largest(
    real* values, const real* sums, Py_ssize_t size, Py_ssize_t width
) noexcept nogil:
    cdef Py_ssize_t v, unit, at, lanes = lanes_of(values)
    cdef vec[real] largest
    for v in range(ceil_div(width, lanes)):
        largest = largest_of(sums + v * lanes, size, width)
        for unit in range(size):
            at = unit * width + v * lanes
            put(values + at, fetch(sums + at, width) - largest, width)


cdef void divide_by_total(real* values, Py_ssize_t size, Py_ssize_t width) noexcept nogil:
    cdef Py_ssize_t v, unit, at, lanes = lanes_of(values)
    cdef vec[real] factor
    for v in range(ceil_div(width, lanes)):
        factor = splat(<real>1) / total_of(values + v * lanes, size, width)
        for unit in range(size):
            at = unit * width + v * lanes
            put(values + at, fetch(values + at, width) * factor, width)


cdef void differentiate_softmax(
    real* deltas, const real* values, Py_ssize_t size, Py_ssize_t width
) noexcept nogil:
    cdef Py_ssize_t v, unit, at, lanes = lanes_of(values)
    cdef vec[real] mean
    for v in range(ceil_div(width, lanes)):
        mean = splat(<real>0)
        for unit in range(size):
            at = unit * width + v * lanes
            mean = fma(fetch(values + at, width), fetch(deltas + at, width), mean)
        for unit in range(size):
            at = unit * width + v * lanes
            put(deltas + at, fetch(values + at, width) * (fetch(deltas + at, width) - mean), width)


cdef void compete(
    real* values, const real* sums, Py_ssize_t size, Py_ssize_t width, Py_ssize_t winners
) noexcept nogil:
    """The largest sums share 1 in proportion, or equally if they add up to zero."""
    cdef Py_ssize_t v, unit, at, _winner, lanes = lanes_of(values)
    cdef vec[real] zero = splat(<real>0), one = splat(<real>1)
    cdef vec[real] z, best, chosen, pot, poison, portion
    cdef flags[real] better
    for v in range(ceil_div(width, lanes)):
        pot = poison = zero
        for unit in range(size):
            at = unit * width + v * lanes
            put(values + at, zero, width)  # 1 will mark a winner
            z = fetch(sums + at, width)
            poison = select(z == z, poison, z)
        for _winner in range(winners):
            best = zero
            chosen = -one
            for unit in range(size):
                at = unit * width + v * lanes
                z = fetch(sums + at, width)
                better = (fetch(values + at, width) == zero) & ((z > best) | (chosen < zero))
                best = select(better, z, best)
                chosen = select(better, splat(<real>unit), chosen)
            pot = pot + best
            for unit in range(size):
                at = unit * width + v * lanes
                z = select(chosen == splat(<real>unit), one, fetch(values + at, width))
                put(values + at, z, width)
        for unit in range(size):
            at = unit * width + v * lanes
            portion = select(pot == zero, one / splat(<real>winners), fetch(sums + at, width) / pot)
            portion = select(fetch(values + at, width) == one, portion, zero)
            put(values + at, portion + poison, width)
