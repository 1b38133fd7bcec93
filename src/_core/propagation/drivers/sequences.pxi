# Backpropagation through time, for bundles of sequences that run side by side.
#
# A long bundle is cut into segments. A first pass keeps only the step before each; then each
# segment, from the last, is computed again and taken backward. The gradient is exact, and memory
# grows with the square root of the length at most.


cdef Matrix seam_of(object array, Block block, Py_ssize_t slot_count) except *:
    cdef Matrix seam = matrix_of(array, block.kind, len(block.lengths), slot_count)
    if not cnp.PyArray_ISCARRAY(<cnp.ndarray>array):
        raise ValueError("expected a contiguous, writable array")
    return seam


cdef inline void step_forward(
    const Sweep* sweep, const real* weights, Panel* panel, const Py_ssize_t* lengths,
    Py_ssize_t time,
) noexcept nogil:
    cdef const Graph* graph = sweep.graph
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


cdef double sweep_bundle(
    Sweep* sweep, const Graph* graph, int worker, const real* examples, Py_ssize_t lane,
    real* gradient, real* strip, real* slots,
) noexcept nogil:
    """`lane` is the number of the bundle's first sequence."""
    cdef const Seams* seams = sweep.seams
    cdef const Py_ssize_t* lengths = sweep.lengths + lane
    cdef const real* weights = <const real*>sweep.weights
    cdef Run run = sweep.run
    cdef Py_ssize_t step = run.slot_step, length = lengths[0], segment = sweep.segment
    cdef Py_ssize_t time, start, end = length, last_start = (length - 1) // segment * segment
    cdef Py_ssize_t elapsed = 0 if seams == NULL else seams.time, truncation = sweep.truncation
    cdef real* steps = slots + step  # `slots` is the step before the segment
    cdef real* after = steps + segment * step
    cdef real* checkpoints = after + step
    cdef double error = 0, work = (graph.work + 1000) * run.width
    cdef Panel panel = Panel(run.width, NULL, steps, slots, NULL, True)

    if seams == NULL:
        fill(slots, <real>0, step)
    else:
        gather_rows(slots, run.width, &seams.before, lane)
    for time in range(length if gradient == NULL else last_start):
        if time % segment == 0:
            copy(checkpoints + time // segment * step, <const real*>panel.before, step)
        if interrupted(&sweep.watch, worker, work):
            return 0
        panel.examples = examples + time * run.example_step
        step_forward(sweep, weights, &panel, lengths, time)
        if gradient == NULL:
            error += score(graph, sweep.loss, weights, &panel, False)
        next_step(&panel)
    if gradient == NULL:
        if seams != NULL:
            scatter_rows(<const real*>panel.before, run.width, &seams.before, lane)
        return error

    start = last_start
    copy(checkpoints + start // segment * step, <const real*>panel.before, step)
    if seams != NULL:
        gather_rows(steps + (length - start) * step, run.width, &seams.after, lane)
    while start >= 0 and not interrupted(&sweep.watch, worker, 3 * work * (end - start)):
        copy(slots, checkpoints + start // segment * step, step)
        for time in range(start, end):
            panel = step_at(&run, examples + time * run.example_step, steps + (time - start) * step)
            step_forward(sweep, weights, &panel, lengths, time)
        run.panels = 0
        for time in range(end - 1, start - 1, -1):
            panel = step_at(&run, examples + time * run.example_step, steps + (time - start) * step)
            if time == length - 1 and seams == NULL:
                panel.after = NULL
            elif truncation and (elapsed + time + 1) % truncation == 0:
                panel.after = NULL
            error += backward(graph, sweep.loss, weights, &panel)
            run.panels += 1
            if run.panels == sweep.run.panels or time == start:
                add_gradient(graph, weights, gradient, &panel, &run, strip)
                run.panels = 0
        copy(after, steps, step)
        start, end = start - segment, start
    if seams != NULL:
        scatter_rows(after, run.width, &seams.after, lane)
    return error


cdef inline Panel step_at(const Run* run, const real* examples, real* slots) noexcept nogil:
    return Panel(run.width, examples, slots, slots - run.slot_step, slots + run.slot_step, True)


cdef inline Py_ssize_t transposed_size(const Sweep* sweep) noexcept nogil:
    """The room for transposed weights, with which single rows go back without adding up lanes."""
    cdef Py_ssize_t count = sweep.graph.weight_count
    if sweep.lengths == NULL or sweep.width > 1 or sweep.gradient == NULL or sweep.rows < 16:
        return 0
    return round_up(count, MAX_LANES) if count * sweep.item <= RUN_BYTES else 0


cdef void transpose_links(const Graph* graph, const real* weights, real* out) noexcept nogil:
    cdef const Link* link
    cdef Py_ssize_t sources
    cdef int k
    for k in range(graph.link_count):
        link = &graph.links[k]
        sources = graph.nodes[link.source].size
        if link.kind == WEIGHTED and link.source:
            copy_transposed(
                out + link.weights, sources, weights + link.weights, link.stride, 1, sources,
                link.stride,
            )


cdef double sweep_bundles(
    Sweep* sweep, Py_ssize_t part, int worker, real* gradient, real* strip, real* slots
) noexcept nogil:
    """Bundles are sorted by length, so the parts take turns at them."""
    cdef const real* examples = <const real*>sweep.examples
    cdef Py_ssize_t bundle, lane
    cdef double error = 0
    cdef Graph graph = sweep.graph[0]
    if transposed_size(sweep):
        transpose_links(&graph, <const real*>sweep.weights, slots)
        graph.transposed, slots = slots, slots + transposed_size(sweep)
    for bundle in range(sweep.bundles):
        lane = bundle * sweep.width
        if bundle & (sweep.parts - 1) == part:
            error += sweep_bundle(sweep, &graph, worker, examples, lane, gradient, strip, slots)
        examples += sweep.lengths[lane] * sweep.run.example_step
    return error
