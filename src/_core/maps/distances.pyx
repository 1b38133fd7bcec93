"""Distances from rows to units, by any metric.

The interface is documented on its twin, encogpy.backends.numpy.distances.

The vector lanes hold inputs, so the codebook is read in place, and even one row needs no set-up.
"""

import numpy as np

from libc.math cimport INFINITY, sqrt

cimport encogpy._core.pool as pool
from simd cimport (
    MAX_LANES, ceil_div, fma, fnma, index_of_least, lanes_of, larger, load, load_first, magnitude,
    real, round_up, select, splat, store, store_first, total, totals, transpose, vec,
)

include "../common/arrays.pxi"
include "../common/codes.pxi"
include "../common/copies.pxi"
include "metrics.pxi"


cdef struct DistanceJob:
    Matrix codebook, rows
    int metric
    bint single
    Py_ssize_t parts, scratch_size
    char* scratch
    cnp.npy_intp* winners  # if NULL, the job writes `distances` instead
    void* distances


cdef inline void score_units(
    const Matrix* codebook, const real* row, real* scores, int metric
) noexcept nogil:
    cdef Py_ssize_t group, v, i, lanes = lanes_of(row), inputs = codebook.columns
    cdef Py_ssize_t whole = (inputs - 1) // lanes * lanes
    cdef const real* points[MAX_LANES]
    cdef vec[real] sums[MAX_LANES]
    cdef vec[real] squares[MAX_LANES]
    cdef vec[real] x, w, zero = splat(<real>0), tail = load_first(row + whole, inputs - whole)
    cdef real length = length_of(row, inputs) if metric == COSINE else 0
    cdef real spare[MAX_LANES]
    cdef int u
    if metric == EXCESS:  # the lanes past the last input must never be the largest
        for i in range(lanes):
            spare[i] = row[whole + i] if whole + i < inputs else -INFINITY
        tail = load(&spare[0])
    for group in range(ceil_div(codebook.rows, lanes)):
        for u in range(lanes):
            i = min(group * lanes + u, codebook.rows - 1)
            points[u] = <const real*>codebook.data + i * codebook.row_step
            w = load_first(points[u] + whole, inputs - whole)
            sums[u] = tail - w if metric == EXCESS else with_term(metric, zero, tail, w, length)
            squares[u] = w * w
        for v in range(whole // lanes):
            x = load(row + v * lanes)
            for u in range(lanes):
                w = load(points[u] + v * lanes)
                sums[u] = with_term(metric, sums[u], x, w, length)
                if metric == COSINE:
                    squares[u] = fma(w, w, squares[u])
        if takes_maximum(metric):
            transpose(&sums[0])
            x = sums[0]
            for u in range(1, lanes):
                x = larger(x, sums[u])
        else:
            x = totals(&sums[0])
        if metric == COSINE:
            x = cosine(x, totals(&squares[0]), length)
        store(scores + group * lanes, x)


cdef void measure_row(const DistanceJob* job, Py_ssize_t index, real* scores) noexcept nogil:
    cdef const real* row = <const real*>job.rows.data + index * job.rows.row_step
    cdef Py_ssize_t v, winner, units = job.codebook.rows, lanes = lanes_of(row)
    cdef Py_ssize_t padded = round_up(units, lanes), inputs = job.codebook.columns
    cdef vec[real] x, faults = splat(<real>0)
    # Passing each metric as a constant gives it a loop of its own, with no branch inside.
    if job.metric == EUCLIDEAN:
        score_units(&job.codebook, row, scores, EUCLIDEAN)
    elif job.metric == MANHATTAN:
        score_units(&job.codebook, row, scores, MANHATTAN)
    elif job.metric == COSINE:
        score_units(&job.codebook, row, scores, COSINE)
    elif job.metric == CHEBYSHEV:
        score_units(&job.codebook, row, scores, CHEBYSHEV)
    elif job.metric == EXCESS:
        score_units(&job.codebook, row, scores, EXCESS)
    else:
        score_units(&job.codebook, row, scores, PRODUCT)
    if job.winners == NULL:
        for v in range(padded // lanes):
            x = load(scores + v * lanes)
            store_up_to(
                <real*>job.distances + index * units + v * lanes,
                roots(x) if job.metric == EUCLIDEAN else x, min(lanes, units - v * lanes),
            )
        return
    for v in range(padded // lanes):
        faults = fma(load(scores + v * lanes), splat(<real>0), faults)
    fill(scores + units, <real>INFINITY, padded - units)
    winner = min(index_of_least(<const real*>scores, padded), units - 1)
    if total(faults) != 0 or not is_finite(row, inputs):
        winner = -1
    elif is_close_call(job.metric, <const real*>scores, padded, winner, inputs):
        winner = -1
    job.winners[index] = winner


cdef void measure_part(void* shared, Py_ssize_t part, int worker) noexcept nogil:
    cdef const DistanceJob* job = <DistanceJob*>shared
    cdef char* scratch = job.scratch + worker * job.scratch_size
    cdef Py_ssize_t index, rows = job.rows.rows
    for index in range(pool.share(rows, job.parts, part), pool.share(rows, job.parts, part + 1)):
        if job.single:
            measure_row(job, index, <float*>scratch)
        else:
            measure_row(job, index, <double*>scratch)


cdef int run(DistanceJob* job, object codebook, int kind, object metric) except -1:
    """Finish and run a job whose rows, and winners or distances, the caller has set."""
    job.metric = metric_named(metric)
    job.codebook = matrix_of(codebook, kind, ANY, job.rows.columns)
    if job.codebook.column_step != 1:
        codebook = np.ascontiguousarray(codebook)
        job.codebook = matrix_of(codebook, kind, ANY, ANY)
    if not (job.codebook.rows and job.codebook.columns):
        raise ValueError("the codebook is empty")
    job.single = kind == cnp.NPY_FLOAT
    cdef double work = <double>job.rows.rows * job.codebook.rows * (job.rows.columns / 4.0 + 4)
    job.parts = pool.parts_for(work, job.rows.rows)
    cdef int workers = pool.workers_for(job.parts)
    job.scratch_size = 8 * round_up(job.codebook.rows, MAX_LANES)
    cdef Memory scratch = Memory(int(workers) * job.scratch_size)
    job.scratch = scratch.start
    with nogil:
        pool.run(measure_part, job, job.parts, workers)
    return 0


def measure(codebook, rows, metric):
    cdef DistanceJob job
    cdef int kind = kind_of(codebook)
    rows = np.ascontiguousarray(rows)
    job.rows = matrix_of(rows, kind, ANY, ANY)
    codebook = codebook.view()  # so that no other thread can change its shape
    distances = new_matrix(kind, job.rows.rows, matrix_of(codebook, kind, ANY, ANY).rows)
    job.distances = cnp.PyArray_DATA(<cnp.ndarray>distances)
    job.winners = NULL
    run(&job, codebook, kind, metric)
    return distances


def closest(codebook, rows, metric):
    cdef DistanceJob job
    cdef int kind = kind_of(codebook)
    rows = np.ascontiguousarray(rows)
    job.rows = matrix_of(rows, kind, ANY, ANY)
    winners = np.empty(job.rows.rows, np.intp)
    job.winners = <cnp.npy_intp*>cnp.PyArray_DATA(<cnp.ndarray>winners)
    run(&job, codebook, kind, metric)
    return winners


def closest_to_row(codebook, row, metric):
    cdef DistanceJob job
    cdef cnp.npy_intp winner = -1
    cdef int kind = kind_of(codebook)
    cdef Py_ssize_t inputs = matrix_of(codebook, kind, ANY, ANY).columns
    if is_plain_row(row, kind, inputs):
        job.rows = Matrix(cnp.PyArray_DATA(<cnp.ndarray>row), 1, inputs, inputs, 1)
        job.winners = &winner
        run(&job, codebook, kind, metric)
    return winner
