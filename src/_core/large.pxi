# Products with a matrix that is too large for the caches. They are taken a few of its rows at a
# time, and are shared among the threads unless those are already at work on other rows of data.

cdef enum:
    LARGE_BYTES = 400_000  # a matrix of this size takes some microseconds to read
    # Weights that learn pass between the cores' caches at each step, which costs more than a
    # second thread saves until they are too many to stay there.
    LARGE_LEARNING_BYTES = 4_000_000
    PANEL_DEPTH = 128  # of its rows at a time, so that the part of a panel stays in the first cache
    ROW_DEPTH = 32  # and for a single row, so that the processor can follow each of them
    SHARE = 32  # units for each thread, at least

cdef struct Shared:
    void* out
    const void* scalars
    const void* vectors
    const void* offsets
    const Product* shape
    Py_ssize_t item, parts
    bint learns


cdef void multiply_part(const Shared* job, Py_ssize_t part, real* out) noexcept nogil:
    """Some of the rows or, if there is only one, some of its columns."""
    cdef const real* scalars = <const real*>job.scalars
    cdef const real* vectors = <const real*>job.vectors
    cdef const real* offsets = <const real*>job.offsets
    cdef Product shape = job.shape[0]
    cdef Py_ssize_t start, end, left = shape.depth, lanes = lanes_of(out), most = left
    if shape.rows == 1:
        end = ceil_div(shape.columns, lanes)
        start = lanes * pool.share(end, job.parts, part)
        shape.columns = min(shape.columns, lanes * pool.share(end, job.parts, part + 1)) - start
        out += start
        vectors += start
        most = ROW_DEPTH
    else:
        start = pool.share(shape.rows, job.parts, part)
        shape.rows = pool.share(shape.rows, job.parts, part + 1) - start
        out += start * shape.out_row
        scalars += start * shape.scalar_row
        if offsets != NULL:
            offsets += start
        if shape.scalar_step != 1:
            most = PANEL_DEPTH
    while left:
        shape.depth = next_block(left, most)
        multiply(out, scalars, vectors, offsets, &shape)
        left -= shape.depth
        scalars += shape.depth * shape.scalar_step
        vectors += shape.depth * shape.vector_step
        offsets = NULL
        shape.add = True


cdef void multiply_task(void* task, Py_ssize_t part, int _worker) noexcept nogil:
    cdef const Shared* job = <const Shared*>task
    cdef unsigned mode = flush_denormals() if job.learns else 0  # as the calling thread does
    if job.item == 4:
        multiply_part(job, part, <float*>job.out)
    else:
        multiply_part(job, part, <double*>job.out)
    if job.learns:
        restore_mode(mode)


cdef inline bint is_large(Py_ssize_t weights, const real* _) noexcept nogil:
    return weights * sizeof(real) >= LARGE_BYTES


cdef inline void multiply_weights(
    real* out, const real* scalars, const real* vectors, const real* offsets,
    const Product* shape, Py_ssize_t weights, bint learns,
) noexcept nogil:
    """`multiply`, where one of the three matrices is part of one that holds so many weights."""
    cdef Shared job
    if not is_large(weights, out):
        multiply(out, scalars, vectors, offsets, shape)
        return
    # Each sum is taken in the same order wherever the cuts fall, so they may follow the threads.
    cdef int parts = pool.workers_for((shape.columns if shape.rows == 1 else shape.rows) // SHARE)
    if learns and weights * sizeof(real) < LARGE_LEARNING_BYTES:
        parts = 1
    job = Shared(out, scalars, vectors, offsets, shape, sizeof(real), parts, learns)
    pool.run(multiply_task, &job, parts, parts)
