"""The pages' templates."""

from base64 import b64encode
from pathlib import Path

import jinja2

from coverslip import __version__
from coverslip.files import write_text


def write_page(path: Path, template: str, **values: object) -> None:
    """Fill a template, with users' text escaped."""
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
    write_text(path, environment.get_template(template).render(version=__version__, **values))
