"""Reading TeX without running it: tokens, macros, and the structure that they spell."""
