"""Pictures drawn as plain markup, which a browser paints far sooner than a Plotly figure.

The two that follow the α slider are among them. Their classes are styled in assets/style.css.
"""

import base64
import io
from collections.abc import Sequence
from html import escape

import numpy as np
from PIL import Image, ImageColor

from core.charts.style import DIVERGING, class_colour, shown_rows
from core.charts.ticks import round_ticks
from core.cohort import Cohort
from core.overview import PERCENTILES, Overview
from core.rules.book import ALPHAS, Pick
from core.rules.stability import ChanceRules
from core.study import Study

HEAT_MAP_GENES = 30
MOST_COLUMNS = 200
_FULL_COLOUR = 2.5  # standard deviations from the gene's mean
_LETTERS_ACROSS = 70
_TOP, _BASE = 22, 132


def alpha_curve(counts: np.ndarray, alpha: float, chance: ChanceRules | None) -> str:
    """Genes selected against α, as SVG of any width, so that it lines up under the slider.

    The height is log(1 + genes), so that 0, 1 and 1,000 all show.
    """
    curves = {"shuffled": chance.counts.mean(axis=0)} if chance else {}
    curves["true"] = counts
    most = max(10, *(int(curve.max()) for curve in curves.values()))
    across = [f"{share:.2%}" for share in np.linspace(1, 0, len(ALPHAS))]

    def down(genes: float) -> str:
        return f"{_BASE - (_BASE - _TOP) * np.log1p(genes) / np.log1p(most):.1f}"

    parts = []
    for tick in (0, *(10**power for power in range(len(str(most))))):
        parts.append(f'<line x2="100%" y1="{down(tick)}" y2="{down(tick)}"/>')
        parts.append(f'<text x="-8" y="{down(tick)}" dy="4" text-anchor="end">{tick:,}</text>')
    for step in range(0, len(ALPHAS), 5):
        parts.append(f'<text x="{across[step]}" y="{_BASE + 20}">{ALPHAS[step]:.2f}</text>')
    for name, curve in curves.items():
        points = " ".join(f"{len(curve) - 1 - step},{down(n)}" for step, n in enumerate(curve))
        parts.append(
            f'<svg viewBox="0 0 {len(curve) - 1} {_BASE}" height="{_BASE}" '
            f'preserveAspectRatio="none"><polyline class="{name}" points="{points}"/></svg>'
        )
    step = int(np.abs(ALPHAS - alpha).argmin())
    x, y, here = across[step], down(counts[step]), f"{counts[step]:,}"
    parts.append(f'<circle cx="{x}" cy="{y}" r="6"/><text class="here" x="{x}" y="{y}" dy="-11">')
    legend = '<i class="true"></i> genes selected at each α'
    if chance:
        legend += ' <i class="shuffled"></i> with the labels shuffled, by chance alone'
    return (
        f'<div class="alpha-curve"><svg role="img" width="100%" height="{_BASE + 26}" '
        f'aria-label="Genes selected against α: {here} at {alpha:.2f}">'
        f"{''.join(parts)}{here}</text></svg><div>{legend}</div></div>"
    )


def heat_map(study: Study, picks: Sequence[Pick], since: float = 0) -> str:
    """The first genes in each sample, by class. Those that `since` did not select get a star."""
    cohort = study.cohort
    best: dict[int, Pick] = {}
    for pick in picks:
        best.setdefault(pick.gene, pick)
        if len(best) == HEAT_MAP_GENES:
            break
    rows = _columns(cohort)
    scores, is_missing = _standardised(study, rows, np.array(list(best)))
    _, starts, sizes = np.unique(cohort.class_codes[rows], return_index=True, return_counts=True)
    highest_in = (np.add.reduceat(scores, starts, axis=1) / sizes).argmax(axis=1)
    order = np.argsort(highest_in, kind="stable")
    names = [
        "★ " * (pick.alpha < round(since, 10)) + cohort.gene_title(gene)
        for gene, pick in best.items()
    ]
    genes = "".join(f"<div>{escape(names[place])}</div>" for place in order)
    picture = _png(scores[order], is_missing[order])
    image = f'<img alt="Heat map of the selected genes" src="{picture}">'
    samples = "".join(f'<i title="{_about(cohort, row)}"></i>' for row in rows)
    return _by_class("heat-map", cohort, rows, genes, image + samples)


