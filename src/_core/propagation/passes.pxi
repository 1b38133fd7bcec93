# One panel's way through a network and back.
#
# A panel holds `width` rows unit by unit, so that the rows lie in the vector lanes, weights are
# broadcast, and no layer needs padding. A panel of width 1 is a single row, with its units in
# the lanes. In a recurrent network a panel is one time step of `width` sequences.

cdef enum:
    WEIGHTED, SUMMED, COPIED, DISTANCE

cdef struct Link:
    int kind, source, target
    bint delayed  # reads its source at the step before
    Py_ssize_t weights  # offset in the flat vector
    Py_ssize_t stride  # between its matrix's rows: the target's size, except in online.pxi

cdef struct Node:
    Py_ssize_t size, room  # units, and slots for them: whole vectors, for the sake of single rows
    Activation activation
    Py_ssize_t thresholds  # offset in the flat vector, or -1
    Py_ssize_t sums, values, deltas  # first slots
    Py_ssize_t state  # offset in the state that links time steps, or -1
    int first_link, last_link  # incoming: a range of Graph.links
    int first_exit, last_exit  # outgoing: a range of Graph.exits

cdef struct Graph:
    Node* nodes  # in order of evaluation, from the input
    Link* links
    int* exits
    int node_count, link_count, output
    Py_ssize_t slot_count, weight_count, state_size
    Py_ssize_t widest  # units in any node but the input
    double work  # operations for one row's forward pass, roughly
    const void* transposed  # NULL, or the weights with each matrix so; see sequences.pxi

cdef struct Panel:
    Py_ssize_t width
    const void* examples  # the data: inputs, then ideals, then the rows' weights
    void* slots  # every node's sums, values and deltas
    const void* before  # the slots of the step before
    const void* after  # and of the step after, or NULL if no deltas come from there
    bint learns  # whether the weights change between calls


cdef inline const real* source_of(
    const Graph* graph, const Link* link, const Panel* panel, const real* _
) noexcept nogil:
    if link.source == 0:
        return <const real*>panel.examples
    cdef const real* slots = <const real*>(panel.before if link.delayed else panel.slots)
    return slots + graph.nodes[link.source].values * panel.width


cdef inline const real* values_of(
    const Graph* graph, int node, const Panel* panel, const real* _
) noexcept nogil:
    cdef Link present = Link(COPIED, node, node, False, 0, 0)
    return source_of(graph, &present, panel, _)


cdef inline void carry(
    real* out, Py_ssize_t out_size, const real* source, Py_ssize_t source_size, Py_ssize_t width,
    int kind, bint add,
) noexcept nogil:
    """Cross a link that has no weights. Each such link is its own transpose."""
    cdef Py_ssize_t v, unit, lanes = lanes_of(out)
    cdef vec[real] pooled
    if kind == COPIED:
        # Whole vectors, since a load cannot be served from several scalar stores.
        for v in range(ceil_div(out_size * width, lanes)):
            pooled = load_first(source + v * lanes, min(lanes, out_size * width - v * lanes))
            give(out + v * lanes, pooled, lanes, add)
        return
    for v in range(ceil_div(width, lanes)):
        pooled = total_of(source + v * lanes, source_size, width)
        for unit in range(out_size):
            give(out + unit * width + v * lanes, pooled, width, add)


cdef inline void add_up(
    const Graph* graph, const Node* node, const real* weights, const Panel* panel, Py_ssize_t width
) noexcept nogil:
    """A node's sums: its thresholds, and what each link brings."""
    cdef real* sums = <real*>panel.slots + node.sums * width
    cdef const real* thresholds = weights + node.thresholds if node.thresholds >= 0 else NULL
    cdef const Link* link
    cdef const real* source
    cdef const real* matrix
    cdef Product shape
    cdef Py_ssize_t unit, inputs, count
    cdef bint add = False
    cdef int k
    for k in range(node.first_link, node.last_link):
        link = &graph.links[k]
        source = source_of(graph, link, panel, weights)
        inputs = graph.nodes[link.source].size
        count = inputs * node.size
        matrix = weights + link.weights
        if link.kind == WEIGHTED and is_large(count, weights) and are_few(width, node.size, sums):
            shape = Product(width, node.size, inputs, node.room, 1, width, link.stride, add)
            few_rows_times_matrix(
                sums, thresholds, source, matrix, shape, <real*>panel.slots + node.deltas * width,
                panel.learns,
            )
        elif link.kind == WEIGHTED and width == 1:
            row_times_matrix(
                sums, <const real*>sums if add else thresholds, source, matrix, inputs, node.size,
                link.stride,
            )
        elif link.kind == WEIGHTED:
            shape = Product(node.size, width, inputs, width, 1, node.size, width, add)
            multiply_weights(sums, matrix, source, thresholds, &shape, count, panel.learns)
        elif link.kind == DISTANCE:
            measure_distances(sums, source, matrix, inputs, node.size, width)
        else:
            if thresholds != NULL:
                for unit in range(node.size):
                    fill(sums + unit * width, thresholds[unit], width)
            carry(sums, node.size, source, inputs, width, link.kind, add or thresholds != NULL)
        thresholds = NULL
        add = True


cdef inline void forward_at(
    const Graph* graph, const real* weights, const Panel* panel, Py_ssize_t width
) noexcept nogil:
    cdef const Node* node
    cdef real* sums
    cdef real* values
    cdef int n, kind
    for n in range(1, graph.node_count):
        node = &graph.nodes[n]
        add_up(graph, node, weights, panel, width)
        sums = <real*>panel.slots + node.sums * width
        values = <real*>panel.slots + node.values * width
        kind = node.activation.kind
        if kind >= RADIAL_GAUSSIAN:
            activate_radial(kind, values, sums, weights + node.thresholds, node.size, width)
        elif kind != LINEAR:
            activate(values, sums, node.size, width, &node.activation)


