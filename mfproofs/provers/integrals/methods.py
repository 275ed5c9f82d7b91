"""The methods for integrals over intervals and spaces, in order. Each returns at once from a goal that has none."""

from mfproofs.provers.integrals import bounds, convexity, existence, numeric_bounds, rearranging, values
from mfproofs.provers.search import Method

BY_VALUE = (
    Method("absolute convergence", existence.by_powers_first, share=0.5),
    Method(values.CLOSED_FORMS, values.by_closed_form, share=0.95),
    Method(values.IN_A_BOUND, values.by_closed_form_in_a_bound, share=0.6),
)

BY_COMPARISON = (
    Method(existence.COMPARISON, existence.by_powers, share=0.6),
    Method(rearranging.REARRANGING, rearranging.by_rearranging, share=0.5),
    Method(convexity.JENSEN, convexity.by_tangents, share=0.6),
    Method(values.ENCLOSING, numeric_bounds.by_enclosure, share=0.7),
    Method(bounds.BOUNDING, bounds.by_integrand, share=0.6),
)
