// Vector primitives over xsimd. The compiler's flags choose the instruction set.
#pragma once

#include <bitset>
#include <cstdint>
#include <limits>

// MSVC has no `__has_attribute`, so Cython's preamble defines one that is always false. Seeing it,
// xsimd would settle for a plain `inline` and never reach its own case for MSVC.
#if defined(_MSC_VER) && !defined(__clang__)
#include <xsimd/config/xsimd_inline.hpp>
#undef XSIMD_INLINE
#define XSIMD_INLINE __forceinline
#endif
#include <xsimd/xsimd.hpp>

// The kernels pass constant loop bounds to `inline` functions, and keep their arrays of vectors
// in registers only if those calls really are inlined.
#undef CYTHON_INLINE
#define CYTHON_INLINE XSIMD_INLINE

// On Arm, xsimd 14 only estimates the quotients and roots of floats.
#if XSIMD_WITH_NEON64
namespace xsimd::kernel {
using floats = batch<float, neon64>;
template <> XSIMD_INLINE floats div<neon64>(const floats& a, const floats& b, requires_arch<neon>) noexcept { return vdivq_f32(a, b); }
template <> XSIMD_INLINE floats sqrt<neon64>(const floats& a, requires_arch<neon>) noexcept { return vsqrtq_f32(a); }
}
#endif

namespace simd {

template <class T> using vec = xsimd::batch<T>;
template <class T> using flags = xsimd::batch_bool<T>;

using xsimd::abs, xsimd::copysign, xsimd::cos, xsimd::floor, xsimd::fma, xsimd::fnma, xsimd::log,
    xsimd::log1p, xsimd::select, xsimd::sin, xsimd::sqrt;

// Where either is NaN, these give the first, as x86 does. Arm's own instructions give NaN.
#if XSIMD_WITH_SSE2
using xsimd::max, xsimd::min;
#else
template <class T> XSIMD_INLINE vec<T> max(vec<T> a, vec<T> b) { return select(b > a, b, a); }
template <class T> XSIMD_INLINE vec<T> min(vec<T> a, vec<T> b) { return select(b < a, b, a); }
#endif

constexpr int BYTES = sizeof(vec<float>);

// The block of a matrix product that fits in the registers, of which there are 32 or 16.
constexpr int BLOCK_ROWS = XSIMD_WITH_AVX512F || XSIMD_WITH_NEON64 ? 6 : 4;
constexpr int BLOCK_VECTORS = BLOCK_ROWS == 6 ? 4 : 3;

template <class T> XSIMD_INLINE vec<T> splat(T x) { return vec<T>(x); }
template <class T> XSIMD_INLINE vec<T> load(const T* p) { return vec<T>::load_unaligned(p); }
template <class T> XSIMD_INLINE void store(T* p, vec<T> x) { x.store_unaligned(p); }
template <class T> XSIMD_INLINE T first(vec<T> x) { return x.first(); }
template <class T> XSIMD_INLINE T total(vec<T> x) { return xsimd::reduce_add(x); }
template <class T> XSIMD_INLINE T greatest(vec<T> x) { return xsimd::reduce_max(x); }

// The first n lanes only; the rest load as zero, and no memory beyond them is touched.
#if XSIMD_WITH_AVX512F
XSIMD_INLINE vec<float> load_first(const float* p, int n) { return _mm512_maskz_loadu_ps((1u << n) - 1, p); }
XSIMD_INLINE vec<double> load_first(const double* p, int n) { return _mm512_maskz_loadu_pd((1u << n) - 1, p); }
XSIMD_INLINE void store_first(float* p, vec<float> x, int n) { _mm512_mask_storeu_ps(p, (1u << n) - 1, x); }
XSIMD_INLINE void store_first(double* p, vec<double> x, int n) { _mm512_mask_storeu_pd(p, (1u << n) - 1, x); }
#elif XSIMD_WITH_AVX2
XSIMD_INLINE __m256i words(int n) { return _mm256_cmpgt_epi32(_mm256_set1_epi32(n), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)); }
XSIMD_INLINE vec<float> load_first(const float* p, int n) { return _mm256_maskload_ps(p, words(n)); }
XSIMD_INLINE vec<double> load_first(const double* p, int n) { return _mm256_maskload_pd(p, words(2 * n)); }
XSIMD_INLINE void store_first(float* p, vec<float> x, int n) { _mm256_maskstore_ps(p, words(n), x); }
XSIMD_INLINE void store_first(double* p, vec<double> x, int n) { _mm256_maskstore_pd(p, words(2 * n), x); }
#else
XSIMD_INLINE vec<float> load_first(const float* p, int n) { return {n > 0 ? p[0] : 0, n > 1 ? p[1] : 0, n > 2 ? p[2] : 0, n > 3 ? p[3] : 0}; }
XSIMD_INLINE vec<double> load_first(const double* p, int n) { return {n > 0 ? p[0] : 0, n > 1 ? p[1] : 0}; }
template <class T> XSIMD_INLINE void store_first(T* p, vec<T> x, int n) {
    T lanes[vec<T>::size];
    store(lanes, x);
    for (int i = 0; i < int(vec<T>::size); ++i)
        if (i < n) p[i] = lanes[i];
}
#endif

