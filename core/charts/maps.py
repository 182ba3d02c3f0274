"""Samples as points on a plane, by class."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from core.charts.style import class_marker, plain, shown_rows


def class_traces(
    points: np.ndarray, codes: np.ndarray, classes: Sequence[str], samples: Sequence[str]
) -> list[dict[str, Any]]:
    """One scatter trace for each class that has points. `customdata` is each point's row."""
    shown = shown_rows(codes)
    size = 9 if len(shown) < 300 else 6
    traces = []
    for code in np.unique(codes[shown]).tolist():
        rows = shown[codes[shown] == code]
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": plain(classes[code]),
                "x": points[rows, 0].tolist(),
                "y": points[rows, 1].tolist(),
                "customdata": rows.tolist(),
                "text": [plain(samples[row]) for row in rows],
                "hovertemplate": f"%{{text}}<br>{plain(classes[code])}<extra></extra>",
                "marker": class_marker(code, size=size, opacity=0.85),
            }
        )
    return traces
