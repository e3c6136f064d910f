"""A copy of a report that can be shared."""

import re
from pathlib import Path

from coverslip.errors import InputError

# The templates put these around every id and path. Users' text is escaped, and cannot hold them.
_PRIVATE = re.compile(r"<!--private-->.*?<!--/private-->", re.DOTALL)


def without_identifiers(report: Path) -> str:
    """The page with no patient id, slide name or path."""
    page, parts = _PRIVATE.subn("", report.read_text(encoding="utf-8"))
    if not parts:
        raise InputError(f"{report} has been changed, so its ids cannot be found. Add --overwrite.")
    return page
