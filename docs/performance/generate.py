#!/usr/bin/env python3
"""Write performance.md and its plots from template.md and the CSV files that record.sh makes."""

import argparse
import csv
import io
import math
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

HERE = Path(__file__).resolve().parent
TYPES = {"s": "float", "d": "double", "c": "complex float", "z": "complex double"}
LAYOUTS = {"col": "column-major", "row": "row-major"}
INTERFACES = {"drop_in_us": "Drop-in", "c_us": "C", "fortran_us": "Fortran", "petsc_us": "PETSc"}
ALLOWED_RATIO = 3

Row = dict[str, str]
Rows = list[Row]


@dataclass(frozen=True)
class Recording:
    """One CSV file."""

    command: str
    machine: tuple[str, ...]
    rows: Rows


def read(path: Path) -> Recording:
    """Read a file, whose comment lines name the command and then the machine."""
    lines = path.read_text().splitlines()
    comments = [line.removeprefix("# ") for line in lines if line.startswith("# ")]
    if not comments or not comments[0].startswith("command: dlu_bench"):
        sys.exit(f"{path} was not written by dlu_bench")
    command = re.sub(r" --csv \S+", "", comments[0].replace("command: dlu_bench", "./run bench"))
    rows = list(csv.DictReader(line for line in lines if not line.startswith("# ")))
    for row in rows:
        row["Type"] = TYPES.get(row.get("type", ""), "")
        row["Layout"] = LAYOUTS.get(row.get("layout", ""), "")
    return Recording(command, tuple(comments[1:]), rows)


def group(rows: Rows, key: str) -> dict[str, Rows]:
    """Group the rows by a format of their fields, in the order in which the groups first appear."""
    groups: dict[str, Rows] = {}
    for row in rows:
        groups.setdefault(key.format_map(row), []).append(row)
    return groups


def by_size(rows: Rows) -> Rows:
    """Sort the rows by n."""
    return sorted(rows, key=lambda row: int(row["n"]))


