# A plan as C structures.


cdef inline Py_ssize_t item_size(int kind) noexcept nogil:
    return 4 if kind == cnp.NPY_FLOAT else 8


cdef Memory lay_out(Graph* graph, object plan, Py_ssize_t lanes):
    """Fill in the graph. It points into the memory that is returned."""
    from encogpy.plan.plan import Plan

    Plan.check(plan)
    graph.node_count = len(plan.nodes)
    graph.link_count = sum([len(node.links) for node in plan.nodes])
    graph.output = plan.output
    graph.weight_count = plan.weight_count
    graph.work = plan.work
    cdef Memory memory = Memory(
        graph.node_count * sizeof(Node) + graph.link_count * (sizeof(Link) + sizeof(int))
    )
    graph.nodes = <Node*>memory.start
    graph.links = <Link*>(graph.nodes + graph.node_count)
    graph.exits = <int*>(graph.links + graph.link_count)

    cdef Node* laid
    cdef int n, k = 0
    exits = [[] for _ in plan.nodes]
    for n, node in enumerate(plan.nodes):
        laid = &graph.nodes[n]
        laid.size = node.size
        laid.room = round_up(laid.size, lanes)
        laid.thresholds = -1 if node.thresholds is None else node.thresholds
        laid.state = -1
        laid.first_link = k
        for link in node.links:
            graph.links[k] = Link(link.kind, link.source, n, link.delayed, link.weights, laid.size)
            exits[link.source].append(k)
            k += 1
        laid.last_link = k
        if n:
            kind, *settings = node.activation.kernel()
            laid.activation.kind = kind
            laid.activation.settings = (*settings, 0, 0, 0, 0)[:4]
            give_slots(graph, laid, n == graph.output)
    k = 0
    for n in range(graph.node_count):
        graph.nodes[n].first_exit = k
        for index in exits[n]:
            graph.exits[k] = index
            k += 1
        graph.nodes[n].last_exit = k
    for n in plan.memories:
        graph.nodes[n].state = graph.state_size
        graph.state_size += graph.nodes[n].size
    return memory


cdef void give_slots(Graph* graph, Node* node, bint is_output) noexcept:
    cdef int kind = node.activation.kind
    graph.widest = max(graph.widest, node.size)
    node.sums = node.values = graph.slot_count
    if needs_sums(&node.activation) or (is_output and (kind == SIGMOID or kind == SOFTMAX)):
        node.values += node.room
    node.deltas = node.values + node.room
    graph.slot_count = node.deltas + node.room * (3 if kind >= RADIAL_GAUSSIAN else 1)
