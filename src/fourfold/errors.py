"""What fourfold raises and warns."""

import errno
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from fourfold.audience import current_client, in_a_terminal, in_python, speaking
from fourfold.i18n import _
from fourfold.text import closest, quoted, shell_command

# Programs rely on these, so none is renamed. docs/outputs.md says what each means.
Code = Literal[
    "invalid_input",
    "bad_value",
    "missing_option",
    "conflicting_options",
    "idle_option",
    "bad_rule",
    "unknown_metric",
    "unavailable_metric",
    "unknown_chart",
    "unreachable_goal",
    "unreadable_file",
    "damaged_file",
    "wrong_encoding",
    "unknown_sheet",
    "ambiguous_sheet",
    "unknown_table",
    "ambiguous_table",
    "unwritable_output",
    "no_header",
    "missing_column",
    "ambiguous_column",
    "bad_column",
    "misaligned_columns",
    "bad_row",
    "counted_twice",
    "repeated_id",
    "unmatched_ids",
    "disagreeing_runs",
    "no_cases",
    "ambiguous_labels",
    "unknown_label",
    "scores_as_labels",
    "bad_number",
    "ambiguous_number",
    "bad_date",
    "ambiguous_date",
    "missing_values",
    "abstention",
    "undermined",
    "over_limit",
    "missing_library",
]


class Options(str):
    """Text of fourfold's own that names options, as a value in an error message."""


def option(*keywords: str, joined_by: str = ", ") -> Options:
    """Each may be numbered, as is the role of one column among several: score:2."""
    flags = ("--" + keyword.partition(":")[0].replace("_", "-") for keyword in keywords)
    return Options(joined_by.join(flags))


def option_given(keyword: str, value: str) -> str:
    """That option with a user's text for its value, as the current client takes it."""
    client = current_client()
    name = client(option(keyword))
    if client is in_a_terminal:
        return f"{name} {shell_command([value])}"
    return f"{name}{value!r}" if client is in_python else f"{name} ({quoted(value)})"


def _filled(message: str, values: Mapping[str, object]) -> str:
    """Users' own text is filled in last, so it is never mistaken for a flag."""
    client = current_client()
    named = {name: client(v) if isinstance(v, Options) else v for name, v in values.items()}
    return client(message).format(**named) if values else client(message)


def _for_each_client(say: Callable[[], str]) -> list[str]:
    """What it says in a terminal, in Python and in the current client."""
    said = []
    for client in (in_a_terminal, in_python, current_client()):
        with speaking(client):
            said.append(say())
    return said


class Remedy(NamedTuple):
    """What would most likely settle a refusal, for a client to propose."""

    # By keyword. None stands for a value that nothing suggests, and () withdraws the option.
    options: Mapping[str, Any]
    # The values that a lone option could take.
    choices: Sequence[str] = ()
    # The command to run instead.
    command: str | None = None
    # Whether the data have no other reading, so that nobody need be asked.
    is_sure: bool = False


class InputError(ValueError):
    """Input that fourfold cannot use. The message names the cause and the remedy.

    `code` is stable, and `option` is the keyword that would settle it, if one would. Options appear
    as Python keywords in `str(error)`, and as flags in `error.command_line`.
    """

    remedy: Remedy | None = None

    def __init__(
        self,
        message: str,
        code: Code = "invalid_input",
        option: str | None = None,
        /,
        **values: object,
    ) -> None:
        self.code, self.option = code, option and option.partition(":")[0]
        self.command_line, keywords, self._shown = _for_each_client(
            lambda: _filled(message, values)
        )
        super().__init__(keywords)


def with_remedy(error: InputError, remedy: Remedy | None) -> InputError:
    error.remedy = remedy
    return error


def as_shown(error: InputError) -> str:
    """Its message for the client in which it was raised."""
    return error._shown


def add_advice(error: InputError, sentence: str | Callable[[], str], /, **values: object) -> None:
    """Append a message with its values, or what a function words for each client in turn."""
    say = sentence if callable(sentence) else lambda: _filled(sentence, values)
    flags, keywords, shown = _for_each_client(say)
    error.command_line += f" {flags}"
    error.args = (f"{error} {keywords}",)
    error._shown += f" {shown}"


class RowsLeftOutWarning(UserWarning):
    """Some rows did not count. `result.to_dict()["input"]` says how many, and why."""


class CautionWarning(UserWarning):
    """The answer may be wrong, as the data are not what they seem. `result.cautions` has it too."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code


def suggestion(typed: str, choices: Iterable[str]) -> str:
    """A question to append to a message, with its leading space; empty unless `typed` is a slip."""
    return did_you_mean(closest(typed, list(choices)))


def did_you_mean(name: str | None) -> str:
    return " " + _("Did you mean {name}?").format(name=quoted(name)) if name else ""


def cause_of(error: OSError) -> str:
    """The system's own words are in English only."""
    causes = {
        errno.ENOENT: _("there is no such folder or file"),
        errno.EACCES: _("permission is denied"),
        errno.EISDIR: _("it is a folder"),
        errno.ENOSPC: _("the disk is full"),
        errno.EDQUOT: _("the disk quota is used up"),
        errno.EFBIG: _("it would be larger than the system allows"),
        errno.ELOOP: _("its symbolic links form a loop"),
    }
    return causes.get(error.errno or 0) or str(error.strerror or error)
