# The activations that take each unit by itself, and their derivatives.


cdef inline vec[real] value_at(int code, vec[real] z, const Activation* f, real _) noexcept nogil:
    cdef real slope = f.slope, scale = f.scale, offset = f.offset, center = f.center
    cdef real width = f.width, low = f.low, high = f.high
    cdef vec[real] zero = splat(<real>0), one = splat(<real>1)
    if code == SIGMOID:
        return sigmoid(z, slope)
    if code == TANH:
        return tanh(z, slope)
    if code == RELU:
        return select(z <= splat(center), splat(low), z)
    if code == EXP:
        return exp(z, <real>1)
    if code == LOG:
        return copysign(log1p(magnitude(z)), z)
    if code == SIN:
        return sin(z * splat(slope))
    if code == GAUSSIAN:
        z = (z - splat(center)) * splat(<real>(1 / width))
        return splat(scale) * exp(z * z * splat(<real>-0.5), <real>1)
    if code == RAMP:
        return fma(clamp(z, low, high), splat(slope), splat(offset))
    if code == ELLIOTT:
        z = clamp(z * splat(slope), <real>-1e30, <real>1e30)
        return fma(z / (one + magnitude(z)), splat(scale), splat(offset))
    if code == SOFTPLUS:
        return larger(z, zero) + log1p(exp(-magnitude(z), <real>1))
    if code == BIPOLAR:
        return select(z > zero, one, select(z <= zero, -one, z))
    if code == STEP:
        return select(z >= splat(center), splat(high), select(z < splat(center), splat(low), z))
    return z


cdef inline vec[real] slope_at(
    int code, vec[real] z, vec[real] a, const Activation* f, real _
) noexcept nogil:
    cdef vec[real] slope = splat(<real>f.slope), center = splat(<real>f.center)
    cdef vec[real] width = splat(<real>f.width), zero = splat(<real>0), one = splat(<real>1)
    if code == SIGMOID:
        return slope * fnma(a, a, a)
    if code == TANH:
        return slope * fnma(a, a, one)
    if code == RELU:
        return select(z > center, one, zero)
    if code == LOG:
        return one / (one + magnitude(z))
    if code == SIN:
        return slope * cos(slope * z)
    if code == GAUSSIAN:
        return a * (center - z) / (width * width)
    if code == RAMP:
        return select((z > splat(<real>f.low)) & (z < splat(<real>f.high)), slope, zero)
    if code == ELLIOTT:
        z = one + magnitude(slope * z)
        return slope * splat(<real>f.scale) / (z * z)
    if code == SOFTPLUS:
        return sigmoid(z, <real>1)
    if code == EXP:
        return a
    return zero


cdef inline void map_values(
    int code, real* values, const real* sums, Py_ssize_t count, const Activation* activation
) noexcept nogil:
    cdef Py_ssize_t v, lanes = lanes_of(values)
    cdef Activation f = activation[0]  # a copy, which the compiler knows that no store changes
    for v in range(ceil_div(count, lanes)):
        store(values + v * lanes, value_at(code, load(sums + v * lanes), &f, <real>0))


cdef inline void map_slopes(
    int code, real* deltas, const real* sums, const real* values, Py_ssize_t count,
    const Activation* activation,
) noexcept nogil:
    cdef Py_ssize_t v, lanes = lanes_of(values)
    cdef vec[real] slope
    cdef Activation f = activation[0]
    for v in range(ceil_div(count, lanes)):
        slope = slope_at(code, load(sums + v * lanes), load(values + v * lanes), &f, <real>0)
        store(deltas + v * lanes, load(deltas + v * lanes) * slope)
