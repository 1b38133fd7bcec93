"""What the scalers do to each column, in float64.

The interface is documented on its twin, encogpy.backends.numpy.columns.
"""

from libc.float cimport DBL_MIN
from libc.math cimport INFINITY, NAN, fabs, sqrt

from simd cimport (
    BYTES, MAX_LANES, ceil_div, fma, lanes_of, load, load_first, real, select,
    splat, store, store_first, total, transpose, vec,
)

include "../common/arrays.pxi"
include "../common/copies.pxi"

cdef enum:
    STRIP = 8  # columns that are made contiguous at a time: a cache line of each row


cdef void summarize_column(
    double* out, Py_ssize_t stride, const double* values, Py_ssize_t vectors, bint moments
) noexcept nogil:
    cdef Py_ssize_t v, lanes = BYTES // 8
    cdef vec[double] x, zero = splat(0.0), counts = zero, sums = zero, squares = zero
    cdef vec[double] lows = splat(<double>INFINITY), highs = -lows
    cdef double[MAX_LANES] held
    for v in range(vectors):
        x = load(values + v * lanes)
        counts = counts + select(x == x, splat(1.0), zero)
        lows, highs = select(x < lows, x, lows), select(x > highs, x, highs)
    cdef double count = total(counts), least = INFINITY, most = -INFINITY
    store(&held[0], lows)
    store(&held[lanes], highs)
    for v in range(lanes):
        least, most = min(least, held[v]), max(most, held[lanes + v])
    out[0], out[stride], out[2 * stride] = count, least, most
    out[3 * stride] = out[4 * stride] = 0
    if not (moments and count):
        return
    cdef double span = max(most - least, DBL_MIN), scale = 1 / span
    for v in range(vectors):
        x = load(values + v * lanes)
        sums = sums + select(x == x, (x - splat(least)) * splat(scale), zero)
    cdef double mean = total(sums) / count
    for v in range(vectors):
        x = load(values + v * lanes)
        x = select(x == x, (x - splat(least)) * splat(scale) - splat(mean), zero)
        squares = fma(x, x, squares)
    out[3 * stride] = least + span * mean
    out[4 * stride] = span * sqrt(total(squares) / max(count - 1, 1.0))


def summarize(rows, bint moments):
    cdef Matrix table = matrix_of(rows, cnp.NPY_DOUBLE, ANY, ANY)
    result = new_matrix(cnp.NPY_DOUBLE, 5, table.columns)
    cdef double* out = <double*>cnp.PyArray_DATA(<cnp.ndarray>result)
    # One vector more, so that the columns do not all fall on the same lines of the cache.
    cdef Py_ssize_t lanes = BYTES // 8, vectors = ceil_div(table.rows, lanes) + 1
    cdef Py_ssize_t strip, column, count, room = vectors * lanes
    cdef Memory memory = Memory(int(room) * min(STRIP, table.columns) * sizeof(double))
    cdef double* held = <double*>memory.start
    cdef const double* corner
    with nogil:
        for strip in range(ceil_div(table.columns, STRIP)):
            count = min(STRIP, table.columns - strip * STRIP)
            corner = <const double*>table.data + strip * STRIP * table.column_step
            copy_transposed(
                held, room, corner, table.row_step, table.column_step, table.rows, count
            )
            for column in range(count):
                fill(held + column * room + table.rows, <double>NAN, room - table.rows)
                summarize_column(
                    out + strip * STRIP + column, table.columns, held + column * room, vectors,
                    moments,
                )
    return result


cdef inline bint rescale_line(
    double* out, const double* values, Py_ssize_t step, Py_ssize_t count, const double* origins,
    Py_ssize_t stride, bint across, bint back,
) noexcept nogil:
    """One row if `across`, else one column. Origins, units and bases lie `stride` apart."""
    cdef Py_ssize_t i, infinities = 0
    cdef double x, origin, unit, base
    for i in range(count):
        x, origin = values[i * step], origins[i * across]
        unit, base = origins[stride + i * across], origins[2 * stride + i * across]
        out[i] = origin + (x - base) * unit if back else base + (x - origin) / unit
        infinities += fabs(x) == INFINITY
    return infinities != 0


def rescale(rows, scales, bint back, out):
    cdef Matrix table = matrix_of(rows, cnp.NPY_DOUBLE, ANY, ANY)
    cdef Matrix result = matrix_of(out, cnp.NPY_DOUBLE, table.rows, table.columns)
    cdef Matrix known = matrix_of(scales, cnp.NPY_DOUBLE, 3, table.columns)
    cdef bint across = table.columns > 1 and result.column_step == 1, infinite = False
    if not table.rows * table.columns:
        return True
    if not (across or result.row_step == 1 or table.rows == 1):
        raise ValueError("expected an array with contiguous rows or columns")
    if not cnp.PyArray_ISWRITEABLE(<cnp.ndarray>out):
        raise ValueError("expected a writable array, got a read-only one")
    if not cnp.PyArray_IS_C_CONTIGUOUS(<cnp.ndarray>scales):
        raise ValueError("expected contiguous scales")
    cdef double* target = <double*>result.data
    cdef const double* source = <const double*>table.data
    cdef const double* origins = <const double*>known.data
    cdef Py_ssize_t k
    with nogil:
        for k in range(table.rows if across else table.columns):
            if across:
                infinite |= rescale_line(
                    target + k * result.row_step, source + k * table.row_step, table.column_step,
                    table.columns, origins, table.columns, True, back,
                )
            else:
                infinite |= rescale_line(
                    target + k * result.column_step, source + k * table.column_step,
                    table.row_step, table.rows, origins + k, table.columns, False, back,
                )
    return not infinite
