"""The real server, on a port of its own."""

import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def serving(*flags):
    """What the server prints, while it runs."""
    command = [sys.executable, "-m", "fourfold", "app", "--no-browser", "--port=0", "--lang=en"]
    with subprocess.Popen([*command, *flags], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout
        finally:
            server.terminate()
