# Weight decay. It joins the gradient or, if decoupled, shrinks the weights beside the rule's change
# (Loshchilov and Hutter, 2019).

cdef struct Decay:
    const void* rates  # like the weights, or NULL
    bint is_decoupled
    double scale  # what the rates are multiplied by in this step


cdef Decay read_decay(object optimizer, int kind, Py_ssize_t count) except *:
    rates = optimizer.decay
    if rates is None:
        return Decay(NULL, False, 1)
    return Decay(vector_data(rates, kind, count, False), optimizer.decoupled, 1)


cdef double penalty(const real* weights, Py_ssize_t count, const Decay* decay) noexcept nogil:
    """What the decay adds to the error."""
    cdef const real* rates = <const real*>decay.rates
    cdef Py_ssize_t v
    cdef vec[real] weight, sums = splat(<real>0)
    if rates == NULL or decay.is_decoupled:
        return 0
    for v in range(ceil_div(count, lanes_of(weights))):
        weight = load_part(weights, v, count)
        sums = fma(weight * weight, load_part(rates, v, count), sums)
    return decay.scale * total(sums) / 2
