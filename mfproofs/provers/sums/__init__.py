"""Relations between sums, products and extremes of symbolic size."""
