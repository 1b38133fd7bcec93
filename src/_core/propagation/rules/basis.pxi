# Look-up tables that are trained through a basis of ramps; plan/basis.py has the formulas. Before
# a step the tables' gradient becomes that of the coefficients and scales, and after it the tables
# are made again from those.

cdef struct TableBasis:
    Py_ssize_t rows, width, tables  # no rows if there is no basis
    Py_ssize_t scales  # where they start in the flat vector
    double scale_rate
    const Py_ssize_t* starts  # of each table, and then the end of the last
    const unsigned char* is_ordered  # for each table
    const void* gains  # these three for each row
    const void* means
    const void* values


cdef TableBasis read_basis(object basis, int kind, Py_ssize_t count) except *:
    cdef TableBasis read
    read.rows = read.width = 0
    if basis is None:
        return read
    read.rows, read.width, read.tables = len(basis.gains), basis.width, len(basis.is_ordered)
    read.scales, read.scale_rate = count - read.rows, basis.scale_rate
    read.starts = <Py_ssize_t*>vector_data(basis.starts, cnp.NPY_INTP, read.tables + 1, False)
    read.is_ordered = <unsigned char*>vector_data(basis.is_ordered, cnp.NPY_BOOL, ANY, False)
    read.gains = vector_data(basis.gains, kind, read.rows, False)
    read.means = vector_data(basis.means, kind, read.rows, False)
    read.values = vector_data(basis.values, kind, read.rows, False)
    cdef bint fits = 0 < read.width <= count and read.width % MAX_LANES == 0
    fits = fits and (2 * read.width + 1) * read.rows <= count
    fits = fits and read.starts[0] == 0 and read.starts[read.tables] == read.rows
    cdef Py_ssize_t table
    for table in range(read.tables):
        fits = fits and read.starts[table] < read.starts[table + 1]
    if not fits:
        raise ValueError("expected a basis whose tables fit in the weights")
    return read


cdef inline real factor_of(
    const TableBasis* basis, const real* weights, Py_ssize_t row
) noexcept nogil:
    return (<real*>basis.gains)[row] * <real>basis.scale_rate * weights[basis.scales + row]


cdef void pull_back(const TableBasis* basis, const real* weights, real* gradient) noexcept nogil:
    cdef const real* means = <const real*>basis.means
    cdef const real* values = <const real*>basis.values
    cdef Py_ssize_t table, first, end, row, v, at, width = basis.width, lanes = lanes_of(weights)
    cdef Py_ssize_t apart = basis.rows * width  # from a table's row to its coefficients
    cdef vec[real] slope, above, whole, linear, factor, dot
    for table in range(basis.tables):
        first, end = basis.starts[table], basis.starts[table + 1]
        # The first row is left with the sum of all, and the others with the sum from there up.
        for v in range(width // lanes):
            above = linear = splat(<real>0)
            for row in range(end - 1, first - 1, -1):
                at = row * width + v * lanes
                slope = load(gradient + at)
                above = above + slope
                linear = fma(splat(<real>values[row]), slope, linear)
                store(gradient + apart + at, above if basis.is_ordered[table] else slope)
            store(gradient + at, above)
            if basis.is_ordered[table]:
                store(gradient + apart + at, linear)
        for row in range(first, end):
            factor, dot = splat(factor_of(basis, weights, row)), splat(<real>0)
            for v in range(width // lanes):
                at = apart + row * width + v * lanes
                whole = load(gradient + first * width + v * lanes)
                slope = fnma(splat(<real>means[row]), whole, load(gradient + at))
                dot = fma(slope, load(weights + at), dot)
                store(gradient + at, slope * factor)
            gradient[basis.scales + row] = total(dot) * (<real*>basis.gains)[row] * basis.scale_rate


cdef inline void expand_columns(
    const TableBasis* basis, real* weights, Py_ssize_t table, Py_ssize_t column, int count
) noexcept nogil:
    """`count` vectors of one table's columns."""
    cdef Py_ssize_t first = basis.starts[table], end = basis.starts[table + 1], row
    cdef Py_ssize_t width = basis.width, lanes = lanes_of(weights)
    cdef real* out = weights + column
    cdef const real* coefficients = out + basis.rows * width
    cdef vec[real] levels[4]
    cdef vec[real] linear[4]
    cdef vec[real] factor, value
    cdef int v
    for v in range(count):
        levels[v] = splat(<real>0)
        factor = splat(factor_of(basis, weights, first))
        linear[v] = factor * load(coefficients + first * width + v * lanes)
    for row in range(first, end):
        factor = splat(<real>(factor_of(basis, weights, row) * (<real*>basis.means)[row]))
        for v in range(count):
            levels[v] = fnma(factor, load(coefficients + row * width + v * lanes), levels[v])
    for row in range(first, end):
        factor = splat(factor_of(basis, weights, row))
        for v in range(count):
            value = fma(factor, load(coefficients + row * width + v * lanes), levels[v])
            if basis.is_ordered[table]:
                if row > first:
                    levels[v] = value
                value = fma(splat((<real*>basis.values)[row]), linear[v], levels[v])
            store(out + row * width + v * lanes, value)


cdef void expand_tables(const TableBasis* basis, real* weights) noexcept nogil:
    cdef Py_ssize_t table, column, lanes = lanes_of(weights)
    for table in range(basis.tables):
        column = 0
        while column + 4 * lanes <= basis.width:
            expand_columns(basis, weights, table, column, 4)
            column += 4 * lanes
        while column < basis.width:
            expand_columns(basis, weights, table, column, 1)
            column += lanes
