"""Bars as HTML, which is drawn at once where each chart would take a moment."""

from collections.abc import Iterable, Sequence
from html import escape

from core.patient.outcomes import GROUP_NAMES, Outcome, Tally

Bar = tuple[float, str, str]  # its share of the width, its colour and its text


def bar_grid(style: str, headings: Sequence[str], rows: Iterable[tuple[str, Sequence[Bar]]]) -> str:
    """A name and a bar under each heading, or one bar where there are none."""
    cells = [f"<b>{escape(heading)}</b>" for heading in ("", *headings) if headings]
    for name, bars in rows:
        cells.append(f"<span>{escape(name)}</span>")
        cells += [
            f'<div><i style="width:{share:.1%};background:{colour}"></i>{escape(text)}</div>'
            for share, colour, text in bars
        ]
    columns = len(headings) or 1
    return f'<div class="bar-grid {style}" style="--columns:{columns}">{"".join(cells)}</div>'


def class_table(rows: Sequence[tuple[str, float, str, str]]) -> str:
    head = '<th>Class</th><th colspan="2">Probability</th><th>Vote</th>'
    body = [
        _row(name, _bar(probability), escape(chance), escape(vote))
        for name, probability, chance, vote in rows
    ]
    return _table("bars classes", head, body)


def outcome_cards(outcomes: Sequence[Outcome]) -> str:
    head = "<td></td>" + "".join(f"<th>{name}</th>" for name in GROUP_NAMES)
    cards = []
    for outcome in outcomes:
        body = [_row(value, _tally(near), _tally(cohort)) for value, near, cohort in outcome.rows]
        cards.append(f"<div><b>{escape(outcome.column)}</b>{_table('bars', head, body)}</div>")
    return f'<div class="outcomes">{"".join(cards)}</div>'


def _table(style: str, head: str, body: list[str]) -> str:
    return f'<table class="{style}"><thead><tr>{head}</tr></thead>{"".join(body)}</table>'


def _row(name: str, *cells: str) -> str:
    return f'<tr><th scope="row">{escape(name)}</th><td>{"</td><td>".join(cells)}</td></tr>'


def _tally(tally: Tally) -> str:
    return escape(tally.text) + ("" if tally.share is None else _bar(tally.share))


def _bar(share: float) -> str:
    return f'<span><i style="width: {share:.1%}"></i></span>'
