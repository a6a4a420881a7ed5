"""The command line, for a process that has no `cli` fixture."""

import io
from contextlib import redirect_stderr, redirect_stdout

from fourfold.cli import main


def run(*arguments):
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        return main(list(arguments)), out.getvalue(), err.getvalue()