def table(heading: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    """Return a Markdown table."""
    text = [f"| {' | '.join(cells)} |" for cells in (heading, *lines)]
    return "\n".join([text[0], "|---" * len(heading) + "|", *text[1:]])


def grid(rows: Rows, corner: str, down: str, across: str, cell: Callable[[Rows], str]) -> str:
    """Return a table with a line for each value of the format `down`, and a column for each of `across`."""
    columns = list(group(rows, across))
    lines = []
    for label, members in group(rows, down).items():
        cells = group(members, across)
        lines.append([label, *(cell(cells[column]) if column in cells else "" for column in columns)])
    return table([corner, *columns], lines)


def figure(value: str | float) -> str:
    """Return three significant digits, or a whole number if that is longer."""
    x = float(value)
    return f"{x:.0f}" if x >= 99.95 else f"{x:#.3g}"


def timed(row: Row, own: str = "ms", peers: Sequence[str] = ("cusolver_ms",)) -> str:
    """Return libdlu's time and its speed-ups, in bold if it is slower than a peer."""
    if not row[own]:
        return ""
    speed_ups = [float(row[peer]) / float(row[own]) for peer in peers if row[peer]]
    text = figure(row[own]) + ("†" if row.get("factor_type", "") not in ("", row.get("type")) else "")
    if speed_ups:
        text += f" ({', '.join(f'{x:.2f}' for x in speed_ups)})"
    if any(round(x, 2) < 1 for x in speed_ups):
        text = f"**{text}**"
    return text if row["verdict"] == "ok" else f"{text} {row['verdict']}"


def times(
    corner: str, down: str, across: str, peers: Sequence[str] = ("cusolver_ms",)
) -> Callable[[Rows], str]:
    """Return the writer of a grid of times."""
    return lambda rows: grid(rows, corner, down, across, lambda cell: timed(cell[0], "ms", peers))


def native(rows: Rows) -> str:
    """Set native getrf's rate beside that of cuBLAS's product."""
    rates = {row["type"]: figure(row["tflops"]) for row in rows if row["routine"] == "gemm"}
    return table(
        ["Type", "n", "getrf, ms", "getrf, Tflop/s", "cuBLAS's gemm, Tflop/s"],
        (
            [row["Type"], row["n"], timed(row), figure(row["tflops"]), rates.get(row["type"], "")]
            for row in rows
            if row["routine"] == "getrf"
        ),
    )


def getrs(rows: Rows) -> str:
    """Give n right-hand sides one column, whatever n is."""
    named = [row | {"nrhs": "n"} if row["nrhs"] == row["n"] else row for row in rows]
    return times("Type and size", "{Type}, n = {n}", "{trans}, nrhs = {nrhs}")(named)


def batches(peer: str) -> Callable[[Rows], str]:
    """Return the writer of the tables of batched getrf and getrs."""

    def write(rows: Rows, routine: str) -> str:
        own, peers = f"{routine}_ms", [f"{peer}_{routine}_ms"]
        return grid(
            rows, f"{routine}, n x count", "{n} x {count}", "{Type}", lambda c: timed(c[0], own, peers)
        )

    return lambda rows: write(rows, "getrf") + "\n\n" + write(rows, "getrs")


def interfaces(rows: Rows) -> str:
    """Set each interface beside OpenBLAS."""
    return table(
        ["Routine", "n", "OpenBLAS", *INTERFACES.values()],
        (
            [row["routine"], row["n"], figure(row["openblas_us"])]
            + [timed(row, column, ["openblas_us"]) for column in INTERFACES]
            for members in group(by_size(rows), "{routine}").values()
            for row in members
        ),
    )


def workspace(rows: Rows) -> str:
    """Tabulate the memory of each call, and say what the handle keeps."""

    def mib(row: Row) -> str:
        return ", ".join(str(round(float(row[f"{kind}_mib"]))) for kind in ("device", "pinned", "host"))

    calls = [row | {"size": f"{float(row['matrix_mib']):.0f}"} for row in rows if row["n"]]
    text = grid(calls, "Routine", "{routine}", "{memory}, n = {n} ({size} MiB)", lambda cell: mib(cell[0]))
    return text + "".join(f"\n\nA trimmed handle keeps {mib(row)} MiB." for row in rows if not row["n"])


def size(text: str) -> float:
    """Read an error or a ratio. A NaN is the worst of all."""
    return math.inf if math.isnan(float(text)) else float(text)


def ratios(rows: Rows) -> list[float]:
    """Return the sorted ratios of the cases that could be judged."""
    return sorted(size(row["ratio"]) for row in rows if row["verdict"] != "unjudged")


def summary(rows: Rows) -> str:
    """Return the median and the worst ratio, each in bold if libdlu is the less accurate."""
    judged = ratios(rows)
    if not judged:
        return "not judged"
    return ", ".join(f"**{x:.2f}**" if round(x, 2) > 1 else f"{x:.2f}" for x in (median(judged), judged[-1]))


def accuracy_by_mode(rows: Rows) -> str:
    """Summarise each size of the families, and then the files."""
    families = [row | {"set": f"n = {row['n']}"} for row in by_size(rows) if not is_file(row)]
    files = [row | {"set": "Files"} for row in rows if is_file(row)]
    return grid(families + files, "Matrices and mode", "{set}, {mode}", "{routine}", summary)


def is_file(row: Row) -> bool:
    """Tell a Matrix Market file from a family."""
    return row["matrix"].endswith(".mtx")


def accuracy_by_matrix(rows: Rows) -> str:
    """Summarise each family and each file."""
    return grid(sorted(rows, key=is_file), "Family or file", "{matrix}", "{routine}", summary)


def misses(rows: Rows) -> str:
    """Count the verdicts, and list every case that breaks the rule."""
    judged = ratios(rows)
    failed = group([row for row in rows if row["verdict"] == "FAILED"], "{matrix} | {Type} | {n} | {mode}")
    text = (
        f"Of {len(rows)} cases, {len(judged)} could be judged. The ratio is above 1 in "
        f"{sum(x > 1 for x in judged)} of them, and {sum(map(len, failed.values()))} break the rule."
    )
    lines = [
        [case, ", ".join(f"{row['routine']} {size(row['ratio']):.2f}" for row in members)]
        for case, members in failed.items()
    ]
    heading = ["Matrix", "Type", "n", "Mode", "Ratios that break the rule"]
    return f"{text}\n\n{table(heading, lines)}" if lines else text


def draw_getrf(canvas: Figure, rows: Rows) -> None:
    """Draw the speed-up and the rate against n, with a line for each type."""
    speed_up, rate = canvas.add_subplot(1, 2, 1), canvas.add_subplot(1, 2, 2)
    for name, members in group(rows, "{Type}").items():
        line = by_size(members)
        sizes = [int(row["n"]) for row in line]
        speed_up.plot(
            sizes, [float(r["cusolver_ms"] or "nan") / float(r["ms"]) for r in line], "o-", label=name
        )
        rate.plot(sizes, [float(row["tflops"]) for row in line], "o-")
    speed_up.axhline(1, color="gray", linestyle="--", label="cuSOLVER")
    speed_up.legend(frameon=False, ncols=3, loc="lower center", fontsize="small")
    for axes, label in ((speed_up, "getrf's speed-up over cuSOLVER"), (rate, "libdlu, Tflop/s")):
        axes.set_xscale("log", base=2)
        axes.xaxis.set_major_formatter(FuncFormatter(lambda n, _: f"{n:.0f}"))
        axes.set(xlabel="n", ylabel=label, ylim=(0, None))
        axes.grid(alpha=0.3)


def draw_accuracy(canvas: Figure, rows: Rows) -> None:
    """Draw the distribution of the ratios, with a line for each routine."""
    axes = canvas.add_subplot()
    for routine, members in group(rows, "{routine}").items():
        judged = ratios(members)
        shares = [100 * (i + 1) / len(judged) for i in range(len(judged))]
        axes.step([max(x, 0.01) for x in judged], shares, where="post", label=routine)
    axes.axvline(1, color="gray", linestyle="--", label="cuSOLVER")
    axes.axvline(ALLOWED_RATIO, color="black", linestyle=":", label="the rule's limit")
    axes.set(xscale="log", xlabel="libdlu's error over cuSOLVER's", ylabel="% of the cases at or below")
    axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: f"{x:g}"))
    axes.legend(frameon=False, loc="upper left")
    axes.grid(alpha=0.3)


