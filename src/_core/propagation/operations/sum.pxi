# Sum: every unit gets the sum of all the source's units. It is its own transpose.


cdef void sum_across(
    real* out, Py_ssize_t out_size, const real* source, Py_ssize_t source_size, Py_ssize_t width,
    bint add,
) noexcept nogil:
    cdef Py_ssize_t v, unit, lanes = lanes_of(out)
    cdef vec[real] pooled
    for v in range(ceil_div(width, lanes)):
        pooled = total_of(source + v * lanes, source_size, width)
        for unit in range(out_size):
            give(out + unit * width + v * lanes, pooled, width, add)
