# Gradient descent with momentum. The state is each weight's velocity.

cdef struct Momentum:
    double momentum
    bint nesterov


cdef Momentum read_momentum(object rule) except *:
    return Momentum(rule.momentum, rule.nesterov)


cdef inline vec[real] momentum_change(
    const Momentum* rule, vec[real] slope, real rate, real* velocities, int used
) noexcept nogil:
    cdef vec[real] push = gradient_change(slope, rate), momentum = splat(<real>rule.momentum)
    cdef vec[real] velocity = fma(momentum, load_up_to(velocities, used), push)
    store_up_to(velocities, velocity, used)
    return fma(momentum, velocity, push) if rule.nesterov else velocity
