"""Prints each benchmark's ratio to its peer, measured side by side: `python tests/benchmarks/run.py`."""

import blockmodel
import symbolic


def ratio(ours, theirs):
    return f"{theirs / ours:.1f} times as fast" if ours <= theirs else f"{ours / theirs:.1f} times as slow"


if __name__ == "__main__":
    print("| job | beside | ours | theirs | ratio | target |\n| --- | --- | --- | --- | --- | --- |")
    for module in (symbolic, blockmodel):
        for job, beside, target, ours, theirs in module.rows():
            print(
                f"| {job} | {beside} | {ours:.3g} s | {theirs:.3g} s | {ratio(ours, theirs)} | {target} |", flush=True
            )
