"""Each named format, as a description of the one table it holds."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile

from core.errors import InputError
from core.files import limits, names
from core.files.layout import Hints, Layout, filled, plain_layout, skip_remarks
from core.files.lines import DELIMITERS, Dialect, Lines, guess_dialect, is_blank
from core.files.options import GENES_IN_ROWS, SAMPLES_IN_ROWS, ReadOptions, quoted
from core.files.positional import is_cls

_GCT_VERSION = re.compile(r'"?#1[.,]([23])"?[\s,;"]*')
_GEO_KEY = re.compile(r'"?!(?:series|sample)_\w+"?([\t,;])', re.IGNORECASE)
_GEO_FIELDS = re.compile(r"!sample_(title|geo_accession|source_name|description)(?:_ch1)?")
_ARFF_ATTRIBUTE = re.compile(
    r"""@attribute\s+(?:'((?:[^'\\]|\\.)*)'|"([^"]*)"|([^\s{]+))\s*(.+)""", re.IGNORECASE
)
_ARFF_VALUE = r"""('(?:[^'\\]|\\.)*'|"[^"]*"|[^,}\s]+(?: +[^,}\s\d][^,}\s]*)*)"""
_ARFF_FIRST_CLASS = re.compile(r"\{\s*" + _ARFF_VALUE)
_ARFF_ENTRY = re.compile(r"\b([0-9]{1,9})\s+" + _ARFF_VALUE)
_ARFF_CELLS_PER_BLOCK = 300_000
_ORANGE_NUMERIC = {"c", "continuous"}
_ORANGE_TYPES = _ORANGE_NUMERIC | {"d", "discrete", "s", "string", "text", "t", "time", ""}
_ORANGE_PREFIX = re.compile(r"([cmi][CDST]?|[CDST][cmi]?)#(.+)")
_STAR_HEADER = ["gene_id", "unstranded", "stranded_first", "stranded_second"]


def describe(lines: Lines, options: ReadOptions, hints: Hints, dialect: Dialect | None) -> Layout:
    """Recognise the format by its content, never by the file's name."""
    lines.skip(sum(1 for _ in takewhile(is_blank, lines.head())))
    head = [line for line in lines.head() if not is_blank(line)]
    first = head[0].strip() if head else ""
    if first.startswith("%"):
        skip_remarks(lines)
    if any(line.lstrip()[:10].lower() == "@attribute" for line in lines.head()):
        return _arff(lines)
    if is_cls(lines):
        raise InputError(f"{lines.name} holds only labels. Give it as the label file (--labels).")
    if geo := geo_dialect(head):
        return _geo(geo.unquoted(lines), geo)
    if dialect is None:
        chosen = options.delimiter
        dialect = Dialect(DELIMITERS[chosen]) if chosen else guess_dialect(lines.head())
    lines = dialect.unquoted(lines)
    if version := _GCT_VERSION.fullmatch(first):
        return _gct(lines, dialect, version[1])
    top = [dialect.cells(line) for line in lines.head()[:4]]
    if _is_res(top):
        return _res(lines, dialect, top)
    if _is_orange(top):
        return _orange(lines, dialect, top)
    if top and top[0][0] == "N_unmapped" and filled(top[0]) == len(_STAR_HEADER):
        return Layout(lines, dialect, _STAR_HEADER.copy(), orientation=GENES_IN_ROWS)
    layout = plain_layout(lines, dialect, options.header, hints)
    _apply_orange_prefixes(layout)
    return layout


def _rows(lines: Lines, dialect: Dialect) -> Iterator[list[str]]:
    """The next rows that are not blank, without the empty cells a spreadsheet pads them with."""
    for line in lines:
        if not is_blank(line):
            yield dialect.cells(line.rstrip(dialect.delimiter + " "))


