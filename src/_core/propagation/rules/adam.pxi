# Adam (Kingma and Ba, 2015). The state is the gradient's running mean and mean square.

cdef struct Adam:
    double beta1, beta2, epsilon
    bint early_epsilon
    double* mean_mass  # 1 - beta1^t
    double* square_mass  # 1 - beta2^t
    double step_size, guard  # this step's rate and epsilon, with the bias corrections folded in


cdef Adam read_adam(object rule) except *:
    return Adam(
        rule.beta1, rule.beta2, rule.epsilon, rule.early_epsilon, cell_of(rule.mean_mass),
        cell_of(rule.square_mass), 0, 0,
    )


cdef void begin_adam(Adam* rule, double rate) noexcept nogil:
    rule.mean_mass[0] += (1 - rule.beta1) * (1 - rule.mean_mass[0])
    rule.square_mass[0] += (1 - rule.beta2) * (1 - rule.square_mass[0])
    cdef double correction = square_root(rule.square_mass[0])
    rule.step_size = rate * correction / rule.mean_mass[0]
    rule.guard = rule.epsilon * (1 if rule.early_epsilon else correction)


cdef inline vec[real] adam_change(
    const Adam* rule, vec[real] slope, real* means, real* squares, int used
) noexcept nogil:
    cdef vec[real] mean = load_up_to(means, used), square = load_up_to(squares, used)
    mean = fma(splat(<real>(1 - rule.beta1)), slope - mean, mean)
    square = fma(splat(<real>(1 - rule.beta2)), slope * slope - square, square)
    store_up_to(means, mean, used)
    store_up_to(squares, square, used)
    return splat(<real>-rule.step_size) * mean / (sqrt(square) + splat(<real>rule.guard))
