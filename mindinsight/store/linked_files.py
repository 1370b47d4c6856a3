"""Which links to files a search refuses. The policy on other users' links is in `core.symlinks`."""

from __future__ import annotations

import os

from mindinsight.core import symlinks
from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.files import is_inside
from mindinsight.core.text import path_text
from mindinsight.formats.event_names import DOCUMENTS, parse_name
from mindinsight.formats.gradient_tables import is_table
from mindinsight.formats.profiles.sources import is_candidate

_TEXT_OUTSIDE = "The link leads out of the base folder, and is not followed. Copy the file instead."


def link_refusal(link: os.DirEntry[str], base: str) -> Diagnostic | None:
    """Why a link that has the name of a file that we read is not followed. None if it is."""
    if not (parse_name(link.name) or is_candidate(link.name) or is_table(link.name)):
        return None
    try:
        symlinks.stat(link.path)
    except symlinks.ForeignLinkError as error:
        return Diagnostic(path_text(link.path), None, f"The file cannot be read: {error.strerror}.")
    except OSError:
        pass  # Its reader reports that, unless the link is fixed by then.
    if _accepts_any_text(link.name) and not is_inside(link.path, base, os.path.dirname(link.path)):
        return Diagnostic(path_text(link.path), None, _TEXT_OUTSIDE)
    return None


def _accepts_any_text(name: str) -> bool:
    """For these even the owner's link is refused, since it may come from an unpacked archive."""
    return name in DOCUMENTS or (name.endswith(".txt") and is_candidate(name))
