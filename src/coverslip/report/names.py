"""What figures are called in the report, and what each means."""

from typing import NamedTuple


class FigureName(NamedTuple):
    """A figure for readers."""

    title: str
    meaning: str
    in_a_sentence: str = ""
    """For the figures that a verdict can rest on."""


FIGURES = {
    "auc": FigureName(
        "AUC", "How often a case of the class is ranked above one outside it", "an AUC"
    ),
    "accuracy": FigureName("Accuracy", "Cases called rightly"),
    "balanced_accuracy": FigureName(
        "Balanced accuracy", "The same, with every class counting equally"
    ),
    "precision": FigureName("Precision", "Calls of the class that are right"),
    "recall": FigureName("Recall", "Cases of the class that are found"),
    "specificity": FigureName("Specificity", "Cases outside the class that are called so"),
    "f1": FigureName("F1", "The harmonic mean of precision and recall"),
    "kappa": FigureName(
        "Weighted kappa",
        "Agreement beyond chance; two grades off costs four times one",
        "a weighted kappa",
    ),
    "spearman": FigureName(
        "Spearman", "How alike predictions and labels are ranked", "a Spearman correlation"
    ),
    "r2": FigureName("R²", "The share of the labels' variance that is explained"),
    "mae": FigureName("Mean absolute error", "In the label's own units"),
    "rmse": FigureName("Root mean square error", "In the label's own units"),
    "concordance": FigureName(
        "Concordance",
        "How often the patient with the earlier event has the higher risk",
        "a concordance",
    ),
}
IN_OWN_UNITS = {"mae", "rmse"}
