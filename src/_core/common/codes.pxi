# Python asks for an operation, a loss, a rule or a metric by name. Its number is the compiled
# module's own.


cdef dict codes_by_name(object codes):
    """Of a `cpdef enum`, by its members' names in lower case."""
    return {code.name.lower(): int(code) for code in codes}
