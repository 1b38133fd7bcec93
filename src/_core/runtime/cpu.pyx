"""Which instruction sets this processor and system can run. Built for the baseline CPU."""

cdef extern from "xsimd/xsimd.hpp":
    """
    template <class A> static bool usable() { return xsimd::available_architectures().has(A{}); }
    #define HAS_AVX2 usable<xsimd::fma3<xsimd::avx2>>()
    #define HAS_AVX512 (usable<xsimd::avx512dq>() && usable<xsimd::avx512bw>())
    """
    bint HAS_AVX2, HAS_AVX512


def instruction_sets():
    """Their names, the widest first."""
    usable = {"avx512": HAS_AVX512 and HAS_AVX2, "avx2": HAS_AVX2, "baseline": True}
    return [name for name in usable if usable[name]]