def _gct(lines: Lines, dialect: Dialect, version: str) -> Layout:
    rows = _rows(lines, dialect)
    next(rows)
    sizes = " ".join(next(rows, [])).split()
    header = next(rows, [])
    if len(sizes) not in (2, 4) or not all(size.isdecimal() and len(size) < 15 for size in sizes):
        raise InputError(
            f"{lines.name}, line 2: a GCT file gives its numbers of genes and samples here. "
            "Correct the line, or delete the first two lines to read it as a plain table."
        )
    n_genes, n_samples, n_columns, n_rows = (*map(int, sizes), int(version == "2"), 0)[:4]
    limits.check_shape(lines.name, n_genes, n_samples)
    if len(header) != 1 + n_columns + n_samples:
        raise InputError(
            f"{lines.name}: line 2 promises {n_samples:,} samples, but the header names "
            f"{max(0, len(header) - 1 - n_columns):,}. Download it again, or correct line 2."
        )
    return Layout(
        lines,
        dialect,
        header,
        orientation=GENES_IN_ROWS,
        id_column=0,
        declares_columns=True,
        annotation_columns=set(range(1, 1 + n_columns)),
        n_annotation_rows=n_rows,
        n_rows=n_genes + n_rows,
    )


def _is_res(top: list[list[str]]) -> bool:
    if len(top) < 4 or len(top[0]) < 3 or any(top[0][3::2]):
        return False
    return filled(top[2]) == 1 and top[2][0].isdecimal() and len(top[2][0]) < 15


def _res(lines: Lines, dialect: Dialect, top: list[list[str]]) -> Layout:
    lines.skip(3)
    header = top[0][:2]
    for sample in filter(None, top[0][2::2]):
        header += [sample, "call"]
    return Layout(
        lines,
        dialect,
        header,
        orientation=GENES_IN_ROWS,
        id_column=1,
        declares_columns=True,
        annotation_columns={0, *range(3, len(header), 2)},
        n_rows=int(top[2][0]),
    )


def geo_dialect(head: list[str]) -> Dialect | None:
    key = next(filter(None, map(_GEO_KEY.match, head[:10])), None)
    return Dialect(key[1]) if key else None


def geo_characteristics(lines: Lines, dialect: Dialect) -> dict[str, list[str]]:
    """The sample descriptions above a series matrix's table, by name.

    A sample that lacks one characteristic has the next moved up, so each cell names its own key.
    """
    columns: dict[str, dict[int, str]] = {}
    n_samples = 0
    for key, *cells in _rows(lines, dialect):
        heading = key.lower()
        if heading == "!series_matrix_table_begin":
            break
        plain = _GEO_FIELDS.fullmatch(heading)
        if not plain and not heading.startswith("!sample_characteristics"):
            continue
        n_samples = max(n_samples, len(cells))
        for sample, cell in enumerate(cells):
            name, colon, value = cell.partition(":")
            if plain or not colon:
                name, value = (plain[1] if plain else "characteristics"), cell
            name = name.strip() + (" (channel 2)" if heading.endswith("ch2") else "")
            if value := value.strip():
                column = columns.setdefault(name, {})
                column[sample] = f"{column[sample]}; {value}" if sample in column else value
    limits.check_limit(lines.name, len(columns) * n_samples, 20_000_000, "clinical values")
    return {name: [found.get(i, "") for i in range(n_samples)] for name, found in columns.items()}


def _geo(lines: Lines, dialect: Dialect) -> Layout:
    clinical = geo_characteristics(lines, dialect)
    header = next(_rows(lines, dialect), [])
    following = [line for line in lines.head() if not is_blank(line)]
    if not header:
        raise InputError(f"{lines.name} ends before its table of values. Download it again.")
    if following and following[0].startswith("!"):
        raise InputError(
            f"{lines.name} describes {len(header) - 1:,} samples but its table has no values, as "
            "is usual for RNA-seq series. Download the counts from the series' supplementary "
            "files, and give this file as their labels (--labels)."
        )
    accessions = clinical.pop("geo_accession", header[1:])
    if accessions != header[1:] or any(len(v) != len(accessions) for v in clinical.values()):
        raise InputError(
            f"{lines.name}: the samples described at the top are not those of the table. "
            "Download it again, or save the table alone and give this file as its labels."
        )
    return Layout(
        lines,
        dialect,
        header,
        orientation=GENES_IN_ROWS,
        id_column=0,
        declares_columns=True,
        last_line="!series_matrix_table_end",
        clinical={name: ["", *column] for name, column in clinical.items()},
    )


