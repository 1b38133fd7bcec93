# The squared error.


cdef inline vec[real] squared_error(
    const Loss* loss, vec[real] z, vec[real] a, vec[real] ideal, vec[real] weight,
    vec[real]* losses, real _,
) noexcept nogil:
    cdef vec[real] miss = a - ideal, half = weight * miss
    losses[0] = fma(half, miss, losses[0])
    return half + half
