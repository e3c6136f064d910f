"""The words that tables use for yes and no, and for grades."""

import re
import unicodedata
from collections.abc import Collection

_POSITIVE = {
    *("1", "yes", "y", "true", "high", "positive", "pos", "+", "present", "mutant", "mutated"),
    *("dead", "deceased", "death", "died", "event", "recurred", "recurrence", "relapse"),
    *("progressed", "recurred/progressed", "是", "有", "高", "阳性", "死亡", "复发"),
}
_NEGATIVE = {
    *("0", "no", "n", "false", "low", "negative", "neg", "-", "absent", "normal", "wt"),
    *("alive", "living", "censored", "diseasefree", "disease free", "none"),
    *("否", "无", "低", "阴性", "存活", "未复发"),
}
_SCALES = (
    ("low", "mid medium middle moderate intermediate", "high"),
    ("mild weak", "moderate", "severe strong marked"),
    ("well", "moderate moderately", "poor poorly", "undifferentiated"),
    ("高分化", "中分化", "低分化", "未分化"),
    ("低 低级别", "中 中级别", "高 高级别"),
    ("轻度", "中度", "重度"),
)
_BELOW_EVERY_GRADE = {"normal", "benign", "none", "negative", "absent", "正常", "良性"}
_GRADE_WORDS = re.compile(r"grade|stage|isup|gleason|fuhrman|score|级|期")
_GRADE = re.compile(
    r"(?P<before>\D*?)[ _-]?(?:(?P<digits>\d+)|(?<![a-z])(?P<roman>iv|i{1,3}|v))"
    r"(?P<letter>[a-c]\d?)?(?P<after>[级期+]?)"
)
_ROMAN = ("i", "ii", "iii", "iv", "v")


def polarity(label: str) -> int:
    """1 for a word that says yes, -1 for one that says no, else 0. cBioPortal writes 1:DECEASED."""
    word = re.sub(r"^([01]):.*", r"\1", label.casefold())
    return (word in _POSITIVE) - (word in _NEGATIVE)


def evident_order(column: str, classes: Collection[str], *, known_ordered: bool) -> tuple[str, ...]:
    """The classes from lowest to highest, or nothing if they could as well be mere names."""
    words = {name: unicodedata.normalize("NFKC", name).casefold() for name in classes}
    ranks = {name: (-1, "") for name, word in words.items() if word in _BELOW_EVERY_GRADE}
    graded = {name: word for name, word in words.items() if name not in ranks}
    ranks |= _on_a_scale(graded) or _numbered(
        graded, known_ordered=known_ordered or bool(_GRADE_WORDS.search(column.casefold()))
    )
    return (
        tuple(sorted(ranks, key=ranks.__getitem__))
        if len(set(ranks.values())) == len(classes)
        else ()
    )


def _on_a_scale(words: dict[str, str]) -> dict[str, tuple[int, str]]:
    for scale in _SCALES:
        steps = {word: step for step, same in enumerate(scale) for word in same.split()}
        bare = {
            name: re.sub(r"[ _-]?(grade|differentiated)$", "", word) if word not in steps else word
            for name, word in words.items()
        }
        if set(bare.values()) <= set(steps):
            return {name: (steps[word], "") for name, word in bare.items()}
    return {}


def _numbered(words: dict[str, str], *, known_ordered: bool) -> dict[str, tuple[int, str]]:
    """G1, ISUP 2 and Stage IIIA are grades. Type 1, or a bare 2, may be only a code."""
    found = {name: parts for name, word in words.items() if (parts := _GRADE.fullmatch(word))}
    frames = {parts["before"].strip() + parts["after"] for parts in found.values()}
    says_grade = all(
        frame in {"g", "t", "pt", "n", "pn"} or _GRADE_WORDS.search(frame) for frame in frames
    )
    if len({frame.strip("+") for frame in frames}) != 1 or not (known_ordered or says_grade):
        return {}
    return {
        name: (int(parts["digits"] or _ROMAN.index(parts["roman"]) + 1), parts["letter"] or "")
        for name, parts in found.items()
    }
