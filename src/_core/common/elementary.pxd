"""exp, sigmoid and tanh, each within a few units in the last place, and each keeping NaN.

All three write e^x as 2^n e^r with |r| <= ln(2)/2, and e^r as the Padé approximant
(even + odd) / (even - odd), of order 3/3 in float32 and 6/6 in float64. Their own division then
merges with the approximant's.
"""

from simd cimport (
    copysign, fma, fnma, larger, magnitude, power_of_two, real, rounder, smaller, splat, vec,
)


cdef inline vec[real] clamp(vec[real] x, real low, real high) noexcept nogil:
    return smaller(larger(x, splat(low)), splat(high))


cdef inline vec[real] pade_even(vec[real] square, real unit) noexcept nogil:
    """The even part at r = unit * x, given x squared."""
    cdef real u2 = unit * unit
    cdef vec[real] part
    if real is float:
        part = splat(<real>(u2 / 10))
    else:
        part = fma(square, splat(u2 * u2 * u2 / 665280), splat(u2 * u2 / 792))
        part = fma(square, part, splat(u2 * 5 / 44))
    return fma(square, part, splat(<real>1))


cdef inline vec[real] pade_odd(vec[real] x, vec[real] square, real unit) noexcept nogil:
    cdef real u3 = unit * unit * unit
    cdef vec[real] part
    if real is float:
        part = splat(<real>(u3 / 120))
    else:
        part = fma(square, splat(u3 * unit * unit / 15840), splat(u3 / 66))
    return x * fma(square, part, splat(<real>(unit / 2)))


cdef inline vec[real] exp_fraction(vec[real] x, vec[real]* below, real one) noexcept nogil:
    """The numerator of e^x; its denominator goes to `below`."""
    cdef vec[real] rounded, n, r, square, even, odd
    # At these bounds 2^n is exactly zero and infinity.
    if real is float:
        x = clamp(x, <real>-88, <real>88.7)
    else:
        x = clamp(x, <real>-709, <real>709.7)
    rounded = fma(x, splat(<real>1.4426950408889634), rounder(x))
    n = rounded - rounder(x)
    # ln 2 in two parts, the first so short that n times it is exact (Cody and Waite).
    if real is float:
        r = fnma(n, splat(<real>-2.1219444005469057e-4), fnma(n, splat(<real>0.693359375), x))
    else:
        r = fnma(n, splat(1.9082149292705877e-10), fnma(n, splat(0.6931471803691238), x))
    square = r * r
    even = pade_even(square, one)
    odd = pade_odd(r, square, one)
    below[0] = even - odd
    return power_of_two(rounded) * (even + odd)


cdef inline vec[real] exp(vec[real] x, real one) noexcept nogil:
    cdef vec[real] below
    cdef vec[real] above = exp_fraction(x, &below, one)
    return above / below


cdef inline vec[real] sigmoid(vec[real] x, real slope) noexcept nogil:
    cdef vec[real] below
    cdef vec[real] above = exp_fraction(x * splat(-slope), &below, <real>1)
    return below / (below + above)


cdef inline vec[real] tanh(vec[real] x, real slope) noexcept nogil:
    # (e^2x - 1) / (e^2x + 1), arranged so that nothing cancels near zero. tanh damps an error in
    # its argument, so a plain change to base 2 is exact enough.
    cdef vec[real] y = x * splat(<real>(slope * 2.8853900817779268))
    cdef vec[real] size = smaller(magnitude(y), splat(<real>60))
    cdef vec[real] halving = rounder(y) - splat(<real>1)
    cdef vec[real] rounded = size + halving
    cdef vec[real] fraction = size - (rounded - halving)
    cdef vec[real] square = fraction * fraction
    cdef vec[real] even = pade_even(square, <real>0.6931471805599453)
    cdef vec[real] odd = pade_odd(fraction, square, <real>0.6931471805599453)
    cdef vec[real] excess = power_of_two(rounded) - splat(<real>0.5)  # (2^n - 1) / 2
    return copysign(fma(excess, even + odd, odd) / fma(excess, even + odd, even), y)
