"""``encogpy benchmark``."""

from encogpy.cli.options import Flag, Repeated

_KERNELS = ("rprop", "predict", "row", "online", "elman", "hopfield", "nearest", "map_batch")


def benchmark(
    *,
    job: Repeated = (),
    shape: Repeated = (),
    precision: Repeated = (),
    quick: Flag = False,
    json: Flag = False,
) -> None:
    """Compare the compiled kernels with the numpy backend on this machine.

    Repeat an option to give several values. OMP_NUM_THREADS sets the number of threads for both.

    Parameters
    ----------
    job
        Time this job in place of the main kernels, such as rprop, levenberg, trainers or files.
    shape
        Rows and layer widths to time in place of the usual ones, such as 384x8-12-2.
    precision
        Time only float32 or float64.
    quick
        Time only the smallest shape of each job.
    json
        Print one JSON object in place of the tables.
    """
    # Imported here so that the other commands start without them.
    from encogpy.benchmark.cases import select_cases
    from encogpy.benchmark.machine import describe_machine
    from encogpy.benchmark.report import print_report, to_json
    from encogpy.benchmark.runner import measure
    from encogpy.benchmark.timer import Timer

    machine = describe_machine()
    cases = select_cases(
        threads=machine.threads,
        jobs=job or (() if shape else _KERNELS),
        shapes=shape,
        precisions=precision,
        quick=quick,
    )
    results = (measure(case, machine, Timer(seconds=0.06, rounds=3)) for case in cases)
    if json:
        print(to_json(machine, list(results)))
    else:
        print_report(machine, results)
