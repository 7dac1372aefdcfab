"""One form for text that prints alike."""

import re
import unicodedata

_WITHOUT_WIDTH = re.compile("[\u200b\u2060\ufeff]")
_SPACE = re.compile(r"\s")


def tidy_text(text: str) -> str:
    """Composed, with plain spaces, and none at its ends."""
    if not (text.isascii() and text.isprintable()):
        text = _SPACE.sub(" ", unicodedata.normalize("NFC", _WITHOUT_WIDTH.sub("", text)))
    return text.strip()
