# The Manhattan rule: a step of fixed size against the gradient's sign.

cdef struct Manhattan:
    double tolerance


cdef inline vec[real] manhattan_change(
    const Manhattan* rule, vec[real] slope, real rate
) noexcept nogil:
    return splat(<real>-rate) * sign_of(slope, <real>rule.tolerance)
