"""Progress shows when the work is made slow."""

import io
import sys
import time

import fourfold as ff


def test_long_work_shows_progress_and_short_work_none(monkeypatch, wrap, set_limit):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    def slowly(real, self, *arguments):
        while slow and "50%" not in sys.stderr.getvalue() and self.slice.key == {"by": "b"}:
            assert time.monotonic() < deadline
            time.sleep(0.01)
        return real(self, *arguments)

    monkeypatch.setenv("TERM", "xterm")
    wrap("analyse a group", slowly)
    for slow in (False, True):
        deadline = time.monotonic() + 60
        monkeypatch.setattr(sys, "stderr", Terminal())
        set_limit("seconds before progress shows", 0 if slow else 1000)
        ff.evaluate([1, 0, 1, 0], [1, 0, 0, 0], by=[*"aabb"]).render()
        assert ("Working out the figures" in sys.stderr.getvalue()) == slow
