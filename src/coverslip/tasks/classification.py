"""Binary and multiclass tasks."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np

from coverslip.cohort.question import Label
from coverslip.errors import InputError
from coverslip.tasks.base import Loss, Scored, Targets, Task, Vote, share, weight_below
from coverslip.units import Floats, Integers, Mask
from coverslip.wording import counted, listing

if TYPE_CHECKING:
    from torch import Tensor


class Classification(Task):
    """A binary task's figures are its positive class's. A multiclass task's are class means."""

    headline: ClassVar[str] = "auc"
    chance: ClassVar[float] = 0.5
    maps_probability: ClassVar[bool] = True

    kind: Literal["binary", "multiclass"]
    classes: tuple[str, ...]
    positive: str | None = None

    @property
    def width(self) -> int:
        """One logit for each class."""
        return len(self.classes)

    @property
    def class_count(self) -> int:
        """The number of classes."""
        return len(self.classes)

    def classes_of(self, targets: "Tensor") -> "Tensor":
        """The targets are the classes."""
        return targets

    @property
    def scored_classes(self) -> list[int]:
        """The classes whose figures are reported."""
        return (
            [self.classes.index(self.positive)] if self.positive else list(range(self.class_count))
        )

    def encode(self, labels: Sequence[Label]) -> Targets:
        """Each label's position among the classes."""
        positions = {name.casefold(): position for position, name in enumerate(self.classes)}
        if unknown := sorted({name for name, _ in labels if name.casefold() not in positions}):
            raise InputError(
                f"The column '{self.target}' has {listing(unknown)}, but the model knows only "
                f"{listing(self.classes)}. Correct those labels, or empty their cells."
            )
        return np.array([positions[name.casefold()] for name, _ in labels], np.int64)

    def counts(self, targets: Targets) -> Integers:
        """The number of cases in each class."""
        return np.bincount(targets, minlength=self.class_count)

    def shown_class(self, call: int) -> int:
        """The positive class, or else the predicted one."""
        return self.classes.index(self.positive) if self.positive else call

    def calls(self, outputs: Floats) -> Integers:
        """The likeliest class."""
        return np.asarray(outputs.argmax(axis=-1))

    def plausible(self, likely: Mask) -> Mask:
        """The set that is reported, given the classes that cannot be ruled out."""
        return likely

    def contrasts(self, targets: Targets, outputs: Floats) -> list[tuple[str, Mask, Floats]]:
        """The yes-or-no questions behind the AUC, each with its answers and their scores."""
        return [(self.classes[c], targets == c, outputs[:, c]) for c in self.scored_classes]

    def confusion(self, targets: Targets, scored: Scored) -> Integers:
        """Counts, with a row for each label and a column for each prediction."""
        cells = targets * self.class_count + scored.calls
        return np.bincount(cells, minlength=self.class_count**2).reshape(
            self.class_count, self.class_count
        )

    def tally(self, targets: Targets) -> dict[str, float]:
        """Each class's count."""
        return dict(zip(self.classes, self.counts(targets).tolist(), strict=True))

    def shortage(self, targets: Targets, fewest: int) -> str | None:
        """The smallest class, if it is too small."""
        counts = self.counts(targets)
        if counts.min() >= fewest:
            return None
        name, patients = self.classes[counts.argmin()], counted(int(counts.min()), "patient")
        return f"Class '{name}' of '{self.target}' has only {patients}"

    def strata(self, targets: Targets) -> Integers:
        """The classes."""
        return targets

    def loss(self, training: Targets, *, balanced: bool) -> Loss:
        """Cross-entropy. When balanced, every class weighs the same in all."""
        import torch

        shares = self.counts(training) / len(training)
        weights = torch.tensor(
            1 / (self.class_count * shares) if balanced else np.ones(self.class_count)
        )

        def cross_entropy(logits: "Tensor", targets: "Tensor") -> "Tensor":
            # Torch's own weighted mean divides by the batch's weights, which undoes them in a
            # batch of one.
            losses = self._losses(logits, targets)
            return (losses * weights.to(losses)[targets]).mean()

        return cross_entropy

    def _losses(self, logits: "Tensor", targets: "Tensor") -> "Tensor":
        return -logits.log_softmax(dim=1).gather(1, targets[:, None])[:, 0]

    def least_squares_targets(self, targets: Targets) -> Floats:
        """Class indicators, scaled so that rare classes count as much as common ones."""
        return np.asarray(np.eye(self.class_count)[targets] * len(targets) / self.counts(targets))

    def outputs(self, logits: Floats) -> Floats:
        """Class probabilities."""
        odds = np.exp(logits - logits.max(axis=-1, keepdims=True), dtype=np.float64)
        return np.asarray(odds / odds.sum(axis=-1, keepdims=True))

    def pool(self, tile_logits: Floats, vote: Vote) -> Floats:
        """The tiles' mean probabilities, or their votes, with the mean as half a vote for ties."""
        of_tiles = self.outputs(tile_logits)
        shares = of_tiles.mean(axis=0)
        if vote == "majority":
            shares = (self.counts(self.calls(of_tiles)) + shares / 2) / (len(of_tiles) + 0.5)
        return self._logits_of(np.maximum(shares, 1e-30))

    def _logits_of(self, shares: Floats) -> Floats:
        return np.log(shares)

    def probability(self, tile_logits: Floats, call: int) -> Floats:
        """Of this class."""
        return self.outputs(tile_logits)[:, call]

    def evidence(self, tile_logits: Floats, call: int) -> Floats:
        """The class's logit above the mean of the others."""
        others = np.delete(tile_logits, call, axis=1).mean(axis=1)
        return np.asarray(tile_logits[:, call] - others)

    def evidence_name(self, call: int) -> str:
        """The class's name."""
        return self.classes[call]

    def columns(self, output: Floats, call: int) -> dict[str, str | float]:
        """The class that is called, and each class's probability."""
        shares = {f"p_{name}": float(p) for name, p in zip(self.classes, output, strict=True)}
        return {"prediction": self.classes[call], **shares}

    def figures(self, targets: Targets, scored: Scored, weights: Floats) -> dict[str, Floats]:
        """AUC, accuracy, balanced accuracy, precision, recall, specificity and F1."""
        actual = np.eye(self.class_count)[targets]
        called = np.eye(self.class_count)[scored.calls]
        hits, members, calls = weights @ (actual * called), weights @ actual, weights @ called
        everyone = weights.sum(axis=1, keepdims=True)
        by_class = {
            "precision": share(hits, calls),
            "recall": share(hits, members),
            "specificity": 1 - share(calls - hits, everyone - members),
            "f1": share(2 * hits, members + calls),
        }
        contrasts = [asked[1:] for asked in self.contrasts(targets, scored.outputs)]
        aucs = [_auc(yes, of, weights) for yes, of in contrasts if yes.any() and not yes.all()]
        # A site or a subgroup can lack a class.
        present = self.counts(targets) > 0
        shown = [c for c in self.scored_classes if present[c] or self.positive]
        return {
            "auc": np.mean(aucs or [np.full(len(weights), 0.5)], axis=0),
            "accuracy": hits.sum(axis=1) / everyone[:, 0],
            "balanced_accuracy": by_class["recall"][:, present].mean(axis=1),
            **{name: values[:, shown].mean(axis=1) for name, values in by_class.items()},
        }

    def supports(self, targets: Targets, scored: Scored) -> dict[str, float]:
        """A mean over classes rests on the harmonic mean of their counts, times their number."""
        members, calls = self.counts(targets), self.counts(scored.calls)
        others = len(targets) - members

        def pooled(counts: Floats | Integers) -> float:
            return float(len(counts) ** 2 / (1 / np.maximum(counts, 1)).sum())

        shown = [c for c in self.scored_classes if members[c] or self.positive]
        return {
            # The count at which a proportion of one half varies as much as a chance AUC does.
            "auc": min(pooled(3 * (members * others / len(targets))[shown]), len(targets)),
            "accuracy": len(targets),
            "balanced_accuracy": pooled(members[members > 0]),
            "precision": pooled(calls[shown]),
            "recall": pooled(members[shown]),
            "specificity": min(pooled(others[shown]), len(targets)),
            "f1": pooled(np.maximum(members, calls)[shown]),
        }


def _auc(positive: Mask, scores: Floats, weights: Floats) -> Floats:
    """The weighted chance that a positive case outscores a negative one, with ties as half."""
    of_positives, of_negatives = weights[:, positive], weights[:, ~positive]
    beaten = weight_below(scores[~positive], of_negatives, scores[positive])
    pairs = of_positives.sum(axis=1) * of_negatives.sum(axis=1)
    return share((of_positives * beaten).sum(axis=1), pairs)
