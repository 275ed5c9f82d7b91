"""The claim language: its tree, its functions, reading, printing, and evaluation at a point."""
