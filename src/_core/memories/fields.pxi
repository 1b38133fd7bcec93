# Each neuron's field, the weighted sum of the ±1 states that feed it, computed in integers.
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
    BAND = 256  # targets converted together: whole strips, and whole words of states
    GROUP = 4  # sources that share a table
    GROUPS = 8  # tables in use at once, which must fit in the first cache
    CHUNK = GROUP * GROUPS
    FEW_STATES = 8  # below this, the tables cost more than they save
    TABLE_BYTES = GROUPS * STRIP_BYTES << GROUP


cdef struct IntegerWeights:
    const void* weights  # sources by targets
    const double* offsets
    bint single
    Py_ssize_t sources, targets
    Py_ssize_t item  # bytes in an integer
    Py_ssize_t depth, strips  # sources in whole chunks, and targets in strips
    char* matrix  # strip by strip, then source by source
    char* failed  # for each band, whether its weights failed to convert
    # The rest have an entry for each target.
    double* sizes  # the sum of its absolute weights, if they are not short
    int* odd  # 1 if halving rounds its field up
    int* margins  # more than rounding can have moved its field; 0 if it changed no weight
    char* resting  # its stored field when every source is off
    char* highs  # a stored field above this is surely positive
    char* lows  # one at or below this is surely not
    char* floors  # one at or below this is surely negative


cdef inline Py_ssize_t strip_width(const whole* _) noexcept nogil:
    return STRIP_BYTES // <Py_ssize_t>sizeof(whole)


cdef struct Band:
    # What is gathered about each target while its weights are rounded.
    double scales[BAND]
    double units[BAND]  # 1 / scale
    unsigned int sums[BAND]
    unsigned int sizes[BAND]  # of the shorts
    int lossy[BAND]


cdef inline void round_row(
    Band* band, whole* out, const real* weights, Py_ssize_t first, Py_ssize_t count
) noexcept nogil:
    """`count` weights become integers, for the band's targets from `first` on."""
    # Adding 1.5 times a power of two rounds a number, and leaves the integer in the low bits.
    cdef float single
    cdef double shifted, shift = 6755399441055744.0
    cdef uint64_t bits = 0
    cdef unsigned int few_bits = 0
    cdef Py_ssize_t j
    cdef whole rounded
    for j in range(count):
        if whole is short and real is float:
            single = weights[j] + <float>12582912
            memcpy(&few_bits, &single, 4)
            rounded = <whole>few_bits
        else:
            shifted = weights[j] * (1 if whole is short else band.scales[first + j]) + shift
            memcpy(&bits, &shifted, 8)
            rounded = <whole>bits
        if whole is short:
            band.lossy[first + j] |= <real>rounded != weights[j]
            band.sizes[first + j] += abs(<int>rounded)
        else:
            band.lossy[first + j] |= rounded * band.units[first + j] != weights[j]
        band.sums[first + j] += rounded
        out[j] = rounded


cdef inline bint fits_short(const Band* band) noexcept nogil:
    cdef int j, faults = 0
    for j in range(BAND):
        faults |= band.lossy[j] | (band.sizes[j] > 2 * 32767 - 1)
    return not faults


