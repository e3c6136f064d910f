"""Working out the task from a question and its labels."""

from collections import Counter
from collections.abc import Sequence
from typing import TypeAlias

from coverslip.cohort.cells import label_key
from coverslip.cohort.numbers import number
from coverslip.cohort.question import Label, Question
from coverslip.cohort.shaping import EVENT, NO_EVENT
from coverslip.cohort.values import MOST_NUMBERED_CLASSES
from coverslip.cohort.vocabulary import evident_order, polarity
from coverslip.errors import InputError
from coverslip.tasks.classification import Classification
from coverslip.tasks.ordinal import Ordinal
from coverslip.tasks.regression import Regression
from coverslip.tasks.survival import Survival
from coverslip.wording import listing

AnyTask: TypeAlias = Classification | Ordinal | Regression | Survival
"""Every kind of task that a model can be stored with."""
MAX_CLASSES = 50


def infer_task(question: Question, labels: Sequence[Label]) -> AnyTask:
    """The task that was asked for, or else the one that the labels leave no doubt about."""
    target, counts = question.target, Counter(label.value for label in labels)
    if question.horizon:
        by_then = f"{target} by {question.horizon:g}"
        return Classification(
            target=by_then, kind="binary", classes=(NO_EVENT, EVENT), positive=EVENT
        )
    if question.time_column:
        return Survival(target=target, time_column=question.time_column)
    if len(counts) < 2:
        found = f"only '{next(iter(counts))}'" if counts else "no label"
        raise InputError(
            f"The column '{target}' has {found} for these slides. It needs two values."
        )
    if question.task == "regression" or (
        _is_a_measure(counts) and not (question.task or question.order)
    ):
        return Regression(target=target)
    if len(counts) > MAX_CLASSES or len(counts) > max(len(labels) / 2, 10):
        raise InputError(
            f"The column '{target}' has {len(counts):,} different values ({listing(counts, 3)}), "
            "too many to be classes. Group them with --merge or --cut."
        )
    return _of_classes(question, counts)


def _is_a_measure(counts: Counter[str]) -> bool:
    """A few whole numbers may be codes for classes."""
    values = [number(name) for name in counts]
    if None in values or len(values) == 2:
        return False
    return len(values) > MOST_NUMBERED_CLASSES or any(value and value % 1 for value in values)


def _of_classes(question: Question, counts: Counter[str]) -> AnyTask:
    target, kind, classes = question.target, question.task, tuple(sorted(counts, key=str.casefold))
    if len(classes) > 2 and (kind == "binary" or question.positive):
        raise InputError(
            f"The column '{target}' has {len(classes)} classes ({listing(classes)}), and a binary "
            "task needs two. Use --merge or --leave-out, or leave out --task and --positive."
        )
    order = _given_order(question, classes) or evident_order(
        target, classes, known_ordered=kind == "ordinal"
    )
    if kind == "ordinal" and not order:
        raise InputError(
            f"The order of {listing(classes)} is not evident. Give it with --order, lowest first."
        )
    if kind == "ordinal" or (order and len(classes) > 2 and not kind):
        return Ordinal(target=target, classes=order)
    if len(classes) > 2 or kind == "multiclass":
        return Classification(target=target, kind="multiclass", classes=order or classes)
    if question.positive:
        positive = _named(classes, question.positive)
    else:
        positive = (
            order[-1]
            if order
            else max(classes, key=lambda name: (polarity(name), -counts[name], name.casefold()))
        )
    return Classification(target=target, kind="binary", classes=classes, positive=positive)


def _given_order(question: Question, classes: Sequence[str]) -> tuple[str, ...]:
    ranks = {label_key(name): rank for rank, name in enumerate(question.classes_in_order)}
    if not ranks:
        return ()
    if missing := [name for name in classes if label_key(name) not in ranks]:
        raise InputError(f"--order lacks {listing(missing)}. Name every class, or use --leave-out.")
    return tuple(sorted(classes, key=lambda name: ranks[label_key(name)]))


def _named(classes: Sequence[str], positive: str) -> str:
    for name in classes:
        if label_key(name) == label_key(positive):
            return name
    raise InputError(f"There is no class '{positive}'. Give --positive one of: {listing(classes)}.")
