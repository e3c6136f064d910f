"""The commands that make labels."""

from pathlib import Path
from typing import Annotated

import typer

import coverslip
from coverslip.cli import options as shared
from coverslip.cli.messages import plain_errors
from coverslip.cli.options import option


def tmb(
    mutations: Annotated[
        list[Path],
        typer.Argument(help="MAF or VCF files, or folders of them.", metavar="MUTATIONS..."),
    ],
    out: Annotated[Path, option("The table to write, as NAME.csv.")],
    mb: Annotated[float | None, option("Megabases sequenced. Default: 30, for TCGA only.")] = None,
    bed: Annotated[
        Path | None, option("The regions sequenced. Only calls inside them count.")
    ] = None,
    samples: Annotated[
        Path | None, option("A table of all sequenced tumours, with any patients.")
    ] = None,
    sample_from: Annotated[
        str | None, option("file or folder: what names a sample called TUMOR.")
    ] = None,
    high: Annotated[float | None, option("The class is high from here on. Default: 10.")] = None,
    low: Annotated[float | None, option("The class is low below this. Default: 1.1.")] = None,
    max_frequency: Annotated[
        float | None, option("With no normal, commoner alleles are germline. Default: 0.001.")
    ] = None,
    somatic: Annotated[
        bool, option("Germline calls have been taken out already.", None, "--somatic")
    ] = False,
    encoding: shared.Encoding = None,
    overwrite: Annotated[bool, option("Replace the table.", shared.OUTPUT, "--overwrite")] = False,
    quiet: shared.Quiet = False,
) -> None:
    """Tumour mutational burden from mutation files, as a label table."""
    arguments = dict(locals())
    with plain_errors():
        result = coverslip.tmb(**arguments)
    typer.echo(f"Plot: {result.plot}\nEvery sample: {result.samples}\nTable: {result.file}")
