"""Nothing but multiply-adds: the hardware's limit, for the benchmarks to compare with."""

cimport encogpy._core.pool as pool
from simd cimport BYTES, fma, real, splat, total, vec

cdef enum:
    CHAINS = 12  # enough to hide the latency of two units, few enough for 16 registers
    ROUNDS = 100_000
    PARTS = 256


cdef real multiply_adds(real seed) noexcept nogil:
    cdef vec[real] chains[CHAINS]
    cdef vec[real] factor = splat(seed)
    cdef int i, _round
    for i in range(CHAINS):
        chains[i] = splat(<real>i)
    for _round in range(ROUNDS):
        for i in range(CHAINS):
            chains[i] = fma(chains[i], factor, factor)
    for i in range(1, CHAINS):
        chains[0] = chains[0] + chains[i]
    return total(chains[0])


cdef void run_singles(void* results, Py_ssize_t part, int _worker) noexcept nogil:
    (<double*>results)[part] = multiply_adds(<float>(1.0 / (part + 2)))


cdef void run_doubles(void* results, Py_ssize_t part, int _worker) noexcept nogil:
    (<double*>results)[part] = multiply_adds(<double>(1.0 / (part + 2)))


def burn(bint single):
    """Keep the threads busy for a moment, and return the number of operations done."""
    cdef double results[PARTS]
    with nogil:
        pool.run(run_singles if single else run_doubles, results, PARTS, pool.workers_for(PARTS))
    return 2.0 * CHAINS * ROUNDS * PARTS * (BYTES // (4 if single else 8))
