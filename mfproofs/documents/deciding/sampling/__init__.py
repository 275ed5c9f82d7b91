"""Claims evaluated in floats, to choose what goes to the provers. No proof or counterexample rests on them."""
