"""The methods, in the order in which they are tried.

The first few take up only the goals that they were made for, on which they are quicker than the general ones. After
those come the methods that lose nothing, then the cheap, then the expensive.
"""

from mfproofs.provers import definite, induction, limits, matrices, structure
from mfproofs.provers.algebraic import prover as algebraic
from mfproofs.provers.context import (
    assumed_bounds,
    congruence,
    instantiation,
    naming,
    outer_terms,
    range_ends,
    ranges,
    recurrences,
)
from mfproofs.provers.estimates import prover as estimates
from mfproofs.provers.extremes import bounds, tuning, values, witnesses
from mfproofs.provers.inequalities import prover as inequalities
from mfproofs.provers.integrals import methods as integrals
from mfproofs.provers.linear_algebra import methods as linear_algebra
from mfproofs.provers.measures import events, grouping, powers, supports
from mfproofs.provers.measures import prover as measures
from mfproofs.provers.optimisation import optimality, stochastic, summing, unrolling
from mfproofs.provers.optimisation import prover as optimisation
from mfproofs.provers.search import Method
from mfproofs.provers.series import bounds as series_bounds
from mfproofs.provers.series import peeling
from mfproofs.provers.series import prover as series
from mfproofs.provers.sums import choices, outer, scalars, side_facts, splitting, step_sizes, termwise

IMMEDIATE = (
    Method("normal form and sign rules", structure.at_once, share=0.9),
    Method("one part at a time", structure.connectives, decisive=True),
)

_DIFFERENCES = Method(algebraic.NAME, algebraic.in_several_variables, share=1)
_WITH_HYPOTHESES = (
    Method(unrolling.DISTANT, unrolling.between_distant_steps, share=0.6),
    Method(instantiation.RECURRENCES, instantiation.by_recurrences, share=0.9),
    Method(optimisation.COMBINATION, optimisation.with_unknowns, share=0.9),
    Method("a distance of 0", optimisation.by_zero_length, share=0.6),
    Method("the definition of a property", optimisation.by_definition, share=0.9),
    Method(optimality.OPTIMALITY, optimality.by_optimality, share=0.9),
    Method(summing.AVERAGING, summing.by_averaging, share=0.9),
    Method(summing.SUMMING, summing.by_summing, share=0.8),
    Method(induction.UNROLLING, unrolling.by_unrolling, share=0.8),
    Method(optimisation.CONSTANTS, optimisation.by_constants, share=0.9),
    Method("the parameters alone", optimisation.by_parameters_alone, share=0.7),
)

_IN_THE_MEAN = (
    Method(unrolling.IN_THE_MEAN, unrolling.by_steps_in_the_mean, share=0.8),
    Method(stochastic.STOCHASTIC, stochastic.by_combination_in_the_mean, share=0.8),
)
_EVENTS = (
    Method(events.IMPLYING, events.by_implication, share=0.6),
    Method(events.NAME, events.by_events, share=0.6),
)
_MEANS = (
    Method(grouping.NAME, grouping.by_grouping, share=0.9),
    Method("the sign of a mean", powers.by_signs_of_means, share=0.5),
    Method(powers.NAME, powers.by_powers_of_means, share=0.7),
    Method(events.EXTREMES, events.by_largest_mean, share=0.8),
    Method(measures.NAME, measures.by_means, share=0.9),
)

_EXTREMES = (
    Method("a name for what is assumed to exist", witnesses.by_choice, decisive=True),
    Method("a member of a set", witnesses.by_member, decisive=True),
    Method("the value of an extreme", values.by_solving, share=0.9),
    Method("a given optimiser", values.by_given_point, share=0.7),
    Method("objectives in one order", values.by_same_order, share=0.7),
    Method("a contradiction in an extreme", values.by_nonexistence, share=0.9),
    Method(bounds.NAME, bounds.by_bounds, share=0.9),
    Method(tuning.NAME, tuning.by_best_instance, share=0.7),
    Method(witnesses.WITNESS, witnesses.by_witness, share=0.8),
    Method("a contradiction far out", witnesses.by_escape, share=0.7),
)

