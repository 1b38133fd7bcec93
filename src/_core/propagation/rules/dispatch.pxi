# The list of update rules, and the only place that chooses among their files. plan/rules.py says
# what each one means.

# The plan asks for each by this name in lower case.
cpdef enum _RuleCode:
    GRADIENT, MOMENTUM, ADAM, RESILIENT, QUICKPROP, MANHATTAN


cdef inline vec[real] sign_of(vec[real] x, real dead_zone) noexcept nogil:
    cdef vec[real] zero = splat(<real>0), one = splat(<real>1), edge = splat(dead_zone)
    return select(x > edge, one, select(x < -edge, -one, zero))


cdef double* cell_of(object array) except NULL:
    """A number that the kernel changes in place."""
    return <double*>vector_data(array, cnp.NPY_DOUBLE, 1, True)


include "gradient.pxi"
include "momentum.pxi"
include "adam.pxi"
include "resilient.pxi"
include "quickprop.pxi"
include "manhattan.pxi"

cdef struct Rule:
    int code
    double rate  # in this step
    Momentum momentum  # only the rule that `code` names has its settings
    Adam adam
    Resilient resilient
    Quickprop quickprop
    Manhattan manhattan

cdef dict rule_codes = codes_by_name(_RuleCode)


cdef Py_ssize_t read_rule(Rule* out, object rule) except -1:
    """Returns how many numbers it remembers of each weight."""
    out.code, out.rate = rule_codes[rule.name], rule.rate
    if out.code == MOMENTUM:
        out.momentum = read_momentum(rule)
        return 1
    if out.code == ADAM:
        out.adam = read_adam(rule)
        return 2
    if out.code == RESILIENT:
        out.resilient = read_resilient(rule)
        return 3
    if out.code == QUICKPROP:
        out.quickprop = Quickprop(rule.max_growth)
        return 2
    if out.code == MANHATTAN:
        out.manhattan = Manhattan(rule.tolerance)
    return 0


cdef inline bint reads_cost(const Rule* rule) noexcept nogil:
    return rule.code == RESILIENT and rule.resilient.only_if_worse


cdef inline void begin_rule(Rule* rule, double cost) noexcept nogil:
    """What a rule does once in each step. The cost is the error with any decay's penalty."""
    if rule.code == ADAM:
        begin_adam(&rule.adam, rule.rate)
    elif rule.code == RESILIENT:
        begin_resilient(&rule.resilient, cost)


cdef inline vec[real] change_for(
    int code, const Rule* rule, vec[real] slope, real* state, Py_ssize_t count, int used
) noexcept nogil:
    """The change of `used` weights. The rows of their state are `count` apart."""
    cdef real rate = rule.rate
    if code == GRADIENT:
        return gradient_change(slope, rate)
    if code == MOMENTUM:
        return momentum_change(&rule.momentum, slope, rate, state, used)
    if code == ADAM:
        return adam_change(&rule.adam, slope, state, state + count, used)
    if code == RESILIENT:
        return resilient_change(
            &rule.resilient, slope, state, state + count, state + 2 * count, used
        )
    if code == QUICKPROP:
        return quickprop_change(&rule.quickprop, slope, rate, state, state + count, used)
    return manhattan_change(&rule.manhattan, slope, rate)


cdef void move_span(
    real* weights, const Step* step, Py_ssize_t start, Py_ssize_t end
) noexcept nogil:
    cdef int code = step.optimizer.rule.code
    cdef unsigned mode = flush_denormals()
    # With a constant for its code, each common one is compiled to a loop without a branch.
    if code == GRADIENT:
        move_all(GRADIENT, weights, step, start, end)
    elif code == MOMENTUM:
        move_all(MOMENTUM, weights, step, start, end)
    elif code == ADAM:
        move_all(ADAM, weights, step, start, end)
    elif code == RESILIENT:
        move_all(RESILIENT, weights, step, start, end)
    else:
        move_all(code, weights, step, start, end)
    restore_mode(mode)


cdef inline double online_momentum(const Rule* rule) noexcept nogil:
    """The momentum, 0 included, of a rule that is nothing more than that; or else -1."""
    if rule.code == MOMENTUM and not rule.momentum.nesterov:
        return rule.momentum.momentum
    return 0 if rule.code == GRADIENT else -1
