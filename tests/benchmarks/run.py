"""Prints each benchmark's ratio to its peer, measured side by side; then each feature's growth.

Run it as `python tests/benchmarks/run.py`.
"""

import blockmodel
import integrals
import scaling
import series
import symbolic


def ratio(ours, theirs):
    return f"{theirs / ours:.1f} times as fast" if ours <= theirs else f"{ours / theirs:.1f} times as slow"


if __name__ == "__main__":
    print("| job | beside | ours | theirs | ratio | target |\n| --- | --- | --- | --- | --- | --- |")
    for module in (symbolic, integrals, series, blockmodel):
        for job, beside, target, ours, theirs in module.rows():
            print(
                f"| {job} | {beside} | {ours:.3g} s | {theirs:.3g} s | {ratio(ours, theirs)} | {target} |", flush=True
            )
    print("\n| job | size | time | ten times the size | time | growth |\n| --- | --- | --- | --- | --- | --- |")
    for job, size, usual, larger, longer in scaling.rows():
        print(f"| {job} | {size:,} | {usual:.2g} s | {larger:,} | {longer:.2g} s | {longer / usual:.1f} |", flush=True)
