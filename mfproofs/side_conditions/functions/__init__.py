"""Which statements about functions and sums to use on a term. Nothing here is believed: the kernel checks each use."""
