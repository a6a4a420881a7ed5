"""The command line: options to a call of the public interface, and exit codes."""

from fourfold.cli.entry import main, program

__all__ = ["main", "program"]
