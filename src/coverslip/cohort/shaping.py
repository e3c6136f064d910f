"""From a column's values to the labels that a question asks about."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

from coverslip.cohort.cells import label_key
from coverslip.cohort.question import Question
from coverslip.cohort.rows import LabelRow
from coverslip.cohort.vocabulary import polarity
from coverslip.errors import InputError
from coverslip.wording import listing

EVENT, NO_EVENT = "yes", "no"


def shape(rows: Sequence[LabelRow], question: Question) -> list[LabelRow]:
    """Cut or merge, leave classes out, and then read events, up to any horizon."""
    rows = [_classed(row, question) if row.label else row for row in rows]
    if not question.time_column:
        return rows
    event = _event_value({row.label for row in rows if row.label}, question)
    return [_timed(row, event, question.horizon) if row.label else row for row in rows]


def _classed(row: LabelRow, question: Question) -> LabelRow:
    label = question.merged_into.get(label_key(row.label), row.label)
    if question.cut:
        label = question.classes_in_order[bisect_right(sorted(set(question.cut)), float(label))]
    if label_key(label) in map(label_key, question.leave_out):
        return replace(row, label="", lack=f"has '{label}', which is left out")
    return replace(row, label=label)


def _event_value(values: set[str], question: Question) -> set[str]:
    """Never the rarer value: R's 1 and 2 would be read the wrong way round."""
    named = {value for value in values if label_key(value) == label_key(question.positive or "")}
    if question.positive and len(values) <= 2 and (named or len(values) < 2):
        return named
    if not question.positive and all(map(polarity, values)):
        return {value for value in values if polarity(value) > 0}
    raise InputError(
        f"The column '{question.target}' has {listing(sorted(values))}. With --time-column it must "
        "have two values: name the one that means the event with --positive, after any --merge."
    )


def _timed(row: LabelRow, event: set[str], horizon: float | None) -> LabelRow:
    happened = row.label in event
    if row.time is None:
        return replace(row, label="", lack="has no follow-up time")
    if horizon is None:
        return replace(row, label=EVENT if happened else NO_EVENT)
    if not happened and row.time < horizon:
        return replace(row, label="", lack=f"was followed for less than the horizon of {horizon:g}")
    return replace(row, label=EVENT if happened and row.time <= horizon else NO_EVENT, time=None)
