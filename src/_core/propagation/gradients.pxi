# The gradient of the weights, from a run of panels that have been through `backward`.

cdef struct Run:
    Py_ssize_t panels, width
    Py_ssize_t example_step, slot_step  # from one panel to the next


cdef inline Py_ssize_t strip_size(
    const Graph* graph, Py_ssize_t width, Py_ssize_t lanes
) noexcept nogil:
    """The scratch that `add_outer_products` needs."""
    return width * odd_stride(graph.widest, lanes)


cdef inline Py_ssize_t odd_stride(Py_ssize_t columns, Py_ssize_t lanes) noexcept nogil:
    """An odd number of vectors, so that the rows fall in every set of the cache."""
    return round_up(columns, lanes) | lanes


cdef void add_outer_products(
    real* out, const real* sources, const real* deltas, const Dots* dots, real* strip
) noexcept nogil:
    """The same sums as `add_dots`, with the deltas transposed so that no lanes need adding up."""
    cdef Py_ssize_t panel, width = dots.width, step = odd_stride(dots.columns, lanes_of(out))
    cdef Product shape = Product(dots.rows, dots.columns, width, dots.out_row, width, 1, step, True)
    for panel in range(dots.runs):
        copy_transposed(strip, step, deltas + panel * dots.right_run, width, 1, dots.columns, width)
        multiply_weights(
            out, sources + panel * dots.left_run, strip, <const real*>NULL, &shape,
            dots.rows * dots.columns, True,
        )


cdef inline bint dots_are_faster(const Dots* dots, Py_ssize_t lanes) noexcept nogil:
    """Compare the two forms by their vector operations for each weight and vector of rows."""
    cdef double filled = round_up(dots.columns, lanes) / <double>dots.columns
    cdef double adding_lanes = 6.0 * lanes / (dots.runs * dots.width)
    return 1.1 + adding_lanes < filled * (1 + 8.0 / dots.rows + 3.0 / dots.width)


cdef void add_totals(
    real* out, const real* deltas, Py_ssize_t size, const Run* run, real* ones
) noexcept nogil:
    """Each unit's sum over the rows, as its product with ones, for which `ones` is scratch."""
    cdef Product shape = Product(1, size, run.panels, 0, 0, 0, run.slot_step, True)
    cdef Dots dots = Dots(size, 1, 1, run.width, run.panels, run.slot_step, 0)
    fill(ones, <real>1, run.width)
    if run.width == 1:
        multiply(out, ones, deltas, <const real*>NULL, &shape)
    else:
        add_dots(out, deltas, ones, &dots)


cdef void add_row_products(
    real* out, const real* sources, const real* deltas, const Dots* dots
) noexcept nogil:
    """The same sums again, for a run of single rows."""
    cdef Product shape
    if dots.columns == 1:
        shape = Product(1, dots.rows, dots.runs, 0, 0, dots.right_run, dots.left_run, True)
        multiply(out, deltas, sources, <const real*>NULL, &shape)
    else:
        shape = Product(
            dots.rows, dots.columns, dots.runs, dots.out_row, 1, dots.left_run, dots.right_run, True
        )
        multiply_weights(
            out, sources, deltas, <const real*>NULL, &shape, dots.rows * dots.columns, True
        )


cdef void add_gradient(
    const Graph* graph, const real* weights, real* gradient, const Panel* panel, const Run* run,
    real* strip,
) noexcept nogil:
    """`panel` is the first of the run."""
    cdef const Node* node
    cdef const Link* link
    cdef const real* deltas
    cdef const real* sources
    cdef real* out
    cdef Dots dots
    cdef int n, k
    for n in range(1, graph.node_count):
        node = &graph.nodes[n]
        deltas = <const real*>panel.slots + node.deltas * run.width
        for k in range(node.first_link, node.last_link):
            link = &graph.links[k]
            sources = source_of(graph, link, panel, weights)
            out = gradient + link.weights
            dots = Dots(
                graph.nodes[link.source].size, node.size, node.size, run.width, run.panels,
                run.example_step if link.source == 0 else run.slot_step, run.slot_step,
            )
            if link.kind == DISTANCE:
                add_centre_gradient(out, sources, deltas, weights + link.weights, &dots)
            elif link.kind != WEIGHTED:
                continue
            elif run.width == 1:
                add_row_products(out, sources, deltas, &dots)
            elif dots_are_faster(&dots, lanes_of(gradient)):
                add_dots(out, sources, deltas, &dots)
            else:
                add_outer_products(out, sources, deltas, &dots, strip)
        if node.activation.kind >= RADIAL_GAUSSIAN:
            for k in range(2):
                out = gradient + node.thresholds + k * node.size
                add_totals(out, deltas + (k + 1) * node.room * run.width, node.size, run, strip)
        elif node.thresholds >= 0:
            add_totals(gradient + node.thresholds, deltas, node.size, run, strip)
