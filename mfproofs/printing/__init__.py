"""Trees as a reader wants them: short forms, LaTeX and SymPy. Nothing here is trusted."""
