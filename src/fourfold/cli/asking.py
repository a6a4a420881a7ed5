"""What follows a refusal that options would settle: a command to paste, or a few questions."""

import os
import sys
from collections.abc import Mapping
from typing import Any

from fourfold.cli.terminal import print_error, write_error
from fourfold.client.first_try import Inquiry
from fourfold.errors import InputError, Remedy, option
from fourfold.i18n import _
from fourfold.options.argv import to_argv
from fourfold.options.panel import OPTIONS
from fourfold.text import normalize, printable, shell_command

_MOST_CHOICES = 40


def may_ask(options: Mapping[str, Any]) -> bool:
    """Whether a person is at the terminal, and no program is waiting for the outcome."""
    streams = sys.stdin, sys.stderr
    at_a_terminal = all(each and not each.closed and each.isatty() for each in streams)
    is_for_a_program = (
        options.keys() & {"require", "require_each", "require_latest", "format"}
        or "CI" in os.environ
    )
    return at_a_terminal and not is_for_a_program and "-" not in options.get("data", ())


def command_line(inquiry: Inquiry, typed: Mapping[str, Any]) -> str:
    """The flags that were typed, with what the inquiry has added to them."""
    flags = dict.fromkeys(inquiry.added) | dict(typed) | inquiry.added
    files = flags.pop("data") or ()
    for name, value in flags.items():
        if value is None:
            flags[name] = _(str(OPTIONS[name].value))
    kept = {name: value for name, value in flags.items() if value != ()}
    return shell_command(to_argv(inquiry.command, files, kept))


def with_a_command(error: InputError, inquiry: Inquiry, typed: Mapping[str, Any]) -> InputError:
    """The refusal, with all else that is missing and a command to paste, if one is likely."""
    if proposal := inquiry.proposal(error):
        refusals, proposed = proposal
        lead = _("Check what this command proposes, then run it:")
        if None in proposed.added.values():
            lead = _("Fill in the words in capitals, then run this command:")
        lines = [each.command_line for each in refusals]
        error.command_line = "\n".join([*lines, lead, "  " + command_line(proposed, typed)])
    return error


def ask(error: InputError, remedy: Remedy) -> Remedy | None:
    """The remedy as the user has settled it. None if the user declines."""
    print_error(error.command_line)
    chosen = dict(remedy.options)
    try:
        if not (remedy.choices and chosen):
            if None in chosen.values():
                return None
            files = chosen.pop("data", ())
            words = to_argv(
                remedy.command or "", files, {k: v for k, v in chosen.items() if v != ()}
            )
            change = shell_command(words if remedy.command else words[2:])
            reply = _reply(_("Go on with {change}? [Y/n]").format(change=change))
            return remedy if normalize(reply)[:1] in ("", "y", "o") else None
        for at, choice in enumerate(remedy.choices[:_MOST_CHOICES]):
            write_error(f"  {_letter(at):>2}) {printable(choice)}\n")
        for name, proposed in remedy.options.items():
            if proposed != ():
                chosen[name] = _choose(name, proposed, remedy)
    except EOFError:
        write_error("\n")
        return None
    return remedy._replace(options=chosen)


def _letter(at: int) -> str:
    """Choices are lettered, since labels and columns may themselves be numbers."""
    return chr(ord("a") + at % 26) * (1 + at // 26)


def _choose(name: str, proposed: Any, remedy: Remedy) -> Any:
    """A choice, by its letter or its own text. Enter takes the proposal."""
    by_letter = {_letter(at): each for at, each in enumerate(remedy.choices[:_MOST_CHOICES])}
    known = by_letter | {normalize(each): each for each in remedy.choices}
    known |= {normalize(_(each)): each for each in remedy.choices if name == "truth_in"}
    shown = ", ".join(map(printable, proposed if isinstance(proposed, list) else [proposed]))
    question = _("Which one for {option}?").format(option=option(name))
    while True:
        reply = _reply(question if proposed is None else f"{question} [{shown}]")
        if reply.strip() in remedy.choices:
            return reply.strip()
        if normalize(reply) in known:
            return known[normalize(reply)]
        if not reply.strip() and proposed is not None:
            return proposed
        write_error(_("Type one of the choices, or its letter.") + "\n")


def _reply(question: str) -> str:
    write_error(question.replace("\u00a0", " ") + " ")
    if not (line := sys.stdin.readline()):
        raise EOFError
    return line
