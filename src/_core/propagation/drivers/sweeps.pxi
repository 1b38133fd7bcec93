# The error and gradient of a block, cut into parts for the thread pool. The cut depends on the
# job's size alone and the parts are added in order, so any number of threads gives the same bits.

cdef enum:
    RUN_VECTORS = 32  # of rows in a run, over which the cost of adding up lanes is spread
    RUN_ROWS = 64  # in a run of single rows
    RUN_BYTES = 400_000  # at most, so that a run stays in the second-level cache
    SEGMENT_BYTES = 16_000_000  # of time steps held at once; earlier ones are computed again
    PART_ROWS = 256  # at least, to spread the cost of clearing and adding a part's gradient
    MAX_PARTS = 64
    SUM_STRETCH = 2048  # weights added up at a time, while they are in the first-level cache


cdef struct Seams:
    Py_ssize_t time
    Matrix before, after  # for each sequence, all the slots of those two steps


cdef struct Sweep:
    const Graph* graph
    const void* weights
    Py_ssize_t item  # bytes in a real
    const void* examples  # in panels; or NULL, and then they are gathered as they are needed
    const Matrix* pieces  # from a block's borrowed arrays or, if this is NULL,
    Matrix table  # from these rows,
    const Py_ssize_t* order  # in this order unless it is NULL
    Py_ssize_t rows, width, panels
    const Py_ssize_t* lengths  # `width` for each bundle of sequences; NULL for independent rows
    Py_ssize_t bundles, truncation
    const Seams* seams  # NULL if the sequences are whole
    int loss
    double scale
    void* gradient  # NULL if only the error is wanted
    const unsigned char* frozen  # NULL if no weight is

    Run run
    Py_ssize_t segment  # time steps held at once
    Py_ssize_t parts
    int workers
    char* scratch  # each worker's strip and panels, then the later parts' gradients
    Py_ssize_t worker_bytes, part_bytes
    double errors[MAX_PARTS]
    Watch watch


cdef void cover(Sweep* sweep, Py_ssize_t rows, Py_ssize_t width) noexcept nogil:
    cdef const Graph* graph = sweep.graph
    sweep.rows, sweep.width, sweep.panels = rows, width, ceil_div(rows, width)
    sweep.run.example_step = (graph.nodes[0].size + graph.nodes[graph.output].size + 1) * width


