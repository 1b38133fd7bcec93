ctypedef void (*Task)(void* job, Py_ssize_t part, int worker) noexcept nogil

cdef int workers_for(Py_ssize_t parts) noexcept nogil
cdef void run(Task task, void* job, Py_ssize_t parts, int workers) noexcept nogil


cdef inline Py_ssize_t share(Py_ssize_t count, Py_ssize_t parts, Py_ssize_t part) noexcept nogil:
    """Where a part starts when `count` items are split evenly."""
    return count * part // parts


cdef inline Py_ssize_t parts_for(double work, Py_ssize_t most) noexcept nogil:
    """How many parts to cut a job into: a power of two that depends on the job's size alone.

    `work` counts vector operations. A part of 30,000 lasts some microseconds, ten times what it
    costs to hand it to another thread.
    """
    cdef Py_ssize_t parts = 1
    while parts < 64 and 2 * parts <= most and 2 * parts * 30000 <= work:
        parts *= 2
    return parts
