# Passes over many rows, cut into parts for the thread pool. The cut depends on the job's size
# alone and the parts are added in order, so any number of threads gives the same bits.

cdef enum:
    RUN_VECTORS = 32  # of rows in a run, over which the cost of adding up lanes is spread
    RUN_BYTES = 400_000  # at most, so that a run stays in the second-level cache
    PART_ROWS = 256  # at least, to spread the cost of clearing and adding a part's gradient
    MAX_PARTS = 64
    SUM_STRETCH = 2048  # weights added up at a time, while they are in the first-level cache


cdef inline Py_ssize_t panel_width(Py_ssize_t rows, Py_ssize_t lanes) noexcept nogil:
    """The narrowest width that needs no more panels than the widest would."""
    cdef Py_ssize_t vectors = max(1, ceil_div(rows, lanes))
    return lanes * ceil_div(vectors, ceil_div(vectors, BLOCK_VECTORS))


cdef struct Sweep:
    const Graph* graph
    const void* weights
    Py_ssize_t item  # bytes in a real
    Py_ssize_t width, panels, parts
    int workers
    char* scratch
    Py_ssize_t worker_bytes

    # Prediction
    Matrix inputs, outputs

    # Training
    const void* examples
    Run run
    int loss
    double scale
    void* gradient  # NULL if only the error is wanted
    const unsigned char* frozen  # NULL if no weight is
    Py_ssize_t part_bytes  # each part's gradient follows the workers' scratch
    double errors[MAX_PARTS]


cdef Py_ssize_t plan_prediction(Sweep* sweep) noexcept nogil:
    """Choose the layout and the parts. Returns the bytes of scratch needed."""
    cdef const Graph* graph = sweep.graph
    cdef Py_ssize_t rows = sweep.inputs.rows, lanes = BYTES // sweep.item
    sweep.width = 1 if rows * 4 <= lanes or rows == 1 else panel_width(rows, lanes)
    sweep.panels = ceil_div(rows, sweep.width)
    sweep.parts = pool.parts_for(graph.work * rows / lanes, sweep.panels)
    sweep.workers = pool.workers_for(sweep.parts)
    sweep.worker_bytes = round_up(
        (graph.slot_count + graph.nodes[0].size) * sweep.width * sweep.item, CACHE_LINE
    )
    return sweep.workers * sweep.worker_bytes


cdef void predict_panels(Sweep* sweep, Py_ssize_t part, real* slots) noexcept nogil:
    cdef const Graph* graph = sweep.graph
    cdef Py_ssize_t panel, width = sweep.width
    cdef real* examples = slots + graph.slot_count * width
    cdef const real* outputs = values_of(graph, graph.output, examples, slots, width)
    for panel in range(
        pool.share(sweep.panels, sweep.parts, part), pool.share(sweep.panels, sweep.parts, part + 1)
    ):
        gather_rows(examples, width, &sweep.inputs, panel * width)
        forward(graph, <const real*>sweep.weights, examples, slots, width)
        scatter_rows(outputs, width, &sweep.outputs, panel * width)


cdef void predict_part(void* job, Py_ssize_t part, int worker) noexcept nogil:
    cdef Sweep* sweep = <Sweep*>job
    cdef char* scratch = sweep.scratch + worker * sweep.worker_bytes
    if sweep.item == 4:
        predict_panels(sweep, part, <float*>scratch)
    else:
        predict_panels(sweep, part, <double*>scratch)


