# Helpers that let one loop serve both a panel of rows and a single row.


cdef inline vec[real] fetch(const real* place, Py_ssize_t width) noexcept nogil:
    return splat(<real>place[0]) if width == 1 else load(place)


cdef inline void put(real* place, vec[real] value, Py_ssize_t width) noexcept nogil:
    if width == 1:
        place[0] = first(value)
    else:
        store(place, value)


cdef inline void give(real* place, vec[real] delta, Py_ssize_t width, bint add) noexcept nogil:
    put(place, delta + fetch(place, width) if add else delta, width)


cdef inline vec[real] largest_of(
    const real* column, Py_ssize_t size, Py_ssize_t width
) noexcept nogil:
    cdef vec[real] largest = fetch(column, width)
    cdef Py_ssize_t unit
    for unit in range(1, size):
        largest = larger(largest, fetch(column + unit * width, width))
    return largest


cdef inline vec[real] total_of(
    const real* column, Py_ssize_t size, Py_ssize_t width
) noexcept nogil:
    cdef vec[real] so_far = fetch(column, width)
    cdef Py_ssize_t unit
    for unit in range(1, size):
        so_far = so_far + fetch(column + unit * width, width)
    return so_far


cdef inline vec[real] load_part(const real* values, Py_ssize_t v, Py_ssize_t count) noexcept nogil:
    """Vector v of `count` values, with zeros past their end."""
    cdef Py_ssize_t lanes = lanes_of(values)
    return load_up_to(values + v * lanes, min(lanes, count - v * lanes))


# Some loops run over groups of units: one unit in a panel, and a vector of units in a single row.


cdef inline Py_ssize_t group_size(Py_ssize_t width, Py_ssize_t lanes) noexcept nogil:
    return lanes if width == 1 else 1


cdef inline vec[real] of_group(
    const real* numbers, Py_ssize_t unit, Py_ssize_t size, Py_ssize_t width
) noexcept nogil:
    """One number for each unit, as the lanes of that unit's group see it."""
    if width == 1:
        return load_first(numbers + unit, min(lanes_of(numbers), size - unit))
    return splat(<real>numbers[unit])
