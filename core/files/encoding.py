"""Bytes in any usual encoding, as UTF-8."""

import codecs
from collections.abc import Iterator

import numpy as np

from core.errors import InputError
from core.files.options import LEGACY_ENCODINGS, quoted

_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_WESTERN = "cp1252"
_GUESSED = [name for name in LEGACY_ENCODINGS if name.startswith(("cp", "gb"))]
# A lone µ or ° fits most encodings about equally, and then Western is by far the likeliest.
_WESTERN_HEAD_START = 0.03
_LINES_EXAMINED = 200
_ONLY_WORDS = bytes(32 if byte < 64 and byte not in b"'-" else byte for byte in range(256))


def as_utf8(
    chunks: Iterator[bytes], name: str, chosen: str | None, notes: list[str]
) -> Iterator[bytes]:
    """ASCII reads the same in every encoding, so the first chunk with anything else names it.

    `chosen` applies only to text that is not Unicode, since one setting serves all the files.
    """
    unreadable = InputError(
        f"{name} is not a text table, an Excel workbook or a Parquet file, or its text is "
        "damaged. Save it again as CSV UTF-8, or set --encoding."
    )
    decoder = None
    for chunk in chunks:
        if decoder is None and np.frombuffer(chunk, dtype=np.int8).min() > 0:
            yield chunk
            continue
        try:
            if decoder is None:
                chunk += next(chunks, b"")  # noqa: PLW2901  # its only word may be cut in two
                sample = chunk if b"\0" in chunk else _words(chunk)
                encoding = _detect(sample, chosen)
                decoder = codecs.getincrementaldecoder(encoding)()
                if encoding not in _UNICODE and not chosen:
                    notes.append(_guess_note(name, encoding, sample))
            text = decoder.decode(chunk).replace("\ufeff", "").replace("\xa0", " ").encode()
        except UnicodeError:
            raise unreadable from None
        if b"\0" in text:
            raise unreadable
        yield text
    if decoder and decoder.getstate()[0]:
        raise unreadable


def _words(chunk: bytes) -> bytes:
    """Detectors are made for prose, and are misled by numbers and by a label on every line."""
    lines = [line for line in chunk.splitlines() if not line.isascii()][:_LINES_EXAMINED]
    return b"\n".join(dict.fromkeys(b" ".join(lines).translate(_ONLY_WORDS).split()))


def _detect(sample: bytes, chosen: str | None) -> str:
    import chardet

    guesses = chardet.detect_all(
        sample,
        ignore_threshold=True,
        max_bytes=len(sample) + 1,
        compat_names=False,
        include_encodings=[*_UNICODE, *([chosen] if chosen else _GUESSED)],
        no_match_encoding=chosen or _WESTERN,
    )
    best = max(
        guesses, key=lambda g: g["confidence"] + _WESTERN_HEAD_START * (g["encoding"] == _WESTERN)
    )
    named = codecs.lookup(best["encoding"] or "utf-8").name
    return {"big5hkscs": "cp950"}.get(named, named)


def _guess_note(name: str, encoding: str, sample: bytes) -> str:
    words = sample.decode(encoding, errors="replace").split("\n")
    example = next((word for word in words if not word.isascii()), "")
    return (
        f"{name} is not Unicode, and was read as {LEGACY_ENCODINGS[encoding]} text ({encoding}), "
        f"which gives {quoted(example)}. If that is garbled, set --encoding."
    )
