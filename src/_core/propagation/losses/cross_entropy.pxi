# Cross-entropy. Its logarithms come from the sums, since a value may round to 0 or 1.


cdef inline vec[real] sigmoid_entropy(
    const Loss* loss, vec[real] z, vec[real] a, vec[real] ideal, vec[real] weight,
    vec[real]* losses, real _,
) noexcept nogil:
    """-t ln a - (1 - t) ln(1 - a)"""
    cdef vec[real] zero = splat(<real>0), one = splat(<real>1), slope = splat(<real>loss.slope)
    z = clamp(z * slope, <real>-loss.cap, <real>loss.cap)
    losses[0] = fma(weight, fnma(ideal, z, larger(z, zero)) - log(larger(a, one - a)), losses[0])
    return weight * slope * (a - ideal)


cdef double softmax_entropy(
    real* deltas, const real* sums, const real* values, const real* ideals, Py_ssize_t size,
    Py_ssize_t width, bint add, real cap,
) noexcept nogil:
    """-sum(t ln a). It joins the units of a row, and so has a loop of its own."""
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
    return first(losses) if width == 1 else total(losses)
