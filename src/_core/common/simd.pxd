"""Vectors of either precision, as wide as the instruction set allows."""

ctypedef fused real:
    float
    double

cdef extern from "simd.hpp" namespace "simd" nogil:
    enum:
        BYTES
        BLOCK_ROWS
        BLOCK_VECTORS

    cdef cppclass flags[T]:
        flags operator&(flags)
        flags operator|(flags)

    cdef cppclass vec[T]:
        vec()
        vec operator-()
        vec operator+(vec)
        vec operator-(vec)
        vec operator*(vec)
        vec operator/(vec)
        vec operator^(vec)
        vec operator>>(int)
        flags[T] operator<(vec)
        flags[T] operator<=(vec)
        flags[T] operator>(vec)
        flags[T] operator>=(vec)
        flags[T] operator==(vec)

    vec[T] splat[T](T)
    vec[T] load[T](const T*)
    void store[T](T*, vec[T])
    T first[T](vec[T])
    T total[T](vec[T])
    T greatest[T](vec[T])
    vec[T] totals[T](const vec[T]*)  # lane i is the total of vector i
    void transpose[T](vec[T]*)
    void prefetch(const void*)
    unsigned flush_denormals()
    void restore_mode(unsigned)
    Py_ssize_t index_of_least(const float*, Py_ssize_t)
    Py_ssize_t index_of_least(const double*, Py_ssize_t)
    unsigned long long bits_of[T](flags[T])  # bit i is lane i
    int count_bits(unsigned long long)
    int lowest_bit(unsigned long long)

    vec[float] load_first(const float*, int)
    vec[double] load_first(const double*, int)
    void store_first(float*, vec[float], int)
    void store_first(double*, vec[double], int)

    vec[double] load_doubles(const float*)
    vec[double] load_doubles(const double*)
    vec[float] to_singles(vec[double], vec[double])
    vec[int] add_pairs(vec[int], vec[int], vec[int])  # a . b + c, for pairs of 16-bit integers
    vec[int] fuse_pairs(vec[int], vec[int], vec[int])  # the same, and quicker, if
    bint can_fuse_pairs()
    vec[int] pair_of(vec[int], vec[int])
    vec[int] to_ints(vec[float])  # the nearest
    vec[float] to_floats(vec[int])

    vec[T] fma[T](vec[T], vec[T], vec[T])  # a b + c
    vec[T] fnma[T](vec[T], vec[T], vec[T])  # c - a b
    vec[T] select[T](flags[T], vec[T], vec[T])
    vec[T] larger "simd::max"[T](vec[T], vec[T])  # the first, if either is NaN
    vec[T] smaller "simd::min"[T](vec[T], vec[T])
    vec[T] magnitude "simd::abs"[T](vec[T])
    vec[T] masked "xsimd::bitwise_and"[T](vec[T], vec[T])  # an operator& would hide address-of
    vec[T] copysign[T](vec[T], vec[T])
    vec[T] sqrt[T](vec[T])
    vec[T] floor[T](vec[T])
    vec[T] only_first[T](vec[T], int)  # so many lanes, and zeros in the rest
    vec[T] keep_at_random[T](vec[T], vec[int], vec[int], vec[int])  # by two keys and a threshold
    vec[T] log[T](vec[T])
    vec[T] log1p[T](vec[T])
    vec[T] sin[T](vec[T])
    vec[T] cos[T](vec[T])
    vec[T] rounder[T](vec[T])
    vec[T] power_of_two[T](vec[T])

cdef enum:
    MAX_LANES = 16


cdef inline Py_ssize_t lanes_of(const real* _) noexcept nogil:
    return BYTES // <Py_ssize_t>sizeof(real)


cdef inline Py_ssize_t ceil_div(Py_ssize_t count, Py_ssize_t size) noexcept nogil:
    return (count + size - 1) // size


cdef inline Py_ssize_t round_up(Py_ssize_t count, Py_ssize_t size) noexcept nogil:
    return ceil_div(count, size) * size
