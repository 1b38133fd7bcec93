# Softmax: each row's exponentials, as shares of their total.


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
