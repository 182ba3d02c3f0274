"""Pictures of the genetic algorithm and of the weightings.

The two live ones are Vega-Lite, which takes new rows in place. Streamlit rebuilds a Plotly figure
whenever it changes, which leaves it blank for much of a run.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.charts.style import ACCENT, NEUTRAL, SEQUENTIAL, TEAL, Figure, axis, figure, plain
from core.retrieval.weights import Evolution
from core.validation.tables import WEIGHTING_NAMES

MOST_COORDINATES = 25
_BARS = {"uniform": (NEUTRAL, ""), "eigenvalue": (ACCENT, "/"), "genetic": (TEAL, "")}
_GENERATION = {
    "field": "Generation",
    "type": "quantitative",
    "title": "Generation",
    "axis": {"tickMinStep": 1, "grid": False},
    "scale": {"nice": False},
}

FITNESS_CHART = {
    "height": 360,
    "mark": {"type": "line", "tooltip": True},
    "encoding": {
        "x": _GENERATION,
        "y": {
            "field": "Fitness",
            "type": "quantitative",
            "title": "Fitness: tuning error",
            "axis": {"format": ".2~%"},
        },
        "color": {
            "field": "Line",
            "scale": {"range": [TEAL, ACCENT]},
            "legend": {"title": None, "orient": "top"},
        },
        "strokeDash": {"field": "Line", "scale": {"range": [[1, 0], [4, 3]]}},
    },
}
HISTORY_CHART = {
    "height": 360,
    "mark": {"type": "rect", "tooltip": True},
    "encoding": {
        "x": _GENERATION,
        "x2": {"field": "Until"},
        "y": {
            "field": "Coordinate",
            "type": "nominal",
            "sort": None,
            "scale": {"paddingInner": 0.1},
            "axis": {
                "title": None,
                "labelOverlap": False,
                "labelFlush": False,
                "labelLimit": 260,
                "labelFontSize": 11,
            },
        },
        "color": {
            "field": "Weight",
            "type": "quantitative",
            "scale": {"range": [colour for _, colour in SEQUENTIAL], "zero": True},
            "legend": {"format": ".0%", "orient": "right", "gradientThickness": 10},
        },
    },
}


def fitness_rows(evolution: Evolution) -> pd.DataFrame:
    lines = pd.DataFrame({"Best": evolution.best_fitness, "Mean": evolution.mean_fitness})
    lines = lines.round(5).rename_axis("Generation").reset_index()
    return lines.melt("Generation", var_name="Line", value_name="Fitness")


def history_rows(evolution: Evolution, names: Sequence[str]) -> pd.DataFrame:
    """The best individual's weights, with a block for each stretch in which they stood still."""
    weights, shown = evolution.best_weights, _heaviest(evolution.weights)
    changes = np.flatnonzero(np.r_[True, np.diff(weights, axis=0).any(axis=1)])
    return pd.DataFrame(
        {
            "Generation": changes.repeat(len(shown)),
            "Until": np.r_[changes[1:], len(weights)].repeat(len(shown)),
            "Coordinate": [names[column] for column in shown] * len(changes),
            "Weight": weights[np.ix_(changes, shown)].ravel().round(4),
        }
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
