"""Runs a plan: outputs, errors, gradients and whole epochs.

The interface is documented on its twin, encogpy.backends.numpy.propagation. This file checks the
arguments; the included files do the work, each using only those above it.
"""

import numpy as np

cimport cython
from libc.math cimport INFINITY
from libc.string cimport memchr

cimport encogpy._core.pool as pool
from simd cimport (
    BLOCK_ROWS, BLOCK_VECTORS, BYTES, MAX_LANES, ceil_div, copysign, cos, first, flags, fma, fnma,
    lanes_of, larger, load, load_first, log, log1p, magnitude, prefetch, real, round_up, select,
    sin, splat, store, store_first, total, totals, transpose, vec,
)

include "arrays.pxi"
include "products.pxi"
include "copies.pxi"
include "activations.pxi"
include "losses.pxi"
include "passes.pxi"
include "gradients.pxi"
include "updates.pxi"
include "sweeps.pxi"


@cython.final
cdef class Block:
    """Training rows, copied into panels."""

    cdef Memory memory
    cdef int kind
    cdef Py_ssize_t input_count, output_count, width, panels
    cdef readonly Py_ssize_t rows

    def __cinit__(self, inputs, ideals, row_weights):
        self.kind = real_kind(inputs.dtype)
        cdef Matrix[3] parts
        parts[0] = matrix_of(inputs, self.kind, ANY, ANY)
        self.rows = parts[0].rows
        parts[1] = matrix_of(ideals, self.kind, self.rows, ANY)
        parts[2] = Matrix(vector_data(row_weights, self.kind, self.rows, False), self.rows, 1, 1, 1)
        self.input_count = parts[0].columns
        self.output_count = parts[1].columns
        cdef Py_ssize_t panel, item = item_size(self.kind)
        self.width = panel_width(self.rows, BYTES // item)
        self.panels = ceil_div(self.rows, self.width)
        self.memory = Memory(
            int(self.panels * self.width * item) * (self.input_count + self.output_count + 1)
        )
        cdef char* place = self.memory.start
        cdef int part
        with nogil:
            for panel in range(self.panels):
                for part in range(3):
                    if item == 4:
                        gather_rows(<float*>place, self.width, &parts[part], panel * self.width)
                    else:
                        gather_rows(<double*>place, self.width, &parts[part], panel * self.width)
                    place += parts[part].columns * self.width * item

    def arrays(self):
        cdef Py_ssize_t panel, start, columns = self.input_count + self.output_count + 1
        cdef char* place
        table = new_matrix(self.kind, self.rows, columns)
        cdef Matrix matrix = matrix_of(table, self.kind, ANY, ANY)
        for panel in range(self.panels):
            start = panel * self.width
            place = self.memory.start + start * columns * item_size(self.kind)
            if self.kind == cnp.NPY_FLOAT:
                scatter_rows(<float*>place, self.width, &matrix, start)
            else:
                scatter_rows(<double*>place, self.width, &matrix, start)
        inputs, ideals, row_weights = np.hsplit(table, [self.input_count, columns - 1])
        return inputs, ideals, row_weights.flatten()


cdef inline Py_ssize_t item_size(int kind) noexcept nogil:
    return 4 if kind == cnp.NPY_FLOAT else 8


@cython.final
cdef class Program:
    """A plan as C structures, in one precision."""

    cdef Graph graph
    cdef Memory nodes, links, exits
    cdef Memory spare  # scratch from the last call, unless another thread has borrowed it
    cdef int kind

    def __cinit__(self, plan, dtype):
        from encogpy.backends.plan import Plan

        Plan.check(plan)
        self.kind = real_kind(np.dtype(dtype))
        cdef Graph* graph = &self.graph
        graph.node_count = len(plan.nodes)
        graph.link_count = sum([len(node.links) for node in plan.nodes])
        graph.output = plan.output
        graph.weight_count = plan.weight_count
        graph.work = plan.work
        self.nodes = Memory(graph.node_count * sizeof(Node))
        self.links = Memory(graph.link_count * sizeof(Link))
        self.exits = Memory(graph.link_count * sizeof(int))
        graph.nodes = <Node*>self.nodes.start
        graph.links = <Link*>self.links.start
        graph.exits = <int*>self.exits.start

        cdef Node* laid
        cdef int n, k = 0
        exits = [[] for _ in plan.nodes]
        for n, node in enumerate(plan.nodes):
            laid = &graph.nodes[n]
            laid.size = node.size
            laid.thresholds = -1 if node.thresholds is None else node.thresholds
            laid.first_link = k
            for link in node.links:
                graph.links[k] = Link(link.kind, link.source, n, link.weights)
                exits[link.source].append(k)
                k += 1
            laid.last_link = k
            if n:
                kind, *settings = node.activation.kernel()
                laid.activation.kind = kind
                laid.activation.settings = (*settings, 0, 0, 0, 0)[:4]
                self.give_slots(laid, n == graph.output)
        k = 0
        for n in range(graph.node_count):
            graph.nodes[n].first_exit = k
            for index in exits[n]:
                graph.exits[k] = index
                k += 1
            graph.nodes[n].last_exit = k

    cdef void give_slots(self, Node* node, bint is_output) noexcept:
        # Whole vectors, so that an activation may run past the end of a single row.
        cdef Py_ssize_t size = round_up(node.size, BYTES // item_size(self.kind))
        cdef int kind = node.activation.kind
        node.sums = node.values = self.graph.slot_count
        if needs_sums(&node.activation) or (is_output and (kind == SIGMOID or kind == SOFTMAX)):
            node.values += size
        node.deltas = node.values + size
        self.graph.slot_count = node.deltas + size

    cdef Memory borrow(self, size_t size):
        cdef Memory scratch = self.spare
        self.spare = None
        return scratch if scratch is not None and scratch.size >= size else Memory(size)

    cdef int begin(self, Sweep* sweep, object weights, bint written) except -1:
        sweep.graph = &self.graph
        sweep.item = item_size(self.kind)
        sweep.weights = vector_data(weights, self.kind, self.graph.weight_count, written)
        return 0

    def forward(self, weights, inputs):
        cdef Sweep sweep
        self.begin(&sweep, weights, False)
        sweep.inputs = matrix_of(inputs, self.kind, ANY, self.graph.nodes[0].size)
        outputs = new_matrix(self.kind, sweep.inputs.rows, self.graph.nodes[self.graph.output].size)
        sweep.outputs = matrix_of(outputs, self.kind, ANY, ANY)
        cdef Memory scratch = self.borrow(plan_prediction(&sweep))
        sweep.scratch = scratch.start
        with nogil:
            pool.run(predict_part, &sweep, sweep.parts, sweep.workers)
        self.spare = scratch
        return outputs

    def forward_row(self, weights, row):
        cdef Graph* graph = &self.graph
        cdef Py_ssize_t item = item_size(self.kind)
        cdef void* flat = vector_data(weights, self.kind, graph.weight_count, False)
        cdef Memory scratch = self.borrow((graph.slot_count + graph.nodes[0].size) * item)
        if self.kind == cnp.NPY_FLOAT:
            outputs = compute_row(graph, <float*>flat, <float*>scratch.start, row)
        else:
            outputs = compute_row(graph, <double*>flat, <double*>scratch.start, row)
        self.spare = scratch
        return outputs

    cdef Memory begin_training(
        self, Sweep* sweep, Block block, int loss, double scale, object gradient, object frozen
    ):
        cdef Graph* graph = &self.graph
        cdef Node* output = &graph.nodes[graph.output]
        if graph.output == 0:
            raise ValueError("a plan whose output is its input has nothing to train")
        if (block.kind, block.input_count, block.output_count) != (
            self.kind, graph.nodes[0].size, output.size
        ):
            raise ValueError("the block's precision or widths are not the plan's")
        if loss != SQUARED_ERROR and output.activation.kind not in (SIGMOID, SOFTMAX):
            raise ValueError("cross-entropy needs a softmax or sigmoid output")
        sweep.examples = block.memory.start
        sweep.width = block.width
        sweep.panels = block.panels
        sweep.loss = loss
        sweep.scale = scale
        sweep.gradient = sweep.frozen = NULL
        if gradient is not None:
            sweep.gradient = vector_data(gradient, self.kind, graph.weight_count, True)
        if frozen is not None:
            sweep.frozen = <unsigned char*>vector_data(
                frozen, cnp.NPY_BOOL, graph.weight_count, False
            )
            if memchr(sweep.frozen, 1, graph.weight_count) == NULL:
                sweep.frozen = NULL
        cdef Memory scratch = self.borrow(plan_training(sweep))
        sweep.scratch = scratch.start
        return scratch

    def evaluate(
        self, weights, Block block not None, int loss, double scale, gradient=None, frozen=None
    ):
        cdef Sweep sweep
        cdef double error
        self.begin(&sweep, weights, False)
        cdef Memory scratch = self.begin_training(&sweep, block, loss, scale, gradient, frozen)
        with nogil:
            error = evaluate(&sweep)
        self.spare = scratch
        return error

    def descend(
        self, weights, Block block not None, int loss, double scale, frozen, rule,
        Py_ssize_t epochs, double target,
    ):
        cdef Sweep sweep
        self.begin(&sweep, weights, True)
        gradient = np.empty_like(weights)
        errors = np.empty(epochs)
        held = rule.settings, rule.state  # while the GIL is released
        cdef Rule checked = rule_of(rule, self.kind, self.graph.weight_count)
        cdef double* seen = <double*>vector_data(errors, cnp.NPY_DOUBLE, epochs, True)
        cdef Memory scratch = self.begin_training(&sweep, block, loss, scale, gradient, frozen)
        with nogil:
            if sweep.item == 4:
                epochs = descend(&sweep, <float*>sweep.weights, &checked, seen, epochs, target)
            else:
                epochs = descend(&sweep, <double*>sweep.weights, &checked, seen, epochs, target)
        del held
        self.spare = scratch
        return errors[:epochs]


cdef bint read_row(real* out, Py_ssize_t count, object row) except -1:
    """Copy a float array or a list of Python numbers. False for anything else."""
    cdef Py_ssize_t i, stride
    cdef char* data
    cdef bint single
    if type(row) is list:
        if len(<list>row) != count:
            return False
        for i in range(count):
            value = (<list>row)[i]
            if type(value) is not float and type(value) is not int:
                return False
            out[i] = <double>value
        return True
    single = holds(row, cnp.NPY_FLOAT, 1)
    if not (cnp.PyArray_CheckExact(row) and (single or holds(row, cnp.NPY_DOUBLE, 1))):
        return False
    if cnp.PyArray_DIM(<cnp.ndarray>row, 0) != count:
        return False
    data = <char*>cnp.PyArray_DATA(<cnp.ndarray>row)
    stride = cnp.PyArray_STRIDE(<cnp.ndarray>row, 0)
    if single:
        for i in range(count):
            out[i] = (<float*>(data + i * stride))[0]
    else:
        for i in range(count):
            out[i] = (<double*>(data + i * stride))[0]
    return True


cdef object compute_row(const Graph* graph, const real* weights, real* slots, object row):
    cdef real* inputs = slots + graph.slot_count
    cdef cnp.npy_intp i, size = graph.nodes[graph.output].size
    if not read_row(inputs, graph.nodes[0].size, row):
        return None
    if graph.work < 50_000:  # too quick to be worth releasing the GIL
        forward(graph, weights, inputs, slots, 1)
    else:
        with nogil:
            forward(graph, weights, inputs, slots, 1)
    outputs = cnp.PyArray_EMPTY(1, &size, cnp.NPY_FLOAT if real is float else cnp.NPY_DOUBLE, False)
    cdef real* out = <real*>cnp.PyArray_DATA(<cnp.ndarray>outputs)
    cdef const real* values = values_of(graph, graph.output, inputs, slots, 1)
    for i in range(size):
        out[i] = values[i]
    return outputs
