"""The command `iterate`."""

from __future__ import annotations

from typing import Any

import click

from mfproofs.cli.common import (
    HOLDS,
    json_option,
    print_json,
)


@click.command()
@click.option("--n", "-n", required=True, type=float, metavar="N", help="The number of nodes, which is even.")
@click.option("--p", "-p", required=True, metavar="P", help="The probability of an edge within a block.")
@click.option("--q", "-q", required=True, metavar="Q", help="The probability of an edge across the blocks.")
@click.option("--start", default="0.6,0.4", show_default=True, help="psi on each block, or `random` or `spectral`.")
@click.option("--steps", default=5, show_default=True)
@click.option("--population", is_flag=True, help="Use the expected graph, and not a sample.")
@click.option("--estimate", is_flag=True, help="Estimate p and q at each step.")
@click.option("--digits", type=int, help="Compute with this many digits, and not in float64.")
@click.option("--seed", default=0, type=click.IntRange(0), show_default=True, help="For the graph and a random start.")
@json_option
def iterate(as_json: bool, **options: Any) -> int:
    """Print a run of mean-field coordinate ascent on a blockmodel."""
    from mfproofs.sbm.tabulation import tabulate
    from mfproofs.views import rows, terminal

    columns, lines = tabulate(**options, rounded=not as_json)
    if as_json:
        print_json({"steps": [dict(zip(columns, line, strict=True)) for line in lines]})
    else:
        rows.show(terminal.table_rows(columns, lines))
    return HOLDS
