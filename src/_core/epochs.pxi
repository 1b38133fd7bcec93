# Whole epochs: of one full batch, of small batches, or of single rows.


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


cdef inline void set_multiple(
    real* out, real factor, const real* values, Py_ssize_t count
) noexcept nogil:
    """Stores whole vectors, and so overwrites up to a vector of what follows."""
    cdef Py_ssize_t v, lanes = lanes_of(out), whole = (count - 1) // lanes * lanes
    for v in range(whole // lanes):
        store(out + v * lanes, splat(factor) * load(values + v * lanes))
    store(out + whole, splat(factor) * load_first(values + whole, count - whole))


cdef bint is_layered(const Graph* graph) noexcept nogil:
    """Whether the matrices and thresholds fill the weight vector, in the order of their nodes."""
    cdef const Node* node
    cdef const Link* link
    cdef Py_ssize_t end = 0
    cdef int n, k
    for n in range(1, graph.node_count):
        node = &graph.nodes[n]
        for k in range(node.first_link, node.last_link):
            link = &graph.links[k]
            if link.kind != WEIGHTED or link.weights != end:
                return False
            end += graph.nodes[link.source].size * node.size
        if node.thresholds == end:
            end += node.size
        elif node.thresholds >= 0:
            return False
    return end == graph.weight_count


cdef void set_row_gradient(
    const Graph* graph, real* gradient, const Panel* panel, real scale
) noexcept nogil:
    """One row's gradient of a layered graph, written front to back with nothing to clear or add."""
    cdef const Node* node
    cdef const Link* link
    cdef const real* deltas
    cdef const real* source
    cdef real* out
    cdef Py_ssize_t i, size, inputs
    cdef int n, k
    for n in range(1, graph.node_count):
        node = &graph.nodes[n]
        size = node.size
        deltas = <const real*>panel.slots + node.deltas
        for k in range(node.first_link, node.last_link):
            link = &graph.links[k]
            source = source_of(graph, link, panel, gradient)
            inputs = graph.nodes[link.source].size
            out = gradient + link.weights
            if size == 1:
                set_multiple(out, <real>(scale * deltas[0]), source, inputs)
                continue
            for i in range(inputs):
                set_multiple(out + i * size, <real>(scale * source[i]), deltas, size)
        if node.thresholds >= 0:
            set_multiple(gradient + node.thresholds, scale, deltas, size)


cdef double online_epoch(
    Sweep* sweep, real* weights, const Rule* rule, const Py_ssize_t* order, double scale
) noexcept nogil:
    """What `batch_epoch` does for batches of one, without its overheads."""
    cdef const Graph* graph = sweep.graph
    cdef const real* table = <const real*>sweep.table.data
    cdef real* gradient = <real*>sweep.gradient
    cdef Panel panel = Panel(1, NULL, sweep.scratch, NULL, NULL)
    cdef Py_ssize_t i, rows = sweep.table.rows
    cdef double error, errors = 0
    for i in range(rows):
        panel.examples = table + order[i] * sweep.table.row_step
        prefetch(table + order[min(i + 2, rows - 1)] * sweep.table.row_step)
        forward(graph, weights, &panel)
        error = backward(graph, sweep.loss, weights, &panel)
        errors += error
        if not error < INFINITY or interrupted(&sweep.watch, 0, 10 * graph.work):
            break
        set_row_gradient(graph, gradient, &panel, <real>(scale * rows))
        if sweep.frozen != NULL:
            clear_frozen(gradient, sweep.frozen, graph.weight_count)
        apply_rule(weights, gradient, graph.weight_count, error, rule)
    return scale * errors


cdef double batch_weight(const Sweep* sweep, const real* table) noexcept nogil:
    cdef Py_ssize_t i
    cdef double weight = 0
    for i in range(sweep.rows):
        weight += table[(sweep.order[i] + 1) * sweep.table.row_step - 1]
    return weight


cdef double batch_epoch(
    Sweep* sweep, real* weights, Rule* rule, const Py_ssize_t* order, double scale,
    Py_ssize_t batch_size, double* penalties,
) noexcept nogil:
    cdef Py_ssize_t batch, rows = sweep.table.rows, count = sweep.graph.weight_count
    cdef double weight, error, errors = 0
    for batch in range(ceil_div(rows, batch_size)):
        sweep.order = order + batch * batch_size
        sweep.rows = min(batch_size, rows - batch * batch_size)
        sweep.panels = ceil_div(sweep.rows, sweep.width)
        sweep.scale = scale * rows / sweep.rows
        if penalties != NULL:
            weight = batch_weight(sweep, <const real*>sweep.table.data)
            if weight == 0:
                continue
            sweep.scale, rule.decay_scale = scale / weight, 1 / weight
            penalties[0] += penalty(weights, count, rule) * sweep.rows / rows
        error = evaluate(sweep)
        errors += error * sweep.rows / rows
        if not error < INFINITY:
            break
        apply_rule(weights, <real*>sweep.gradient, count, error, rule)
    return errors


cdef Py_ssize_t descend_batches(
    Sweep* sweep, real* weights, Rule* rule, double* errors, double* penalties,
    const Matrix* orders, Py_ssize_t batch_size, double target,
) noexcept nogil:
    cdef bint online = batch_size == 1 and penalties == NULL and is_layered(sweep.graph)
    cdef double scale = sweep.scale
    cdef const Py_ssize_t* order
    cdef double* paid
    cdef Py_ssize_t epoch
    for epoch in range(orders.rows):
        order = <const Py_ssize_t*>orders.data + epoch * orders.row_step
        if online:
            errors[epoch] = online_epoch(sweep, weights, rule, order, scale)
        else:
            paid = <double*>NULL if penalties == NULL else penalties + epoch
            errors[epoch] = batch_epoch(sweep, weights, rule, order, scale, batch_size, paid)
        if sweep.watch.raised or not target < errors[epoch] < INFINITY:
            return epoch + 1
    return orders.rows
