"""Guesses and small operations on trees that the provers and the refuters share. Nothing here is trusted."""
