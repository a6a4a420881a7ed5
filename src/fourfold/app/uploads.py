"""The files that browsers have sent: whose they are, how much room they take, when they go."""

import re
import secrets
import shutil
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, Self

from fourfold.api.looking import File, unpacked_size
from fourfold.app.fields import Typed
from fourfold.app.jobs import Job
from fourfold.app.plain_words import number
from fourfold.errors import InputError, cause_of
from fourfold.i18n import _
from fourfold.interrupts import uninterrupted
from fourfold.text import printable

MEGABYTE = 10**6
_SWEEP_SECONDS, _LONGEST_NAME, _LEAST_ROOM = 20, 120, 10**5
_EXTENSION = re.compile(r"(\.[a-z0-9]{1,8})?(\.gz)?$")


@dataclass(frozen=True)
class Limits:
    """In bytes, where they are sizes. docs/app.md states them."""

    file: int = 100 * MEGABYTE
    unpacked: int = 500 * MEGABYTE
    disk: int = 2000 * MEGABYTE
    cells: int = 50_000_000
    columns: int = 1000
    uploads: int = 1000
    idle_seconds: float = 3600

    def too_large(self) -> str:
        return _(
            "This is more than {n} MB, which is the limit. Keep only the columns that you need."
        ).format(n=number(self.file / MEGABYTE))


@dataclass(frozen=True)
class Run:
    """A question as it was asked, so that its address always gives the same answer."""

    question: str
    typed: Typed
    second: File | None
    lesson: str = ""


@dataclass(eq=False)
class Upload:
    id: str
    browser: str
    folder: Path
    used_at: float
    file: File = field(init=False)
    # It has the truth, or the validation.
    second: File | None = None
    room: int = 0
    question: str = "evaluate"
    # What was last typed, for each question.
    drafts: dict[str, Typed] = field(default_factory=dict)
    # By question and set of columns: those that were chosen before the columns changed.
    chosen_among: dict[tuple[str, ...], Typed] = field(default_factory=dict)
    runs: list[Run] = field(default_factory=list)
    jobs: dict[str, Job[Any]] = field(default_factory=dict)


class Store:
    def __init__(self, limits: Limits, clock: Callable[[], float] = time.monotonic) -> None:
        self.limits, self._clock = limits, clock
        self._uploads: dict[str, Upload] = {}
        self._taken = 0
        self._lock, self._closed = threading.RLock(), threading.Event()

    def __enter__(self) -> Self:
        self.folder = Path(tempfile.mkdtemp(prefix="fourfold-"))
        threading.Thread(target=self._sweep_until_closed, daemon=True).start()
        return self

    def __exit__(self, *_error: object) -> None:
        self._closed.set()
        with uninterrupted():
            shutil.rmtree(self.folder, ignore_errors=True)

    def _sweep_until_closed(self) -> None:
        while not self._closed.wait(min(_SWEEP_SECONDS, self.limits.idle_seconds)):
            self.sweep()

    def sweep(self) -> None:
        with self._lock:
            for upload in list(self._uploads.values()):
                if self._clock() - upload.used_at > self.limits.idle_seconds:
                    self.remove(upload)

    def add(self, browser: str, name: str, content: IO[bytes]) -> Upload:
        id = secrets.token_urlsafe(18)
        upload = Upload(id, browser, self.folder / id, self._clock())
        upload.file = self.keep(upload, name, content)
        with self._lock:
            self._uploads[id] = upload
        return upload

    def keep(self, upload: Upload, name: str, content: IO[bytes]) -> File:
        """Under a name of ours. Of the sender's, only the extension reaches the disk."""
        name = _bare(name)
        extension = next(_EXTENSION.finditer(name.lower()))[0]
        file = File(name, upload.folder / f"{secrets.token_hex(8)}{extension}")
        if (size := content.seek(0, 2)) > self.limits.file:
            raise InputError(self.limits.too_large(), "over_limit")
        with self._lock:
            self.sweep()
            others = [each for each in self._uploads.values() if each is not upload]
            room = max(size, _LEAST_ROOM)
            if self._taken + room > self.limits.disk or len(others) >= self.limits.uploads:
                message = _("The app holds all the files that it may. Remove one, or try later.")
                raise InputError(message, "over_limit")
            self._taken += room
        try:
            self._write(file, content)
        except BaseException:
            with self._lock:
                self._taken -= room
            file.path.unlink(missing_ok=True)
            if not upload.room:
                shutil.rmtree(upload.folder, ignore_errors=True)
            raise
        upload.room += room
        return file

    def _write(self, file: File, content: IO[bytes]) -> None:
        content.seek(0)
        try:
            # The folder may have been swept away by the system, but must not outlive the app.
            file.path.parent.mkdir(parents=not self._closed.is_set(), exist_ok=True)
            with file.path.open("wb") as kept:
                shutil.copyfileobj(content, kept)
        except OSError as error:
            message = _("The file cannot be kept: {cause}.")
            raise InputError(message, "unwritable_output", cause=cause_of(error)) from None
        if unpacked_size(file, self.limits.unpacked) > self.limits.unpacked:
            raise InputError(
                _("{file} unpacks to more than {n} MB, which is the limit."),
                "over_limit",
                file=file.name,
                n=number(self.limits.unpacked / MEGABYTE),
            )

    def drop_second(self, upload: Upload) -> None:
        """The answers that rested on it go too."""
        with self._lock:
            if second := upload.second:
                room = max(second.path.stat().st_size, _LEAST_ROOM)
                self._taken, upload.room = self._taken - room, upload.room - room
                upload.second = None
                upload.jobs.clear()
                second.path.unlink()

    def of(self, browser: str) -> list[Upload]:
        with self._lock:
            self.sweep()
            return [u for u in self._uploads.values() if secrets.compare_digest(u.browser, browser)]

    def find(self, browser: str, id: str) -> Upload | None:
        upload = next((each for each in self.of(browser) if each.id == id), None)
        if upload:
            upload.used_at = self._clock()
        return upload

    def remove(self, upload: Upload) -> None:
        with self._lock:
            if self._uploads.pop(upload.id, None):
                self._taken -= upload.room
                shutil.rmtree(upload.folder, ignore_errors=True)


def _bare(name: str) -> str:
    """With no folder, and nothing that a reader would take for standard input or an address."""
    name = printable(re.split(r"[/\\]", name)[-1].strip()[-_LONGEST_NAME:], 6 * _LONGEST_NAME)
    return name if name.strip("-.") else "data"
