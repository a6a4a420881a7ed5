"""Objects that compute each figure when it is first asked for."""

from dataclasses import dataclass, fields
from typing import Any


@dataclass(eq=False, repr=False)
class Lazy:
    def __getstate__(self) -> dict[str, Any]:
        """What was computed is left out of a pickle, being larger than what it came from."""
        return {field.name: getattr(self, field.name) for field in fields(self)}