cdef Py_ssize_t plan_training(Sweep* sweep) noexcept nogil:
    """Choose the runs and the parts. Returns the bytes of scratch needed."""
    cdef const Graph* graph = sweep.graph
    cdef Py_ssize_t width = sweep.width, lanes = BYTES // sweep.item, rows = sweep.panels * width
    cdef Run* run = &sweep.run
    run.width = width
    run.example_step = (graph.nodes[0].size + graph.nodes[graph.output].size + 1) * width
    run.slot_step = graph.slot_count * width
    run.panels = RUN_BYTES // ((run.example_step + run.slot_step) * sweep.item)
    run.panels = max(1, min(run.panels, RUN_VECTORS * lanes // width, sweep.panels))
    sweep.parts = pool.parts_for(
        3 * graph.work * rows / lanes, min(sweep.panels, max(2, rows // PART_ROWS))
    )
    sweep.workers = pool.workers_for(sweep.parts)
    sweep.worker_bytes = round_up(
        (run.panels * run.slot_step + strip_size(width, lanes)) * sweep.item, CACHE_LINE
    )
    sweep.part_bytes = round_up(graph.weight_count * sweep.item, CACHE_LINE)
    return sweep.workers * sweep.worker_bytes + sweep.parts * sweep.part_bytes


cdef inline char* part_gradient(const Sweep* sweep, Py_ssize_t part) noexcept nogil:
    return sweep.scratch + sweep.workers * sweep.worker_bytes + part * sweep.part_bytes


cdef double train_panels(Sweep* sweep, Py_ssize_t part, real* scratch) noexcept nogil:
    cdef const Graph* graph = sweep.graph
    cdef const real* weights = <const real*>sweep.weights
    cdef real* gradient = <real*>part_gradient(sweep, part)
    cdef real* strip = scratch + sweep.run.panels * sweep.run.slot_step
    cdef Py_ssize_t panel, start = pool.share(sweep.panels, sweep.parts, part)
    cdef Py_ssize_t end = pool.share(sweep.panels, sweep.parts, part + 1)
    cdef Run run = sweep.run
    cdef const real* examples
    cdef real* slots
    cdef double error = 0
    if sweep.gradient != NULL:
        fill(gradient, <real>0, graph.weight_count)
    while start < end:
        run.panels = next_block(end - start, sweep.run.panels)
        for panel in range(run.panels):
            examples = <const real*>sweep.examples + (start + panel) * run.example_step
            slots = scratch if sweep.gradient == NULL else scratch + panel * run.slot_step
            forward(graph, weights, examples, slots, run.width)
            if sweep.gradient == NULL:
                error += score(graph, sweep.loss, examples, slots, run.width, False)
            else:
                error += backward(graph, sweep.loss, weights, examples, slots, run.width)
        if sweep.gradient != NULL:
            examples = <const real*>sweep.examples + start * run.example_step
            add_gradient(graph, gradient, examples, scratch, &run, strip)
        start += run.panels
    return error


cdef void train_part(void* job, Py_ssize_t part, int worker) noexcept nogil:
    cdef Sweep* sweep = <Sweep*>job
    cdef char* scratch = sweep.scratch + worker * sweep.worker_bytes
    if sweep.item == 4:
        sweep.errors[part] = train_panels(sweep, part, <float*>scratch)
    else:
        sweep.errors[part] = train_panels(sweep, part, <double*>scratch)


cdef void add_parts(const Sweep* sweep, real* gradient, Py_ssize_t stretch) noexcept nogil:
    cdef Py_ssize_t i, part, start = stretch * SUM_STRETCH
    cdef Py_ssize_t end = min(start + SUM_STRETCH, sweep.graph.weight_count)
    cdef real* sums = <real*>part_gradient(sweep, 0)
    cdef const real* addends
    cdef real scale = sweep.scale
    for part in range(1, sweep.parts):
        addends = <const real*>part_gradient(sweep, part)
        for i in range(start, end):
            sums[i] += addends[i]
    for i in range(start, end):
        gradient[i] = scale * sums[i]
    if sweep.frozen != NULL:
        for i in range(start, end):
            gradient[i] = 0 if sweep.frozen[i] else gradient[i]


cdef void add_stretch(void* job, Py_ssize_t stretch, int _worker) noexcept nogil:
    cdef Sweep* sweep = <Sweep*>job
    if sweep.item == 4:
        add_parts(sweep, <float*>sweep.gradient, stretch)
    else:
        add_parts(sweep, <double*>sweep.gradient, stretch)


cdef double evaluate(Sweep* sweep) noexcept nogil:
    """The scaled error, and its gradient if that is wanted."""
    cdef Py_ssize_t part, stretches = ceil_div(sweep.graph.weight_count, SUM_STRETCH)
    cdef double error = 0
    pool.run(train_part, sweep, sweep.parts, sweep.workers)
    if sweep.gradient != NULL:
        pool.run(add_stretch, sweep, stretches, max(1, min(sweep.workers, stretches)))
    for part in range(sweep.parts):
        error += sweep.errors[part]
    return sweep.scale * error


cdef Py_ssize_t descend(
    Sweep* sweep, real* weights, const Rule* rule, double* errors, Py_ssize_t epochs, double target
) noexcept nogil:
    cdef Py_ssize_t epoch
    for epoch in range(epochs):
        errors[epoch] = evaluate(sweep)
        if not target < errors[epoch] < INFINITY:
            return epoch + 1
        apply_rule(weights, <real*>sweep.gradient, sweep.graph.weight_count, errors[epoch], rule)
    return epochs
