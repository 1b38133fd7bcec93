# Weight updates. The kinds, their settings and their state are those of backends/rules.py.

cdef enum:
    RPROP_PLUS, RPROP_MINUS, IRPROP_PLUS, IRPROP_MINUS

cdef struct Rule:
    int kind
    double* settings
    void* state  # STATE_ROWS vectors like the weights, end to end

cdef enum:
    SETTING_COUNT = 8
    STATE_ROWS = 3


cdef Rule rule_of(object rule, int kind, Py_ssize_t weight_count) except *:
    cdef Rule checked
    checked.kind = rule.kind
    checked.settings = <double*>vector_data(rule.settings, cnp.NPY_DOUBLE, SETTING_COUNT, True)
    checked.state = vector_data(rule.state, kind, STATE_ROWS * weight_count, True)
    return checked


cdef void resilient_step(
    real* weights, const real* gradient, Py_ssize_t count, double error, const Rule* rule
) noexcept nogil:
    """Riedmiller and Braun (1993), in the four variants of Igel and Hüsken (2000)."""
    cdef real* steps = <real*>rule.state
    cdef real* signs = steps + count
    cdef real* changes = signs + count
    cdef vec[real] zero = splat(<real>0), one = splat(<real>1)
    cdef vec[real] grow = splat(<real>rule.settings[0]), shrink = splat(<real>rule.settings[1])
    cdef real shortest = rule.settings[2], longest = rule.settings[3]
    cdef bint pause = rule.kind != RPROP_MINUS
    cdef bint undo = rule.kind == RPROP_PLUS or (
        rule.kind == IRPROP_PLUS and error > rule.settings[4]
    )
    cdef vec[real] slope, sign, agreement, step, change
    cdef Py_ssize_t v, at, lanes = lanes_of(weights)
    cdef int used
    rule.settings[4] = error
    for v in range(ceil_div(count, lanes)):
        at = v * lanes
        used = min(lanes, count - at)
        slope = load_up_to(gradient + at, used)
        sign = select(slope > zero, one, select(slope < zero, -one, zero))
        agreement = sign * load_up_to(signs + at, used)
        step = select(agreement > zero, grow, select(agreement < zero, shrink, one))
        step = clamp(step * load_up_to(steps + at, used), shortest, longest)
        if pause:
            sign = select(agreement < zero, zero, sign)
        change = -sign * step
        if undo:
            change = select(agreement < zero, -load_up_to(changes + at, used), change)
        store_up_to(steps + at, step, used)
        store_up_to(signs + at, sign, used)
        store_up_to(changes + at, change, used)
        store_up_to(weights + at, load_up_to(weights + at, used) + change, used)


cdef void apply_rule(
    real* weights, const real* gradient, Py_ssize_t count, double error, const Rule* rule
) noexcept nogil:
    resilient_step(weights, gradient, count, error, rule)


def step(rule, weights, gradient, double error):
    """Move the weights once, by `rule`."""
    cdef int kind = real_kind(weights.dtype)
    cdef void* moved = vector_data(weights, kind, ANY, True)
    cdef Py_ssize_t count = cnp.PyArray_DIM(<cnp.ndarray>weights, 0)
    cdef void* slopes = vector_data(gradient, kind, count, False)
    cdef Rule checked = rule_of(rule, kind, count)
    if kind == cnp.NPY_FLOAT:
        apply_rule(<float*>moved, <float*>slopes, count, error, &checked)
    else:
        apply_rule(<double*>moved, <double*>slopes, count, error, &checked)
