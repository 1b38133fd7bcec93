# The quantile loss: a value that is too low costs `quantile` a unit, and one too high the rest.


cdef inline vec[real] quantile(
    const Loss* loss, vec[real] z, vec[real] a, vec[real] ideal, vec[real] weight,
    vec[real]* losses, real _,
) noexcept nogil:
    cdef vec[real] miss = a - ideal, zero = splat(<real>0)
    cdef vec[real] slope = select(miss < zero, splat(<real>-loss.quantile), zero)
    slope = weight * select(miss > zero, splat(<real>(1 - loss.quantile)), slope)
    losses[0] = fma(slope, miss, losses[0])
    return slope
