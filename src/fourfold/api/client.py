"""What a client needs beyond the public interface."""

from collections.abc import Sequence

from fourfold.api.saving import expanded
from fourfold.api.warning import without_warnings
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.report.formats import all_writers, picture_format, text_writer, writer_for
from fourfold.text import quoted

__all__ = ["all_writers", "check_outputs", "without_warnings"]


def check_outputs(printed: str, paths: Sequence[str], charts: Sequence[tuple[str, str]]) -> None:
    """Before the work, so that a slip in a name does not waste it."""
    text_writer(printed)
    for path in paths:
        writer_for(expanded(path))
    kinds: dict[str, str] = {}
    for kind, path in charts:
        picture_format(expanded(path))
        if kinds.setdefault(path, kind) != kind:
            message = _("Two charts would be saved as {path}. Give each its own file.")
            raise InputError(message, "bad_value", "chart", path=quoted(path, 300))
