# The fields that ±1 states raise through a matrix, in integers.
#
# Integers add up without drift and in any order, and more of them fit in a vector. Small whole
# weights, which Hebb's rule makes, are taken as they are in 16 bits. Any others are scaled to fill
# 32 bits and rounded; a field too close to zero for that is settled from the weights themselves.
#
# With q for the integers, a field is 2 * (sum of q over the sources that are on) - (sum of all q)
# + offset. What is stored is its half, rounded up, so that a flip adds or subtracts one row of q.

ctypedef fused whole:
    short
    int

cdef enum:
    STRIP = 4  # vectors of neighbouring targets, which stay in registers
    STRIP_BYTES = STRIP * BYTES
    DOUBLES = BYTES // 8
    BAND = 256  # targets converted together: whole strips, and whole words of states
    GROUP = 4  # sources that share a table
    GROUPS = 8  # tables in use at once, which must fit in the first cache
    CHUNK = GROUP * GROUPS
    TABLE_BYTES = GROUPS * STRIP_BYTES << GROUP


cdef struct Integers:
    const void* weights  # sources by targets
    const double* offsets
    bint single
    Py_ssize_t sources, targets
    Py_ssize_t item  # bytes in an integer
    Py_ssize_t depth, strips  # sources in whole chunks, and targets in strips
    char* matrix  # strip by strip, then source by source
    # The rest have an entry for each target.
    double* sizes  # the sum of its absolute weights
    int* odd  # 1 if halving rounds its field up
    int* margins  # more than rounding can have moved its field; 0 if it changed no weight
    char* resting  # its stored field when every source is off
    char* highs  # a stored field above this is surely positive
    char* lows  # one at or below this is surely not


cdef inline Py_ssize_t strip_width(const whole* _) noexcept nogil:
    return STRIP_BYTES // <Py_ssize_t>sizeof(whole)


cdef inline double scale_for(double size) noexcept nogil:
    """The power of two that brings `size` just under 2^30."""
    cdef int exponent = 0
    frexp(size, &exponent)
    return ldexp(1, min(30 - exponent, 1000))


cdef struct Band:
    # What is gathered about each target while its weights are rounded.
    double scales[BAND]
    double units[BAND]  # 1 / scale
    double sizes[BAND]
    double sums[BAND]
    double losses[BAND]


