# RPROP (Riedmiller and Braun, 1993), in the four variants of Igel and Hüsken (2000). The state is
# each weight's step size, the last sign of its gradient, and its last change.

cdef struct Resilient:
    double increase, decrease, min_step, max_step
    bint waits, backtracks, only_if_worse  # what a weight does when its sign flips
    double* last_cost


cdef Resilient read_resilient(object rule) except *:
    return Resilient(
        rule.increase, rule.decrease, rule.min_step, rule.max_step, rule.waits, rule.backtracks,
        rule.only_if_worse, cell_of(rule.last_cost),
    )


cdef void begin_resilient(Resilient* rule, double cost) noexcept nogil:
    if rule.only_if_worse:
        rule.backtracks = cost > rule.last_cost[0]
    rule.last_cost[0] = cost


cdef inline vec[real] resilient_change(
    const Resilient* rule, vec[real] slope, real* steps, real* signs, real* changes, int used
) noexcept nogil:
    cdef vec[real] zero = splat(<real>0), sign = sign_of(slope, <real>0), change
    cdef vec[real] agreement = sign * load_up_to(signs, used)
    cdef vec[real] step = select(agreement < zero, splat(<real>rule.decrease), splat(<real>1))
    step = select(agreement > zero, splat(<real>rule.increase), step)
    step = clamp(step * load_up_to(steps, used), <real>rule.min_step, <real>rule.max_step)
    if rule.waits:
        sign = select(agreement < zero, zero, sign)
    change = -sign * step
    if rule.backtracks:
        change = select(agreement < zero, -load_up_to(changes, used), change)
    store_up_to(steps, step, used)
    store_up_to(signs, sign, used)
    store_up_to(changes, change, used)
    return change
