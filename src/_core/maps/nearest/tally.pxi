# The sum of the values that each unit wins, and their number.

cdef struct Tally:
    Matrix rows
    const cnp.npy_intp* winners
    double* sums
    double* counts  # for each weight; NULL on the first try, which assumes no missing values
    Py_ssize_t parts
    bint single


cdef inline void add_rows(
    const Tally* tally, const real* values, Py_ssize_t start, Py_ssize_t count, Py_ssize_t step
) noexcept nogil:
    cdef Py_ssize_t index, i, columns = tally.rows.columns
    cdef const real* row
    cdef const double* later
    cdef double* sums
    for index in range(tally.rows.rows):
        later = tally.sums + tally.winners[min(index + 1, tally.rows.rows - 1)] * columns + start
        row = values + index * tally.rows.row_step + start * step
        sums = tally.sums + tally.winners[index] * columns + start
        for i in range(count // DOUBLES if step == 1 else 0):
            prefetch(later + i * DOUBLES)
            store(sums + i * DOUBLES, load(sums + i * DOUBLES) + load_doubles(row + i * DOUBLES))
        if step == 1:
            sums, row = sums + count - count % DOUBLES, row + count - count % DOUBLES
        for i in range(DOUBLES - 1 if step == 1 else count):  # so that the compiler unrolls it
            if step == 1 and i >= count % DOUBLES:
                break
            sums[i] += row[i * step]


cdef void tally_columns(
    const Tally* tally, const real* values, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    cdef Py_ssize_t index, i, place, step = tally.rows.column_step
    cdef double value
    if tally.counts == NULL and step == 1:
        add_rows(tally, values, start, stop - start, 1)
    elif tally.counts == NULL:
        add_rows(tally, values, start, stop - start, step)
    else:
        for index in range(tally.rows.rows):
            place = tally.winners[index] * tally.rows.columns
            for i in range(start, stop):
                value = values[index * tally.rows.row_step + i * step]
                tally.sums[place + i] += value if value == value else 0
                tally.counts[place + i] += value == value


cdef void tally_part(void* job, Py_ssize_t part, int _worker) noexcept nogil:
    # Parts are columns, so each sum is taken in the rows' order whatever the thread count.
    cdef const Tally* tally = <Tally*>job
    cdef Py_ssize_t start = pool.share(tally.rows.columns, tally.parts, part)
    cdef Py_ssize_t stop = pool.share(tally.rows.columns, tally.parts, part + 1)
    if tally.single:
        tally_columns(tally, <float*>tally.rows.data, start, stop)
    else:
        tally_columns(tally, <double*>tally.rows.data, start, stop)


cdef object new_zeros(Py_ssize_t rows, Py_ssize_t columns, double** values):
    cdef cnp.npy_intp[2] shape = [rows, columns]
    zeros = cnp.PyArray_ZEROS(2, shape, cnp.NPY_DOUBLE, False)
    values[0] = <double*>cnp.PyArray_DATA(<cnp.ndarray>zeros)
    return zeros


def tally(rows, winners, Py_ssize_t units):
    cdef Tally job
    cdef int kind = kind_of(rows), gaps = 0
    job.rows = matrix_of(rows, kind, ANY, ANY)
    job.single = kind == cnp.NPY_FLOAT
    owned = np.array(winners)  # so that no other thread can change them once they are checked
    job.winners = <cnp.npy_intp*>vector_data(owned, cnp.NPY_INTP, job.rows.rows, False)
    cdef Py_ssize_t index, columns = job.rows.columns
    cdef double* hits
    sums, counts = new_zeros(units, columns, &job.sums), new_zeros(units, 1, &hits)
    for index in range(job.rows.rows):
        if not 0 <= job.winners[index] < units:
            raise ValueError(f"winners must be from 0 to {units - 1}")
        hits[job.winners[index]] += 1
    job.counts = NULL
    job.parts = pool.parts_for(<double>job.rows.rows * columns, columns // 256)
    with nogil:
        pool.run(tally_part, &job, job.parts, pool.workers_for(job.parts))
        for index in range(units * columns):
            gaps |= job.sums[index] != job.sums[index]
    if gaps:
        sums, counts = new_zeros(units, columns, &job.sums), new_zeros(units, columns, &job.counts)
        with nogil:
            pool.run(tally_part, &job, job.parts, pool.workers_for(job.parts))
    return sums, counts