def _arff(lines: Lines) -> Layout:
    header: list[str] = []
    described: set[int] = set()
    label = None
    defaults: list[str] = []
    for line in map(str.strip, lines):
        if line.lower().startswith("@data"):
            break
        if attribute := _ARFF_ATTRIBUTE.fullmatch(line):
            name = attribute[1] or attribute[2] or attribute[3] or ""
            if not attribute[4].lower().startswith(("numeric", "real", "integer")):
                described.add(len(header))
            first_class = _ARFF_FIRST_CLASS.match(attribute[4])
            defaults.append(
                first_class[1] if first_class else "?" if len(header) in described else "0"
            )
            header.append(name.replace("\\'", "'"))
            label = header[-1] if attribute[4].startswith("{") else label
        elif line and not line.lower().startswith(("%", "@relation")):
            raise InputError(
                f"{lines.name}, line {lines.number - 1}: expected @attribute or @data but found "
                f"{quoted(line)}. Save the file from Weka again."
            )
    data = [line for line in lines.head() if line.strip() and not line.startswith("%")]
    if not header or not data:
        raise InputError(f"{lines.name} ends before its @data rows. Copy it again.")
    if any(line.lstrip().startswith("{") for line in data):
        lines = Lines(lines.name, _dense_arff(lines, defaults), lines.number)
        data = [line for line in lines.head() if line.strip() and not line.startswith("%")]
    double_quotes = any('"' in line for line in data) and not any("'" in line for line in data)
    dialect = Dialect("," if "," in data[0] else "\t", '"' if double_quotes else "'", "\\")
    return Layout(
        dialect.unquoted(lines),
        dialect,
        header,
        orientation=SAMPLES_IN_ROWS,
        declares_columns=True,
        annotation_columns=described,
        label_column=label,
    )


def _dense_arff(lines: Lines, defaults: list[str]) -> Iterator[bytes]:
    """A sparse row, such as {0 7.5, 3 AML}, leaves out zeros and each attribute's first class."""
    done: list[str] = []
    for line in map(str.strip, lines):
        cells = [line]
        if line.startswith("{"):
            cells = defaults.copy()
            entries = _ARFF_ENTRY.findall(line)
            is_whole = _ARFF_ENTRY.sub("", line).strip("{, \t") == "}"
            if not is_whole or any(int(place) >= len(cells) for place, _ in entries):
                raise InputError(
                    f"{lines.name}, line {lines.number - 1:,}: expected attribute numbers below "
                    f"{len(cells):,} and their values, in braces. If the file is cut short, copy "
                    "it again; otherwise save it from Weka again."
                )
            for place, value in entries:
                cells[int(place)] = value
        done.append(",".join(cells) + "\n")
        if len(done) * len(defaults) > _ARFF_CELLS_PER_BLOCK:
            yield "".join(done).encode()
            done.clear()
    if done:
        yield "".join(done).encode()


def _is_orange(top: list[list[str]]) -> bool:
    if len(top) < 4 or len(top[1]) < 2:
        return False
    types = set(top[1])
    return bool(types & _ORANGE_NUMERIC) and all(t in _ORANGE_TYPES or " " in t for t in types)


def _orange(lines: Lines, dialect: Dialect, top: list[list[str]]) -> Layout:
    header, types, flags = top[:3]
    has_flags = not any(flag[:1].isdigit() for flag in flags)
    lines.skip(2 + has_flags)
    layout = Layout(lines, dialect, header, orientation=SAMPLES_IN_ROWS, declares_columns=True)
    for column, name in enumerate(header):
        roles = set(flags[column].split()) if has_flags and column < len(flags) else set()
        numeric = column >= len(types) or types[column] in {"", *_ORANGE_NUMERIC}
        if not numeric or roles & {"class", "c", "meta", "m", "ignore", "i", "weight", "w"}:
            layout.annotation_columns.add(column)
        if roles & {"class", "c"}:
            layout.label_column = name
    return layout


def _apply_orange_prefixes(layout: Layout) -> None:
    """Orange's one-line header writes a column's role before its name, as in cD#diagnosis."""
    for column, heading in enumerate(layout.header):
        if "#" in heading and (prefixed := _ORANGE_PREFIX.fullmatch(heading)):
            if prefixed[2].isdecimal() or names.is_named(heading, names.ID_HEADING):
                continue
            layout.header[column], layout.orientation = prefixed[2], SAMPLES_IN_ROWS
            if prefixed[1] != "C":
                layout.annotation_columns.add(column)
            if "c" in prefixed[1]:
                layout.label_column = prefixed[2]
