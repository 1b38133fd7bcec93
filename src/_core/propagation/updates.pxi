# Weight updates. The kinds, their settings and their state are those of backends/rules.py.

cdef enum:
    RPROP_PLUS, RPROP_MINUS, IRPROP_PLUS, IRPROP_MINUS
    GRADIENT, MOMENTUM, NESTEROV, ADAM, QUICKPROP, MANHATTAN

cdef struct Rule:
    int kind
    double* settings
    void* state  # STATE_ROWS vectors like the weights, end to end
    const void* decay  # like the weights, or NULL
    double decay_scale  # what it is multiplied by in this step
    bint is_shared  # whether threads found the gradient, and so have its parts in their caches

cdef struct Step:
    int kind
    const Rule* rule
    void* weights
    const void* gradient
    Py_ssize_t count, item
    double constants[5]

cdef enum:
    SETTING_COUNT = 8
    STATE_ROWS = 3
    STEP_STRETCH = 2048  # weights that a thread moves at a time


cdef Rule rule_of(object rule, int kind, Py_ssize_t weight_count) except *:
    cdef Rule checked
    checked.kind, settings, state, decay = rule
    checked.settings = <double*>vector_data(settings, cnp.NPY_DOUBLE, SETTING_COUNT, True)
    checked.state = vector_data(state, kind, STATE_ROWS * weight_count, True)
    checked.decay = NULL if decay is None else vector_data(decay, kind, weight_count, False)
    checked.decay_scale, checked.is_shared = 1, False
    return checked


cdef inline vec[real] sign_of(vec[real] x, real dead_zone) noexcept nogil:
    cdef vec[real] zero = splat(<real>0), one = splat(<real>1), edge = splat(dead_zone)
    return select(x > edge, one, select(x < -edge, -one, zero))


cdef inline vec[real] resilient_change(
    int kind, vec[real] slope, real* steps, real* signs, real* changes, int used, const real* c
) noexcept nogil:
    """Riedmiller and Braun (1993), in the four variants of Igel and Hüsken (2000)."""
    cdef vec[real] zero = splat(<real>0), sign = sign_of(slope, <real>0), change
    cdef vec[real] agreement = sign * load_up_to(signs, used)
    cdef vec[real] step = select(agreement < zero, splat(<real>c[1]), splat(<real>1))
    step = select(agreement > zero, splat(<real>c[0]), step)
    step = clamp(step * load_up_to(steps, used), <real>c[2], <real>c[3])
    if kind != RPROP_MINUS:
        sign = select(agreement < zero, zero, sign)
    change = -sign * step
    if kind == RPROP_PLUS:
        change = select(agreement < zero, -load_up_to(changes, used), change)
    store_up_to(steps, step, used)
    store_up_to(signs, sign, used)
    store_up_to(changes, change, used)
    return change


cdef inline vec[real] quick_change(
    vec[real] slope, real* changes, real* slopes, int used, const real* c
) noexcept nogil:
    """Fahlman (1988): jump to the bottom of the parabola through the last two slopes."""
    cdef vec[real] zero = splat(<real>0), growth = splat(<real>c[1])
    cdef vec[real] last = load_up_to(changes, used), before = load_up_to(slopes, used)
    cdef vec[real] way = sign_of(last, <real>0), factor, change
    factor = select(before == slope, zero, slope / (before - slope))
    factor = select(way * slope <= way * before * splat(<real>(c[1] / (1 + c[1]))), growth, factor)
    change = last * clamp(factor, <real>-c[1], <real>c[1])
    change = change - select((last == zero) | (way * slope < zero), splat(<real>c[0]), zero) * slope
    store_up_to(changes, change, used)
    store_up_to(slopes, slope, used)
    return change


cdef inline vec[real] change_for(
    int kind, vec[real] slope, real* state, Py_ssize_t count, int used, const real* c
) noexcept nogil:
    cdef vec[real] push = splat(<real>-c[0]) * slope, mean, square
    if kind == GRADIENT:
        return push
    if kind == MOMENTUM or kind == NESTEROV:
        mean = fma(splat(<real>c[1]), load_up_to(state, used), push)
        store_up_to(state, mean, used)
        return mean if kind == MOMENTUM else fma(splat(<real>c[1]), mean, push)
    if kind == ADAM:
        mean, square = load_up_to(state, used), load_up_to(state + count, used)
        mean = fma(splat(<real>c[1]), slope - mean, mean)
        square = fma(splat(<real>c[2]), slope * slope - square, square)
        store_up_to(state, mean, used)
        store_up_to(state + count, square, used)
        return splat(<real>-c[0]) * mean / (sqrt(square) + splat(<real>c[3]))
    if kind == QUICKPROP:
        return quick_change(slope, state, state + count, used, c)
    if kind == MANHATTAN:
        return splat(<real>-c[0]) * sign_of(slope, <real>c[1])
    return resilient_change(kind, slope, state, state + count, state + 2 * count, used, c)


