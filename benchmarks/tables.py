"""Markdown tables, printed and put in their places in a docs page."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

DOCS = Path(__file__).resolve().parents[1] / "docs"


def markdown(rows: Sequence[Mapping[str, object]]) -> str:
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def publish(page: str, name: str, rows: Sequence[Mapping[str, object]], *, write: bool) -> None:
    """Print the table, and if asked write it between `<!-- name -->` and `<!-- end -->`."""
    table = markdown(rows)
    print(f"\n{name}\n\n{table}", flush=True)
    if write:
        path = DOCS / page
        place = re.compile(rf"(<!-- {name} -->).*?(<!-- end -->)", re.DOTALL)
        text, count = place.subn(
            lambda found: f"{found[1]}\n{table}\n{found[2]}", path.read_text("utf-8")
        )
        if count != 1:
            raise SystemExit(f"{path} should mark the place of {name} once.")
        path.write_text(text, "utf-8")
