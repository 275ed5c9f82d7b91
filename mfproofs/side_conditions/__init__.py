"""The prover of side conditions, which says how the kernel can show each one that it grants. It is not trusted."""
