"""Pictures of gene selection, the embedding and their tuning."""

from collections.abc import Sequence

import numpy as np

from core.charts.maps import class_traces
from core.charts.style import ACCENT, NEUTRAL, TEAL, Figure, axis, figure
from core.retrieval.grid import Grid
from core.retrieval.oversampling import Sweep

_CROWDED_FROM, _NUMBERED_UP_TO = 25, 40  # columns
_NARROWEST_RANGE = 0.1  # so that a patient or two do not span the whole scale
SHADES = 10  # the stylesheet's classes s0 to s9


def accuracy_map(grid: Grid) -> str:
    """The d × k map as an HTML table, styled by `.accuracy-map`.

    It holds nothing that moves with d or k, so a slider redraws only `current_cell_style`;
    a Plotly figure would be rebuilt whole.
    """
    high = float(grid.accuracy.max())
    low = max(0.0, min(float(grid.accuracy.min()), high - _NARROWEST_RANGE))
    shades = np.rint((grid.accuracy - low) / ((high - low) or 1) * (SHADES - 1)).astype(int)
    is_roomy = len(grid.ds) <= _NUMBERED_UP_TO

    def cell(row: int, column: int) -> str:
        d, k, accuracy = grid.ds[row], grid.ks[column], grid.accuracy[row, column]
        is_best = (d, k) == (grid.best_d, grid.best_k)
        text = "★" if is_best else f"{100 * accuracy:.0f}" * is_roomy
        title = f"d = {d}, k = {k}: {accuracy:.1%}"
        return f'<td class="s{shades[row, column]}{" best" * is_best}" title="{title}">{text}</td>'

    rows = "".join(
        f"<tr><th>{k}</th>{''.join(cell(row, column) for row in range(len(grid.ds)))}</tr>"
        for column, k in enumerate(grid.ks)
    )
    ticks = "".join(f"<th>{d if is_roomy or d == 1 or d % 5 == 0 else ''}</th>" for d in grid.ds)
    crowded = ' class="crowded"' * (len(grid.ds) >= _CROWDED_FROM)
    scale = "".join(f'<i class="s{shade}"></i>' for shade in range(SHADES))
    return (
        '<figure class="accuracy-map"><figcaption>'
        f"<span>{low:.0%} {scale} {high:.0%}</span><span>★ best</span>"
        '<span><i class="current"></i> current</span></figcaption>'
        f'<b class="k">k, neighbours</b><table style="max-width:{2 + 4 * len(grid.ds)}rem">'
        f"<tbody{crowded}>{rows}</tbody><tfoot><tr><th></th>{ticks}</tr></tfoot></table>"
        f'<b class="d">{"d, components" * (len(grid.ds) > 1)}</b></figure>'
    )


def current_cell_style(grid: Grid, d: int, k: int) -> str:
    cell = f"tbody tr:nth-child({k}) td:nth-of-type({d - grid.ds[0] + 1})"
    return f"<style>.accuracy-map {cell} {{ box-shadow: var(--current); }}</style>"


def variance_chart(shares: np.ndarray, d: int) -> Figure:
    numbers = np.arange(1, len(shares) + 1)
    bars = [
        {
            "type": "bar",
            "name": name,
            "x": numbers[some].tolist(),
            "y": shares[some].tolist(),
            "marker": {"color": colour, "opacity": opacity},
        }
        for name, some, colour, opacity in (
            ("Used", slice(d), TEAL, 1),
            ("Not used", slice(d, None), NEUTRAL, 0.5),
        )
    ]
    total = {
        "type": "scatter",
        "mode": "lines",
        "name": "Running total",
        "x": numbers.tolist(),
        "y": shares.cumsum().tolist(),
        "line": {"color": ACCENT},
    }
    limit = {"type": "line", "x0": d + 0.5, "x1": d + 0.5, "y0": 0, "y1": 1}
    return figure(
        [*bars, total],
        xaxis=axis("Component"),
        yaxis=axis("Variance explained", tickformat=".0%", hoverformat=".1%", range=[0, 1.02]),
        shapes=[limit | {"line": {"color": NEUTRAL, "dash": "dot", "width": 1}}],
        barmode="overlay",
    )


def embedding_chart(
    points: np.ndarray, codes: np.ndarray, classes: Sequence[str], samples: Sequence[str]
) -> Figure:
    bare = {"showticklabels": False, "zeroline": False, "showgrid": False}
    return figure(
        class_traces(points, codes, classes, samples),
        xaxis=axis("Direction of most variation", **bare),
        yaxis=axis("Next direction", scaleanchor="x", **bare),
        showlegend=len(classes) <= 12,
    )


def sweep_chart(sweep: Sweep, rate: int) -> Figure:
    line = {
        "type": "scatter",
        "mode": "lines+markers",
        "name": "Tuning accuracy",
        "x": sweep.rates.tolist(),
        "y": sweep.accuracy.tolist(),
        "line": {"color": TEAL},
    }
    in_use = {
        "type": "scatter",
        "mode": "markers",
        "name": "In use",
        "x": sweep.rates[sweep.rates == rate].tolist(),
        "y": sweep.accuracy[sweep.rates == rate].tolist(),
        "marker": {"symbol": "square-open", "size": 18, "color": ACCENT, "line": {"width": 3}},
    }
    span = [
        max(0, sweep.accuracy.min() - _NARROWEST_RANGE),
        min(1.008, sweep.accuracy.max() + 0.02),
    ]
    return figure(
        [line, in_use],
        height=320,
        xaxis=axis("SMOTE rate", tickvals=sweep.rates.tolist(), ticksuffix="%", zeroline=False),
        yaxis=axis("Balanced accuracy", tickformat=".0%", hoverformat=".1%", range=span),
    )
