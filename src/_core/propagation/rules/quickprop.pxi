# Quickprop (Fahlman, 1988): jump to the bottom of the parabola through the last two slopes. The
# state is each weight's last change and last slope.

cdef struct Quickprop:
    double max_growth


cdef inline vec[real] quickprop_change(
    const Quickprop* rule, vec[real] slope, real rate, real* changes, real* slopes, int used
) noexcept nogil:
    cdef real growth = rule.max_growth
    cdef vec[real] last = load_up_to(changes, used), before = load_up_to(slopes, used)
    cdef vec[real] zero = splat(<real>0), way = sign_of(last, <real>0), factor, change
    cdef vec[real] steepest = way * before * splat(<real>(growth / (1 + growth)))
    factor = select(before == slope, zero, slope / (before - slope))
    factor = select(way * slope <= steepest, splat(growth), factor)
    change = last * clamp(factor, <real>-growth, growth)
    change = change - select((last == zero) | (way * slope < zero), splat(rate), zero) * slope
    store_up_to(changes, change, used)
    store_up_to(slopes, slope, used)
    return change
