# Backpropagation through time, for bundles of sequences that run side by side.
#
# A long bundle is cut into segments. A first pass keeps only the step before each; then each
# segment, from the last, is computed again and taken backward. The gradient is exact, and memory
# grows with the square root of the length at most.


cdef Matrix boundary_slots(object array, Block block, Py_ssize_t slot_count) except *:
    cdef Matrix slots = matrix_of(array, block.kind, len(block.lengths), slot_count)
    if not cnp.PyArray_ISCARRAY(<cnp.ndarray>array):
        raise ValueError("expected a contiguous, writable array")
    return slots


cdef inline void step_forward(
    const Batch* batch, const real* weights, Panel* panel, const Py_ssize_t* lengths,
    Py_ssize_t time,
) noexcept nogil:
    cdef const Graph* graph = batch.graph
    cdef const Node* node
    cdef Py_ssize_t unit, width = panel.width, running = width
    cdef real* values
    cdef int n
    forward(graph, weights, panel)
    # Lanes whose sequence has ended forget their state, which might otherwise grow to infinity.
    if lengths[width - 1] <= time:
        while lengths[running - 1] <= time:
            running -= 1
        for n in range(1, graph.node_count):
            node = &graph.nodes[n]
            values = <real*>panel.slots + node.values * width
            for unit in range(node.size if node.state >= 0 else 0):
                fill(values + unit * width + running, <real>0, width - running)


cdef double pass_bundle(
    Batch* batch, const Graph* graph, int worker, const real* examples, Py_ssize_t lane,
    real* gradient, real* strip, real* slots,
) noexcept nogil:
    """`lane` is the number of the bundle's first sequence."""
    cdef const Boundary* boundary = batch.boundary
    cdef const Py_ssize_t* lengths = batch.lengths + lane
    cdef const real* weights = <const real*>batch.weights
    cdef Run run = batch.run
    cdef Py_ssize_t step = run.slot_step, length = lengths[0], segment = batch.segment
    cdef Py_ssize_t time, start, end = length, last_start = (length - 1) // segment * segment
    cdef Py_ssize_t elapsed = 0 if boundary == NULL else boundary.time
    cdef Py_ssize_t truncation = batch.truncation
    cdef real* steps = slots + step  # `slots` is the step before the segment
    cdef real* after = steps + segment * step
    cdef real* checkpoints = after + step
    cdef double error = 0, work = (graph.work + 1000) * run.width
    cdef Noise counters = Noise(batch.seed, batch.first_row + lane, 0)
    cdef const Noise* noise = noise_of(batch, &counters)
    cdef Panel panel = Panel(run.width, NULL, steps, slots, NULL, True, noise)

    if boundary == NULL:
        fill(slots, <real>0, step)
    else:
        gather_rows(slots, run.width, &boundary.before, lane)
    for time in range(length if gradient == NULL else last_start):
        if time % segment == 0:
            copy(checkpoints + time // segment * step, <const real*>panel.before, step)
        if interrupted(&batch.watch, worker, work):
            return 0
        panel.examples, counters.time = examples + time * run.example_step, elapsed + time
        step_forward(batch, weights, &panel, lengths, time)
        if gradient == NULL:
            error += score(graph, &batch.loss, weights, &panel, False)
        next_step(&panel)
    if gradient == NULL:
        if boundary != NULL:
            scatter_rows(<const real*>panel.before, run.width, &boundary.before, lane)
        return error

    start = last_start
    copy(checkpoints + start // segment * step, <const real*>panel.before, step)
    if boundary != NULL:
        gather_rows(steps + (length - start) * step, run.width, &boundary.after, lane)
    while start >= 0 and not interrupted(&batch.watch, worker, 3 * work * (end - start)):
        copy(slots, checkpoints + start // segment * step, step)
        for time in range(start, end):
            panel = step_at(&run, examples, time, steps + (time - start) * step, noise)
            counters.time = elapsed + time
            step_forward(batch, weights, &panel, lengths, time)
        run.panels = 0
        for time in range(end - 1, start - 1, -1):
            panel = step_at(&run, examples, time, steps + (time - start) * step, noise)
            if time == length - 1 and boundary == NULL:
                panel.after = NULL
            elif truncation and (elapsed + time + 1) % truncation == 0:
                panel.after = NULL
            error += backward(graph, &batch.loss, weights, &panel)
            run.panels += 1
            if run.panels == batch.run.panels or time == start:
                add_gradient(graph, weights, gradient, &panel, &run, strip)
                run.panels = 0
        copy(after, steps, step)
        start, end = start - segment, start
    if boundary != NULL:
        scatter_rows(after, run.width, &boundary.after, lane)
    return error


cdef inline Panel step_at(
    const Run* run, const real* examples, Py_ssize_t time, real* slots, const Noise* noise
) noexcept nogil:
    return Panel(
        run.width, examples + time * run.example_step, slots, slots - run.slot_step,
        slots + run.slot_step, True, noise,
    )


cdef inline Py_ssize_t transposed_size(const Batch* batch) noexcept nogil:
    """The room for transposed weights, with which single rows go back without adding up lanes."""
    cdef Py_ssize_t count = batch.graph.weight_count
    if batch.lengths == NULL or batch.width > 1 or batch.gradient == NULL or batch.rows < 16:
        return 0
    return round_up(count, MAX_LANES) if count * batch.item <= RUN_BYTES else 0


cdef void transpose_links(const Graph* graph, const real* weights, real* out) noexcept nogil:
    cdef const Link* link
    cdef Py_ssize_t sources
    cdef int k
    for k in range(graph.link_count):
        link = &graph.links[k]
        sources = link.sources[0].size
        if link.is_matrix_product and link.sources[0].node:
            copy_transposed(
                out + link.weights, sources, weights + link.weights, link.stride, 1, sources,
                link.stride,
            )


cdef double pass_bundles(
    Batch* batch, Py_ssize_t part, int worker, real* gradient, real* strip, real* slots
) noexcept nogil:
    """Bundles are sorted by length, so the parts take turns at them."""
    cdef const real* examples = <const real*>batch.examples
    cdef Py_ssize_t bundle, lane
    cdef double error = 0
    cdef Graph graph = batch.graph[0]
    if transposed_size(batch):
        transpose_links(&graph, <const real*>batch.weights, slots)
        graph.transposed, slots = slots, slots + transposed_size(batch)
    for bundle in range(batch.bundles):
        lane = bundle * batch.width
        if bundle & (batch.parts - 1) == part:
            error += pass_bundle(batch, &graph, worker, examples, lane, gradient, strip, slots)
        examples += batch.lengths[lane] * batch.run.example_step
    return error
