"""The thread pool that every kernel shares.

The caller works too, and waits only for parts that another thread has claimed, so a helper that
the system leaves unscheduled costs nothing. Each worker starts on its own range of parts, which
keeps the same rows in the same core's cache from epoch to epoch, and then steals from the others.
The pool serves one caller at a time; any other runs its parts alone.
"""

import os

from cpython.pythread cimport (
    WAIT_LOCK,
    PyThread_acquire_lock,
    PyThread_release_lock,
    PyThread_type_lock,
)
from libc.stdint cimport uint64_t
from libcpp.atomic cimport atomic

cdef extern from "Python.h" nogil:
    PyThread_type_lock PyThread_allocate_lock()
    unsigned long PyThread_start_new_thread(void (*)(void*) noexcept nogil, void*)

cdef extern from "<thread>" nogil:
    void let_others_run "std::this_thread::yield"()

cdef enum:
    MAX_WORKERS = 64
    SPINS = 2000  # polls of the tickets between two yields: about a microsecond
    YIELDS = 200  # before an idle helper sleeps: enough to bridge the gap between two epochs
    FIELD = 24  # bits in each field of a ticket
    FIELD_MASK = (1 << FIELD) - 1

cdef cppclass Worker:
    # Workers allowed, end of range and next part, in one word so that one exchange claims a part.
    atomic[uint64_t] ticket
    atomic[int] asleep
    PyThread_type_lock wake_lock
    char cache_line[128]

cdef cppclass Pool:
    Worker workers[MAX_WORKERS]
    atomic[int] taken
    atomic[Py_ssize_t] unfinished
    Task task
    void* job
    int started

cdef Pool* pool
cdef int thread_limit = 1


def set_threads(int count):
    """Let a job use at most `count` threads."""
    global thread_limit
    thread_limit = max(1, min(count, MAX_WORKERS))


def reserve():
    """Keep the helpers idle until `release`, if this returns True: every job then runs alone."""
    return not pool.taken.exchange(1)


def release():
    pool.taken.store(0)


def _start_afresh():
    """A forked child has none of its parent's threads, and may see the pool in mid-job."""
    global pool
    pool = new Pool()
    pool.started = 1
    pool.taken.store(0)
    for index in range(MAX_WORKERS):
        pool.workers[index].ticket.store(0)
        pool.workers[index].asleep.store(0)


_start_afresh()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_afresh)


cdef int workers_for(Py_ssize_t parts) noexcept nogil:
    return max(1, min(parts, thread_limit))


cdef void run(Task task, void* job, Py_ssize_t parts, int workers) noexcept nogil:
    """Call task(job, part, worker) once for each part, with worker below `workers`."""
    cdef Py_ssize_t part
    cdef int index, spins = 0
    if workers == 1 or pool.taken.load() or pool.taken.exchange(1):
        for part in range(parts):
            task(job, part, 0)
        return

    while pool.started < workers and start_helper(pool.started):
        pool.started += 1
    pool.task = task
    pool.job = job
    pool.unfinished.store(parts)
    for index in range(workers):
        pool.workers[index].ticket.store(
            <uint64_t>workers << 2 * FIELD
            | <uint64_t>share(parts, workers, index + 1) << FIELD
            | <uint64_t>share(parts, workers, index)
        )
    for index in range(1, workers):
        if pool.workers[index].asleep.load() and pool.workers[index].asleep.exchange(0):
            PyThread_release_lock(pool.workers[index].wake_lock)
    work(0, workers)
    while pool.unfinished.load():
        spins += 1
        if spins % SPINS == 0:
            let_others_run()
    pool.taken.store(0)


cdef inline bint is_open(uint64_t ticket, int worker) noexcept nogil:
    return (
        <uint64_t>worker < ticket >> 2 * FIELD
        and ticket & FIELD_MASK < ticket >> FIELD & FIELD_MASK
    )


cdef void work(int worker, int workers) noexcept nogil:
    cdef atomic[uint64_t]* tickets
    cdef uint64_t ticket
    cdef int offset
    for offset in range(workers):
        tickets = &pool.workers[(worker + offset) % workers].ticket
        ticket = tickets.load()
        while is_open(ticket, worker):
            # The job cannot end while we hold a part, so task and job are safe to read.
            if tickets.compare_exchange_strong(ticket, ticket + 1):
                pool.task(pool.job, ticket & FIELD_MASK, worker)
                pool.unfinished.fetch_sub(1)
                ticket = tickets.load()


cdef bint start_helper(Py_ssize_t worker) noexcept nogil:
    cdef PyThread_type_lock wake_lock = pool.workers[worker].wake_lock
    if wake_lock == NULL:
        wake_lock = pool.workers[worker].wake_lock = PyThread_allocate_lock()
        if wake_lock == NULL:
            return False
        PyThread_acquire_lock(wake_lock, WAIT_LOCK)
    return PyThread_start_new_thread(serve, <void*>worker) != <unsigned long>-1


cdef void serve(void* argument) noexcept nogil:
    cdef int worker = <Py_ssize_t>argument
    cdef Worker* me = &pool.workers[worker]
    cdef uint64_t ticket
    cdef int idle = 0
    while True:
        ticket = me.ticket.load()
        if is_open(ticket, worker):
            work(worker, ticket >> 2 * FIELD)
            idle = 0
        elif idle < SPINS * YIELDS:
            idle += 1
            if idle % SPINS == 0:
                let_others_run()
        else:
            # Look once more after raising the flag, or a job posted just now would be missed.
            me.asleep.store(1)
            if not (is_open(me.ticket.load(), worker) and me.asleep.exchange(0)):
                PyThread_acquire_lock(me.wake_lock, WAIT_LOCK)
            idle = 0
