"""One form for text that prints alike."""

import re
import unicodedata

from .._types import Array

_WITHOUT_WIDTH = re.compile("[\u200b\u2060\ufeff]")
_SPACE = re.compile(r"\s")


def tidy_text(text: str) -> str:
    """Composed, with plain spaces, and none at its ends."""
    if not (text.isascii() and text.isprintable()):
        text = _SPACE.sub(" ", unicodedata.normalize("NFC", _WITHOUT_WIDTH.sub("", text)))
    return text.strip()


def are_tidy_texts(labels: Array) -> bool:
    """True only if all are text, and none is blank or would be changed by `tidy_text`. It reads
    them as one text, since there may be millions."""
    try:
        joined = f"|{'|'.join(labels)}|"
    except TypeError:
        return False
    return tidy_text(joined) == joined and not any(gap in joined for gap in ("||", " |", "| "))
