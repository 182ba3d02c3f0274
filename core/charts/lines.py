"""A line chart as SVG of any width, styled by `.lines` in assets/style.css."""

from collections.abc import Mapping

import numpy as np

Ticks = Mapping[float, str]
_TOP, _UNDER = 22, 26


def line_chart(
    main: tuple[str, np.ndarray],
    dashed: tuple[str, np.ndarray] | None,
    *,
    across: Ticks,
    up: Ticks,
    height: int,
    description: str,
    marked: tuple[int, str] | None = None,
) -> str:
    """Each line is a name and evenly spaced heights, and `marked` labels a point of the main one.

    Every place is a share of its axis, from 0 to 1. No text may be the user's.
    """

    def down(share: float) -> str:
        return f"{height - (height - _TOP) * share:.1f}"

    parts = [
        f'<line x2="100%" y1="{down(share)}" y2="{down(share)}"/>'
        f'<text x="-8" y="{down(share)}" dy="4" text-anchor="end">{text}</text>'
        for share, text in up.items()
    ]
    parts += [f'<text x="{x:.2%}" y="{height + 20}">{text}</text>' for x, text in across.items()]
    legend, last = "", max(1, len(main[1]) - 1)
    lines = {"dashed": dashed, "main": main} if dashed else {"main": main}
    for style, (name, shares) in lines.items():
        points = " ".join(f"{step},{down(share)}" for step, share in enumerate(shares))
        parts.append(
            f'<svg viewBox="0 0 {last} {height}" height="{height}" preserveAspectRatio="none">'
            f'<polyline class="{style}" points="{points}"/></svg>'
        )
        legend = f'<i class="{style}"></i> {name} {legend}'
    if marked:
        x, y = f"{marked[0] / last:.2%}", down(main[1][marked[0]])
        parts.append(f'<circle cx="{x}" cy="{y}" r="6"/>')
        parts.append(f'<text class="here" x="{x}" y="{y}" dy="-11">{marked[1]}</text>')
    return (
        f'<div class="lines"><svg role="img" aria-label="{description}" width="100%" '
        f'height="{height + _UNDER}">{"".join(parts)}</svg><div>{legend}</div></div>'
    )
