"""Who is reading, which decides how a message names an option.

Messages name options as flags, and questions as commands. Each client has its own names for them,
and a document that is handed on has none. Messages are reworded before users' text is filled in.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# It rewords fourfold's own text, with the names that its users know.
Client = Callable[[str], str]

# Each switch, each flag with each of its words, and each command, as Python has them. They are
# added as they are declared.
IN_PYTHON: dict[str, str] = {}
# What is in quotation marks is matched only so that it is passed over.
NAMES = re.compile(
    r'"[^"]*"|«[^»]*»|(?<![\w-])(?P<flag>--[a-z][a-z-]*[a-z])(?P<word> [a-z]+(?:-[a-z]+)?\b)?'
    r"|\bfourfold (?P<command>[a-z]+)\b"
)
# [[for whoever runs fourfold|for a document]]. Without a bar, a document leaves it out.
_ADVICE = re.compile(r"\[\[([^|\]]*)\|?([^\]]*)\]\]")


def in_a_terminal(text: str) -> str:
    return text


def in_python(text: str) -> str:
    """With keywords in place of flags, and functions in place of commands."""
    return NAMES.sub(_as_python, text)


def _as_python(found: re.Match[str]) -> str:
    if found[0] in IN_PYTHON or not (flag := found["flag"]):
        return IN_PYTHON.get(found[0], found[0])
    return (IN_PYTHON.get(flag) or flag[2:].replace("-", "_") + "=") + (found["word"] or "")


_client = ContextVar[Client]("client", default=in_python)
_handed_on = ContextVar("handed_on", default=False)


def current_client() -> Client:
    return _client.get()


@contextmanager
def speaking(client: Client) -> Iterator[None]:
    """Name options as this client does for a while."""
    token = _client.set(client)
    try:
        yield
    finally:
        _client.reset(token)


@contextmanager
def handing_on(is_a_document: bool = True) -> Iterator[None]:
    """Word a report for someone who did not run it. Errors are still for whoever did."""
    token = _handed_on.set(is_a_document)
    try:
        yield
    finally:
        _handed_on.reset(token)


def is_read_in_a_terminal() -> bool:
    return current_client() is in_a_terminal and not _handed_on.get()


def addressed(message: str) -> str:
    """The message, with each piece of advice in double brackets worded for its reader."""
    if "[[" not in message:
        return message
    return _ADVICE.sub(lambda it: it[2] if _handed_on.get() else current_client()(it[1]), message)