cdef inline void prefetch_row(const real* weights, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t j
    for j in range(count * <Py_ssize_t>sizeof(real) // CACHE_LINE):
        prefetch(<const char*>weights + j * CACHE_LINE)


cdef bint scale_band(
    const IntegerWeights* net, Band* band, const real* weights, Py_ssize_t start, Py_ssize_t count
) noexcept nogil:
    """Choose each target's scale. False if one can have none."""
    cdef double[BAND] sizes
    cdef Py_ssize_t i, j
    cdef int exponent = 0
    for j in range(count):
        sizes[j] = fabs(net.offsets[start + j])
    for i in range(net.sources):
        prefetch_row(weights + min(i + 4, net.sources - 1) * net.targets, count)
        for j in range(count):
            sizes[j] += fabs(weights[i * net.targets + j])
    memcpy(net.sizes + start, sizes, count * sizeof(double))
    for j in range(count):
        if not sizes[j] < 1e300:
            return False
        frexp(sizes[j], &exponent)  # the power of two that brings it just under 2^30
        band.scales[j] = ldexp(1, min(30 - exponent, 1000))
        band.units[j] = 1 / band.scales[j]
    return True


cdef bint convert_band(
    IntegerWeights* net, whole* matrix, const real* weights, Py_ssize_t start
) noexcept nogil:
    """False if the weights do not fit."""
    cdef Py_ssize_t i, j, strip, width = strip_width(matrix)
    cdef Py_ssize_t count = min(<Py_ssize_t>BAND, net.targets - start)
    cdef Band band
    cdef whole[BAND] offsets
    cdef whole* out
    cdef int summed
    memset(&band, 0, sizeof(Band))
    weights += start
    if whole is int and not scale_band(net, &band, weights, start, count):
        return False
    round_row(&band, &offsets[0], net.offsets + start, 0, count)
    for j in range(count):
        band.sums[j] = -band.sums[j]
    for i in range(net.sources):
        if i + 4 < net.sources:
            prefetch_row(weights + 4 * net.targets, count)
        for strip in range(ceil_div(count, width)):
            j, out = strip * width, matrix + (start + strip * width) * net.depth + i * width
            if j + width <= count:
                round_row(&band, out, weights + j, j, width)
            else:
                round_row(&band, out, weights + j, j, count - j)
        weights += net.targets
        if whole is short and (i % 64 == 0 or i == net.sources - 1) and not fits_short(&band):
            return False
    for j in range(count):
        i, summed = start + j, <int>band.sums[j]
        net.odd[i] = summed & 1
        net.margins[i] = net.sources // 2 + 2 if band.lossy[j] else 0
        (<whole*>net.resting)[i] = <whole>-(summed >> 1)
        (<whole*>net.highs)[i] = <whole>((net.odd[i] + net.margins[i]) >> 1)
        (<whole*>net.lows)[i] = <whole>((net.odd[i] - net.margins[i]) >> 1)
        (<whole*>net.floors)[i] = <whole>((net.odd[i] - net.margins[i] - 1) >> 1)
    return True


cdef void convert_part(void* job, Py_ssize_t band, int _worker) noexcept nogil:
    cdef IntegerWeights* net = <IntegerWeights*>job
    cdef bint fits
    if net.single and net.item == 2:
        fits = convert_band(net, <short*>net.matrix, <const float*>net.weights, band * BAND)
    elif net.single:
        fits = convert_band(net, <int*>net.matrix, <const float*>net.weights, band * BAND)
    elif net.item == 2:
        fits = convert_band(net, <short*>net.matrix, <const double*>net.weights, band * BAND)
    else:
        fits = convert_band(net, <int*>net.matrix, <const double*>net.weights, band * BAND)
    net.failed[band] = not fits


cdef int exact_sign(
    const IntegerWeights* net, const uint64_t* state, Py_ssize_t target
) noexcept nogil:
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


cdef inline uint64_t above(vec[whole]* fields, const whole* limits, int first) noexcept nogil:
    """A bit for each of a word's neurons whose field is above its limit."""
    cdef Py_ssize_t lanes = strip_width(limits) // STRIP
    cdef uint64_t bits = 0
    cdef int v
    for v in range(STRIP):
        if first <= v < first + 64 // lanes:
            bits |= bits_of(fields[v] > load(limits + v * lanes)) << (v - first) * lanes
    return bits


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


cdef inline void add_sources(
    whole* fields, const whole* matrix, const uint64_t* state, Py_ssize_t words
) noexcept nogil:
    cdef Py_ssize_t k, width = strip_width(fields), lanes = width // STRIP
    cdef const whole* row
    cdef vec[whole] sums[STRIP]
    cdef uint64_t on
    cdef int v
    for v in range(STRIP):
        sums[v] = load(fields + v * lanes)
    for k in range(words):
        on = state[k]
        while on:
            row, on = matrix + (64 * k + lowest_bit(on)) * width, on & on - 1
            for v in range(STRIP):
                sums[v] = sums[v] + load(row + v * lanes)
    for v in range(STRIP):
        store(fields + v * lanes, sums[v])


cdef void start_fields(
    const IntegerWeights* net, Py_ssize_t strip, whole* fields, whole* tables,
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
    for row in range(rows if rows < FEW_STATES else 0):
        add_sources(fields + row * width, matrix, states + row * words, ceil_div(net.depth, 64))
    for chunk in range(net.depth // CHUNK if rows >= FEW_STATES else 0):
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
