"""Reading the columns of sites, folds, covariates and subgroups."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from coverslip.cohort.columns import TableOptions
from coverslip.cohort.facts import Facts
from coverslip.cohort.rows import LabelRow, refuse_differences
from coverslip.cohort.tables import Table
from coverslip.cohort.values import holds_numbers, names_in, values_in
from coverslip.errors import InputError
from coverslip.wording import listing

# A column called "site" is as often the organ.
SITE_COLUMNS = (
    *("institution", "institution_name", "hospital", "hospital_name", "centre", "center"),
    *("医院", "中心", "机构", "tissue_source_site", "tss"),
)
MOST_LEVELS = 50


def with_facts(
    rows: Sequence[LabelRow],
    table: Table,
    options: TableOptions,
    *,
    unit: str,
    outcome: Collection[int | None],
) -> list[LabelRow]:
    """Add each row's facts. `outcome` has the columns that the labels come from."""
    site = table.find(*SITE_COLUMNS)
    if options.site_column:
        site = table.require(options.site_column, "--site-column")
    fold = table.require(options.fold_column, "--fold-column") if options.fold_column else None
    for name in options.covariate:
        if table.require(name, "--covariate") in outcome:
            raise InputError(f"'{name}' is what is predicted, so it cannot be a --covariate.")
    covariates = {name: _levels(table, name, "--covariate") for name in options.covariate}
    subgroups = {name: _levels(table, name, "--subgroup") for name in options.subgroup}
    sites, folds = names_in(table, None if site in outcome else site), names_in(table, fold)

    rows = [
        replace(
            row,
            facts=Facts(
                (sites[at],) if sites[at] else (),
                folds[at],
                {name: cells[at] for name, cells in covariates.items()},
                {name: cells[at] for name, cells in subgroups.items()},
            ),
        )
        for at, row in enumerate(rows)
    ]
    advice = "A patient must not be on both sides of a split: give all their slides one fold."
    refuse_differences(table.path, rows, "patient", "fold", folds, advice)
    for name, cells in covariates.items():
        refuse_differences(table.path, rows, unit, name, cells, "Correct one of them.")
    return rows


def _levels(table: Table, name: str, option: str) -> list[str]:
    column = table.require(name, option)
    cells = values_in(table, column)
    if len(levels := set(cells) - {""}) > MOST_LEVELS and not holds_numbers(table, column):
        raise InputError(
            f"The column '{name}' has {len(levels):,} different values "
            f"({listing(sorted(levels), 3)}). {option} takes numbers, or up to {MOST_LEVELS} "
            "groups."
        )
    return cells
