"""Kaplan–Meier curves."""

from typing import Any

import numpy as np

from core.charts.style import ACCENT, NEUTRAL, Figure, axis, figure
from core.patient.survival import Curve, Survival

_MOST_STEPS = 150


def survival_chart(result: Survival, height: int = 380) -> Figure:
    similar, cohort = result.curves
    end = max(float(curve.times[-1]) for curve in result.curves) or 1
    return figure(
        [*_traces(cohort, NEUTRAL, "dash"), *_traces(similar, ACCENT, "solid")],
        height=height,
        xaxis=axis(result.endpoint.time, tickvals=result.ticks, range=[0, 1.02 * end]),
        yaxis=axis(
            "Without the event",
            range=[0, 1.04],
            tickvals=[0, 0.25, 0.5, 0.75, 1],
            ticktext=["0%", "25%", "50%", "75%", "100%"],
        ),
    )


def _traces(curve: Curve, colour: str, dash: str) -> list[dict[str, Any]]:
    """The interval, the steps, and a tick wherever a patient's follow-up ended with no event."""
    drops = np.flatnonzero(np.diff(curve.shares)) + 1
    steps = np.unique([0, *_thinned(drops), len(curve.times) - 1])
    x = np.repeat(curve.times[steps], 2)[1:].round(6).tolist()

    def stairs(heights: np.ndarray) -> list[float]:
        known = np.where(np.isnan(heights), curve.shares, heights)
        return list(np.repeat(known[steps], 2)[:-1].round(4).tolist())

    quiet = {"type": "scatter", "showlegend": False, "hoverinfo": "skip", "legendgroup": curve.name}
    censored = _thinned(np.unique(curve.follow_up[~curve.had_event]))
    band = {"x": x + x[::-1], "y": stairs(curve.high) + stairs(curve.low)[::-1], "mode": "none"}
    return [
        quiet | band | {"fill": "toself", "fillcolor": colour, "opacity": 0.16},
        {
            "type": "scatter",
            "mode": "lines",
            "name": f"{curve.name} ({len(curve.follow_up):,})",
            "legendgroup": curve.name,
            "x": x,
            "y": stairs(curve.shares),
            "line": {"color": colour, "dash": dash, "width": 2},
            "hovertemplate": "%{y:.0%} at %{x:.4~g}<extra></extra>",
        },
        quiet
        | {
            "mode": "markers",
            "x": censored.tolist(),
            "y": curve.shares[curve.step_at(censored)].tolist(),
            "marker": {"symbol": "line-ns-open", "size": 7, "color": colour},
        },
    ]


def _thinned(values: np.ndarray) -> np.ndarray:
    kept = np.linspace(0, len(values) - 1, min(len(values), _MOST_STEPS))
    return np.asarray(values[kept.round().astype(int)])
