# Ctrl-C in jobs that Python cannot cut into short calls.

cdef extern from "Python.h":
    int run_signal_handlers "PyErr_CheckSignals"()

cdef extern from *:
    ctypedef int shared_flag "volatile int"

cdef struct Watch:
    double work  # since the last look
    shared_flag raised


cdef inline bint interrupted(Watch* watch, int worker, double work) noexcept nogil:
    """Whether to give up. The calling thread looks for a signal every so often."""
    if worker == 0 and not watch.raised:
        watch.work += work
        if watch.work > 1e8:
            watch.work = 0
            with gil:
                watch.raised = run_signal_handlers() != 0
    return watch.raised


cdef inline int pass_on(const Watch* watch) except -1:
    """Raise the exception that a signal handler left behind."""
    return -1 if watch.raised else 0
