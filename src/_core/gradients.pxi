# The gradient of the weights, from a run of panels that have been through `backward`.

cdef struct Run:
    Py_ssize_t panels, width
    Py_ssize_t example_step, slot_step  # from one panel to the next


cdef inline Py_ssize_t strip_size(Py_ssize_t width, Py_ssize_t lanes) noexcept nogil:
    """The scratch that `add_outer_products` needs."""
    return width * BLOCK_VECTORS * lanes


cdef void add_outer_products(
    real* out, const real* sources, const real* deltas, const Dots* dots, real* strip
) noexcept nogil:
    """The same sums as `add_dots`, with the deltas transposed so that no lanes need adding up."""
    cdef Py_ssize_t panel, columns, start, lanes = lanes_of(out), width = dots.width
    cdef Py_ssize_t step = BLOCK_VECTORS * lanes
    cdef Product shape
    for panel in range(dots.runs):
        start = 0
        while start < dots.columns:
            columns = lanes * next_block(ceil_div(dots.columns - start, lanes), BLOCK_VECTORS)
            columns = min(columns, dots.columns - start)
            copy_transposed(
                strip, step, deltas + panel * dots.right_run + start * width, width, 1,
                columns, width,
            )
            shape = Product(dots.rows, columns, width, dots.out_row, width, 1, step, True)
            multiply(out + start, sources + panel * dots.left_run, strip, <const real*>NULL, &shape)
            start += columns


cdef inline bint dots_are_faster(const Dots* dots, Py_ssize_t lanes) noexcept nogil:
    """Compare the two forms by their vector operations for each weight and vector of rows."""
    cdef double filled = round_up(dots.columns, lanes) / <double>dots.columns
    cdef double adding_lanes = 6.0 * lanes / (dots.runs * dots.width)
    return 1.1 + adding_lanes < filled * (1 + 8.0 / dots.rows + 3.0 / dots.width)


cdef void add_totals(
    real* out, const real* deltas, Py_ssize_t size, const Run* run
) noexcept nogil:
    cdef Py_ssize_t unit, panel, lanes = lanes_of(out)
    cdef vec[real] so_far
    for unit in range(size):
        so_far = splat(<real>0)
        for panel in range(run.panels):
            so_far = so_far + total_of(
                deltas + panel * run.slot_step + unit * run.width, run.width // lanes, lanes
            )
        out[unit] += total(so_far)


cdef void add_gradient(
    const Graph* graph, real* gradient, const real* examples, const real* slots, const Run* run,
    real* strip,
) noexcept nogil:
    cdef const Node* node
    cdef const Link* link
    cdef const real* deltas
    cdef const real* sources
    cdef Dots dots
    cdef int n, k
    for n in range(1, graph.node_count):
        node = &graph.nodes[n]
        deltas = slots + node.deltas * run.width
        if node.thresholds >= 0:
            add_totals(gradient + node.thresholds, deltas, node.size, run)
        for k in range(node.first_link, node.last_link):
            link = &graph.links[k]
            if link.kind != WEIGHTED:
                continue
            sources = values_of(graph, link.source, examples, slots, run.width)
            dots = Dots(
                graph.nodes[link.source].size, node.size, node.size, run.width, run.panels,
                run.example_step if link.source == 0 else run.slot_step, run.slot_step,
            )
            if dots_are_faster(&dots, lanes_of(gradient)):
                add_dots(gradient + link.weights, sources, deltas, &dots)
            else:
                add_outer_products(gradient + link.weights, sources, deltas, &dots, strip)
