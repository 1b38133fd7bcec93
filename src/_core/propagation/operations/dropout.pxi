# Dropout: in a training step, each unit of each row is zeroed at random, and the rest are scaled
# up to keep the mean (Srivastava et al., 2014). At other times it is a copy.
#
# The mask is a hash of the step's seed, the time, the row and the unit, so it does not depend on
# which thread takes a row, and the backward pass makes it again instead of storing it. The scratch
# keeps each row's key. Keys have 32 bits, and in float64 each stands twice, to fill its lane.
# A random number is a row's key times a unit's, which is odd so that no bit is lost.

from simd cimport keep_at_random

cdef struct Dropout:
    double scale
    int threshold  # a unit is kept if its random number is at least this
    const int* unit_keys


cdef inline unsigned scramble(unsigned x) noexcept nogil:
    """The finaliser of Appleby's MurmurHash3, after a step that keeps 0 from giving 0."""
    x += 0x9E3779B9U
    x = (x ^ x >> 16) * 0x85EBCA6BU
    x = (x ^ x >> 13) * 0xC2B2AE35U
    return x ^ x >> 16


cdef Memory read_dropout(Link* link, object operation, Py_ssize_t lanes):
    cdef Py_ssize_t i, count = ceil_div(link.size, lanes) * (BYTES // 4)
    cdef Py_ssize_t copies = BYTES // 4 // lanes
    cdef Memory memory = Memory(sizeof(Dropout) + count * sizeof(int))
    cdef Dropout* dropout = <Dropout*>memory.start
    cdef int* keys = <int*>(dropout + 1)
    cdef unsigned salt = scramble(link.target)  # so that each layer has masks of its own
    for i in range(count):
        keys[i] = scramble(salt + i // copies) | 1
    dropout[0] = Dropout(operation.scale, operation.threshold, keys)
    link.settings = dropout
    return memory


cdef inline Py_ssize_t dropout_scratch(Py_ssize_t lanes) noexcept nogil:
    return lanes  # one slot would do, but those after it must start on a whole vector


cdef void drop(
    const Link* link, real* out, const real* values, const int* row_keys, Py_ssize_t width, bint add
) noexcept nogil:
    """Mask and scale. This is its own transpose."""
    cdef Dropout dropout = (<const Dropout*>link.settings)[0]
    cdef Py_ssize_t v, unit, at, lanes = lanes_of(out), copies = sizeof(real) // 4
    cdef vec[real] scale = splat(<real>dropout.scale), value
    cdef vec[int] row_key, unit_key, threshold = splat(dropout.threshold)
    if width == 1:
        row_key = splat(<int>row_keys[0])
        for v in range(ceil_div(link.size, lanes)):
            unit_key = load(dropout.unit_keys + v * lanes * copies)
            value = load_part(values, v, link.size) * scale
            give(out + v * lanes, keep_at_random(value, row_key, unit_key, threshold), lanes, add)
        return
    for unit in range(link.size):
        unit_key = splat(<int>dropout.unit_keys[unit * copies])
        for v in range(width // lanes):
            at = unit * width + v * lanes
            row_key = load(row_keys + v * lanes * copies)
            value = load(values + at) * scale
            give(out + at, keep_at_random(value, row_key, unit_key, threshold), lanes, add)


cdef void dropout_forward(
    const Link* link, real* sums, const real* source, const Panel* panel, real* scratch, bint add
) noexcept nogil:
    cdef const Noise* noise = panel.noise
    if noise == NULL:
        copy_across(sums, source, link.size * panel.width, add)
        return
    cdef unsigned i, copies = sizeof(real) // 4, count = panel.width * copies
    cdef unsigned first_key = scramble(scramble(noise.seed) + noise.time) + noise.first_row
    cdef int* row_keys = <int*>scratch
    for i in range(count):
        row_keys[i] = scramble(first_key + i // copies)
    drop(link, sums, source, row_keys, panel.width, add)


cdef void dropout_backward(
    const Link* link, real* out, const real* deltas, const Panel* panel, const real* scratch,
    bint add,
) noexcept nogil:
    if panel.noise == NULL:
        copy_across(out, deltas, link.size * panel.width, add)
    else:
        drop(link, out, deltas, <const int*>scratch, panel.width, add)
