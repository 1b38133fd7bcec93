"""Time encogpy beside other ways of doing the same job.

A `Job` names its shapes, its contestants and its targets. The runner turns each `Case` into a
`Result`, using the timer, and the report prints the results. `jobs.JOBS` lists the jobs.
"""
