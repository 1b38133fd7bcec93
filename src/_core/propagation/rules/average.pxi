# A running average of the weights, corrected for its short past as Adam's means are.

cdef struct Average:
    void* weights  # NULL if none is kept
    double decay
    double* mass  # 1 - decay^t
    double share  # of this step's weights


cdef Average read_average(object average, int kind, Py_ssize_t count) except *:
    if average is None:
        return Average(NULL, 0, NULL, 0)
    cdef void* weights = vector_data(average.weights, kind, count, True)
    return Average(weights, average.decay, cell_of(average.mass), 0)


cdef inline void begin_average(Average* average) noexcept nogil:
    if average.weights != NULL:
        average.mass[0] += (1 - average.decay) * (1 - average.mass[0])
        average.share = (1 - average.decay) / average.mass[0]


cdef inline void update_average(real* place, vec[real] moved, real share, int used) noexcept nogil:
    cdef vec[real] mean = load_up_to(place, used)
    store_up_to(place, fma(splat(share), moved - mean, mean), used)