cdef Py_ssize_t plan_sweep(Sweep* sweep) noexcept nogil:
    """Choose the runs and the parts. Returns the bytes of scratch needed."""
    cdef const Graph* graph = sweep.graph
    cdef Py_ssize_t width = sweep.width, lanes = BYTES // sweep.item, rows = sweep.panels * width
    cdef Py_ssize_t held, longest, pieces = sweep.panels
    cdef Run* run = &sweep.run
    run.width = width
    run.slot_step = graph.slot_count * width
    run.panels = RUN_BYTES // ((run.example_step + run.slot_step) * sweep.item)
    run.panels = min(run.panels, RUN_ROWS if width == 1 else RUN_VECTORS * lanes // width)
    held = run.panels = max(1, min(run.panels, sweep.panels))
    if sweep.lengths != NULL:
        longest = sweep.lengths[0]
        sweep.segment = SEGMENT_BYTES // (run.slot_step * sweep.item)
        sweep.segment = min(longest, max(sweep.segment, <Py_ssize_t>square_root(longest) + 1))
        held = sweep.segment + 2 + ceil_div(longest, sweep.segment)
        pieces = sweep.bundles
    # A sweep is three passes. It follows close on the last one and finds the threads awake, so
    # parts of a quarter of the usual size pay.
    sweep.parts = pool.parts_for(
        4 * 3 * graph.work * rows / lanes, min(pieces, max(2, rows // PART_ROWS))
    )
    sweep.workers = pool.workers_for(sweep.parts)
    held *= run.slot_step + (run.example_step if sweep.examples == NULL else 0)
    held += strip_size(graph, width, lanes) + transposed_size(sweep)
    sweep.worker_bytes = round_up(held * sweep.item, CACHE_LINE)
    sweep.part_bytes = round_up(graph.weight_count * sweep.item, CACHE_LINE)
    return sweep.workers * sweep.worker_bytes + (sweep.parts - 1) * sweep.part_bytes


cdef inline char* part_sums(const Sweep* sweep, Py_ssize_t part) noexcept nogil:
    return sweep.scratch + sweep.workers * sweep.worker_bytes + part * sweep.part_bytes


cdef const real* examples_of(
    const Sweep* sweep, Py_ssize_t start, Py_ssize_t panels, real* room
) noexcept nogil:
    cdef Py_ssize_t index, row, width = sweep.width, step = sweep.run.example_step
    if sweep.examples != NULL:
        return <const real*>sweep.examples + start * step
    for index in range(panels):
        row = (start + index) * width
        if sweep.pieces != NULL:
            gather_examples(room + index * step, width, sweep.pieces, row)
        elif sweep.order == NULL:
            gather_rows(room + index * step, width, &sweep.table, row)
        else:
            gather_listed(
                room + index * step, width, &sweep.table, sweep.order + row,
                min(width, sweep.rows - row),
            )
    return room


cdef inline Py_ssize_t fetched_ahead(const Sweep* sweep) noexcept nogil:
    """A panel's bytes, if it comes from afar and can wait in the first-level cache; or else 0."""
    cdef Py_ssize_t size = sweep.run.example_step * sweep.item
    return size if sweep.examples != NULL and size <= 8192 < size * sweep.panels // 256 else 0


cdef inline void prefetch_bytes(const char* start, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t line
    for line in range(count // CACHE_LINE):
        prefetch(start + line * CACHE_LINE)


cdef double sweep_rows(
    Sweep* sweep, Py_ssize_t part, int worker, real* gradient, real* strip, real* slots
) noexcept nogil:
    cdef const Graph* graph = sweep.graph
    cdef const real* weights = <const real*>sweep.weights
    cdef const real* examples
    cdef Py_ssize_t index, start = pool.share(sweep.panels, sweep.parts, part)
    cdef Py_ssize_t end = pool.share(sweep.panels, sweep.parts, part + 1)
    cdef Run run = sweep.run
    cdef Panel panel = Panel(run.width, NULL, slots, NULL, NULL, True)
    cdef double error = 0, work = graph.work * run.width
    cdef Py_ssize_t half = fetched_ahead(sweep) // 2  # of the next panel, before each pass
    cdef const char* ahead
    while start < end and not interrupted(&sweep.watch, worker, work * run.panels):
        run.panels = next_block(end - start, sweep.run.panels)
        examples = examples_of(sweep, start, run.panels, slots + sweep.run.panels * run.slot_step)
        for index in range(run.panels):
            panel.examples = examples + index * run.example_step
            ahead = <const char*>panel.examples + 2 * half
            prefetch_bytes(ahead, half)
            if gradient == NULL:
                forward(graph, weights, &panel)
                error += score(graph, sweep.loss, weights, &panel, False)
            else:
                panel.slots = slots + index * run.slot_step
                forward(graph, weights, &panel)
                prefetch_bytes(ahead + half, half)
                error += backward(graph, sweep.loss, weights, &panel)
        if gradient != NULL:
            panel = Panel(run.width, examples, slots, NULL, NULL, True)
            add_gradient(graph, weights, gradient, &panel, &run, strip)
        start += run.panels
    return error


cdef void sweep_part(Sweep* sweep, Py_ssize_t part, int worker, real* strip) noexcept nogil:
    cdef real* slots = strip + strip_size(sweep.graph, sweep.width, lanes_of(strip))
    cdef real* gradient = NULL
    if sweep.gradient != NULL:
        gradient = <real*>(<char*>sweep.gradient if part == 0 else part_sums(sweep, part - 1))
        fill(gradient, <real>0, sweep.graph.weight_count)
    if sweep.lengths == NULL:
        sweep.errors[part] = sweep_rows(sweep, part, worker, gradient, strip, slots)
    else:
        sweep.errors[part] = sweep_bundles(sweep, part, worker, gradient, strip, slots)


cdef void sweep_task(void* job, Py_ssize_t part, int worker) noexcept nogil:
    cdef Sweep* sweep = <Sweep*>job
    cdef char* scratch = sweep.scratch + worker * sweep.worker_bytes
    cdef unsigned mode = flush_denormals()
    if sweep.item == 4:
        sweep_part(sweep, part, worker, <float*>scratch)
    else:
        sweep_part(sweep, part, worker, <double*>scratch)
    restore_mode(mode)


cdef void clear_frozen(
    real* gradient, const unsigned char* frozen, Py_ssize_t count
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        gradient[i] = 0 if frozen[i] else gradient[i]


cdef void add_parts(const Sweep* sweep, real* gradient, Py_ssize_t stretch) noexcept nogil:
    cdef Py_ssize_t i, part, start = stretch * SUM_STRETCH
    cdef Py_ssize_t end = min(start + SUM_STRETCH, sweep.graph.weight_count)
    cdef const real* addends
    cdef real scale = sweep.scale
    for part in range(sweep.parts - 1):
        addends = <const real*>part_sums(sweep, part)
        for i in range(start, end):
            gradient[i] += addends[i]
    for i in range(start, end):
        gradient[i] *= scale
    if sweep.frozen != NULL:
        clear_frozen(gradient + start, sweep.frozen + start, end - start)


cdef void add_task(void* job, Py_ssize_t stretch, int _worker) noexcept nogil:
    cdef Sweep* sweep = <Sweep*>job
    if sweep.item == 4:
        add_parts(sweep, <float*>sweep.gradient, stretch)
    else:
        add_parts(sweep, <double*>sweep.gradient, stretch)


cdef inline int sharers(const Sweep* sweep, Py_ssize_t stretches) noexcept nogil:
    """The threads for work on each weight: those that are awake, and have some in their caches."""
    if sweep.graph.weight_count * sweep.item >= LARGE_LEARNING_BYTES:
        return pool.workers_for(stretches)
    return max(1, min(sweep.workers, stretches))


cdef double evaluate(Sweep* sweep) noexcept nogil:
    """The scaled error, and its gradient if that is wanted. NaN if interrupted."""
    cdef Py_ssize_t part, stretches = ceil_div(sweep.graph.weight_count, SUM_STRETCH)
    cdef double error = 0
    pool.run(sweep_task, sweep, sweep.parts, sweep.workers)
    if sweep.gradient != NULL:
        pool.run(add_task, sweep, stretches, sharers(sweep, stretches))
    for part in range(sweep.parts):
        error += sweep.errors[part]
    return NAN if sweep.watch.raised else sweep.scale * error
