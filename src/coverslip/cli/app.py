"""The commands. Each passes its options, by name, to the function that it is named for."""

from typing import Annotated

import typer

import coverslip
from coverslip.cli import label_commands, model_commands, slide_commands

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _print_version(wanted: bool) -> None:  # noqa: FBT001
    if wanted:
        typer.echo(f"coverslip {coverslip.__version__}")
        raise typer.Exit


@app.callback()
def main(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    """H&E slides and a label table in; a validated model, a report and heatmaps out."""


for command in (
    model_commands.demo,
    slide_commands.inspect,
    slide_commands.embed,
    model_commands.train,
    model_commands.predict,
    model_commands.view,
    label_commands.tmb,
    slide_commands.cores,
    model_commands.pretrain,
):
    app.command()(command)
