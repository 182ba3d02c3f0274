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
from core.cohort import Cohort
from core.rules.book import ALPHAS, Pick
from core.rules.stability import ChanceRules
from core.study import Study

HEAT_MAP_GENES = 30
HEAT_MAP_SAMPLES = 200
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
    rows = shown_rows(cohort.class_codes, HEAT_MAP_SAMPLES)
    rows = rows[np.argsort(cohort.class_codes[rows], kind="stable")]
    scores, is_missing = _standardised(study, rows, np.array(list(best)))
    codes, starts, sizes = np.unique(
        cohort.class_codes[rows], return_index=True, return_counts=True
    )
    highest_in = (np.add.reduceat(scores, starts, axis=1) / sizes).argmax(axis=1)
    order = np.argsort(highest_in, kind="stable")
    names = [
        "★ " * (pick.alpha < round(since, 10)) + cohort.gene_title(gene)
        for gene, pick in best.items()
    ]
    genes = "".join(f"<div>{escape(names[place])}</div>" for place in order)
    bands, narrow = "", ""
    for code, size in zip(codes.tolist(), sizes.tolist(), strict=True):
        name, colour = escape(cohort.classes[code]), class_colour(code)
        fits = size / len(rows) >= len(cohort.classes[code]) / _LETTERS_ACROSS
        bands += f'<div style="flex:{size};border-color:{colour}">{name * fits}</div>'
        narrow += f'<span style="border-color:{colour}">{name}</span>' * (not fits)
    titles = (f"{cohort.samples[row]}, {cohort.labels[row]}" for row in rows)
    samples = "".join(f'<i title="{escape(title)}"></i>' for title in titles)
    picture = _png(scores[order], is_missing[order])
    return (
        f'<div class="heat-map"><div class="bands">{bands}</div><div class="genes">{genes}</div>'
        f'<div class="cells"><img alt="Heat map of the selected genes" src="{picture}">{samples}'
        f'</div><div class="narrow">{narrow and "Narrow bands, from the left:"}{narrow}</div></div>'
    )


def class_bars(cohort: Cohort) -> str:
    most = max(cohort.class_counts.values())
    rows = "".join(
        f'<span>{escape(name)}</span><div><i style="width:{0.85 * count / most:.1%};'
        f'background:{class_colour(code)}"></i>{count:,}</div>'
        for code, (name, count) in enumerate(cohort.class_counts.items())
    )
    return f'<div class="class-bars">{rows}</div>'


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
