"""Checking a whole paper: running its steps, keeping their answers, and showing what came of them."""