cdef void forward(const Graph* graph, const real* weights, const Panel* panel) noexcept nogil:
    if panel.width == 1:  # a copy of its own, since overheads dominate a single row
        forward_at(graph, weights, panel, 1)
    else:
        forward_at(graph, weights, panel, panel.width)


cdef inline bint pull_deltas(
    real* deltas, const Graph* graph, int n, const real* weights, const Panel* panel,
    Py_ssize_t width,
) noexcept nogil:
    """Gather a node's deltas from the nodes that it feeds. False if there are none."""
    cdef const Node* node = &graph.nodes[n]
    cdef const Link* link
    cdef const Node* target
    cdef const real* later
    cdef const real* matrix
    cdef Product shape
    cdef bint add = False
    cdef int k
    for k in range(node.first_exit, node.last_exit):
        link = &graph.links[graph.exits[k]]
        if link.delayed and panel.after == NULL:
            continue
        target = &graph.nodes[link.target]
        later = <const real*>(panel.after if link.delayed else panel.slots) + target.deltas * width
        matrix = weights + link.weights
        if link.kind == WEIGHTED and width == 1 and graph.transposed != NULL:
            row_times_matrix(
                deltas, <const real*>deltas if add else NULL, later,
                <const real*>graph.transposed + link.weights, target.size, node.size, node.size,
            )
        elif link.kind == WEIGHTED and width == 1:
            matrix_times_row(deltas, matrix, later, node.size, target.size, link.stride, add)
        elif link.kind == WEIGHTED:
            shape = Product(node.size, width, target.size, width, target.size, 1, width, add)
            multiply_weights(
                deltas, matrix, later, <const real*>NULL, &shape, node.size * target.size,
                panel.learns,
            )
        elif link.kind == DISTANCE:
            pull_distances(
                deltas, later, values_of(graph, n, panel, weights), matrix, node.size, target.size,
                width, add,
            )
        else:
            carry(deltas, node.size, later, target.size, width, link.kind, add)
        add = True
    return add


cdef inline void through_activation(
    const Node* node, const real* weights, real* slots, Py_ssize_t width
) noexcept nogil:
    cdef real* deltas = slots + node.deltas * width
    cdef const real* sums = slots + node.sums * width
    cdef int kind = node.activation.kind
    if kind >= RADIAL_GAUSSIAN:
        differentiate_radial(
            kind, deltas, node.room * width, sums, weights + node.thresholds, node.size, width
        )
    elif kind != LINEAR:
        differentiate(deltas, sums, slots + node.values * width, node.size, width, &node.activation)


cdef double score(
    const Graph* graph, int loss, const real* weights, const Panel* panel, bint add
) noexcept nogil:
    """The panel's loss. Leaves the output's deltas, with those pulled before if `add`."""
    cdef const Node* node = &graph.nodes[graph.output]
    cdef Py_ssize_t width = panel.width
    cdef real* slots = <real*>panel.slots
    cdef const real* ideals = <const real*>panel.examples + graph.nodes[0].size * width
    cdef const real* sums = slots + node.sums * width
    cdef const real* values = slots + node.values * width
    cdef real* deltas = slots + node.deltas * width
    cdef double error
    if loss == SQUARED_ERROR or loss == PERCEPTRON:
        error = squared_error(deltas, values, ideals, node.size, width, add)
        if loss != PERCEPTRON:
            through_activation(node, weights, slots, width)
        return error
    if add:
        through_activation(node, weights, slots, width)
    return loss_of_sums(loss, &node.activation, deltas, sums, values, ideals, node.size, width, add)


cdef inline double backward_at(
    const Graph* graph, int loss, const real* weights, const Panel* panel, Py_ssize_t width
) noexcept nogil:
    cdef const Node* node
    cdef real* slots = <real*>panel.slots
    cdef double error = 0
    cdef bint pulled
    cdef int n
    for n in range(graph.node_count - 1, 0, -1):
        node = &graph.nodes[n]
        pulled = pull_deltas(slots + node.deltas * width, graph, n, weights, panel, width)
        if n == graph.output:
            error = score(graph, loss, weights, panel, pulled)
            continue
        if not pulled:
            fill(slots + node.deltas * width, <real>0, node.size * width)
        through_activation(node, weights, slots, width)
    return error


cdef double backward(
    const Graph* graph, int loss, const real* weights, const Panel* panel
) noexcept nogil:
    """Leave each node's deltas, the loss's derivative with respect to its sums; return the loss."""
    if panel.width == 1:
        return backward_at(graph, loss, weights, panel, 1)
    return backward_at(graph, loss, weights, panel, panel.width)


cdef void backward_from_unit(
    const Graph* graph, const real* weights, const Panel* panel, Py_ssize_t unit,
    const real* row_weights,
) noexcept nogil:
    """Leave the deltas of one output unit, times the square roots of any row weights.

    The output must be the last node.
    """
    cdef Py_ssize_t v, width = panel.width, lanes = lanes_of(weights)
    cdef real* slots = <real*>panel.slots
    cdef real* deltas
    cdef vec[real] seed = splat(<real>1)
    cdef int n
    for n in range(graph.output, 0, -1):
        deltas = slots + graph.nodes[n].deltas * width
        if not pull_deltas(deltas, graph, n, weights, panel, width):
            fill(deltas, <real>0, graph.nodes[n].size * width)
        for v in range(ceil_div(width, lanes) if n == graph.output else 0):
            if row_weights != NULL:
                seed = sqrt(fetch(row_weights + v * lanes, width))
            put(deltas + unit * width + v * lanes, seed, width)
        through_activation(&graph.nodes[n], weights, slots, width)
