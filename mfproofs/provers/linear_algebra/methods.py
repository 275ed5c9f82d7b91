"""The methods for whole matrices, in the order in which they are tried. Each returns at once on any other goal."""

from mfproofs.provers.linear_algebra import contractions, identities, inequalities, norms, ranks, rewriting
from mfproofs.provers.search import Method

METHODS = (
    Method("a common inverse", identities.by_common_factor, share=0.7),
    Method("matrix algebra", identities.by_words, share=0.9),
    Method("block by block", identities.by_blocks, share=0.8),
    Method("a formula for a function of a matrix", rewriting.by_formula, share=0.6),
    Method("the assumed bounds on products of matrices", inequalities.by_facts, share=0.5),
    Method("eigenvalues and the semidefinite order", inequalities.by_spectra, share=0.7),
    Method("ranks", ranks.by_ranks, share=0.6),
    Method("p-norms", norms.by_norms, share=0.5),
    Method("simpler products of matrices", rewriting.by_simpler_sums, share=0.5),
)

FIRST = (Method("both ends of a spectrum", contractions.by_both_ends, share=0.8),)
"""Those for claims of one shape, on which the methods for hypotheses would spend much."""

LATER = (
    Method("the least eigenvalue", inequalities.by_least_eigenvalue, share=0.8),
    Method("quadratic forms", inequalities.by_forms, share=0.5),
)
"""Those for goals that the normal form and the rules of signs often settle sooner."""
