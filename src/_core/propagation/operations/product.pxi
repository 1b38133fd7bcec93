# Product: two sources, multiplied unit by unit.
#
# Its scratch keeps a copy of both, since either may belong to a time step that is out of reach
# by the time that the other's deltas are wanted.


cdef inline Py_ssize_t product_scratch(const Link* link, Py_ssize_t lanes) noexcept nogil:
    return 2 * round_up(link.size, lanes)


cdef void product_forward(
    const Link* link, real* sums, const Panel* panel, real* scratch, bint add
) noexcept nogil:
    cdef const real* left = read_source(&link.sources[0], panel, sums)
    cdef const real* right = read_source(&link.sources[1], panel, sums)
    cdef Py_ssize_t v, lanes = lanes_of(sums), count = link.size * panel.width
    cdef real* kept_right = scratch + round_up(count, lanes)
    cdef vec[real] a, b
    for v in range(ceil_div(count, lanes)):
        a, b = load_part(left, v, count), load_part(right, v, count)
        store(scratch + v * lanes, a)
        store(kept_right + v * lanes, b)
        give(sums + v * lanes, a * b, lanes, add)


cdef void product_backward(
    const Link* link, int operand, real* out, const real* deltas, const real* scratch,
    Py_ssize_t width, bint add,
) noexcept nogil:
    cdef Py_ssize_t v, lanes = lanes_of(out), count = round_up(link.size * width, lanes)
    cdef const real* other = scratch + (count if operand == 0 else 0)
    for v in range(count // lanes):
        give(out + v * lanes, load(deltas + v * lanes) * load(other + v * lanes), lanes, add)
