# Plain gradient descent.


cdef inline vec[real] gradient_change(vec[real] slope, real rate) noexcept nogil:
    return splat(<real>-rate) * slope
