"""How often the experiments err on quantities of known order, and `assert_matches` on right and wrong functions.

Run `python tests/benchmarks/calibration.py [orders] [functions]`. It prints the figures in docs/experiments.md and
docs/checking-code.md.
"""

import math
import sys
import time
from collections import Counter
from pathlib import Path
from runpy import run_path

import mfproofs as mf

SEEDS = 200
DRAWS = 50

# The standard deviation of each law is as large as its mean, or it has no mean or no signal at all.
NOISE = {
    "1 + normal": lambda rng: 1 + rng.normal(),
    "1 + uniform": lambda rng: 1 + rng.uniform(-math.sqrt(3), math.sqrt(3)),
    "1 + Student's t, 3 degrees": lambda rng: 1 + rng.standard_t(3) / math.sqrt(3),
    "exponential": lambda rng: rng.exponential(),
    "lognormal": lambda rng: rng.lognormal(0, math.sqrt(math.log(2))),
    "Poisson, often 0": lambda rng: float(rng.poisson()),
    "normal, no signal": lambda rng: rng.normal(),
    "1 + Cauchy": lambda rng: 1 + rng.standard_cauchy(),
}
TRUE = ("O_P(sqrt(n))", "Theta_P(sqrt(n))", "o_P(n**0.6)")
FALSE = ("O_P(n**0.4)", "Theta_P(n**0.6)", "o_P(sqrt(n))")


def verdicts(noise, claims, sizes):
    return Counter(
        mf.order_in_probability(lambda n, rng: math.sqrt(n) * noise(rng), claim, sizes, draws=DRAWS, seed=seed).verdict
        for claim in claims
        for seed in range(SEEDS)
    )


def orders():
    print("| noise | true: supported | true: contradicted | false: contradicted | false: supported |")
    print("| --- | --- | --- | --- | --- |")
    rows = [(name, noise, None) for name, noise in NOISE.items()]
    rows.append(("1 + normal, at only 4 sizes", NOISE["1 + normal"], [1e2, 1e3, 1e4, 1e5]))
    for name, noise, sizes in rows:
        true, false = verdicts(noise, TRUE, sizes), verdicts(noise, FALSE, sizes)
        counts = true["supported"], true["contradicted"], false["contradicted"], false["supported"]
        print(f"| {name} |", " | ".join(f"{count / true.total():.1%}" for count in counts), "|", flush=True)


def diagnosis(specimen, seed):
    try:
        specimen.check(seed=seed)
    except mf.Mismatch as mismatch:
        return mismatch.diagnosis, mismatch.pattern
    return "", ""


def functions():
    specimens = run_path(str(Path(__file__).parents[1] / "evidence" / "specimens.py"))
    print("| function | expected | seeds as expected, of 20 | seconds a check |")
    print("| --- | --- | --- | --- |")
    for name, specimen in (specimens["RIGHT"] | specimens["WRONG"]).items():
        start = time.process_time()
        agreed = sum(diagnosis(specimen, seed) == (specimen.diagnosis, specimen.pattern) for seed in range(20))
        seconds = (time.process_time() - start) / 20
        print(f"| {name} | {specimen.diagnosis or 'passes'} | {agreed} | {seconds:.2f} |", flush=True)


if __name__ == "__main__":
    parts = {"orders": orders, "functions": functions}
    for part in sys.argv[1:] or parts:
        parts[part]()
