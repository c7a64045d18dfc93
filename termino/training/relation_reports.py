"""The results of relation experiments, as text tables and as plots."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from termino.errors import TerminoError
from termino.evaluation.display import table
from termino.extras import require
from termino.io.output import Output
from termino.io.overwrite import OutputKind

Json = dict[str, Any]
PLOT_ENDINGS = (".png", ".svg", ".pdf")
PLOT_FILE = OutputKind("plot")

_OVERALL = "Overall"


def report_text(report: Json) -> str:
    body = _counts_table(report["counts"]) if "counts" in report else _scores_table(report)
    return "\n\n".join([report["title"], body, "\n".join(report["remarks"])]).rstrip()


def _counts_table(counts: Mapping[str, Mapping[str, int]]) -> str:
    distances = list(next(iter(counts.values())))
    return table(["Relation", *distances], [[name, *row.values()] for name, row in counts.items()])


def _scores_table(report: Json) -> str:
    columns = report["columns"]
    relations = sorted({relation for column in columns for relation in column["relations"]})
    rows = [row for name in (*relations, _OVERALL) for row in _rows(name, columns, report["experiment"] == "size")]
    return table(["Relation", "", *(column["name"] for column in columns)], rows)


def _figures(column: Json, relation: str) -> Json:
    figures: Json = column["overall"] if relation == _OVERALL else column["relations"].get(relation, {})
    return figures


def _rows(relation: str, columns: Sequence[Json], with_counts: bool) -> Iterator[list[object]]:
    figures = [_figures(column, relation) for column in columns]
    near = [each.get("within_window", {}) for each in figures]
    lines: dict[str, list[Any]] = {"Count": [each.get("count", 0) for each in figures]} if with_counts else {}
    for label, source, key in (
        ("P", figures, "precision"),
        ("R", figures, "recall"),
        ("F1", figures, "f1"),
        ("R in window", near, "recall"),
        ("F1 in window", near, "f1"),
    ):
        lines[label] = [f"{100 * each[key]:.1f}" if key in each else "" for each in source]
    for number, (label, cells) in enumerate(lines.items()):
        yield ["" if number else relation, label, *cells]


def check_plot(path: Path) -> None:
    """Before an experiment, so that none is run in vain."""
    if path.suffix.lower() not in PLOT_ENDINGS:
        raise TerminoError(f"a plot's name ends in {', '.join(PLOT_ENDINGS)}, and {path.name} does not")
    require("matplotlib", "plots")


def write_plot(report: Json, axis: str, output: Output) -> None:
    """F1 for each relation and overall, over the columns that lie on a curve."""
    from matplotlib.figure import Figure

    columns = [column for column in report["columns"] if column["x"] is not None]
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.subplots()
    places = [column["x"] for column in columns]
    for relation in (*sorted({name for column in columns for name in column["relations"]}), _OVERALL):
        values = [100 * _figures(column, relation).get("f1", float("nan")) for column in columns]
        style: Json = {"color": "black", "linewidth": 2.5} if relation == _OVERALL else {}
        axes.plot(places, values, marker="o", label=relation.replace("$", r"\$"), **style)
    axes.set_xticks(places, [column["name"] for column in columns])
    axes.set(title=report["title"], xlabel=axis, ylabel="F1 (%)")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper")
    with output.write() as path:
        figure.savefig(path, format=output.path.suffix.lower()[1:])