def distributions(cohort: Cohort, overview: Overview) -> str:
    """Each sample's median, middle half and middle 90%, on a log axis where the values allow."""
    rows = _columns(cohort)
    percentiles = np.nan_to_num(overview.percentiles[rows].astype(float))
    is_skewed = cohort.scale != "log" and 0 <= 10 * percentiles.min() < percentiles.max() - 10
    stretch = np.log1p if is_skewed else np.asarray
    low, high = percentiles.min(), percentiles.max()
    high += high == low
    ticks = [0, *10.0 ** np.arange(np.log10(high))] if is_skewed else round_ticks(low, high)

    def up(value: float) -> str:
        return f"{(stretch(value) - stretch(low)) / (stretch(high) - stretch(low)):.1%}"

    axis = "".join(
        f'<div style="bottom:{up(tick)}">{tick:,.10g}</div>'
        for tick in ticks
        if low <= tick <= high
    )
    boxes = ""
    for row, own in zip(rows, percentiles, strict=True):
        places = "".join(f"--p{p}:{up(value)};" for p, value in zip(PERCENTILES, own, strict=True))
        boxes += (
            f'<i title="{_about(cohort, row)}: median {own[2]:,.5g}" '
            f'style="{places}--class:{class_colour(cohort.class_codes[row])}"></i>'
        )
    return _by_class("distributions", cohort, rows, axis, boxes)


def class_bars(cohort: Cohort) -> str:
    most = max(cohort.class_counts.values())
    rows = "".join(
        f'<span>{escape(name)}</span><div><i style="width:{0.85 * count / most:.1%};'
        f'background:{class_colour(code)}"></i>{count:,}</div>'
        for code, (name, count) in enumerate(cohort.class_counts.items())
    )
    return f'<div class="class-bars">{rows}</div>'


def _columns(cohort: Cohort) -> np.ndarray:
    """The samples to draw, class by class."""
    rows = shown_rows(cohort.class_codes, MOST_COLUMNS)
    return rows[np.argsort(cohort.class_codes[rows], kind="stable")]


def _about(cohort: Cohort, row: int) -> str:
    return escape(f"{cohort.samples[row]}, {cohort.labels[row]}")


def _by_class(kind: str, cohort: Cohort, rows: np.ndarray, side: str, cells: str) -> str:
    """A column per sample under a band per class. Bands too narrow for a name are listed below."""
    bands, narrow = "", ""
    for code, size in zip(*np.unique(cohort.class_codes[rows], return_counts=True), strict=True):
        name, colour = escape(cohort.classes[code]), class_colour(code)
        fits = bool(size / len(rows) >= len(cohort.classes[code]) / _LETTERS_ACROSS)
        bands += f'<div style="flex:{size};border-color:{colour}">{name * fits}</div>'
        narrow += f'<span style="border-color:{colour}">{name}</span>' * (not fits)
    return (
        f'<div class="by-class {kind}"><div class="bands">{bands}</div>'
        f'<div class="side">{side}</div><div class="cells">{cells}</div>'
        f'<div class="narrow">{narrow and "Narrow bands, from the left:"}{narrow}</div></div>'
    )


def _standardised(
    study: Study, rows: np.ndarray, genes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A row per gene of log values in standard deviations, and which were missing."""
    preparation, normalised = study.prepared()
    values = normalised[np.ix_(rows, genes)]
    logs = preparation.log_in_place(values.copy(), genes).T
    spread = logs.std(axis=1, keepdims=True)
    scores = (logs - logs.mean(axis=1, keepdims=True)) / np.where(spread > 0, spread, 1)
    return scores, np.isnan(values.T)


def _png(scores: np.ndarray, is_missing: np.ndarray) -> str:
    """A pixel per value, as a data address. A missing value is black."""
    stops = np.linspace(-_FULL_COLOUR, _FULL_COLOUR, len(DIVERGING))
    colours = np.array([ImageColor.getrgb(str(colour)) for _, colour in DIVERGING])
    pixels = np.stack([np.interp(scores, stops, channel) for channel in colours.T], axis=-1)
    pixels[is_missing] = 0
    file = io.BytesIO()
    Image.fromarray(pixels.astype(np.uint8)).save(file, "PNG")
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
