# The competitive activation, in which only the units with the largest sums answer.


cdef void compete(
    real* values, const real* sums, Py_ssize_t size, Py_ssize_t width, Py_ssize_t winners
) noexcept nogil:
    """The largest sums share 1 in proportion, or equally if they add up to zero."""
    cdef Py_ssize_t v, unit, at, _winner, lanes = lanes_of(values)
    cdef vec[real] zero = splat(<real>0), one = splat(<real>1)
    cdef vec[real] z, best, chosen, winning_total, nan_or_zero, portion
    cdef flags[real] better
    for v in range(ceil_div(width, lanes)):
        winning_total = nan_or_zero = zero
        for unit in range(size):
            at = unit * width + v * lanes
            put(values + at, zero, width)  # 1 will mark a winner
            z = fetch(sums + at, width)
            nan_or_zero = select(z == z, nan_or_zero, z)
        for _winner in range(winners):
            best = zero
            chosen = -one
            for unit in range(size):
                at = unit * width + v * lanes
                z = fetch(sums + at, width)
                better = (fetch(values + at, width) == zero) & ((z > best) | (chosen < zero))
                best = select(better, z, best)
                chosen = select(better, splat(<real>unit), chosen)
            winning_total = winning_total + best
            for unit in range(size):
                at = unit * width + v * lanes
                z = select(chosen == splat(<real>unit), one, fetch(values + at, width))
                put(values + at, z, width)
        for unit in range(size):
            at = unit * width + v * lanes
            portion = fetch(sums + at, width) / winning_total
            portion = select(winning_total == zero, one / splat(<real>winners), portion)
            portion = select(fetch(values + at, width) == one, portion, zero)
            put(values + at, portion + nan_or_zero, width)
