# Online gradient descent, with or without momentum, for graphs of matrix products alone.
#
# Each row's step must finish before the next row starts, so latency is everything. The epoch runs
# on a copy of the weights whose rows are whole, aligned vectors: a step then goes straight into
# them, and the next row's loads can be served from its stores.

cdef struct Padded:
    Graph graph  # whose offsets and strides are those of the padded copy
    void* weights  # followed by their velocities


cdef Memory pad(Padded* padded, const Batch* batch, const Optimizer* optimizer):
    """Fill in `padded`, which points into the result; None if this way does not apply."""
    cdef const Graph* graph = batch.graph
    cdef Py_ssize_t count = 0, lanes = BYTES // batch.item
    cdef Node* node
    cdef Link* link
    cdef int n, k
    if online_momentum(&optimizer.rule) < 0 or not is_bare(optimizer) or batch.frozen != NULL:
        return None
    for k in range(graph.link_count):
        if not graph.links[k].is_matrix_product:
            return None
        node = &graph.nodes[graph.links[k].target]
        count += (graph.links[k].sources[0].size + 1) * node.room
    cdef Memory memory = Memory(
        2 * count * batch.item + graph.node_count * sizeof(Node) + graph.link_count * sizeof(Link)
    )
    padded.weights = memory.start
    padded.graph = graph[0]
    padded.graph.nodes = <Node*>(memory.start + 2 * count * batch.item)
    padded.graph.links = <Link*>(padded.graph.nodes + graph.node_count)
    count = 0
    for n in range(graph.node_count):
        node = &padded.graph.nodes[n]
        node[0] = graph.nodes[n]
        for k in range(node.first_link, node.last_link):
            link = &padded.graph.links[k]
            link[0] = graph.links[k]
            link.weights, link.stride = count, 1 if node.size == 1 else node.room
            count += round_up(link.sources[0].size * link.stride, lanes)
        if n and node.thresholds >= 0:
            node.thresholds = count
            count += node.room
    padded.graph.weight_count = count
    return memory


cdef void copy_weights(
    const Graph* target, real* out, const Graph* source, const real* vector
) noexcept nogil:
    """From one layout of a graph to another."""
    cdef const Link* link
    cdef Py_ssize_t i
    cdef int n, k
    for n in range(1, source.node_count):
        if source.nodes[n].thresholds >= 0:
            copy(
                out + target.nodes[n].thresholds, vector + source.nodes[n].thresholds,
                source.nodes[n].size,
            )
    for k in range(source.link_count):
        link = &source.links[k]
        for i in range(link.sources[0].size):
            copy(
                out + target.links[k].weights + i * target.links[k].stride,
                vector + link.weights + i * link.stride, link.size,
            )


cdef inline void push_rows(
    bint has_velocity, real* weights, Py_ssize_t apart, const real* factors, Py_ssize_t rows,
    const real* values, Py_ssize_t count, real rate, real momentum,
) noexcept nogil:
    """A step for a gradient that is the outer product of `factors` and `values`."""
    cdef Py_ssize_t i, v, lanes = lanes_of(weights), whole = (count - 1) // lanes
    cdef vec[real] factor, last = load_first(values + whole * lanes, count - whole * lanes)
    for i in range(rows):
        factor = splat(<real>(-rate * factors[i]))
        for v in range(whole):
            push(has_velocity, weights, apart, factor * load(values + v * lanes), momentum)
            weights += lanes
        push(has_velocity, weights, apart, factor * last, momentum)
        weights += lanes


cdef inline void push(
    bint has_velocity, real* weights, Py_ssize_t apart, vec[real] change, real momentum
) noexcept nogil:
    if has_velocity:
        change = fma(splat(momentum), load(weights + apart), change)
        store(weights + apart, change)
    store(weights, load(weights) + change)


cdef inline void step_online(
    bint has_velocity, const Graph* graph, real* weights, const Panel* panel, real rate,
    real momentum,
) noexcept nogil:
    cdef const Node* node
    cdef const Link* link
    cdef const real* deltas
    cdef const real* source
    cdef real* place
    cdef Py_ssize_t inputs, apart = graph.weight_count
    cdef real one = 1
    cdef int n, k
    for n in range(1, graph.node_count):
        node = &graph.nodes[n]
        deltas = <const real*>panel.slots + node.deltas
        for k in range(node.first_link, node.last_link):
            link = &graph.links[k]
            source = read_source(&link.sources[0], panel, weights)
            inputs = link.sources[0].size
            place = weights + link.weights
            if node.size == 1:
                push_rows(has_velocity, place, apart, deltas, 1, source, inputs, rate, momentum)
            else:
                push_rows(
                    has_velocity, place, apart, source, inputs, deltas, node.size, rate, momentum
                )
        if node.thresholds >= 0:
            place = weights + node.thresholds
            push_rows(has_velocity, place, apart, &one, 1, deltas, node.size, rate, momentum)


cdef double online_epoch(
    Batch* batch, const Padded* padded, real* flat, const Optimizer* optimizer,
    const Py_ssize_t* order,
) noexcept nogil:
    """What `batch_epoch` does for batches of one."""
    cdef const Graph* graph = &padded.graph
    cdef const real* table = <const real*>batch.table.data
    cdef real* weights = <real*>padded.weights
    cdef Panel panel = Panel(1, NULL, batch.scratch, NULL, NULL, True, NULL)
    cdef Py_ssize_t i, rows = batch.listed
    cdef real rate = optimizer.rate * batch.scale * rows
    cdef real momentum = online_momentum(&optimizer.rule)
    cdef bint has_velocity = optimizer.state_rows > 0
    cdef double error, errors = 0
    cdef unsigned mode = flush_denormals()
    copy_weights(graph, weights, batch.graph, flat)
    if has_velocity:
        copy_weights(graph, weights + graph.weight_count, batch.graph, <real*>optimizer.state)
    for i in range(rows):
        panel.examples = table + order[i] * batch.table.row_step
        prefetch(table + order[min(i + 2, rows - 1)] * batch.table.row_step)
        forward(graph, weights, &panel)
        error = backward(graph, &batch.loss, weights, &panel)
        errors += error
        if not error < INFINITY or interrupted(&batch.watch, 0, 10 * graph.work):
            break
        if has_velocity:  # a constant in each call, so that each gets its own loops
            step_online(True, graph, weights, &panel, rate, momentum)
        else:
            step_online(False, graph, weights, &panel, rate, momentum)
    copy_weights(batch.graph, flat, graph, weights)
    if has_velocity:
        copy_weights(batch.graph, <real*>optimizer.state, graph, weights + graph.weight_count)
    optimizer.steps[0] += rows
    restore_mode(mode)
    return batch.scale * errors
