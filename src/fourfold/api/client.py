"""What a client needs beyond the public interface."""

from fourfold.api.warning import without_warnings
from fourfold.report.formats import all_writers

__all__ = ["all_writers", "without_warnings"]
