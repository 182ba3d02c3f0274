"""A first look at a cohort."""

import numpy as np

from core.charts.maps import class_traces
from core.charts.style import Figure, axis, class_marker, figure, plain, shown_rows
from core.cohort import Cohort
from core.overview import Overview

MOST_DISTRIBUTIONS = 250
_MOST_IN_A_LEGEND = 12


def cohort_map(cohort: Cohort, overview: Overview) -> Figure:
    first, second = overview.variance_shares
    return figure(
        class_traces(overview.coordinates, cohort.class_codes, cohort.classes, cohort.samples),
        height=320,
        showlegend=len(cohort.classes) <= _MOST_IN_A_LEGEND,
        xaxis=axis(f"Component 1 ({first:.0%} of the variation)", zeroline=False),
        yaxis=axis(f"Component 2 ({second:.0%})", zeroline=False),
    )


def distributions(cohort: Cohort, overview: Overview) -> Figure:
    """Each sample's median, middle half and middle 90%, class by class."""
    shown = shown_rows(cohort.class_codes, MOST_DISTRIBUTIONS)
    traces = []
    for code, name in enumerate(cohort.classes):
        rows = shown[cohort.class_codes[shown] == code]
        low, lower, median, upper, high = overview.percentiles[rows].T.astype(float)
        traces.append(
            {
                "type": "box",
                "name": plain(name),
                "x": [plain(cohort.samples[row]) for row in rows],
                "lowerfence": low,
                "q1": lower,
                "median": median,
                "q3": upper,
                "upperfence": high,
                "line": {"width": 1},
                "marker": class_marker(code),
            }
        )
    is_skewed = cohort.scale != "log" and bool(np.all(overview.percentiles[shown] > 0))
    scale = {"type": "log", "dtick": 1} if is_skewed else {}
    return figure(
        traces,
        height=320,
        showlegend=len(cohort.classes) <= _MOST_IN_A_LEGEND,
        xaxis=axis("Samples, by class", type="category", showticklabels=False),
        yaxis=axis("Value as read", zeroline=False, hoverformat=".4~r", **scale),
    )
