"""Where a trainer's rows are: in memory, on disk or on a cluster."""
