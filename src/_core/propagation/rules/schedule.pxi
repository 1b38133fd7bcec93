# The learning rate's schedule: a straight warm-up, and then half a cosine.

from libc.math cimport M_PI
from libc.math cimport cos as cosine

cdef struct Schedule:
    double steps, warmup_steps  # no steps at all for a constant rate
    double final


cdef Schedule read_schedule(object schedule, double steps_per_epoch) except *:
    if schedule is None:
        return Schedule(0, 0, 1)
    cdef double epochs = schedule.epochs, warmup = schedule.warmup
    return Schedule(epochs * steps_per_epoch, warmup * steps_per_epoch, schedule.final)


cdef inline double rate_factor(const Schedule* schedule, double step) noexcept nogil:
    if step >= schedule.steps:
        return schedule.final
    if step < schedule.warmup_steps:
        return min(1, (step + 1) / schedule.warmup_steps)
    cdef double progress = (step - schedule.warmup_steps) / (schedule.steps - schedule.warmup_steps)
    return schedule.final + (1 - schedule.final) * (1 + cosine(M_PI * progress)) / 2
