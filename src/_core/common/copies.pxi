# Copies between layouts.

from simd cimport prefetch


cdef inline void fill(real* out, real value, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        out[i] = value


cdef inline void copy(real* out, const real* source, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        out[i] = source[i]


cdef inline vec[real] load_up_to(const real* place, int count) noexcept nogil:
    return load(place) if count == lanes_of(place) else load_first(place, count)


cdef inline void store_up_to(real* place, vec[real] value, int count) noexcept nogil:
    if count == lanes_of(place):
        store(place, value)
    else:
        store_first(place, value, count)


cdef inline void transpose_square(
    real* out, Py_ssize_t out_row, const real* source, Py_ssize_t source_row, int rows, int columns,
    const Py_ssize_t* order,
) noexcept nogil:
    """Of the source's first rows, or of those that `order` lists."""
    cdef vec[real] square[MAX_LANES]
    cdef Py_ssize_t row
    cdef int i, lanes = lanes_of(out)
    for i in range(lanes):
        if i >= rows:
            square[i] = splat(<real>0)
        else:
            row = i if order == NULL else order[i]
            square[i] = load_up_to(source + row * source_row, columns)
            prefetch(source + row * source_row + 8 * lanes)
    transpose(&square[0])
    for i in range(lanes):
        if i < columns:
            if rows == lanes:
                store(out + i * out_row, square[i])
            else:
                store_first(out + i * out_row, square[i], rows)


cdef void copy_transposed(
    real* out, Py_ssize_t out_row, const real* source, Py_ssize_t source_row,
    Py_ssize_t source_step, Py_ssize_t rows, Py_ssize_t columns,
) noexcept nogil:
    """out[j, i] = source[i, j], for a source of `rows` by `columns` with any strides."""
    cdef Py_ssize_t i, j, lanes = lanes_of(out)
    cdef int height, length
    cdef real* target
    cdef const real* corner
    if source_row == 1:
        for j in range(columns):
            for i in range(rows):
                out[j * out_row + i] = source[j * source_step + i]
    elif source_step != 1 or columns <= 2:
        for j in range(columns):
            for i in range(rows):
                out[j * out_row + i] = source[i * source_row + j * source_step]
    elif rows <= 2:
        for i in range(rows):
            for j in range(columns):
                out[j * out_row + i] = source[i * source_row + j]
    else:
        for i in range(ceil_div(rows, lanes)):
            height = min(lanes, rows - i * lanes)
            for j in range(ceil_div(columns, lanes)):
                length = min(lanes, columns - j * lanes)
                target = out + (j * out_row + i) * lanes
                corner = source + (i * source_row + j) * lanes
                if height == lanes and length == lanes:
                    transpose_square(target, out_row, corner, source_row, lanes, lanes, NULL)
                else:
                    transpose_square(target, out_row, corner, source_row, height, length, NULL)


cdef void gather_rows(
    real* panel, Py_ssize_t width, const Matrix* matrix, Py_ssize_t start
) noexcept nogil:
    """Copy up to `width` rows into a panel, column by column. Lanes past the last row get zero."""
    cdef Py_ssize_t rows = min(width, matrix.rows - start)
    cdef const real* source = <const real*>matrix.data + start * matrix.row_step
    if rows < width:
        fill(panel, <real>0, matrix.columns * width)
    if width == 1 and matrix.column_step == 1:
        copy(panel, source, matrix.columns)
    else:
        copy_transposed(
            panel, width, source, matrix.row_step, matrix.column_step, rows, matrix.columns
        )


cdef void gather_listed(
    real* panel, Py_ssize_t width, const Matrix* matrix, const Py_ssize_t* order, Py_ssize_t rows
) noexcept nogil:
    """As `gather_rows`, for the rows that `order` lists. They must be contiguous."""
    cdef Py_ssize_t i, j, lanes = lanes_of(panel)
    cdef const real* source = <const real*>matrix.data
    if width == 1:
        copy(panel, source + order[0] * matrix.row_step, matrix.columns)
        return
    if rows < width:
        fill(panel, <real>0, matrix.columns * width)
    for i in range(ceil_div(rows, lanes)):
        for j in range(ceil_div(matrix.columns, lanes)):
            transpose_square(
                panel + (j * width + i) * lanes, width, source + j * lanes, matrix.row_step,
                min(lanes, rows - i * lanes), min(lanes, matrix.columns - j * lanes),
                order + i * lanes,
            )


cdef void scatter_rows(
    const real* panel, Py_ssize_t width, const Matrix* matrix, Py_ssize_t start
) noexcept nogil:
    """The reverse of `gather_rows`, into a matrix whose rows are contiguous."""
    cdef real* out = <real*>matrix.data + start * matrix.row_step
    if width == 1:
        copy(out, panel, matrix.columns)
    else:
        copy_transposed(
            out, matrix.row_step, panel, width, 1, matrix.columns, min(width, matrix.rows - start)
        )
