"""From the tokens of a formula to its syntax tree, and to the links of its chains."""
