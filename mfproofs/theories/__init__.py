"""Mathematics as data: statements in the claim language, each an axiom with its source or proved from earlier ones."""
