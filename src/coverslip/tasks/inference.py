"""Working out the task from a column of labels."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, TypeAlias

from coverslip.errors import InputError, listing
from coverslip.tasks.classification import Classification

AnyTask: TypeAlias = Classification
"""Every kind of task that a model can be stored with."""
TaskKind: TypeAlias = Literal["binary", "multiclass"]

MAX_CLASSES = 50
_POSITIVE = {
    "1",
    "yes",
    "y",
    "true",
    "high",
    "positive",
    "pos",
    "+",
    "present",
    "mutant",
    "mutated",
}
_NEGATIVE = {"0", "no", "n", "false", "low", "negative", "neg", "-", "absent", "normal", "wt"}


def infer_task(
    target: str, labels: Sequence[str], kind: TaskKind | None, positive: str | None
) -> AnyTask:
    """The task for one label a patient."""
    counts = Counter(labels)
    classes = tuple(sorted(counts, key=str.casefold))
    if len(classes) < 2:
        found = f"only '{classes[0]}'" if classes else "no label"
        raise InputError(
            f"The column '{target}' has {found} for these slides. It needs two classes."
        )
    if len(classes) > MAX_CLASSES or len(classes) > max(len(labels) / 2, 10):
        raise InputError(
            f"The column '{target}' has {len(classes):,} different values ({listing(classes, 3)}), "
            "too many to be classes. Group them into a few classes in the table."
        )
    if len(classes) > 2 and (kind == "binary" or positive):
        raise InputError(
            f"The column '{target}' has {len(classes)} classes ({listing(classes)}), and a binary "
            "task needs two. Merge classes in the table, or leave out --task and --positive."
        )
    if len(classes) > 2 or kind == "multiclass":
        return Classification(target=target, kind="multiclass", classes=classes)
    positive = _named(classes, positive) if positive else _evident(counts)
    return Classification(target=target, kind="binary", classes=classes, positive=positive)


def _named(classes: Sequence[str], positive: str) -> str:
    for name in classes:
        if name.casefold() == positive.casefold():
            return name
    raise InputError(f"There is no class '{positive}'. Give --positive one of: {listing(classes)}.")


def _evident(counts: Counter[str]) -> str:
    """The class whose name says so, else the rarer."""

    def rank(name: str) -> tuple[int, int, str]:
        word = name.casefold()
        return (word in _POSITIVE) - (word in _NEGATIVE), -counts[name], word

    return max(counts, key=rank)
