# Training rows, laid out as the kernels read them.


cdef inline Py_ssize_t panel_width(Py_ssize_t rows, Py_ssize_t lanes) noexcept nogil:
    """The narrowest width that needs no more panels than the widest would."""
    cdef Py_ssize_t vectors = ceil_div(rows, lanes)
    if rows <= max(1, min(3, lanes // 4)):
        return 1
    return lanes * ceil_div(vectors, ceil_div(vectors, BLOCK_VECTORS))


def _bundle(lengths, Py_ssize_t lanes):
    """Put sequences side by side, the longest first.

    Returns the panels' width, the lengths in each bundle, and the row for each lane of each
    panel, or -1 after a sequence has ended.
    """
    ranking = np.argsort(-lengths, kind="stable")
    # Leave several bundles for the threads, and run sequences singly if most lanes would be empty.
    for vectors in (min(BLOCK_VECTORS, max(1, len(lengths) // (2 * lanes))), 1, 0):
        width = vectors * lanes or 1
        if width * lengths[ranking[::width]].sum() <= (3 if vectors == 1 else 1.3) * lengths.sum():
            break
    sizes, starts = (
        np.pad(each[ranking], (0, -len(lengths) % width)).reshape(-1, width)
        for each in (lengths, np.cumsum(lengths) - lengths)
    )
    spans = sizes[:, 0]
    bundle = np.repeat(np.arange(len(spans)), spans)
    time = (np.arange(len(bundle)) - (np.cumsum(spans) - spans)[bundle])[:, None]
    return width, sizes.ravel(), np.where(time < sizes[bundle], starts[bundle] + time, -1).ravel()


cdef void gather_examples(
    real* panel, Py_ssize_t width, const Matrix* pieces, Py_ssize_t start
) noexcept nogil:
    """One panel, from the matrices of inputs, ideals and row weights."""
    cdef int piece
    for piece in range(3):
        gather_rows(panel, width, &pieces[piece], start)
        panel += pieces[piece].columns * width


@cython.final
cdef class Block:
    cdef Memory memory
    cdef int kind
    cdef Py_ssize_t input_count, output_count, width, panels
    cdef readonly Py_ssize_t rows
    cdef object lengths, bundles, order  # for sequences; see _bundle
    cdef tuple borrowed  # the arrays of a block that is read in place, and so has no memory;
    cdef Matrix[3] pieces  # and where their values are

    def __cinit__(
        self, inputs, ideals, row_weights, lengths=None, bint by_rows=False, bint in_place=False
    ):
        self.kind = real_kind(inputs.dtype)
        cdef Py_ssize_t lanes = BYTES // item_size(self.kind)
        self.rows = matrix_of(inputs, self.kind, ANY, ANY).rows
        if lengths is None:
            self.width = 1 if by_rows else panel_width(self.rows, lanes)
            self.locate(inputs, ideals, row_weights)
            if in_place and not by_rows:
                self.borrowed = inputs, ideals, row_weights
            else:
                self.pack()
            return
        self.lengths = np.array(lengths, np.intp).reshape(-1)
        if not 0 < self.lengths.min() <= self.lengths.max() <= self.lengths.sum() == self.rows:
            raise ValueError(f"expected positive lengths that add up to {self.rows} rows")
        self.width, self.bundles, self.order = _bundle(self.lengths, lanes)
        placed = [array[self.order] for array in (inputs, ideals, row_weights)]
        for array in placed:
            array[self.order < 0] = 0
        self.locate(placed[0], placed[1], placed[2])
        self.pack()

    cdef int locate(self, inputs, ideals, row_weights) except -1:
        self.pieces[0] = matrix_of(inputs, self.kind, ANY, ANY)
        cdef Py_ssize_t rows = self.pieces[0].rows
        self.pieces[1] = matrix_of(ideals, self.kind, rows, ANY)
        if not holds(row_weights, self.kind, 1):
            raise TypeError(f"expected a 1-D array of {inputs.dtype}")
        self.pieces[2] = matrix_of(np.asarray(row_weights)[:, None], self.kind, rows, 1)
        self.input_count = self.pieces[0].columns
        self.output_count = self.pieces[1].columns
        self.panels = ceil_div(rows, self.width)
        return 0

    cdef int pack(self) except -1:
        cdef Py_ssize_t panel, item = item_size(self.kind)
        cdef Py_ssize_t columns = self.input_count + self.output_count + 1
        self.memory = Memory(int(self.panels * self.width * item) * columns)
        cdef char* place = self.memory.start
        with nogil:
            for panel in range(self.panels):
                if item == 4:
                    gather_examples(<float*>place, self.width, self.pieces, panel * self.width)
                else:
                    gather_examples(<double*>place, self.width, self.pieces, panel * self.width)
                place += columns * self.width * item
        return 0

    def arrays(self):
        if self.borrowed is not None:
            return *self.borrowed, None
        cdef Py_ssize_t panel, start, columns = self.input_count + self.output_count + 1
        cdef char* place
        table = new_matrix(self.kind, self.panels * self.width, columns)
        cdef Matrix matrix = matrix_of(table, self.kind, ANY, ANY)
        for panel in range(self.panels):
            start = panel * self.width
            place = self.memory.start + start * columns * item_size(self.kind)
            if self.kind == cnp.NPY_FLOAT:
                scatter_rows(<float*>place, self.width, &matrix, start)
            else:
                scatter_rows(<double*>place, self.width, &matrix, start)
        if self.lengths is None:
            table, lengths = table[: self.rows], None
        else:
            table, lengths = table[np.argsort(self.order)[-self.rows :]], self.lengths.copy()
        inputs, ideals, row_weights = np.hsplit(table, [self.input_count, columns - 1])
        return inputs, ideals, row_weights.flatten(), lengths
