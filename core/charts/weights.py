"""Pictures of the genetic algorithm and of the weightings."""

from collections.abc import Sequence

import numpy as np

from core.charts.style import ACCENT, NEUTRAL, SEQUENTIAL, TEAL, Figure, axis, figure, plain
from core.retrieval.weights import Evolution
from core.validation.tables import WEIGHTING_NAMES

MOST_COORDINATES = 24
_MOST_COLUMNS = 120
_BARS = {"uniform": (NEUTRAL, ""), "eigenvalue": (ACCENT, "/"), "genetic": (TEAL, "")}


def fitness_chart(evolution: Evolution, generations: int) -> Figure:
    """The axis spans all the planned generations, so a live line grows along it."""
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": name,
            "y": fitness.round(5).tolist(),
            "line": line,
        }
        for name, fitness, line in (
            ("Best", evolution.best_fitness, {"color": TEAL, "width": 3, "shape": "hv"}),
            ("Mean", evolution.mean_fitness, {"color": ACCENT, "width": 1.5, "dash": "dot"}),
        )
    ]
    top = max(0.02, float(evolution.mean_fitness.max())) * 1.05
    return figure(
        traces,
        xaxis=axis("Generation", range=[0, generations]),
        yaxis=axis("Fitness: tuning error", tickformat=".1%", range=[-top / 50, top]),
        hovermode="x",
    )


def history_chart(evolution: Evolution, names: Sequence[str], generations: int) -> Figure:
    """The best individual's weights at each generation."""
    rows, last = _heaviest(evolution.weights), len(evolution.best_weights) - 1
    columns = np.unique(np.linspace(0, last, _MOST_COLUMNS).round().astype(int))
    weights = evolution.best_weights[np.ix_(columns, rows)].T
    trace = {
        "type": "heatmap",
        "x": columns.tolist(),
        "y": [plain(names[row]) for row in rows],
        "z": weights.round(4).tolist(),
        "zmin": 0,
        "zmax": max(float(weights.max()), 2 / len(names)),
        "ygap": 1,
        "colorscale": SEQUENTIAL,
        "colorbar": {"title": {"text": "Weight"}, "thickness": 10, "tickformat": ".0%"},
        "hovertemplate": "%{y}<br>Generation %{x}: %{z:.1%}<extra></extra>",
    }
    return figure(
        [trace],
        xaxis=axis("Generation", range=[0, generations]),
        yaxis=axis(type="category", autorange="reversed", dtick=1, showgrid=False),
    )


def weights_chart(weights: dict[str, np.ndarray], names: Sequence[str]) -> Figure:
    shown = _heaviest(np.max(list(weights.values()), axis=0))
    traces = [
        {
            "type": "bar",
            "name": WEIGHTING_NAMES[weighting],
            "x": [plain(names[column]) for column in shown],
            "y": values[shown].tolist(),
            "marker": {"color": _BARS[weighting][0], "pattern": {"shape": _BARS[weighting][1]}},
        }
        for weighting, values in weights.items()
    ]
    return figure(
        traces,
        height=320,
        xaxis=axis(type="category"),
        yaxis=axis("Weight", tickformat=".0%", hoverformat=".1%"),
    )


def _heaviest(weights: np.ndarray) -> np.ndarray:
    return np.sort(np.argsort(-weights, kind="stable")[:MOST_COORDINATES])
