# Losses of a panel. Each returns its weighted sum over the rows, and adds its derivative to
# `deltas`, or overwrites them unless `add`. The rows' weights follow the ideals.

cdef enum:
    SQUARED_ERROR, CROSS_ENTROPY, PERCEPTRON


cdef inline void give(real* place, vec[real] delta, Py_ssize_t width, bint add) noexcept nogil:
    put(place, delta + fetch(place, width) if add else delta, width)


cdef inline double over_rows(vec[real] losses, Py_ssize_t width, real _) noexcept nogil:
    return first(losses) if width == 1 else total(losses)


cdef double squared_error(
    real* deltas, const real* values, const real* ideals, Py_ssize_t size, Py_ssize_t width,
    bint add,
) noexcept nogil:
    """Averaged over the outputs; the derivative is with respect to the values."""
    cdef Py_ssize_t v, unit, at, lanes = lanes_of(values)
    cdef vec[real] weight, miss, delta, losses = splat(<real>0)
    for v in range(ceil_div(width, lanes)):
        weight = fetch(ideals + size * width + v * lanes, width) * splat(<real>(2.0 / size))
        for unit in range(size):
            at = unit * width + v * lanes
            miss = fetch(values + at, width) - fetch(ideals + at, width)
            delta = weight * miss
            losses = fma(delta, miss, losses)
            give(deltas + at, delta, width, add)
    return over_rows(losses, width, <real>0) / 2


cdef double softmax_entropy(
    real* deltas, const real* sums, const real* values, const real* ideals, Py_ssize_t size,
    Py_ssize_t width, bint add,
) noexcept nogil:
    """-sum(t ln a), with respect to the sums. ln a comes from them too, as a may underflow."""
    cdef Py_ssize_t v, unit, at, lanes = lanes_of(values)
    cdef vec[real] weight, top, mass, ideal, loss, losses = splat(<real>0)
    for v in range(ceil_div(width, lanes)):
        weight = fetch(ideals + size * width + v * lanes, width)
        top = largest_of(sums + v * lanes, size, width)
        mass = total_of(ideals + v * lanes, size, width)
        # The largest value is at least 1 / size, except in a lane whose sequence has ended.
        loss = larger(largest_of(values + v * lanes, size, width), splat(<real>1e-30))
        loss = -mass * log(loss)
        for unit in range(size):
            at = unit * width + v * lanes
            ideal = fetch(ideals + at, width)
            loss = fma(ideal, top - fetch(sums + at, width), loss)
            give(deltas + at, weight * (fetch(values + at, width) * mass - ideal), width, add)
        losses = fma(weight, loss, losses)
    return over_rows(losses, width, <real>0)


cdef double sigmoid_entropy(
    real* deltas, const real* sums, const real* values, const real* ideals, Py_ssize_t size,
    Py_ssize_t width, bint add, real slope,
) noexcept nogil:
    """-sum(t ln a + (1 - t) ln(1 - a)), with respect to the sums."""
    cdef Py_ssize_t v, unit, at, lanes = lanes_of(values)
    cdef vec[real] zero = splat(<real>0), one = splat(<real>1)
    cdef vec[real] weight, z, a, ideal, loss, losses = zero
    for v in range(ceil_div(width, lanes)):
        weight = fetch(ideals + size * width + v * lanes, width)
        for unit in range(size):
            at = unit * width + v * lanes
            z = fetch(sums + at, width) * splat(slope)
            a = fetch(values + at, width)
            ideal = fetch(ideals + at, width)
            loss = fnma(ideal, z, larger(z, zero)) - log(larger(a, one - a))
            losses = fma(weight, loss, losses)
            give(deltas + at, weight * splat(slope) * (a - ideal), width, add)
    return over_rows(losses, width, <real>0)
