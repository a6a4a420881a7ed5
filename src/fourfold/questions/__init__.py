"""The questions that fourfold answers, one package each. The clients are made from this list."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import cast

from fourfold.questions.question import Question

# By command, its package.
_PACKAGES = {
    "evaluate": "evaluate",
    "compare": "compare",
    "threshold": "threshold",
    "zones": "zones",
    "rate": "true_rate",
    "classes": "classes",
    "rank": "rank",
    "slices": "slices",
    "plan": "plan",
}


class _Questions(Mapping[str, Question]):
    """Each is loaded on first use, so that a command does not wait for the others."""

    def __getitem__(self, name: str) -> Question:
        return cast(Question, import_module(f"{__name__}.{_PACKAGES[name]}").QUESTION)

    def __iter__(self) -> Iterator[str]:
        return iter(_PACKAGES)

    def __len__(self) -> int:
        return len(_PACKAGES)


QUESTIONS = _Questions()
