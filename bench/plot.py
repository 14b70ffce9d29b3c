#!/usr/bin/env python3
"""Draw getrf's speed-up over cuSOLVER, and its rate, from the CSV of dlu_bench."""

import argparse
import csv
from pathlib import Path

from matplotlib import rcParams
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

Row = dict[str, str]

PLOTTED = {
    "routine": "getrf",
    "mode": "native",
    "arithmetic": "fastest",
    "pivoting": "on",
    "matrix": "random",
    "memory": "device",
    "layout": "col",
    "pad": "0",
    "block": "0",
    "cap": "0",
    "threads": "0",
}
TYPE_NAMES = {"s": "float", "d": "double", "c": "complex float", "z": "complex double"}


def read_rows(path: Path) -> list[Row]:
    """Return the square cases that cuSOLVER ran too, by size."""
    with path.open(newline="") as file:
        rows = [
            row
            for row in csv.DictReader(file)
            if PLOTTED.items() <= row.items() and row["m"] == row["n"] and row["cusolver_ms"]
        ]
    return sorted(rows, key=lambda row: int(row["n"]))


def draw(rows: list[Row], title: str) -> Figure:
    """Return the two panels, with a line for each type."""
    figure = Figure(figsize=(10, 3.8), layout="constrained")
    figure.suptitle(title)
    speed_up, rate = figure.add_subplot(1, 2, 1), figure.add_subplot(1, 2, 2)

    for letter, name in TYPE_NAMES.items():
        line = [row for row in rows if row["type"] == letter]
        if line:
            sizes = [int(row["n"]) for row in line]
            speed_up.plot(
                sizes, [float(row["cusolver_ms"]) / float(row["ms"]) for row in line], "o-", label=name
            )
            rate.plot(sizes, [float(row["tflops"]) for row in line], "o-")

    speed_up.axhline(1, color="gray", linestyle="--", label="cuSOLVER")
    speed_up.legend(frameon=False, ncols=3, loc="lower center")
    for axes, label in ((speed_up, "speed-up over cuSOLVER"), (rate, "libdlu, Tflop/s")):
        axes.set_xscale("log", base=2)
        axes.xaxis.set_major_formatter(FuncFormatter(lambda n, _: f"{n:.0f}"))
        axes.set(xlabel="n", ylabel=label, ylim=(0, None))
        axes.grid(alpha=0.3)
    return figure


def main() -> None:
    """Run the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("csv", type=Path)
    parser.add_argument("svg", type=Path)
    parser.add_argument("--title", default="getrf, native mode, device memory")
    arguments = parser.parse_args()

    rows = read_rows(arguments.csv)
    if not rows:
        parser.error(f"{arguments.csv} has no square case with a cuSOLVER time and {PLOTTED}")
    # The same CSV gives the same file, so that a commit shows only real changes.
    rcParams["svg.hashsalt"] = "libdlu"
    draw(rows, arguments.title).savefig(arguments.svg, metadata={"Date": None})


if __name__ == "__main__":
    main()