cdef inline void move_vector(
    int kind, real* weights, const real* gradient, real* state, const real* decay, Py_ssize_t at,
    Py_ssize_t count, int used, const real* c,
) noexcept nogil:
    cdef vec[real] present = load_up_to(weights + at, used), slope = load_up_to(gradient + at, used)
    if decay != NULL:
        slope = fma(load_up_to(decay + at, used) * splat(<real>c[4]), present, slope)
    store_up_to(weights + at, present + change_for(kind, slope, state + at, count, used, c), used)


cdef inline void move_all(
    int kind, real* weights, const Step* step, const real* c, Py_ssize_t start, Py_ssize_t end
) noexcept nogil:
    cdef Py_ssize_t v, lanes = lanes_of(weights), count = step.count, left = (end - start) % lanes
    cdef const real* gradient = <const real*>step.gradient
    cdef real* state = <real*>step.rule.state
    cdef const real* decay = <const real*>step.rule.decay
    for v in range((end - start) // lanes):
        move_vector(kind, weights, gradient, state, decay, start + v * lanes, count, lanes, c)
    if left:
        move_vector(kind, weights, gradient, state, decay, end - left, count, left, c)


cdef inline void move_span(
    real* weights, const Step* step, Py_ssize_t start, Py_ssize_t end
) noexcept nogil:
    cdef real c[5]
    cdef int i, kind = step.kind
    cdef unsigned mode = flush_denormals()
    for i in range(5):
        c[i] = step.constants[i]
    # Each kind is named, so that it gets a loop without a branch.
    if kind == GRADIENT:
        move_all(GRADIENT, weights, step, &c[0], start, end)
    elif kind == MOMENTUM:
        move_all(MOMENTUM, weights, step, &c[0], start, end)
    elif kind == NESTEROV:
        move_all(NESTEROV, weights, step, &c[0], start, end)
    elif kind == ADAM:
        move_all(ADAM, weights, step, &c[0], start, end)
    elif kind == RPROP_PLUS:
        move_all(RPROP_PLUS, weights, step, &c[0], start, end)
    elif kind == IRPROP_MINUS:
        move_all(IRPROP_MINUS, weights, step, &c[0], start, end)
    else:
        move_all(kind, weights, step, &c[0], start, end)
    restore_mode(mode)


cdef void move_task(void* job, Py_ssize_t stretch, int _worker) noexcept nogil:
    cdef const Step* step = <const Step*>job
    cdef Py_ssize_t start = stretch * STEP_STRETCH, end = min(start + STEP_STRETCH, step.count)
    if step.item == 4:
        move_span(<float*>step.weights, step, start, end)
    else:
        move_span(<double*>step.weights, step, start, end)


cdef double penalty(const real* weights, Py_ssize_t count, const Rule* rule) noexcept nogil:
    cdef const real* decay = <const real*>rule.decay
    cdef Py_ssize_t v, at, lanes = lanes_of(weights)
    cdef vec[real] weight, sums = splat(<real>0)
    for v in range(0 if decay == NULL else ceil_div(count, lanes)):
        at = v * lanes
        weight = load_up_to(weights + at, min(lanes, count - at))
        sums = fma(weight * weight, load_up_to(decay + at, min(lanes, count - at)), sums)
    return rule.decay_scale * total(sums) / 2


cdef void apply_rule(
    real* weights, const real* gradient, Py_ssize_t count, double error, const Rule* rule
) noexcept nogil:
    cdef double* settings = rule.settings
    cdef double correction
    cdef Step step
    cdef double* c = step.constants
    cdef Py_ssize_t i, stretches = ceil_div(count, STEP_STRETCH)
    step.kind, step.rule, step.count, step.item = rule.kind, rule, count, sizeof(real)
    step.weights, step.gradient = weights, gradient
    for i in range(4):
        c[i] = settings[i]
    c[4] = rule.decay_scale
    if rule.kind == IRPROP_PLUS:
        error += penalty(weights, count, rule)
        step.kind = RPROP_PLUS if error > settings[4] else IRPROP_MINUS
        settings[4] = error
    elif rule.kind == ADAM:
        settings[4] += (1 - settings[1]) * (1 - settings[4])
        settings[5] += (1 - settings[2]) * (1 - settings[5])
        correction = square_root(settings[5])
        c[0] = settings[0] * correction / settings[4]
        c[3] = settings[3] * (1 if settings[6] else correction)
        c[1], c[2] = 1 - settings[1], 1 - settings[2]
    if not rule.is_shared or stretches < 2:
        move_span(weights, &step, 0, count)
    else:
        pool.run(move_task, &step, stretches, pool.workers_for(stretches))


def step(rule, weights, gradient, double error):
    cdef int kind = real_kind(weights.dtype)
    cdef void* moved = vector_data(weights, kind, ANY, True)
    cdef Py_ssize_t count = cnp.PyArray_DIM(<cnp.ndarray>weights, 0)
    cdef void* slopes = vector_data(gradient, kind, count, False)
    cdef Rule checked = rule_of(rule, kind, count)
    if kind == cnp.NPY_FLOAT:
        apply_rule(<float*>moved, <float*>slopes, count, error, &checked)
    else:
        apply_rule(<double*>moved, <double*>slopes, count, error, &checked)
