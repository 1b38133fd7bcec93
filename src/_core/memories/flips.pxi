# Hopfield relaxation of a tile of states.
#
# Fields are computed once, and then only follow the neurons that flip. The tile visits one strip of
# neurons at a time, so that the strip's weights stay in cache; each state keeps a log of its flips,
# and a strip catches up with the log when its turn comes.

cdef struct Log:
    # A ring buffer of flips, each stored as 2 * neuron, plus 1 if it turned off. No strip is ever
    # two cycles behind, so the ring need hold no more than that.
    unsigned short* flips
    size_t* seen  # for each strip, how many of the flips its fields include
    size_t length, before_cycle


# Zeros and then all ones. A vector of shorts or ints loaded across the boundary selects the lanes
# after a given one.
cdef int[2 * 64] lane_masks
memset(&lane_masks[64], -1, 64 * sizeof(int))


cdef inline vec[whole] change(const whole* row, size_t flip) noexcept nogil:
    """What a flip adds to the fields: the row of weights, negated if the neuron turned off."""
    cdef vec[whole] negate = load(<const whole*>&lane_masks[64 * (flip & 1)])
    return (load(row) ^ negate) - negate


cdef inline void apply_flip(
    vec[whole]* fields, vec[whole]* turns, const whole* matrix, size_t flip, int lane, int first
) noexcept nogil:
    """Add a flip to all the fields, and to `turns` for the neurons that are updated after it."""
    cdef Py_ssize_t width = strip_width(matrix), lanes = width // STRIP
    cdef const whole* later = <const whole*>&lane_masks[64] - 1 - lane
    cdef vec[whole] delta
    cdef int v
    for v in range(STRIP):
        delta = change(matrix + (flip >> 1) * width + v * lanes, flip)
        fields[v] = fields[v] + delta
        if first <= v < first + 64 // lanes:
            turns[v] = turns[v] + masked(delta, load(later + (v - first) * lanes))


