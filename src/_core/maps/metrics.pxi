# The distances of backends/kinds.py, a term at a time.

from libc.float cimport DBL_EPSILON, FLT_EPSILON

from simd cimport sqrt as roots

cdef enum:
    EUCLIDEAN, PRODUCT, MANHATTAN, COSINE, CHEBYSHEV, EXCESS


cdef int check_metric(int metric) except -1:
    if not EUCLIDEAN <= metric <= EXCESS:
        raise ValueError(f"there is no metric number {metric}")
    return 0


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
    """Whether more than one is within the limit. The scores fill whole vectors."""
    cdef Py_ssize_t v, lanes = lanes_of(scores)
    cdef vec[real] within = splat(<real>0), zero = within, one = splat(<real>1)
    for v in range(count // lanes):
        within = within + select(load(scores + v * lanes) <= splat(limit), one, zero)
    return total(within) > 1


cdef inline bint is_close_call(
    int metric, const real* scores, Py_ssize_t count, Py_ssize_t winner, Py_ssize_t inputs
) noexcept nogil:
    if metric >= CHEBYSHEV:  # no sum, so no order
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
