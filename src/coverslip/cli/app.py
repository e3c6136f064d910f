"""The commands. Each passes its options, by name, to the function that it is named for."""

from collections.abc import Callable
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


_GROUPS: dict[str, tuple[Callable[..., None], ...]] = {
    "A study": (
        model_commands.demo,
        slide_commands.inspect,
        model_commands.train,
        model_commands.view,
        model_commands.predict,
    ),
    "Preparing slides and labels": (
        slide_commands.embed,
        slide_commands.encoders,
        slide_commands.cores,
        label_commands.tmb,
        model_commands.pretrain,
    ),
}
for group, commands in _GROUPS.items():
    for command in commands:
        app.command(rich_help_panel=group)(command)
