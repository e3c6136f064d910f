"""The pages' templates."""

from base64 import b64encode

import jinja2


def templates() -> jinja2.Environment:
    """The pages, with users' text escaped."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("coverslip.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["base64"] = lambda content: b64encode(content).decode()
    environment.filters["thousands"] = "{:,}".format
    environment.filters["percent"] = "{:.0%}".format
    return environment
