"""Means where no formula for a moment serves: by a density, and by one variable after another."""

from typing import Literal

from mfproofs.errors import Unsupported
from mfproofs.kernel.algebra.context import Context
from mfproofs.kernel.algebra.definedness import bare, conditions
from mfproofs.kernel.algebra.sample_space import SampleSpace
from mfproofs.language.laws import LAWS, integral_over
from mfproofs.language.reader import read as read_text
from mfproofs.terms.entries import free_in
from mfproofs.terms.functions import log
from mfproofs.terms.laws import UnderLaws
from mfproofs.terms.probability import Conditional, Joint
from mfproofs.terms.problem import Problem, RandomVariable
from mfproofs.terms.substitution import fresh, replace
from mfproofs.terms.tree import UNDEFINED, Expr, Fold, Given, If, Sym, all_of, call, mul

Majorant = Literal["itself", "absolute value", "square"]


def by_density(term: UnderLaws, context: Context) -> Expr:
    """The integral or the sum of a function of one number times its density, given that it converges absolutely.

    An entropy is the mean of minus the logarithm of the density.
    """
    space = SampleSpace(term.laws)
    if not (read := space.variable_of(term.body)) or read.shape:
        raise Unsupported("no formula gives this mean of a random array")
    x = fresh("_x", term.free)
    function = replace(term.body, {read.tree: x})
    if space.is_random(function):
        raise Unsupported("a variable is read in two ways")
    density = LAWS[read.law.law].density_at(x, tuple(map(read.of_member, read.law.parameters)), (), read_text)
    support = read.of_member(read.law.support, x)
    if term.kind == "entropy":
        surprise = -log(replace(density.then if isinstance(density, If) else density, {x: read.tree}))
        return Given(conditions(function), context.evaluated(UnderLaws("mean", term.laws, surprise)))
    mean = integral_over(x, support, density, function)
    is_absolute = isinstance(mean, Fold) or context.assuming(support).holds(bare(function) >= 0)
    majorant = mean if is_absolute else integral_over(x, support, density, call("abs", function))
    return Given(all_of((read.valid, conditions(majorant))), mean)


def iterated(term: UnderLaws, majorant: Majorant, context: Context) -> Expr:
    """The mean over the last variable with the others fixed, and then over those. No law mentions a later variable.

    By Fubini's theorem that is the mean, if the same procedure gives a finite value for a bound on the absolute value.
    """
    earlier, last = term.laws[:-1], term.laws[-1:]
    if any(law.name in each.free for each in earlier for law in last):
        raise Unsupported("a law mentions a later variable")

    def mean(body: Expr) -> Expr:
        return context.evaluated(UnderLaws("mean", earlier, exactly(context.evaluated(UnderLaws("mean", last, body)))))

    supports = (read.support(()) for read in SampleSpace(last).fixed_reads(term.body))
    if majorant == "itself" and not context.assuming(all_of(supports)).holds(bare(term.body) >= 0):
        raise Unsupported("the body may be negative")
    bounds = {"itself": term.body, "absolute value": call("abs", term.body), "square": term.body**2}
    return Given(conditions(mean(bounds[majorant])), mean(term.body))


def exactly(formula: Expr) -> Expr:
    """A tree that is defined just where a formula's conditions hold, and so reads the variables that those do."""
    return If(conditions(formula), bare(formula), UNDEFINED)


def bayes(node: Conditional, problem: Problem) -> tuple[dict[str, RandomVariable], Expr, list[Expr]] | None:
    """The variables that a moment averages over, the density of the given ones, and its integrands times that.

    The densities that the hidden variables do not enter would cancel, and are left out. All trees are typed.
    """
    names, given = problem.ancestors(node.free), node.given.parts if isinstance(node.given, Joint) else ()
    known = {name: law for name, law in problem.random.items() if Sym(name) in given and not law.indices}
    hidden = {name: law for name, law in problem.random.items() if name in names and name not in known}
    is_dependent = any(names & free_in(*problem.random[name].parameters) for name in names)
    if not (is_dependent and len(known) == len(given) > 0 and names.isdisjoint(problem.unknowns)):
        return None
    telling = ((Sym(name), law) for name, law in known.items() if hidden.keys() & free_in(*law.parameters))
    likelihood = mul(LAWS[law.law].density_at(x, law.parameters, law.shape[:1], read_text) for x, law in telling)
    bodies = node.args if node.kind == "E" else (node.args[0] * node.args[-1], node.args[0], node.args[-1])
    return hidden, likelihood, [body * likelihood for body in bodies]
