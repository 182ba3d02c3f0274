"""Figures of single-gene rules."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from core.charts.maps import class_traces
from core.charts.style import (
    ACCENT,
    DIVERGING,
    NEUTRAL,
    TEAL,
    Figure,
    axis,
    figure,
    plain,
    shown_rows,
)
from core.rules.book import ALPHAS, Pick
from core.rules.discretisation import ALL_CLASSES
from core.rules.rule import GeneRule, format_value
from core.rules.stability import ChanceRules
from core.study import Study

HEAT_MAP_GENES = 30
_HEAT_MAP_SAMPLES = 200
_MOST_STRIPS = 8
_UNITS = {"quantile": ", normalised", "range": ", scaled from −1 to 1", "none": ""}


def strip_plot(
    study: Study,
    rule: GeneRule,
    *,
    patient_value: float | None = None,
    height: int | None = None,
    large: bool = False,
) -> Figure:
    """The gene's value in each training sample, a strip per class, with the rule's cuts.

    A cut's bootstrap range is shaded if the rule has one. `patient_value` is normalised.
    A `large` plot can be read across a room.
    """
    cohort = study.cohort
    codes, names = cohort.class_codes, list(cohort.classes)
    strips = codes
    if rule.target != ALL_CLASSES and len(names) > _MOST_STRIPS:
        strips, names = (codes != rule.target).astype(int), [names[rule.target], "All others"]
    jitter = np.random.default_rng(0).uniform(-0.28, 0.28, len(codes))
    points = np.column_stack([study.prepared()[1][:, rule.gene], (strips + jitter).round(3)])
    traces = class_traces(points, codes, cohort.classes, cohort.samples)
    for trace in traces:
        trace["hovertemplate"] = trace["hovertemplate"].replace("<extra>", ": %{x:.6~g}<extra>")
    shapes = [_band(low, high) for low, high in rule.cut_ranges]
    shapes += [_line(cut, NEUTRAL, "dash") for cut in rule.cuts]
    labels = [
        _label(cut, format_value(cut), anchor)
        for cut, anchor in zip(rule.cuts, _anchors(len(rule.cuts)), strict=True)
    ]
    if patient_value is not None and np.isfinite(patient_value):
        value = float(patient_value)
        traces.append(_patient(value, len(names)))
        shapes.append(_line(value, ACCENT, "solid"))
        names.append("This patient")
    plot = figure(
        traces,
        height=height or 110 + max(18, min(65, 260 // len(names))) * len(names),
        showlegend=False,
        shapes=shapes,
        annotations=labels,
        xaxis=axis(cohort.gene_title(rule.gene) + _UNITS[study.normalisation], zeroline=False),
        yaxis=axis(
            tickvals=list(range(len(names))),
            ticktext=[plain(name) for name in names],
            range=[len(names) - 0.5, -0.5],
            showgrid=False,
            zeroline=False,
            fixedrange=True,
        ),
    )
    return _enlarged(plot) if large else plot


def _enlarged(plot: Figure) -> Figure:
    font, layout = {"size": 22}, plot["layout"]
    for part in (*layout["annotations"], layout["xaxis"]["title"]):
        part["font"] = font
    layout["xaxis"]["tickfont"] = layout["yaxis"]["tickfont"] = font
    layout["margin"]["t"] = 40
    for trace in plot["data"]:
        trace["marker"]["size"] *= 1.6
    return plot


def alpha_curve(counts: np.ndarray, alpha: float, chance: ChanceRules | None) -> Figure:
    """Genes selected against α. The height is log(1 + genes), so that 0, 1 and 1,000 all show."""

    def line(name: str, genes: np.ndarray, **style: Any) -> dict[str, Any]:
        return {
            "type": "scatter",
            "mode": "lines",
            "name": name,
            "x": ALPHAS,
            "y": np.log1p(genes),
            "customdata": genes.round(2),
            "hovertemplate": "%{customdata:,} genes at α = %{x:.2f}<extra></extra>",
            "line": style,
        }

    traces = [line("True labels", counts, color=TEAL, width=3)]
    most = max(int(counts.max()), 3)
    if chance:
        traces.append(line("Shuffled labels", chance.counts.mean(0), color=NEUTRAL, dash="dot"))
        most = max(most, int(chance.counts.mean(0).max()))
    here = int(counts[np.abs(ALPHAS - alpha).argmin()])
    dot = {"mode": "markers+text", "x": [alpha], "y": [np.log1p(here)], "text": [f"{here:,}"]}
    look = {"marker": {"size": 12, "color": TEAL}, "textposition": "top center"}
    traces.append(dot | look | {"showlegend": False, "cliponaxis": False, "hoverinfo": "skip"})
    ticks = [0, *(10**power for power in range(len(str(most))))] + [3] * (most < 100)
    return figure(
        traces,
        height=215,
        showlegend=True,
        xaxis=axis("α", range=[0.69, 1.01], tickformat=".2f", fixedrange=True),
        yaxis=axis(
            "Genes selected",
            tickvals=np.log1p(ticks).tolist(),
            ticktext=[f"{tick:,}" for tick in ticks],
            range=[-0.2, np.log1p(most) * 1.2],
            fixedrange=True,
        ),
    )


def heat_map(study: Study, picks: Sequence[Pick], since: float = 0) -> Figure:
    """The first genes in each sample, by class. Those that `since` did not select get a star."""
    cohort, (preparation, normalised) = study.cohort, study.prepared()
    best: dict[int, Pick] = {}
    for pick in picks:
        best.setdefault(pick.gene, pick)
        if len(best) == HEAT_MAP_GENES:
            break
    rows = shown_rows(cohort.class_codes, _HEAT_MAP_SAMPLES)
    rows = rows[np.argsort(cohort.class_codes[rows], kind="stable")]
    codes, genes = cohort.class_codes[rows], np.array(list(best))
    values = normalised[np.ix_(rows, genes)]
    logs = preparation.log_in_place(values.copy(), genes).T
    spread = logs.std(axis=1, keepdims=True)
    scores = (logs - logs.mean(axis=1, keepdims=True)) / np.where(spread > 0, spread, 1)
    present, starts, sizes = np.unique(codes, return_index=True, return_counts=True)
    highest_in = (np.add.reduceat(scores, starts, axis=1) / sizes).argmax(axis=1)
    order = np.argsort(highest_in, kind="stable")
    names = [
        "★ " * (pick.alpha < round(since, 10)) + plain(cohort.gene_title(gene))
        for gene, pick in best.items()
    ]
    samples = [plain(cohort.samples[row]) for row in rows]
    trace = {
        "type": "heatmap",
        "z": np.where(np.isnan(values.T), np.nan, scores)[order].astype(np.float32),
        "x": samples,
        "y": [names[place] for place in order],
        "zmin": -2.5,
        "zmax": 2.5,
        "colorscale": DIVERGING,
        "colorbar": {"thickness": 10, "tickvals": [-2, 0, 2], "ticktext": ["low", "mean", "high"]},
        "hovertemplate": "%{y}<br>%{x}: %{z:+.1f} standard deviations<extra></extra>",
        "hoverongaps": False,
    }
    return figure(
        [trace],
        height=110 + 19 * len(genes),
        shapes=[_line(start - 0.5, "#444444", "solid") for start in starts[1:].tolist()],
        xaxis=axis(
            type="category",
            side="top",
            tickvals=(starts + (sizes - 1) / 2).tolist(),
            ticktext=[plain(cohort.classes[code]) for code in present],
        ),
        yaxis=axis(type="category", autorange="reversed", dtick=1, showgrid=False),
    )


def _anchors(n_cuts: int) -> list[str]:
    """The outer cuts' labels lean outwards, so that close cuts stay legible."""
    return ["center"] * n_cuts if n_cuts < 2 else ["right", *["center"] * (n_cuts - 2), "left"]


def _patient(value: float, strip: int) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "markers",
        "name": "This patient",
        "x": [value],
        "y": [strip],
        "hovertemplate": "This patient: %{x:.6~g}<extra></extra>",
        "marker": {"symbol": "star", "size": 16, "color": ACCENT},
    }


def _line(x: float, colour: str, dash: str) -> dict[str, Any]:
    line = {"color": colour, "dash": dash, "width": 2}
    return {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": line}


def _band(low: float, high: float) -> dict[str, Any]:
    place = {"x0": low, "x1": high, "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    return place | {"type": "rect", "fillcolor": NEUTRAL, "opacity": 0.2, "line": {"width": 0}}


def _label(x: float, text: str, anchor: str) -> dict[str, Any]:
    place = {"x": x, "xanchor": anchor, "yref": "paper", "y": 1, "yanchor": "bottom"}
    return place | {"text": f"<b>{text}</b>", "showarrow": False}
