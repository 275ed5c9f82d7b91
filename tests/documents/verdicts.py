"""The verdicts on a paper that is given as a string."""

from mfproofs.documents.deciding.attempts import ask_provers
from mfproofs.documents.deciding.decide import decide_step
from mfproofs.documents.loading import parse
from mfproofs.documents.steps import finding, steps


def patiently(problem, seconds):
    """No verdict of a test should lie at the edge of its budget."""
    return ask_provers(problem, 8 * seconds)


def findings(text):
    paper = parse(text)
    return [finding(paper, step, decide_step(step.job, ask=patiently)) for step in steps(paper)]


def last(text, ask=patiently):
    paper = parse(text)
    step = steps(paper)[-1]
    return finding(paper, step, decide_step(step.job, ask=ask))


def verdict(text, ask=patiently):
    return last(text, ask).decision.verdict


def assert_separates(text, right, wrong):
    """The last step is proved with one filling in the place of `@`, and not with the other."""
    found = [str(verdict(text.replace("@", filling))) for filling in (right, wrong)]
    assert found[0] == "proved" != found[1], found


def repaired(text):
    repair = last(text).repair
    return text[: repair.place.start] + repair.latex + text[repair.place.end :]
