"""ART1's search. The interface is documented on its twin, encogpy.backends.numpy.resonance.

Rows and templates are held as bits. A category's scoring weights are as a rule one number times its
template, so that counting the bits that it shares with a row gives its score too.
"""

from libc.math cimport INFINITY, NAN, fabs
from libc.stdint cimport int64_t
from libc.string cimport memset

from simd cimport ceil_div, count_bits, lowest_bit

include "../common/arrays.pxi"
include "bits.pxi"
include "../common/signals.pxi"


cdef struct Categories:
    Py_ssize_t count, inputs, words
    unsigned char* templates
    double* bottom_up
    uint64_t* bits  # of the templates, and then of one row
    double* levels  # for each category, its `common_weight`
    double* scores
    double vigilance, rounding, gain


cdef double common_weight(
    const unsigned char* on, const double* weights, Py_ssize_t count
) noexcept nogil:
    """The number that times the template gives the weights, or NaN if there is none."""
    cdef Py_ssize_t i
    cdef double level = 0
    cdef int faults = 0
    for i in range(count):
        if on[i]:
            level = weights[i]
            break
    for i in range(count):
        faults |= weights[i] != level * on[i]
    return NAN if faults else level


cdef inline Py_ssize_t overlap(
    const uint64_t* a, const uint64_t* b, Py_ssize_t words
) noexcept nogil:
    cdef Py_ssize_t k, count = 0
    for k in range(words):
        count += count_bits(a[k] & b[k])
    return count


cdef double sum_where(const double* weights, const uint64_t* row, Py_ssize_t words) noexcept nogil:
    cdef Py_ssize_t k
    cdef uint64_t on
    cdef double score = 0
    for k in range(words):
        on = row[k]
        while on:
            score, on = score + weights[64 * k + lowest_bit(on)], on & on - 1
    return score


cdef Py_ssize_t choose(const Categories* net, const uint64_t* row) noexcept nogil:
    """The category of highest score that passes the vigilance test, or -1."""
    cdef Py_ssize_t k, shared, ones = overlap(row, row, net.words)
    cdef Py_ssize_t needed = max(1, <Py_ssize_t>(net.vigilance * ones) - 1)
    cdef double score, best = -INFINITY
    while needed <= ones and not <double>needed / ones >= net.vigilance:
        needed += 1
    for k in range(net.count):
        shared = overlap(row, net.bits + k * net.words, net.words)
        score = shared * net.levels[k]
        if score != score and shared >= needed:
            score = sum_where(net.bottom_up + k * net.inputs, row, net.words)
        net.scores[k] = score if shared >= needed else -INFINITY
        best = max(best, net.scores[k])
    for k in range(net.count if best > -INFINITY else 0):
        if net.scores[k] >= best - net.rounding * fabs(best):
            return k
    return -1


cdef void learn(const Categories* net, Py_ssize_t category, const uint64_t* row) noexcept nogil:
    cdef uint64_t* bits = net.bits + category * net.words
    cdef Py_ssize_t k
    for k in range(net.words):
        bits[k] &= row[k]
    net.levels[category] = net.gain / (net.gain - 1 + overlap(bits, bits, net.words))


cdef void write_back(const Categories* net, Py_ssize_t category) noexcept nogil:
    cdef unsigned char* on = net.templates + category * net.inputs
    cdef double* weights = net.bottom_up + category * net.inputs
    cdef double level = net.levels[category]
    cdef Py_ssize_t i
    unpack(net.bits + category * net.words, on, net.inputs)
    for i in range(net.inputs):
        weights[i] = level * on[i]


cdef void categorize_rows(
    const Categories* net, const Matrix* rows, int64_t* winners, char* learned, Watch* watch
) noexcept nogil:
    cdef uint64_t* row = net.bits + net.count * net.words
    cdef Py_ssize_t k, index, winner, inputs = net.inputs
    for k in range(net.count):
        pack(net.bits + k * net.words, net.templates + k * inputs, inputs)
        net.levels[k] = common_weight(
            net.templates + k * inputs, net.bottom_up + k * inputs, inputs
        )
    for index in range(rows.rows):
        if interrupted(watch, 0, net.count * (inputs / 8.0 + 8)):
            return
        memset(row, 0, 8 * net.words)
        pack(row, <const unsigned char*>rows.data + index * inputs, inputs)
        winners[index] = winner = choose(net, row)
        if net.gain and winner >= 0:
            learn(net, winner, row)
            learned[winner] = True
    for k in range(net.count):
        if learned[k]:
            write_back(net, k)


def resonate(rows, templates, bottom_up, double vigilance, double rounding, double gain):
    cdef Categories net
    cdef Matrix shape = matrix_of(templates, cnp.NPY_BOOL, ANY, ANY)
    net.count, net.inputs, net.words = shape.rows, shape.columns, ceil_div(shape.columns, 64)
    net.templates = <unsigned char*>rows_data(templates, cnp.NPY_BOOL, net.count, net.inputs)
    net.bottom_up = <double*>rows_data(bottom_up, cnp.NPY_DOUBLE, net.count, net.inputs)
    if not 0 <= vigilance <= 1:
        raise ValueError(f"vigilance must be from 0 to 1, got {vigilance}")
    net.vigilance, net.rounding, net.gain = vigilance, rounding, gain
    cdef Matrix given = matrix_of(rows, cnp.NPY_BOOL, ANY, net.inputs)
    rows_data(rows, cnp.NPY_BOOL, given.rows, net.inputs)
    winners = cnp.PyArray_EMPTY(1, <cnp.npy_intp*>&given.rows, cnp.NPY_INT64, False)
    cdef int64_t* out = <int64_t*>cnp.PyArray_DATA(<cnp.ndarray>winners)
    cdef Memory memory = Memory((int(net.count) + 1) * (8 * net.words + 17))
    net.bits = <uint64_t*>memory.start
    net.levels = <double*>(net.bits + (net.count + 1) * net.words)
    net.scores = net.levels + net.count
    cdef Watch watch = Watch(0, False)
    with nogil:
        categorize_rows(&net, &given, out, <char*>(net.scores + net.count), &watch)
    pass_on(&watch)
    return winners