template <class T> XSIMD_INLINE vec<T> only_first(vec<T> x, int n) {
    static constexpr T lanes[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return select(load(lanes) < T(n), x, vec<T>(0));
}

// Zero in the lanes where the product of two keys, modulo 2^32, is below the threshold. A double
// needs its keys in both halves of its lane.
template <class T> XSIMD_INLINE vec<T> keep_at_random(vec<T> x, vec<int> a, vec<int> b, vec<int> threshold) {
    auto random = xsimd::bitwise_cast<int>(xsimd::bitwise_cast<unsigned>(a) * xsimd::bitwise_cast<unsigned>(b));
    return xsimd::bitwise_cast<T>(select(random < threshold, vec<int>(0), xsimd::bitwise_cast<int>(x)));
}

// A vector of doubles from either precision, and one of floats from two of doubles.
XSIMD_INLINE vec<double> load_doubles(const double* p) { return load(p); }
#if XSIMD_WITH_AVX512F
XSIMD_INLINE vec<double> load_doubles(const float* p) { return _mm512_cvtps_pd(_mm256_loadu_ps(p)); }
XSIMD_INLINE vec<float> to_singles(vec<double> a, vec<double> b) { return _mm512_insertf32x8(_mm512_castps256_ps512(_mm512_cvtpd_ps(a)), _mm512_cvtpd_ps(b), 1); }
#elif XSIMD_WITH_AVX2
XSIMD_INLINE vec<double> load_doubles(const float* p) { return _mm256_cvtps_pd(_mm_loadu_ps(p)); }
XSIMD_INLINE vec<float> to_singles(vec<double> a, vec<double> b) { return _mm256_set_m128(_mm256_cvtpd_ps(b), _mm256_cvtpd_ps(a)); }
#else
XSIMD_INLINE vec<double> load_doubles(const float* p) { return {double(p[0]), double(p[1])}; }
XSIMD_INLINE vec<float> to_singles(vec<double> a, vec<double> b) { return {float(a.get(0)), float(a.get(1)), float(b.get(0)), float(b.get(1))}; }
#endif

// Each lane of a and b holds two 16-bit integers. Their two products are added to the sum.
XSIMD_INLINE vec<int> add_pairs(vec<int> a, vec<int> b, vec<int> sum) {
#if XSIMD_WITH_AVX512BW
    sum += _mm512_madd_epi16(a, b);
#elif XSIMD_WITH_AVX2
    sum += _mm256_madd_epi16(a, b);
#elif XSIMD_WITH_SSE2
    sum += _mm_madd_epi16(a, b);
#else
    sum += (a << 16 >> 16) * (b << 16 >> 16) + (a >> 16) * (b >> 16);
#endif
#if XSIMD_WITH_SSE2 && defined(__GNUC__)
    asm("" : "+v"(sum.data));  // or GCC keeps each sum twice, as two types, and runs out of registers
#endif
    return sum;
}

// The same in one instruction, which most processors with AVX-512 have: ask first.
#if XSIMD_WITH_AVX512BW && defined(__GNUC__)
XSIMD_INLINE bool can_fuse_pairs() { return __builtin_cpu_supports("avx512vnni"); }
XSIMD_INLINE vec<int> fuse_pairs(vec<int> a, vec<int> b, vec<int> sum) {
    asm volatile("vpdpwssd %2, %1, %0" : "+v"(sum.data) : "v"(a.data), "v"(b.data));
    return sum;
}
#else
XSIMD_INLINE bool can_fuse_pairs() { return false; }
XSIMD_INLINE vec<int> fuse_pairs(vec<int> a, vec<int> b, vec<int> sum) { return add_pairs(a, b, sum); }
#endif

XSIMD_INLINE vec<int> pair_of(vec<int> low, vec<int> high) { return (low & 0xFFFF) | high << 16; }
XSIMD_INLINE vec<int> to_ints(vec<float> x) { return xsimd::nearbyint_as_int(x); }
XSIMD_INLINE vec<float> to_floats(vec<int> x) { return xsimd::to_float(x); }

// Adding this rounds a small number to an integer, and leaves that integer's biased exponent in
// the low bits, from where `power_of_two` shifts it into place.
template <class T> XSIMD_INLINE vec<T> rounder(vec<T>) {
    using limits = std::numeric_limits<T>;
    return T(3ull << (limits::digits - 2)) + T(limits::max_exponent - 1);
}
template <class T> XSIMD_INLINE vec<T> power_of_two(vec<T> rounded) {
    auto bits = xsimd::bitwise_cast<xsimd::as_unsigned_integer_t<T>>(rounded);
    return xsimd::bitwise_cast<T>(bits << (std::numeric_limits<T>::digits - 1));
}

// Two operations on a square of vectors: its transpose, and the vector of its rows' totals.
#if XSIMD_WITH_AVX512F
// Here xsimd 14 transposes through memory, and its haddp returns float lanes in the wrong order.
template <unsigned Start> struct every_other {
    static constexpr unsigned get(unsigned lane, unsigned) { return 2 * lane + Start; }
};
template <unsigned Start, class T> XSIMD_INLINE vec<T> unzip(const vec<T>* pair) {
    using index = xsimd::as_unsigned_integer_t<T>;
    return xsimd::shuffle(pair[0], pair[1], xsimd::make_batch_constant<index, every_other<Start>>());
}
// First within each 128-bit quarter, which is cheap, and then the quarters themselves.
template <class T> XSIMD_INLINE void transpose(vec<T>* rows) {
    constexpr int n = vec<T>::size, q = n / 4;
    __m512d parts[n];
    for (int i = 0; i < n; i += 2) {
        if constexpr (q == 2) {
            parts[i] = _mm512_unpacklo_pd(rows[i], rows[i + 1]);
            parts[i + 1] = _mm512_unpackhi_pd(rows[i], rows[i + 1]);
        } else {
            auto pairs = [i](vec<T> a, vec<T> b) { return _mm512_castps_pd(i % 4 ? _mm512_unpackhi_ps(a, b) : _mm512_unpacklo_ps(a, b)); };
            const vec<T>* four = rows + i / 4 * 4;
            __m512d a = pairs(four[0], four[1]), b = pairs(four[2], four[3]);
            parts[i] = _mm512_unpacklo_pd(a, b);
            parts[i + 1] = _mm512_unpackhi_pd(a, b);
        }
    }
    for (int round = 0; round < 2; ++round) {
        for (int i = 0; i < q; ++i) {
            __m512d a = parts[i], b = parts[i + q], c = parts[i + 2 * q], d = parts[i + 3 * q];
            parts[i] = _mm512_shuffle_f64x2(a, b, 0x88);
            parts[i + q] = _mm512_shuffle_f64x2(c, d, 0x88);
            parts[i + 2 * q] = _mm512_shuffle_f64x2(a, b, 0xdd);
            parts[i + 3 * q] = _mm512_shuffle_f64x2(c, d, 0xdd);
        }
    }
    for (int i = 0; i < n; ++i) rows[i] = xsimd::bitwise_cast<T>(vec<double>(parts[i]));
}
template <class T, int Count = vec<T>::size> XSIMD_INLINE vec<T> totals(const vec<T>* rows) {
    if constexpr (Count == 1) {
        return rows[0];
    } else {
        vec<T> halves[] = {totals<T, Count / 2>(rows), totals<T, Count / 2>(rows + Count / 2)};
        return unzip<0>(halves) + unzip<1>(halves);
    }
}
#else
template <class T> XSIMD_INLINE void transpose(vec<T>* rows) { xsimd::transpose(rows, rows + vec<T>::size); }
template <class T> XSIMD_INLINE vec<T> totals(const vec<T>* rows) { return xsimd::haddp(rows); }
#endif

// A comparison as a word with a bit for each lane; how many bits a word has, and where the lowest is.
template <class T> XSIMD_INLINE uint64_t bits_of(flags<T> x) { return x.mask(); }
XSIMD_INLINE int count_bits(uint64_t word) { return std::bitset<64>(word).count(); }
XSIMD_INLINE int lowest_bit(uint64_t word) {
#if defined(__GNUC__)
    return __builtin_ctzll(word);
#else
    unsigned long place;
    _BitScanForward64(&place, word);
    return place;
#endif
}

// The index of the first smallest of `count` values, which fill whole vectors. Always in range.
template <class T> XSIMD_INLINE std::ptrdiff_t index_of_least(const T* p, std::ptrdiff_t count) {
    constexpr int n = vec<T>::size;
    vec<T> least = load(p);
    for (std::ptrdiff_t i = n; i < count; i += n) least = simd::min(least, load(p + i));
    least = xsimd::reduce_min(least);
    for (std::ptrdiff_t i = 0; i < count; i += n)
        if (uint64_t hits = bits_of(load(p + i) == least)) return i + lowest_bit(hits);
    return 0;
}

// Saturated units and fading momentum give denormals, which are slow on x86. Between these two
// calls, such results are zero on this thread.
#if XSIMD_WITH_SSE2
XSIMD_INLINE unsigned flush_denormals() {
    unsigned mode = _mm_getcsr();
    _mm_setcsr(mode | _MM_FLUSH_ZERO_ON);
    return mode;
}
XSIMD_INLINE void restore_mode(unsigned mode) { _mm_setcsr(mode); }
#else
XSIMD_INLINE unsigned flush_denormals() { return 0; }
XSIMD_INLINE void restore_mode(unsigned) {}
#endif

XSIMD_INLINE void prefetch([[maybe_unused]] const void* p) {
#if defined(__GNUC__)
    __builtin_prefetch(p);
#endif
}

}  // namespace simd
