# States as rows of booleans, and as bits.

from libc.stdint cimport uint64_t
from libc.string cimport memcpy


cdef void* rows_data(object array, int kind, Py_ssize_t rows, Py_ssize_t columns) except NULL:
    cdef Matrix matrix = matrix_of(array, kind, rows, columns)
    if not cnp.PyArray_ISCARRAY(<cnp.ndarray>array):
        raise TypeError("expected a contiguous, writable array")
    return matrix.data


cdef inline void pack(uint64_t* bits, const unsigned char* on, Py_ssize_t count) noexcept nogil:
    """Set a bit for each true byte of `on`. `bits` must start as zeros."""
    cdef Py_ssize_t k
    cdef uint64_t eight = 0
    for k in range(count // 8):  # the product gathers the low bit of each byte in the top one
        memcpy(&eight, on + 8 * k, 8)
        (<unsigned char*>bits)[k] = (eight & 0x0101010101010101ULL) * 0x0102040810204080ULL >> 56
    for k in range(count - count % 8, count):
        (<unsigned char*>bits)[k >> 3] |= (on[k] & 1) << (k & 7)


cdef inline void unpack(const uint64_t* bits, unsigned char* on, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t k
    cdef uint64_t eight
    for k in range(count // 8):
        eight = (<const unsigned char*>bits)[k] * 0x0101010101010101ULL & 0x8040201008040201ULL
        eight = (eight + 0x7F7F7F7F7F7F7F7FULL) >> 7 & 0x0101010101010101ULL
        memcpy(on + 8 * k, &eight, 8)
    for k in range(count - count % 8, count):
        on[k] = bits[k >> 6] >> (k & 63) & 1
