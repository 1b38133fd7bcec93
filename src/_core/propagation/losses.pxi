# Losses of a panel. Each returns its weighted sum over the rows, and adds its derivative to
# `deltas`, or overwrites them unless `add`. The rows' weights follow the ideals.

from libc.float cimport DBL_EPSILON, FLT_EPSILON
from libc.math cimport log as logarithm

cdef enum:
    SQUARED_ERROR, CROSS_ENTROPY, PERCEPTRON, CAPPED_ENTROPY, POISSON


cdef int check_loss(int loss, int output) except -1:
    if loss == POISSON and output != EXP:
        raise ValueError("the Poisson loss needs an exp output")
    if loss in (CROSS_ENTROPY, CAPPED_ENTROPY) and output not in (SIGMOID, SOFTMAX):
        raise ValueError("cross-entropy needs a softmax or sigmoid output")
    return 0


cdef double loss_of_sums(
    int loss, const Activation* activation, real* deltas, const real* sums, const real* values,
    const real* ideals, Py_ssize_t size, Py_ssize_t width, bint add,
) noexcept nogil:
    """The losses whose derivative is taken through the output's activation."""
    cdef real slope = activation.settings[0], cap = INFINITY  # on -ln(probability)
    if loss == POISSON:
        return poisson(deltas, sums, values, ideals, size, width, add)
    if loss == CAPPED_ENTROPY:
        cap = -logarithm(FLT_EPSILON if real is float else DBL_EPSILON)
    if activation.kind == SOFTMAX:
        return softmax_entropy(deltas, sums, values, ideals, size, width, add, cap)
    return sigmoid_entropy(deltas, sums, values, ideals, size, width, add, cap, slope)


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
    cdef int used
    if width == 1:  # whole vectors, since a load cannot be served from several scalar stores
        weight = splat(<real>(ideals[size] * (<real>2 / size)))
        for v in range(ceil_div(size, lanes)):
            at = v * lanes
            used = min(lanes, size - at)
            miss = load_first(values + at, used) - load_first(ideals + at, used)
            losses = fma(weight * miss, miss, losses)
            give(deltas + at, weight * miss, lanes, add)
        return total(losses) / 2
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
    Py_ssize_t width, bint add, real cap,
) noexcept nogil:
    """-sum(t ln a), with respect to the sums. ln a comes from them too, as a may underflow."""
    cdef Py_ssize_t v, unit, at, lanes = lanes_of(values)
    cdef vec[real] weight, top, mass, ideal, least, surprise, loss, losses = splat(<real>0)
    for v in range(ceil_div(width, lanes)):
        weight = fetch(ideals + size * width + v * lanes, width)
        top = largest_of(sums + v * lanes, size, width)
        mass = total_of(ideals + v * lanes, size, width)
        # The largest value is at least 1 / size, except in a lane whose sequence has ended.
        least = -log(larger(largest_of(values + v * lanes, size, width), splat(<real>1e-30)))
        loss = splat(<real>0)
        for unit in range(size):
            at = unit * width + v * lanes
            ideal = fetch(ideals + at, width)
            surprise = smaller(top - fetch(sums + at, width) + least, splat(cap))
            loss = fma(ideal, surprise, loss)
            give(deltas + at, weight * (fetch(values + at, width) * mass - ideal), width, add)
        losses = fma(weight, loss, losses)
    return over_rows(losses, width, <real>0)


cdef double sigmoid_entropy(
    real* deltas, const real* sums, const real* values, const real* ideals, Py_ssize_t size,
    Py_ssize_t width, bint add, real cap, real slope,
) noexcept nogil:
    """-sum(t ln a + (1 - t) ln(1 - a)), with respect to the sums."""
    cdef Py_ssize_t v, unit, at, lanes = lanes_of(values)
    cdef vec[real] zero = splat(<real>0), one = splat(<real>1)
    cdef vec[real] weight, z, a, ideal, loss, losses = zero
    for v in range(ceil_div(width, lanes)):
        weight = fetch(ideals + size * width + v * lanes, width)
        for unit in range(size):
            at = unit * width + v * lanes
            z = clamp(fetch(sums + at, width) * splat(slope), -cap, cap)
            a = fetch(values + at, width)
            ideal = fetch(ideals + at, width)
            loss = fnma(ideal, z, larger(z, zero)) - log(larger(a, one - a))
            losses = fma(weight, loss, losses)
            give(deltas + at, weight * splat(slope) * (a - ideal), width, add)
    return over_rows(losses, width, <real>0)


cdef double poisson(
    real* deltas, const real* sums, const real* values, const real* ideals, Py_ssize_t size,
    Py_ssize_t width, bint add,
) noexcept nogil:
    """sum(t ln(t / a) + a - t), with respect to the sums, which are ln a."""
    cdef Py_ssize_t v, unit, at, lanes = lanes_of(values)
    cdef vec[real] zero = splat(<real>0), one = splat(<real>1)
    cdef vec[real] weight, ideal, miss, ratio, losses = zero
    for v in range(ceil_div(width, lanes)):
        weight = fetch(ideals + size * width + v * lanes, width)
        for unit in range(size):
            at = unit * width + v * lanes
            ideal = fetch(ideals + at, width)
            # A lane that holds no row may overflow, and zero times infinity is NaN.
            miss = select(weight == zero, zero, fetch(values + at, width) - ideal)
            ratio = log(select(ideal > zero, ideal, one)) - fetch(sums + at, width)
            losses = fma(weight, fma(ideal, ratio, miss), losses)
            give(deltas + at, weight * miss, width, add)
    return over_rows(losses, width, <real>0)
