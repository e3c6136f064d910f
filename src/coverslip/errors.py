"""Errors that a user can act on. Each message names the file, the cause and the way out."""

from collections.abc import Iterable, Sequence


class InputError(Exception):
    """Nothing can be done until the input changes."""


class LostJobError(InputError):
    """A cluster's workers kept dying under one job."""


class SlideError(Exception):
    """One slide or feature file cannot be used; the others can go on."""


def listing(names: Iterable[object], most: int = 8) -> str:
    """Names for a message, cut short when there are many."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def spoken(names: Sequence[str]) -> str:
    """Names within a sentence, such as "age, sex and stage"."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def counted(number: int, noun: str) -> str:
    """A number with its noun, such as "1 slide" or "1,200 slides"."""
    return f"{number:,} {noun}" + ("" if number == 1 else "s")
