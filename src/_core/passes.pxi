# One panel's way through a network and back.
#
# A panel holds `width` rows unit by unit, so that the rows lie in the vector lanes, weights are
# broadcast, and no layer needs padding. A panel of width 1 is a single row, with its units in
# the lanes. `examples` is a panel of the data: inputs, then ideals, then the rows' weights.
# `slots` is a panel of every node's sums, values and deltas.

cdef enum:
    WEIGHTED, SUMMED, COPIED

cdef struct Link:
    int kind, source, target
    Py_ssize_t weights  # offset in the flat vector

cdef struct Node:
    Py_ssize_t size
    Activation activation
    Py_ssize_t thresholds  # offset in the flat vector, or -1
    Py_ssize_t sums, values, deltas  # first slots
    int first_link, last_link  # incoming: a range of Graph.links
    int first_exit, last_exit  # outgoing: a range of Graph.exits

cdef struct Graph:
    Node* nodes  # in order of evaluation, from the input
    Link* links
    int* exits
    int node_count, link_count, output
    Py_ssize_t slot_count, weight_count
    double work  # vector operations in a forward pass, roughly


cdef inline const real* values_of(
    const Graph* graph, int node, const real* examples, const real* slots, Py_ssize_t width
) noexcept nogil:
    return examples if node == 0 else slots + graph.nodes[node].values * width


cdef void carry(
    real* out, Py_ssize_t out_size, const real* source, Py_ssize_t source_size, Py_ssize_t width,
    int kind, bint add,
) noexcept nogil:
    """Cross a link that has no weights. Each such link is its own transpose."""
    cdef Py_ssize_t v, unit, lanes = lanes_of(out)
    cdef vec[real] pooled
    if kind == COPIED:
        for v in range(out_size * width):
            out[v] = out[v] + source[v] if add else source[v]
        return
    for v in range(ceil_div(width, lanes)):
        pooled = total_of(source + v * lanes, source_size, width)
        for unit in range(out_size):
            give(out + unit * width + v * lanes, pooled, width, add)


cdef void spread(
    real* sums, const real* thresholds, Py_ssize_t size, Py_ssize_t width
) noexcept nogil:
    cdef Py_ssize_t unit
    if width == 1:
        for unit in range(size):
            sums[unit] = thresholds[unit]
    else:
        for unit in range(size):
            fill(sums + unit * width, thresholds[unit], width)


cdef void forward(
    const Graph* graph, const real* weights, const real* examples, real* slots, Py_ssize_t width
) noexcept nogil:
    cdef const Node* node
    cdef const Link* link
    cdef const real* source
    cdef const real* thresholds
    cdef real* sums
    cdef Product shape
    cdef Py_ssize_t inputs
    cdef bint add
    cdef int n, k
    for n in range(1, graph.node_count):
        node = &graph.nodes[n]
        sums = slots + node.sums * width
        thresholds = weights + node.thresholds if node.thresholds >= 0 else NULL
        add = False
        for k in range(node.first_link, node.last_link):
            link = &graph.links[k]
            source = values_of(graph, link.source, examples, slots, width)
            inputs = graph.nodes[link.source].size
            if thresholds != NULL and (width == 1 or link.kind != WEIGHTED):
                spread(sums, thresholds, node.size, width)
                thresholds = NULL
                add = True
            if link.kind != WEIGHTED:
                carry(sums, node.size, source, inputs, width, link.kind, add)
            elif width == 1:
                shape = Product(1, node.size, inputs, 0, 0, 1, node.size, add)
                multiply(sums, source, weights + link.weights, thresholds, &shape)
            else:
                shape = Product(node.size, width, inputs, width, 1, node.size, width, add)
                multiply(sums, weights + link.weights, source, thresholds, &shape)
            thresholds = NULL
            add = True
        activate(slots + node.values * width, sums, node.size, width, &node.activation)


cdef bint pull_deltas(
    const Graph* graph, const Node* node, const real* weights, real* slots, Py_ssize_t width
) noexcept nogil:
    """Gather a node's deltas from the nodes that it feeds. False if there are none."""
    cdef real* deltas = slots + node.deltas * width
    cdef const Link* link
    cdef const Node* target
    cdef const real* later
    cdef Product shape
    cdef bint add = False
    cdef int k
    for k in range(node.first_exit, node.last_exit):
        link = &graph.links[graph.exits[k]]
        target = &graph.nodes[link.target]
        later = slots + target.deltas * width
        if link.kind == WEIGHTED:
            shape = Product(node.size, width, target.size, width, target.size, 1, width, add)
            multiply(deltas, weights + link.weights, later, <const real*>NULL, &shape)
        else:
            carry(deltas, node.size, later, target.size, width, link.kind, add)
        add = True
    return add


cdef double score(
    const Graph* graph, int loss, const real* examples, real* slots, Py_ssize_t width, bint add
) noexcept nogil:
    """The panel's loss. Leaves the output's deltas, with those pulled before if `add`."""
    cdef const Node* node = &graph.nodes[graph.output]
    cdef const real* ideals = examples + graph.nodes[0].size * width
    cdef const real* sums = slots + node.sums * width
    cdef const real* values = slots + node.values * width
    cdef real* deltas = slots + node.deltas * width
    cdef double error
    if loss == SQUARED_ERROR:
        error = squared_error(deltas, values, ideals, node.size, width, add)
        differentiate(deltas, sums, values, node.size, width, &node.activation)
        return error
    if add:
        differentiate(deltas, sums, values, node.size, width, &node.activation)
    if node.activation.kind == SOFTMAX:
        return softmax_entropy(deltas, sums, values, ideals, node.size, width, add)
    return sigmoid_entropy(
        deltas, sums, values, ideals, node.size, width, add, <real>node.activation.settings[0]
    )


cdef double backward(
    const Graph* graph, int loss, const real* weights, const real* examples, real* slots,
    Py_ssize_t width,
) noexcept nogil:
    """Leave each node's deltas, the loss's derivative with respect to its sums; return the loss."""
    cdef const Node* node
    cdef double error = 0
    cdef bint pulled
    cdef int n
    for n in range(graph.node_count - 1, 0, -1):
        node = &graph.nodes[n]
        pulled = pull_deltas(graph, node, weights, slots, width)
        if n == graph.output:
            error = score(graph, loss, examples, slots, width, pulled)
        else:
            differentiate(
                slots + node.deltas * width, slots + node.sums * width,
                slots + node.values * width, node.size, width, &node.activation,
            )
    return error
