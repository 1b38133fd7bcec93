# Locate: each unit gets the position of one source unit's value among some knots, which is the sum
# of a ramp from 0 to 1 across each gap between them. Without knots it gets the value itself.

cdef struct Locate:
    Py_ssize_t* units  # that the target's units read
    Py_ssize_t* starts  # of each one's ramps, and then the end of the last
    void* feet  # where each ramp leaves 0
    void* slopes


cdef Memory read_locate(Link* link, object operation, Py_ssize_t lanes):
    cdef Py_ssize_t unit, at, item = BYTES // lanes, count = operation.ramp_count
    cdef Memory memory = Memory(
        sizeof(Locate) + (2 * link.size + 1) * sizeof(Py_ssize_t) + 2 * count * item
    )
    cdef Locate* locate = <Locate*>memory.start
    locate.units = <Py_ssize_t*>(locate + 1)
    locate.starts = locate.units + link.size
    locate.feet = locate.starts + link.size + 1
    locate.slopes = <char*>locate.feet + count * item
    at = 0
    for unit in range(link.size):
        locate.units[unit] = operation.units[unit]
        for foot, slope in zip(*operation.ramps(unit, f"f{item}"), strict=True):
            if item == 4:
                (<float*>locate.feet)[at], (<float*>locate.slopes)[at] = foot, slope
            else:
                (<double*>locate.feet)[at], (<double*>locate.slopes)[at] = foot, slope
            at += 1
        locate.starts[unit + 1] = at
    link.settings = locate
    return memory


cdef inline vec[real] ramp(vec[real] x, vec[real] foot, vec[real] slope, real _) noexcept nogil:
    return clamp((x - foot) * slope, <real>0, <real>1)


cdef void locate_forward(
    const Link* link, real* sums, const real* source, Py_ssize_t width, bint add
) noexcept nogil:
    cdef const Locate* locate = <const Locate*>link.settings
    cdef Py_ssize_t unit, v, k, count, lanes = lanes_of(sums)
    cdef const real* feet
    cdef const real* slopes
    cdef vec[real] x, position, part
    for unit in range(link.size):
        feet = <const real*>locate.feet + locate.starts[unit]
        slopes = <const real*>locate.slopes + locate.starts[unit]
        count = locate.starts[unit + 1] - locate.starts[unit]
        for v in range(ceil_div(width, lanes)):
            x = fetch(source + locate.units[unit] * width + v * lanes, width)
            position = splat(<real>0) if count else x
            if width > 1:
                for k in range(count):
                    part = ramp(x, splat(<real>feet[k]), splat(<real>slopes[k]), <real>0)
                    position = position + part
            elif count:  # a single row has its ramps in the lanes
                for k in range(ceil_div(count, lanes)):
                    part = ramp(x, load_part(feet, k, count), load_part(slopes, k, count), <real>0)
                    position = position + only_first(part, min(lanes, count - k * lanes))
                position = splat(total(position))
            give(sums + unit * width + v * lanes, position, width, add)


cdef void locate_backward(
    const Link* link, real* out, const real* deltas, const real* source, Py_ssize_t width, bint add
) noexcept nogil:
    cdef const Locate* locate = <const Locate*>link.settings
    cdef Py_ssize_t unit, v, k, at, lanes = lanes_of(out)
    cdef vec[real] x, rise, steepness, slope, zero = splat(<real>0), one = splat(<real>1)
    if not add:
        fill(out, <real>0, link.sources[0].size * width)
    for unit in range(link.size):
        for v in range(ceil_div(width, lanes)):
            at = locate.units[unit] * width + v * lanes
            x = fetch(source + at, width)
            slope = one if locate.starts[unit] == locate.starts[unit + 1] else zero
            for k in range(locate.starts[unit], locate.starts[unit + 1]):
                steepness = splat((<real*>locate.slopes)[k])
                rise = (x - splat((<real*>locate.feet)[k])) * steepness
                slope = select((rise >= zero) & (rise < one), steepness, slope)
            give(out + at, slope * fetch(deltas + unit * width + v * lanes, width), width, True)
