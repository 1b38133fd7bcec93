# The sign of a sum of doubles, with no rounding: a fixed-point number wide enough for them all.

from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy, memset

cdef enum:
    DIGITS = 66  # of 32 bits, each in a word with room for the carries of 2^29 terms


cdef struct ExactSum:
    int64_t digits[DIGITS]


cdef inline void start_sum(ExactSum* running) noexcept nogil:
    memset(running, 0, sizeof(ExactSum))


cdef inline void add_term(ExactSum* running, double term) noexcept nogil:
    cdef uint64_t bits = 0, digit = 0xFFFFFFFFU
    memcpy(&bits, &term, 8)
    cdef int exponent = bits >> 52 & 0x7FF
    cdef uint64_t mantissa = bits << 12 >> 12 | <uint64_t>(exponent != 0) << 52
    exponent = max(exponent, 1)
    cdef uint64_t low = (mantissa & digit) << exponent % 32
    cdef uint64_t high = (mantissa >> 32) << exponent % 32
    cdef int64_t sign = 1 - 2 * <int64_t>(bits >> 63)
    cdef int64_t* digits = running.digits + exponent // 32
    digits[0] += sign * <int64_t>(low & digit)
    digits[1] += sign * <int64_t>((low >> 32) + (high & digit))
    digits[2] += sign * <int64_t>(high >> 32)


cdef int sign_of_sum(const ExactSum* running) noexcept nogil:
    cdef int64_t carry = 0, rest = 0
    cdef int i
    for i in range(DIGITS):
        carry += running.digits[i]
        rest |= <unsigned int>carry
        carry >>= 32
    return -1 if carry < 0 else (carry | rest) != 0


cdef int require_summable(const double* sizes, Py_ssize_t count) except -1:
    """`sizes` holds each neuron's sum of absolute weights."""
    cdef Py_ssize_t j
    for j in range(count):
        if not sizes[j] < 1e300:
            raise ValueError(f"the weights into neuron {j} must be finite and sum to under 1e300")
    return 0
