# A batch update: each unit goes to the mean of the rows, weighted by its share of their winners.
#
# A few inputs at a time are laid out as [grid row, input, grid column], and stay in cache. Each
# term of the neighbourhood is then one product along the rows and one down the columns, with
# matrices in which each row is the one above it, moved along by one.

cdef enum:
    PLANES = 8  # inputs at a time


cdef struct BatchUpdate:
    Matrix codebook, sums, counts, down
    const double* across
    Py_ssize_t height, width, parts
    bint single
    double* shared_counts  # one count for each unit, if no value is missing; else NULL
    double* scratch
    Py_ssize_t block  # a quarter of each worker's scratch
    Watch watch


cdef void sum_over_neighbors(
    const BatchUpdate* job, double* out, const Matrix* totals, Py_ssize_t first, Py_ssize_t planes,
    double* scratch,
) noexcept nogil:
    """For some columns of `totals`, each unit's sum over all units, times their shares."""
    cdef Py_ssize_t term, y, width = job.width, line = planes * width
    cdef double* spread = scratch + job.block
    cdef const double* shares
    cdef Product along, down
    along = Product(planes, width, width, width, width, 1, -1, False)
    down = Product(job.height, line, job.height, line, 1, -1, line, False)
    for y in range(job.height):
        copy_transposed(
            scratch + y * line, width,
            <const double*>totals.data + y * width * totals.row_step + first * totals.column_step,
            totals.row_step, totals.column_step, width, planes,
        )
    for term in range(job.down.rows):
        for y in range(job.height):
            shares = job.across + (2 * term + y % 2) * (2 * width - 1) + width - 1
            multiply(spread + y * line, scratch + y * line, shares, <const double*>NULL, &along)
        shares = <const double*>job.down.data + term * job.down.columns + job.height - 1
        down.add = term > 0
        multiply(out, shares, spread, <const double*>NULL, &down)


cdef inline void divide_line(
    real* out, Py_ssize_t step, const double* sums, const double* counts, Py_ssize_t width
) noexcept nogil:
    """Write sums / counts for one grid row, leaving the weights whose count is not positive."""
    cdef Py_ssize_t v, x, lanes = lanes_of(sums)
    cdef vec[double] count, zero = splat(<double>0)
    cdef double means[MAX_LANES]
    cdef unsigned long long reached
    cdef int used
    for v in range(ceil_div(width, lanes)):
        used = min(lanes, width - v * lanes)
        count = load_up_to(counts + v * lanes, used)
        reached = bits_of(count > zero)
        store(&means[0], load_up_to(sums + v * lanes, used) / count)
        if step == 1 and reached == (1 << lanes) - 1:
            for x in range(lanes):
                out[v * lanes + x] = <real>means[x]
        else:
            for x in range(used):
                if reached >> x & 1:
                    out[(v * lanes + x) * step] = <real>means[x]


cdef void divide(
    const BatchUpdate* job, real* weights, const double* sums, const double* counts,
    Py_ssize_t planes,
) noexcept nogil:
    cdef Py_ssize_t y, plane, width = job.width, step = job.codebook.row_step
    for y in range(job.height):
        for plane in range(planes):
            divide_line(
                weights + plane * job.codebook.column_step + y * width * step, step, sums, counts,
                width,
            )
            sums += width
            if job.shared_counts == NULL or plane == planes - 1:
                counts += width


cdef void average_part(void* batch, Py_ssize_t part, int worker) noexcept nogil:
    cdef BatchUpdate* job = <BatchUpdate*>batch
    cdef Py_ssize_t chunk, first, planes, inputs = job.codebook.columns
    cdef Py_ssize_t chunks = ceil_div(inputs, PLANES)
    cdef double* sums = job.scratch + 4 * worker * job.block
    cdef double* counts = sums + job.block if job.shared_counts == NULL else job.shared_counts
    for chunk in range(
        pool.share(chunks, job.parts, part), pool.share(chunks, job.parts, part + 1)
    ):
        if interrupted(&job.watch, worker, PLANES * work_for_input(job)):
            return
        first = chunk * PLANES
        planes = min(<Py_ssize_t>PLANES, inputs - first)
        sum_over_neighbors(job, sums, &job.sums, first, planes, sums + 2 * job.block)
        if job.shared_counts == NULL:
            sum_over_neighbors(job, counts, &job.counts, first, planes, sums + 2 * job.block)
        first *= job.codebook.column_step
        if job.single:
            divide(job, <float*>job.codebook.data + first, sums, counts, planes)
        else:
            divide(job, <double*>job.codebook.data + first, sums, counts, planes)


cdef inline double work_for_input(const BatchUpdate* job) noexcept nogil:
    return job.codebook.rows * (8.0 * job.down.rows * (job.height + job.width) / BYTES + 8)


def average(codebook, sums, counts, down, across):
    cdef BatchUpdate job
    cdef int kind = kind_of(codebook)
    job.codebook, job.single = writable(codebook, kind), kind == cnp.NPY_FLOAT
    cdef Py_ssize_t units = job.codebook.rows, inputs = job.codebook.columns
    job.sums = matrix_of(sums, cnp.NPY_DOUBLE, units, inputs)
    job.counts = matrix_of(counts, cnp.NPY_DOUBLE, units, ANY)
    if job.counts.columns not in (1, inputs):
        raise ValueError(f"expected 1 or {inputs} columns of counts, got {job.counts.columns}")
    down, across = np.ascontiguousarray(down), np.ascontiguousarray(across)
    job.down = matrix_of(down, cnp.NPY_DOUBLE, ANY, ANY)
    cdef Matrix sideways = matrix_of(across, cnp.NPY_DOUBLE, 2 * job.down.rows, ANY)
    job.across = <const double*>sideways.data
    job.height, job.width = (job.down.columns + 1) // 2, (sideways.columns + 1) // 2
    if not (0 < units == int(job.height) * job.width and job.down.columns & sideways.columns & 1):
        raise ValueError(f"the grid does not have {units} units")
    if not (job.down.rows and inputs):
        return

    job.parts = pool.parts_for(inputs * work_for_input(&job), ceil_div(inputs, PLANES))
    cdef int workers = pool.workers_for(job.parts)
    job.block = round_up(units * min(<Py_ssize_t>PLANES, inputs), MAX_LANES)
    cdef Memory scratch = Memory((4 * int(workers) * job.block + units) * sizeof(double))
    job.scratch = <double*>scratch.start
    job.shared_counts = job.scratch + 4 * workers * job.block if job.counts.columns == 1 else NULL
    job.watch = Watch(0, False)
    with nogil:
        if job.shared_counts != NULL:
            sum_over_neighbors(&job, job.shared_counts, &job.counts, 0, 1, job.scratch)
        pool.run(average_part, &job, job.parts, workers)
    pass_on(&job.watch)