cdef inline void round_row(
    Band* band, whole* out, const real* weights, Py_ssize_t count
) noexcept nogil:
    """`count` weights become integers, followed by zeros up to a whole strip."""
    # Adding this rounds a number, and leaves the integer in the low bits of the sum.
    cdef vec[double] shift = splat(<double>6755399441055744.0)
    cdef vec[double] weight, shifted, rounded
    cdef Py_ssize_t j, v, padded = round_up(count, strip_width(out))
    cdef double[BAND] row
    cdef uint64_t bits = 0
    for j in range(count):
        row[j] = weights[j]
    for j in range(count, padded):
        row[j] = 0
    for v in range(padded // DOUBLES):
        j = v * DOUBLES
        weight = load(&row[j])
        shifted = (weight if whole is short else weight * load(&band.scales[j])) + shift
        rounded = shifted - shift
        store(&row[j], shifted)
        store(&band.sums[j], load(&band.sums[j]) + rounded)
        store(&band.sizes[j], load(&band.sizes[j]) + magnitude(weight))
        if whole is int:
            rounded = rounded * load(&band.units[j])
        store(&band.losses[j], load(&band.losses[j]) + magnitude(rounded - weight))
    for j in range(padded):
        memcpy(&bits, &row[j], 8)
        out[j] = <whole>bits


cdef void convert_band(
    Integers* net, whole* matrix, const real* weights, Py_ssize_t start
) noexcept nogil:
    cdef Py_ssize_t i, j, strip, width = strip_width(matrix)
    cdef Py_ssize_t count = min(<Py_ssize_t>BAND, net.targets - start)
    cdef Band band
    cdef whole[BAND] row
    cdef int summed
    memset(&band, 0, sizeof(Band))
    for j in range(count):
        band.scales[j] = 1 if whole is short else scale_for(net.sizes[start + j])
        band.units[j] = 1 / band.scales[j]
    round_row(&band, &row[0], net.offsets + start, count)
    for j in range(count):
        band.sums[j] = -band.sums[j]
    weights += start
    matrix += start * net.depth
    for i in range(net.sources):
        if i + 4 < net.sources:
            for j in range(count * <Py_ssize_t>sizeof(real) // CACHE_LINE):
                prefetch(<const char*>(weights + 4 * net.targets) + j * CACHE_LINE)
        round_row(&band, &row[0], weights, count)
        for strip in range(ceil_div(count, width)):
            memcpy(matrix + (strip * net.depth + i) * width, &row[strip * width], STRIP_BYTES)
        weights += net.targets
    for j in range(count):
        i = start + j
        summed = <int>band.sums[j] if fabs(band.sums[j]) < 2e9 else 0
        net.sizes[i] = band.sizes[j]
        net.odd[i] = summed & 1
        net.margins[i] = net.sources // 2 + 2 if band.losses[j] else 0
        (<whole*>net.resting)[i] = <whole>-(summed >> 1)
        (<whole*>net.highs)[i] = <whole>((net.odd[i] + net.margins[i]) >> 1)
        (<whole*>net.lows)[i] = <whole>((net.odd[i] - net.margins[i]) >> 1)


cdef void convert_part(void* job, Py_ssize_t band, int _worker) noexcept nogil:
    cdef Integers* net = <Integers*>job
    if net.single and net.item == 2:
        convert_band(net, <short*>net.matrix, <const float*>net.weights, band * BAND)
    elif net.single:
        convert_band(net, <int*>net.matrix, <const float*>net.weights, band * BAND)
    elif net.item == 2:
        convert_band(net, <short*>net.matrix, <const double*>net.weights, band * BAND)
    else:
        convert_band(net, <int*>net.matrix, <const double*>net.weights, band * BAND)


cdef bint fits_short(const Integers* net) noexcept nogil:
    cdef Py_ssize_t j
    for j in range(net.targets):
        if net.margins[j] or net.sizes[j] > 2 * 32767 - 1:
            return False
    return True


cdef int exact_sign(const Integers* net, const uint64_t* state, Py_ssize_t target) noexcept nogil:
    """The sign of one field, from the weights themselves. `state` has a bit for each source."""
    cdef ExactSum field
    cdef Py_ssize_t i, place
    cdef double weight
    start_sum(&field)
    add_term(&field, net.offsets[target])
    for i in range(net.sources):
        place = i * net.targets + target
        weight = (<float*>net.weights)[place] if net.single else (<double*>net.weights)[place]
        add_term(&field, weight * (2 * <int>(state[i >> 6] >> (i & 63) & 1) - 1))
    return sign_of_sum(&field)


cdef inline void tabulate(whole* table, const whole* rows) noexcept nogil:
    """Entry k is the sum of the rows that the bits of k pick."""
    cdef Py_ssize_t width = strip_width(table), lanes = width // STRIP
    cdef vec[whole] sums[1 << GROUP]
    cdef int v, bit, k
    for v in range(STRIP):
        sums[0] = splat(<whole>0)
        for bit in range(GROUP):
            for k in range(1 << bit):
                sums[(1 << bit) + k] = sums[k] + load(rows + bit * width + v * lanes)
        for k in range(1 << GROUP):
            store(table + k * width + v * lanes, sums[k])


cdef void start_fields(
    const Integers* net, Py_ssize_t strip, whole* fields, whole* tables,
    const uint64_t* states, Py_ssize_t words, Py_ssize_t rows,
) noexcept nogil:
    """One strip of fields for each of `rows` states, `words` apart.

    A table of the 16 sums that four sources can make, shared by all the states, turns four
    multiply-adds into one addition (the method of the four Russians).
    """
    cdef Py_ssize_t chunk, row, width = strip_width(fields), lanes = width // STRIP
    cdef const whole* matrix = <const whole*>net.matrix + strip * net.depth * width
    cdef const whole* entry
    cdef vec[whole] sums[STRIP]
    cdef uint64_t bits
    cdef int group, v
    for row in range(rows):
        memcpy(fields + row * width, net.resting + strip * STRIP_BYTES, STRIP_BYTES)
    for chunk in range(net.depth // CHUNK):
        for group in range(GROUPS):
            tabulate(tables + (group * width << GROUP), matrix)
            matrix += GROUP * width
        for row in range(rows):
            bits = states[row * words + (chunk * CHUNK >> 6)] >> (chunk * CHUNK & 63)
            for v in range(STRIP):
                sums[v] = load(fields + row * width + v * lanes)
            for group in range(GROUPS):
                entry = tables + ((group << GROUP) + (bits >> group * GROUP) % (1 << GROUP)) * width
                for v in range(STRIP):
                    sums[v] = sums[v] + load(entry + v * lanes)
            for v in range(STRIP):
                store(fields + row * width + v * lanes, sums[v])
