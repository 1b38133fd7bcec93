"""The peers for associative memories, and the jobs on those other than Hopfield's."""
