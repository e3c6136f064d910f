"""What the text of a cell means."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

# "None" is not here: it is a grade as often as it is a gap.
_MISSING = {
    *("", "na", "n/a", "n.a.", "nan", "<na>", "null", "#n/a", "?", ".", "--", "'--"),
    *("unknown", "missing", "not reported", "not available", "not applicable", "gx"),
    *("#value!", "#div/0!", "#ref!", "[not reported]", "未知", "不详"),
    *("[not available]", "[not applicable]", "[not evaluated]", "[unknown]", "[discrepancy]"),
}
_WHOLE_NUMBER = re.compile(r"([+-]?\d+)[.,]0{1,2}")


def tidy(cell: object) -> str:
    """A cell as text, without stray spaces. A spreadsheet's 7.0 is 7."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    text = unicodedata.normalize("NFC", str(cell))
    return " ".join(text.replace("\u200b", "").replace("\ufeff", "").split())


def is_missing(text: str) -> bool:
    """Whether the cell says that there is no value."""
    return text.casefold() in _MISSING


def plain_label(text: str) -> str:
    """A label in which 1.0 and 1,0 are 1."""
    whole = _WHOLE_NUMBER.fullmatch(text)
    return whole[1] if whole else text


def usual_spellings(texts: Iterable[str]) -> dict[str, str]:
    """Map texts that differ only in letter case or width to their commonest form."""
    counts = Counter(texts)
    commonest: dict[str, str] = {}
    for text in sorted(counts, key=lambda text: (-counts[text], text)):
        commonest.setdefault(_folded(text), text)
    return {text: commonest[_folded(text)] for text in counts}


def label_key(text: str) -> str:
    """A form in which a cell and what a user typed for it are equal."""
    return _folded(plain_label(tidy(text)))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
