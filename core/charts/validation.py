"""Pictures of held-out accuracy."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from core.charts.style import (
    ACCENT,
    NEUTRAL,
    SEQUENTIAL,
    TEAL,
    Figure,
    axis,
    class_marker,
    figure,
    plain,
)
from core.validation.metrics import Confusion, Reliability, Roc
from core.validation.permutation import Permutations

_MOST_CURVE_POINTS = 200
_MOST_LABELLED_CLASSES = 12
_SHARE: dict[str, Any] = {"range": [-0.02, 1.03], "tickformat": ".0%", "hoverformat": ".1%"}


def confusion_chart(confusion: Confusion, classes: Sequence[str]) -> Figure:
    """Shaded by share of the true class, so that a small class's errors show."""
    names = [plain(name) for name in classes]
    trace = {
        "type": "heatmap",
        "x": names,
        "y": names,
        "z": (confusion.counts / np.maximum(confusion.sizes, 1)[:, None]).round(3).tolist(),
        "text": confusion.counts.tolist(),
        "texttemplate": "%{text}" * (len(names) <= _MOST_LABELLED_CLASSES),
        "textfont": {"size": 15},
        "hovertemplate": "True %{y}<br>Predicted %{x}<br>%{text} (%{z:.0%})<extra></extra>",
        "zmin": 0,
        "zmax": 1,
        "xgap": 2,
        "ygap": 2,
        "colorscale": SEQUENTIAL,
        "showscale": False,
    }
    return figure(
        [trace],
        height=min(220 + 35 * len(names), 900),
        margin={"l": 10, "r": 10, "t": 0, "b": 10},
        xaxis=axis("Predicted class", type="category", dtick=1),
        yaxis=axis("True class", type="category", dtick=1, autorange="reversed", showgrid=False),
    )


def roc_chart(curves: Sequence[Roc], classes: Sequence[str]) -> Figure:
    traces = []
    for curve in curves:
        last = len(curve.sensitivity) - 1
        some = np.unique(np.linspace(0, last, _MOST_CURVE_POINTS).round().astype(int))
        marker = class_marker(curve.label, size=7, maxdisplayed=8)
        traces.append(
            {
                "type": "scatter",
                "mode": "lines+markers",
                "name": f"{plain(classes[curve.label])} ({curve.area:.3f})",
                "x": curve.false_positive_rate[some].round(4).tolist(),
                "y": curve.sensitivity[some].round(4).tolist(),
                "line": {"color": marker["color"]},
                "marker": marker,
            }
        )
    return _against_diagonal(traces, "False alarms (1 − specificity)", "Sensitivity")


def calibration_chart(reliability: Reliability) -> Figure:
    sizes = 7 + 15 * np.sqrt(reliability.counts / reliability.counts.max())
    trace = {
        "type": "scatter",
        "mode": "lines+markers",
        "name": f"Calibration error {reliability.error:.3f}",
        "x": reliability.stated.tolist(),
        "y": reliability.observed.tolist(),
        "text": reliability.counts.tolist(),
        "hovertemplate": "Stated %{x}, right %{y}<br>%{text} answers<extra></extra>",
        "line": {"color": TEAL, "width": 1},
        "marker": {"size": sizes.tolist()},
        "cliponaxis": False,
    }
    return _against_diagonal([trace], "Stated probability", "How often it was right")


def _against_diagonal(traces: list[dict[str, Any]], across: str, up: str) -> Figure:
    line = {"color": NEUTRAL, "dash": "dot", "width": 1}
    return figure(
        traces,
        xaxis=axis(across, **_SHARE),
        yaxis=axis(up, **_SHARE),
        shapes=[{"type": "line", "x0": 0, "y0": 0, "x1": 1, "y1": 1, "line": line}],
        showlegend=len(traces) <= _MOST_LABELLED_CLASSES,
    )


def permutation_chart(result: Permutations) -> Figure:
    counts, edges = np.histogram(result.shuffled, bins=50, range=(0, 1))
    shuffled = {
        "type": "bar",
        "name": "Shuffled labels",
        "x": ((edges[1:] + edges[:-1]) / 2).tolist(),
        "y": counts.tolist(),
        "marker": {"color": NEUTRAL},
    }
    observed = {
        "type": "scatter",
        "mode": "lines",
        "name": "True labels",
        "x": [result.observed] * 2,
        "y": [0, int(counts.max())],
        "line": {"color": ACCENT, "width": 3, "dash": "dash"},
    }
    return figure(
        [shuffled, observed],
        height=280,
        xaxis=axis("Held-out balanced accuracy", **_SHARE),
        yaxis=axis("Shuffles"),
    )