METHODS = (
    *integrals.BY_VALUE,
    *integrals.BY_COMPARISON,
    Method("the value of a series", series.by_value, share=0.8),
    Method(series.TESTS, series.by_tests, share=0.8),
    Method(peeling.ALIGNING, peeling.by_aligning, share=0.5),
    Method("the value of a series in a bound", series.by_value_in_a_bound, share=0.3),
    *series_bounds.COMPARISONS,
    Method(step_sizes.NAME, step_sizes.by_known_bounds, share=0.8),
    *linear_algebra.FIRST,
    Method(supports.NAME, supports.by_supports, share=0.9),
    *_IN_THE_MEAN,
    *_MEANS,
    *_EVENTS,
    *_WITH_HYPOTHESES,
    Method("linearity and monotonicity", measures.by_integrals, share=0.5),
    Method("partial sums", series_bounds.by_partial_sums, share=0.6),
    Method(series_bounds.PEELING, series_bounds.by_peeling, share=0.7),
    *_EXTREMES,
    Method("member by member", choices.by_shared_test, share=0.6),
    Method("a choice before its function", choices.by_outer_choice, share=0.6),
    *linear_algebra.METHODS,
    Method("definite matrices", definite.by_slack, share=0.6),
    Method("both values of a choice between sums", outer.by_both_values, share=0.9),
    Method("clearing a sum from a denominator", outer.by_denominator, share=0.8),
    Method("squaring a root of sums", outer.by_squaring, share=0.7),
    Method("undoing a function around all sums", outer.by_inverse_first, share=0.6),
    Method("termwise", termwise.with_all_loops, share=0.5),
    _DIFFERENCES,
    Method("descent", inequalities.before_z3, share=0.85),
    *IMMEDIATE,
    Method("an impossible case", structure.impossible_case, share=0.2),
    Method("expansion", limits.by_expansion, decisive=True),
    Method(instantiation.INSTANCES, instantiation.by_instances, share=0.6),
    Method("substitution", structure.elimination, share=0.8),
    *linear_algebra.LATER,
    Method("entry by entry", matrices.by_entries, share=0.7),
    Method("matrix identities", matrices.by_identities, share=0.7),
    Method("a trace in two halves", definite.by_cutting_traces, share=0.4),
    Method("one alternative", structure.alternatives, share=0.7),
    Method("where an extreme is attained", outer.by_extreme, share=0.8),
    Method("a sum or product that may be 0", outer.by_vanishing, share=0.6),
    Method("the factors of a difference of sums", outer.by_factors, share=0.7),
    Method("relations among the sums", side_facts.by_side_facts, share=0.5),
    Method("termwise, with multipliers", termwise.with_multipliers, share=0.6),
    Method("termwise, with inner sums", termwise.with_inner_folds, share=0.6),
    Method("undoing a function of sums", outer.by_inverse, share=0.5),
    Method(series_bounds.WHOLE_SERIES, series_bounds.by_the_whole_series, share=0.5),
    Method("inner products and squares", optimisation.with_inner_products, share=0.5),
    Method("two inequalities", optimisation.by_both_inequalities, share=0.5),
    Method("the sums in parts", splitting.by_parts, share=0.5),
    Method("case split", structure.by_cases, share=0.7),
    Method("case split on a few values", structure.by_finite_values, share=0.5),
    Method("entries and sums as numbers", scalars.as_numbers, share=0.4),
    Method("z3", structure.solver, share=0.15),
    Method("descent after z3", inequalities.after_z3, share=0.4),
    Method("case split on an assumption", structure.by_assumed_cases, share=0.6),
    Method("induction", induction.by_induction, share=0.5),
)

AT_A_GLANCE = (
    Method(range_ends.NAME, range_ends.by_rounded_values, decisive=True),
    Method("one condition at a time", structure.conditions_apart, decisive=True),
    Method("a condition on the sizes", structure.about_sizes, share=0.5),
    Method("the assumed comparisons alone", naming.by_facts_alone, share=0.3),
    Method("the facts about plain numbers", range_ends.by_plain_facts, share=0.8),
)
"""What is so cheap that it goes before all other methods."""

ESTIMATING = (
    *AT_A_GLANCE,
    Method(estimates.NAME, estimates.by_estimates, share=0.95),
    Method(naming.NAMING, naming.by_names, share=0.5),
)
"""For a round of its own, which is soon over unless some estimate, or some names, seem to leave a true claim."""

IN_CONTEXT = (
    *AT_A_GLANCE,
    *linear_algebra.FIRST,
    *_EXTREMES,
    Method(outer_terms.NAME, outer_terms.by_outer_terms, share=0.6),
    *_IN_THE_MEAN,
    *_MEANS,
    *_EVENTS,
    *_WITH_HYPOTHESES,
    *linear_algebra.METHODS,
    Method("an instance of an assumption", assumed_bounds.by_instance, share=0.3),
    Method("plain indices", assumed_bounds.by_plain_indices, share=0.9),
    Method("a short claim at once", structure.small_at_once, share=0.2),
    Method("one of the assumed alternatives", assumed_bounds.by_assumed_alternatives, share=0.7),
    Method("what the sides share", congruence.by_congruence, share=0.8),
    _DIFFERENCES,
    Method(naming.NAMING, naming.by_names, share=0.5),
    Method(ranges.IN_RANGE, ranges.by_terms_in_range, share=0.6),
    Method(ranges.DROPPING, ranges.by_dropping, share=0.8),
    Method("a range in two parts", ranges.by_splitting, share=0.8),
    Method("a shifted range", ranges.by_shifting, share=0.6),
    Method("a recurrence", recurrences.by_recurrence, share=0.7),
    Method(assumed_bounds.ASSUMED_BOUND, assumed_bounds.by_assumed_bound, share=0.7),
    Method("a root that is assumed", assumed_bounds.by_root, share=0.6),
    Method(recurrences.STRONGER, recurrences.by_stronger_bound, share=0.7),
)
"""The methods that expand little or nothing. They go before the others once those have had a short first try."""
