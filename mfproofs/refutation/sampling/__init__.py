"""Points that meet a problem's hypotheses, in floats and in bulk. Nothing here is trusted."""
