# Huber's loss: half the squared miss up to `delta`, and a straight line beyond.


cdef inline vec[real] huber(
    const Loss* loss, vec[real] z, vec[real] a, vec[real] ideal, vec[real] weight,
    vec[real]* losses, real _,
) noexcept nogil:
    cdef vec[real] miss = a - ideal, slope = clamp(miss, <real>-loss.delta, <real>loss.delta)
    losses[0] = fma(weight * slope, fnma(splat(<real>0.5), slope, miss), losses[0])
    return weight * slope
