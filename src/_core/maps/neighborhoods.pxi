# The neighbourhoods that `Form` names in plan/maps.py.
#
# A unit's "pull" is the fraction of the way that it moves towards a row: the learning rate times
# the neighbourhood function. That function is built from one profile along each axis of the grid.

from encogpy.plan.maps import Form

cpdef enum _FormCode:
    BUBBLE, GAUSSIAN, MEXICAN_HAT, SQUARE, TRIANGLE

# The keys are the very objects that callers pass, which a dictionary finds fastest.
cdef dict form_codes = {
    Form(name): code for name, code in codes_by_name(_FormCode).items()
}


cdef int form_named(object name) except -1:
    try:
        return form_codes[name]
    except KeyError:
        raise ValueError(f"{name!r} is not a valid Form") from None


cdef struct Lattice:
    Py_ssize_t height, width
    const void* down
    const void* across
    int form
    bint by_columns


cdef object describe_lattice(
    Lattice* grid, object codebook, object down, object across, object form, bint by_columns
):
    """Fill in `grid`. Returns the arrays that it points into, which the caller must keep."""
    cdef int kind = kind_of(codebook)
    down = np.ascontiguousarray(down, codebook.dtype)
    across = np.ascontiguousarray(across, codebook.dtype)
    cdef Matrix table = matrix_of(across, kind, 3, ANY)
    grid.height, grid.width = (len(down) + 1) // 2, (table.columns + 1) // 2
    if not 0 < len(codebook) == int(grid.height) * grid.width or table.columns % 2 == 0:
        raise ValueError(f"the grid does not have {len(codebook)} units")
    grid.down, grid.across = vector_data(down, kind, 2 * grid.height - 1, False), table.data
    grid.form, grid.by_columns = form_named(form), by_columns
    return down, across


cdef Py_ssize_t axes_values(const Lattice* grid) noexcept nogil:
    """The scratch that `set_pulls` needs."""
    return (grid.height + 2) * grid.width + grid.height + 4 * MAX_LANES


cdef inline void profile(
    real* out, const real* squares, Py_ssize_t count, double radius, int form
) noexcept nogil:
    """Along one axis of the grid: that axis's factor, or for a bubble the squared distances."""
    cdef Py_ssize_t v, lanes = lanes_of(out)
    cdef vec[real] x, factor = splat(<real>(-0.5 / max(radius * radius, 1e-20)))
    cdef vec[real] zero = splat(<real>0)
    for v in range(ceil_div(count, lanes)):
        x = load_first(squares + v * lanes, min(lanes, count - v * lanes))
        if form == GAUSSIAN or form == MEXICAN_HAT:
            # A floor on the exponent keeps the products from being denormal, which is slow.
            x = exp(larger(x * factor, splat(<real>(-30 if real is float else -100))), <real>1)
        elif form == SQUARE:
            x = select(roots(x) < splat(<real>radius), splat(<real>1), zero)
        elif form == TRIANGLE:
            x = larger(splat(<real>radius) - roots(x), zero)
        store(out + v * lanes, x)


cdef inline void set_pulls_by(
    int form, const Lattice* grid, real* pulls, real* axes, Py_ssize_t winner, double rate,
    double radius,
) noexcept nogil:
    cdef Py_ssize_t height = grid.height, width = grid.width, lanes = lanes_of(pulls), y, v, odd
    cdef Py_ssize_t row = winner % height if grid.by_columns else winner // width
    cdef Py_ssize_t column = winner // height if grid.by_columns else winner % width
    cdef Py_ssize_t span = 2 * width - 1, padded = round_up(width, lanes)
    cdef const real* heights = <const real*>grid.down + height - 1 - row
    cdef const real* across[2]  # hexagonal rows are staggered: the winner's parity, then the other
    across[0] = <const real*>grid.across + span + width - 1 - column
    across[1] = across[0] + span * (1 - 2 * (row % 2))
    cdef real* down = axes + 2 * padded
    cdef real* out = down + round_up(height, lanes) if grid.by_columns else pulls
    cdef vec[real] h, vertical, square, zero = splat(<real>0), one = splat(<real>1)
    cdef vec[real] radius_squared = splat(<real>(radius * radius))
    cdef vec[real] inverse = splat(<real>(1 / max(radius * radius, 1e-20)))
    # A pull below this is lost in rounding. Making it zero lets whole tiles skip their update.
    cdef vec[real] negligible = splat(<real>(1e-9 if real is float else 1e-18))
    if form == MEXICAN_HAT:
        negligible = negligible * splat(<real>0.01)
    profile(down, heights, height, radius, form)
    profile(axes, across[0], width, radius, form)
    if height > 1:
        profile(axes + padded, across[1], width, radius, form)
    for y in range(height):
        vertical, odd = splat(<real>down[y]), (y ^ row) & 1
        for v in range(padded // lanes):
            h = load(axes + odd * padded + v * lanes)
            if form == BUBBLE:
                h = select(h + vertical <= radius_squared, one, zero)
            else:
                h = h * vertical
                h = select(h > negligible, h, zero)
            if form == MEXICAN_HAT:
                square = load_first(across[odd] + v * lanes, min(lanes, width - v * lanes))
                h = h * fnma(square + splat(<real>heights[y]), inverse, one)
            # Lanes past the end of this grid row are overwritten by the next.
            store(out + y * width + v * lanes, h * splat(<real>rate))
    if grid.by_columns:
        copy_transposed(pulls, height, <const real*>out, width, 1, height, width)


cdef void set_pulls(
    const Lattice* grid, real* pulls, real* axes, Py_ssize_t winner, double rate, double radius
) noexcept nogil:
    """Write each unit's pull. Up to one vector past the last unit is overwritten too."""
    if grid.form == GAUSSIAN:
        set_pulls_by(GAUSSIAN, grid, pulls, axes, winner, rate, radius)
    else:
        set_pulls_by(grid.form, grid, pulls, axes, winner, rate, radius)


cdef inline vec[real] moved(vec[real] w, vec[real] pull, vec[real] gap, real _) noexcept nogil:
    """w + pull * gap, rounding the product first as numpy does, so that both give the same ties."""
    return w + fma(pull, gap, splat(<real>0))