cdef inline void update_word(
    const Job* job, Py_ssize_t strip, const whole* matrix, vec[whole]* fields, int first,
    uint64_t* state, const uint64_t* before, Log* log,
) noexcept nogil:
    """Update up to 64 neurons in index order, from the strip's vector `first` on.

    A flip seldom changes which neurons apply_flip it. So all that would flip now are flipped, while
    `turns` gathers the field that each has at its own turn; and then any mistakes are put right.
    """
    cdef Py_ssize_t width = strip_width(matrix), start = strip * width + first * (width // STRIP)
    cdef const whole* highs = <const whole*>job.net.highs + strip * width
    cdef const whole* lows = <const whole*>job.net.lows + strip * width
    cdef uint64_t word = state[start >> 6], every = <uint64_t>-1 >> max(0, 64 - width)
    cdef uint64_t on = word >> (start & 63) & every, waiting = every, high, doubts, wrong
    cdef uint64_t guessed = above(fields, highs, first) ^ on, flipped = guessed
    cdef size_t flip, length = log.length, ring = job.log_size - 1
    cdef unsigned short* flips = log.flips
    cdef bint sequential = not job.simultaneous
    cdef vec[whole] turns[STRIP]
    cdef int v, lane
    if whole is short and not guessed:
        return
    for v in range(STRIP):
        turns[v] = fields[v]
    wrong = guessed
    while wrong:
        lane, wrong = lowest_bit(wrong), wrong & wrong - 1
        flips[length & ring] = flip = 2 * (start + lane) + (on >> lane & 1)
        length += 1
        if sequential:
            apply_flip(fields, &turns[0], matrix, flip, lane, first)
    while True:
        high = above(&turns[0], highs, first)
        doubts = above(&turns[0], lows, first) & ~high if whole is int else 0
        wrong = waiting & (high ^ on ^ flipped | doubts)
        if not wrong:
            break
        lane = lowest_bit(wrong)
        waiting &= ~<uint64_t>1 << lane
        if doubts >> lane & 1:
            state[start >> 6] = word ^ (flipped & (<uint64_t>1 << lane) - 1) << (start & 63)
            if (exact_sign(job.net, before, start + lane) > 0) == (on ^ flipped) >> lane & 1:
                continue
        if sequential:
            flip = 2 * (start + lane) + ((on ^ flipped) >> lane & 1)
            apply_flip(fields, &turns[0], matrix, flip, lane, first)
        flipped ^= <uint64_t>1 << lane
    state[start >> 6] = word ^ flipped << (start & 63)
    if flipped != guessed:
        length = log.length
        while flipped:
            lane, flipped = lowest_bit(flipped), flipped & flipped - 1
            flips[length & ring] = 2 * (start + lane) + (on >> lane & 1)
            length += 1
    log.length = length


cdef inline void update_strip(
    const Job* job, Py_ssize_t strip, whole* stored, uint64_t* state, const uint64_t* before,
    Log* log,
) noexcept nogil:
    """Update one strip of one state. Fields are those of `before`."""
    cdef Py_ssize_t width = strip_width(stored), lanes = width // STRIP
    cdef const whole* matrix = <const whole*>job.net.matrix + strip * job.net.depth * width
    cdef vec[whole] fields[STRIP]
    cdef size_t k, flip, ring = job.log_size - 1
    cdef size_t known = log.before_cycle if job.simultaneous else log.length
    cdef int v
    for v in range(STRIP):
        fields[v] = load(stored + v * lanes)
    for k in range(log.seen[strip], known):
        flip = log.flips[k & ring]
        for v in range(STRIP):
            fields[v] = fields[v] + change(matrix + (flip >> 1) * width + v * lanes, flip)
    update_word(job, strip, matrix, &fields[0], 0, state, before, log)
    if width > 64:
        update_word(job, strip, matrix, &fields[0], STRIP // 2, state, before, log)
    for v in range(STRIP):
        store(stored + v * lanes, fields[v])
    log.seen[strip] = known if job.simultaneous else log.length


cdef void relax_tile(
    const Job* job, whole* tables, uint64_t* states, Py_ssize_t start, Py_ssize_t rows
) noexcept nogil:
    cdef Py_ssize_t strips = job.net.strips, words = job.words, width = strip_width(tables)
    cdef whole* fields = tables + TABLE_BYTES // sizeof(whole)
    cdef uint64_t* copies = <uint64_t*>(fields + strips * rows * width)
    cdef size_t* seen = <size_t*>(copies + rows * words)
    cdef unsigned short* flips = <unsigned short*>(seen + rows * strips)
    cdef const uint64_t* before = copies if job.simultaneous else states
    cdef Log[TILE] logs
    cdef Py_ssize_t[TILE] moving
    cdef Py_ssize_t cycle, strip, row, k, kept, count = rows
    for row in range(rows):
        logs[row] = Log(flips + row * job.log_size, seen + row * strips, 0, 0)
        moving[row] = row
    for cycle in range(job.max_cycles):
        if job.simultaneous:
            memcpy(copies, states, rows * words * 8)
        for strip in range(strips):
            if cycle == 0:  # as late as can be, so that the flips so far need no following
                start_fields(
                    job.net, strip, fields + strip * rows * width, tables, before, words, rows
                )
                for row in range(rows):
                    logs[row].seen[strip] = 0 if job.simultaneous else logs[row].length
            for k in range(count):
                row = moving[k]
                update_strip(
                    job, strip, fields + (strip * rows + row) * width,
                    states + row * words, before + row * words, &logs[row],
                )
        kept = 0
        for k in range(count):
            row = moving[k]
            job.cycles[start + row] = cycle + 1
            job.stable[start + row] = logs[row].length == logs[row].before_cycle
            logs[row].before_cycle = logs[row].length
            moving[kept] = row
            kept += not job.stable[start + row]
        count = kept
        if not count:
            break
