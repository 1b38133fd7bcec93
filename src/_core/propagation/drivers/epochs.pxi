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
    rule.is_shared = sharers(sweep, 2) > 1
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
    const Matrix* orders, Py_ssize_t batch_size, double target, const Padded* padded,
) noexcept nogil:
    cdef double scale = sweep.scale
    cdef const Py_ssize_t* order
    cdef double* paid
    cdef Py_ssize_t epoch
    for epoch in range(orders.rows):
        order = <const Py_ssize_t*>orders.data + epoch * orders.row_step
        if padded != NULL:
            errors[epoch] = online_epoch(sweep, padded, weights, rule, order)
        else:
            paid = <double*>NULL if penalties == NULL else penalties + epoch
            errors[epoch] = batch_epoch(sweep, weights, rule, order, scale, batch_size, paid)
        if sweep.watch.raised or not target < errors[epoch] < INFINITY:
            return epoch + 1
    return orders.rows
