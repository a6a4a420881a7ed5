"""Plain command lines are read without the parser, and as it would read them."""

import shlex

import pytest

from fourfold.cli.flags import plainly_read
from fourfold.cli.parser import parse_and_run
from fourfold.options.commands import COMMANDS

LINES = [f"{name} {line}" for name, command in COMMANDS.items() for line in command.examples]


@pytest.mark.parametrize(
    "line",
    [
        *(line for line in LINES if " -o " not in line and " - " not in line),
        "evaluate a=b.csv --truth=y=1 c.csv --no-header --by a --by=b --negative '' --positive=",
        "evaluate --vp 1 --tp 1 --lang fr --threshold=-1 compare",
    ],
)
def test_both_read_a_plain_line_alike(line):
    found = []
    parse_and_run(shlex.split(line), lambda _lang, *read: found.append(read), None)
    assert [plainly_read(shlex.split(line))] == found


@pytest.mark.parametrize(
    "line",
    [
        *("", "--lang fr plan", "plan a.csv", "evaluate --help", "evaluate -o a", "evaluate --tp"),
        *("evaluate --no-header=1", "evaluate --threshold -1", "evaluate -- a", "evaluate --nope"),
    ],
)
def test_any_other_goes_to_the_parser(line):
    assert plainly_read(shlex.split(line)) is None
