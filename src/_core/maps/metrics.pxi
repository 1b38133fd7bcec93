# The distances that `Metric` names in plan/maps.py, computed one input at a time.

from libc.float cimport DBL_EPSILON, FLT_EPSILON

from simd cimport sqrt as roots

from encogpy.plan.maps import Metric

cpdef enum _MetricCode:
    EUCLIDEAN, PRODUCT, MANHATTAN, COSINE, CHEBYSHEV, EXCESS

# The keys are the very objects that callers pass, which a dictionary finds fastest.
cdef dict metric_codes = {
    Metric(name): code for name, code in codes_by_name(_MetricCode).items()
}


cdef int metric_named(object name) except -1:
    try:
        return metric_codes[name]
    except KeyError:
        raise ValueError(f"{name!r} is not a valid Metric") from None


cdef inline bint takes_maximum(int metric) noexcept nogil:
    """Whether the distance is the largest of its terms, and not their sum."""
    return metric == CHEBYSHEV or metric == EXCESS


cdef inline vec[real] with_term(
    int metric, vec[real] score, vec[real] x, vec[real] w, real _
) noexcept nogil:
    """Euclidean scores are squares, and cosine ones are products until `cosine` finishes them."""
    if metric == EUCLIDEAN:
        return fma(x - w, x - w, score)
    if metric == MANHATTAN:
        return score + magnitude(x - w)
    if metric == CHEBYSHEV:
        return larger(magnitude(x - w), score)
    if metric == EXCESS:
        return larger(x - w, score)
    return fnma(x, w, score)


cdef inline vec[real] cosine(vec[real] score, vec[real] squares, real length) noexcept nogil:
    return splat(<real>1) + score / fma(roots(squares), splat(length), splat(<real>1e-8))


cdef inline double length_of(const real* row, Py_ssize_t inputs) noexcept nogil:
    """The Euclidean length of a row, without its missing values."""
    cdef double square = 0
    cdef Py_ssize_t i
    for i in range(inputs):
        if row[i] == row[i]:
            square += row[i] * row[i]
    return sqrt(square)


cdef inline real tie_limit(int metric, real best, Py_ssize_t inputs) noexcept nogil:
    """A score up to this could have been the least, had its terms been added in another order."""
    cdef real size = abs(best) + (metric == COSINE)
    return best + 4 * (inputs + 4) * (FLT_EPSILON if real is float else DBL_EPSILON) * size


cdef inline bint has_rivals(const real* scores, Py_ssize_t count, real limit) noexcept nogil:
    """Whether more than one score is within the limit. `count` is a multiple of the lanes."""
    cdef Py_ssize_t v, lanes = lanes_of(scores)
    cdef vec[real] within = splat(<real>0), zero = within, one = splat(<real>1)
    for v in range(count // lanes):
        within = within + select(load(scores + v * lanes) <= splat(limit), one, zero)
    return total(within) > 1


cdef inline bint is_close_call(
    int metric, const real* scores, Py_ssize_t count, Py_ssize_t winner, Py_ssize_t inputs
) noexcept nogil:
    """Whether rounding may have decided the winner."""
    if takes_maximum(metric):  # a maximum is the same in any order
        return False
    return has_rivals(scores, count, <real>tie_limit(metric, <real>scores[winner], inputs))


cdef inline bint is_finite(const real* row, Py_ssize_t inputs) noexcept nogil:
    cdef Py_ssize_t i
    cdef int faults = 0
    for i in range(inputs):
        faults |= row[i] - row[i] != 0
    return not faults


cdef inline bint is_plain_row(object row, int kind, Py_ssize_t inputs) noexcept:
    return (
        cnp.PyArray_CheckExact(row)
        and holds(row, kind, 1)
        and cnp.PyArray_DIM(<cnp.ndarray>row, 0) == inputs
        and cnp.PyArray_IS_C_CONTIGUOUS(<cnp.ndarray>row)
    )