def plot(draw: Callable[[Figure, Rows], None], rows: Rows) -> str:
    """Return an SVG file that depends only on the rows and on matplotlib's version."""
    matplotlib.rcdefaults()
    matplotlib.rcParams["svg.hashsalt"] = "libdlu"
    canvas, text = Figure(figsize=(10, 3.8)), io.StringIO()
    canvas.subplots_adjust(left=0.07, right=0.98, bottom=0.14, top=0.96)
    draw(canvas, rows)
    canvas.savefig(text, format="svg", metadata={"Date": None})
    return text.getvalue()


PLOTS = {"getrf-plot": draw_getrf, "accuracy-plot": draw_accuracy}
TABLES: dict[str, Callable[[Rows], str]] = {
    "types": lambda rows: times("n", "{n}", "{Type}")(by_size(rows)),
    "layouts": lambda rows: times("n", "{n}", "{Layout}")(by_size(rows)),
    "shapes": times("m x n", "{m} x {n}", "{Type}, {Layout}"),
    "native": native,
    "getrs": getrs,
    "careful": lambda rows: times("n", "{n}", "{routine}, {Type}", ["cusolver_ms", "dsgesv_ms"])(
        by_size(rows)
    ),
    "memories": times("n", "{n}", "{memory}"),
    "caps": times("n", "{n}", "`--cap {cap}`"),
    "modes": times("n", "{n}", "{mode}", ["openblas_ms"]),
    "batches": batches("cublas"),
    "loops": batches("loop"),
    "interfaces": interfaces,
    "workspace": workspace,
    "accuracy-by-mode": accuracy_by_mode,
    "accuracy-by-matrix": accuracy_by_matrix,
    "misses": misses,
}


def machines(recordings: dict[Path, Recording]) -> str:
    """Describe the machine, or each machine with the files that it made."""
    files: dict[tuple[str, ...], list[str]] = {}
    for path, recording in recordings.items():
        files.setdefault(recording.machine, []).append(path.name)
    return "\n\n".join(
        table(
            ["Recorded with", ", ".join(names) if len(files) > 1 else "Model or version"],
            (line.split(": ", 1) for line in machine),
        )
        for machine, names in files.items()
    )


def generate(folder: Path) -> dict[Path, str]:
    """Return the page and its plots. In the template, {{kind pattern}} shows the files that match."""
    recordings = {path: read(path) for path in sorted(folder.glob("*.csv"))}
    if not recordings:
        sys.exit(f"{folder} has no CSV files; record.sh makes them")
    outputs: dict[Path, str] = {}

    def expand(match: re.Match[str]) -> str:
        kind, pattern = match.groups()
        chosen = {path: r for path, r in recordings.items() if path.match(f"{pattern}.csv")}
        rows = [row for recording in chosen.values() for row in recording.rows]
        if not rows:
            print(f"{folder}/{pattern}.csv has not been recorded", file=sys.stderr)
            return "This has not been recorded."
        if kind == "machines":
            return machines(chosen)
        if kind in PLOTS:
            name = kind.removesuffix("-plot")
            outputs[folder / f"{name}.svg"] = plot(PLOTS[kind], rows)
            return f"![A plot of the {name} results]({folder.name}/{name}.svg)"
        commands = "\n".join(["```sh", *(recording.command for recording in chosen.values()), "```"])
        if kind == "commands":
            return commands
        return TABLES[kind](rows) + ("" if pattern.startswith("accuracy") else f"\n\n{commands}")

    page = re.sub(r"\{\{(\S+) (\S+)\}\}", expand, (HERE / "template.md").read_text("utf-8"))
    notice = "<!-- Written by performance/generate.py. Edit performance/template.md instead. -->\n"
    return outputs | {folder.parent / "performance.md": notice + page}


def main() -> None:
    """Run the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=HERE, help="of the CSV files and the plots")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a file would change")
    arguments = parser.parse_args()
    for path, text in generate(arguments.folder.resolve()).items():
        if not arguments.check:
            path.write_bytes(text.encode())
        elif not path.exists() or path.read_bytes() != text.encode():
            sys.exit(f"{path} is not what {Path(__file__).name} writes; run that again")


if __name__ == "__main__":
    main()
