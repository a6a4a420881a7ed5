"""The files that browsers have sent: their owners, limits and expiry, and the work on them."""

import contextvars
import re
import secrets
import shutil
import tempfile
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import IO, Any, Generic, Self, TypeVar

from werkzeug.exceptions import TooManyRequests

from fourfold.app.fields import Typed, number
from fourfold.app.markers import Marker
from fourfold.client.previews import File, unpacked_size
from fourfold.errors import InputError, cause_of
from fourfold.i18n import _
from fourfold.interrupts import uninterrupted
from fourfold.text import printable

T = TypeVar("T")

_MOST_FOR_A_BROWSER, _MOST_IN_ALL = 4, 64
# The browser of each task that is under way.
_running: list[str] = []
_running_lock = threading.Lock()


class Unfinished(Exception):
    """A task is still at `step` after that many seconds."""

    def __init__(self, step: str, seconds: float) -> None:
        self.step, self.seconds = step, seconds


class BackgroundTask(Generic[T]):
    """Work on an upload that may outlast a request.

    It has a daemon thread of its own, since an executor's threads would hold up Ctrl-C.
    """

    def __init__(self, key: Hashable, browser: str, work: Callable[[Self], T]) -> None:
        """`key` stands for all that the result depends on. The work may name its `step`."""
        self.key, self.step, self._started = key, "", time.monotonic()
        self._future: Future[T] = Future()
        with _running_lock:
            if _running.count(browser) >= _MOST_FOR_A_BROWSER or len(_running) >= _MOST_IN_ALL:
                raise TooManyRequests
            _running.append(browser)
        # The context has the request's language.
        arguments = self._run, browser, work
        threading.Thread(target=contextvars.copy_context().run, args=arguments, daemon=True).start()

    def _run(self, browser: str, work: Callable[[Self], T]) -> None:
        try:
            settle = partial(self._future.set_result, work(self))
        except BaseException as error:
            settle = partial(self._future.set_exception, error)
        # First, since whoever waits for this task may start another at once.
        with _running_lock:
            _running.remove(browser)
        settle()

    def result(self, timeout: float | None) -> T:
        """What the work returned. Raises what it raised, or `Unfinished` after `timeout`."""
        if wait([self._future], timeout).not_done:
            raise Unfinished(self.step, time.monotonic() - self._started)
        return self._future.result()


MEGABYTE = 10**6
_SWEEP_SECONDS, _LONGEST_NAME, _LEAST_ROOM = 20, 120, 10**5
_PASTED = re.compile(r"pasted-([0-9]+)\.txt")
_EXTENSION = re.compile(r"(\.[a-z0-9]{1,8})?(\.gz)?$")


@dataclass(frozen=True)
class UploadLimits:
    """What the app accepts, with sizes in bytes. docs/app.md states them."""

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
class Submission:
    """A question as it was asked, so that its address always gives the same answer."""

    question: str
    typed: Typed
    second: File | None
    lesson: str = ""

    def translated(self) -> Self:
        """With an example's title and names in the page's language. A user's stay as typed."""
        worded = ("title", "name") if self.lesson else ()
        return replace(self, typed=self.typed | {n: [*map(_, self.typed[n])] for n in worded})


@dataclass(eq=False)
class Upload:
    id: str
    browser: str
    folder: Path
    used_at: float
    file: File = field(init=False)
    # It has the truth, the answers or the validation.
    second: File | None = None
    # The second file, once it has been proposed which of the two has the truth.
    placed: File | None = None
    room: int = 0
    question: str = "evaluate"
    has_been_seen: bool = False
    # By column of scores.
    markers: dict[str, Marker] = field(default_factory=dict)
    # What was last typed, for each question.
    drafts: dict[str, Typed] = field(default_factory=dict)
    # By question and set of columns: those that were chosen before the columns changed.
    chosen_among: dict[tuple[str, ...], Typed] = field(default_factory=dict)
    runs: list[Submission] = field(default_factory=list)
    tasks: dict[str, BackgroundTask[Any]] = field(default_factory=dict)


class Store:
    def __init__(self, limits: UploadLimits, clock: Callable[[], float] = time.monotonic) -> None:
        self.limits, self._clock = limits, clock
        self._uploads: dict[str, Upload] = {}
        self._taken = 0
        # The browser and id of the last uploads that were removed.
        self._removed: deque[tuple[str, str]] = deque(maxlen=limits.uploads)
        # Windows cannot remove a file that is being read, so each sweep tries these again.
        self._unwanted: set[Path] = set()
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
            for path in list(self._unwanted):
                self._discard(path)

    def _discard(self, path: Path) -> None:
        """Remove a file or a folder, now or at a later sweep."""
        with self._lock:
            with suppress(OSError):
                (shutil.rmtree if path.is_dir() else Path.unlink)(path)
            self._unwanted.discard(path)
            if path.exists():
                self._unwanted.add(path)

    def add(self, browser: str, name: str, content: IO[bytes]) -> Upload:
        id = secrets.token_urlsafe(18)
        upload = Upload(id, browser, self.folder / id, self._clock())
        upload.file = self.keep(upload, name, content)
        with self._lock:
            self._uploads[id] = upload
        return upload

    def keep(self, upload: Upload, name: str, content: IO[bytes]) -> File:
        """The file, saved under a random name. Of the sender's, only the extension is kept."""
        name = _sanitize_name(name)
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
            self._discard(file.path if upload.room else upload.folder)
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
        """Remove the second file, and the answers that rested on it."""
        with self._lock:
            if second := upload.second:
                room = max(second.path.stat().st_size, _LEAST_ROOM)
                self._taken, upload.room = self._taken - room, upload.room - room
                upload.second = None
                upload.tasks.clear()
                self._discard(second.path)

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
                self._removed.append((upload.browser, upload.id))
                self._discard(upload.folder)

    def has_removed(self, browser: str, id: str) -> bool:
        with self._lock:
            return (browser, id) in self._removed

    def name_for_a_paste(self, browser: str) -> str:
        """It is numbered after the pastes that the browser still has."""
        taken = (_PASTED.fullmatch(each.file.given) for each in self.of(browser))
        return f"pasted-{max((int(each[1]) for each in taken if each), default=0) + 1}.txt"


def _sanitize_name(name: str) -> str:
    """The name with no folder, and nothing that a reader would take for standard input or a URL."""
    name = printable(re.split(r"[/\\]", name)[-1].strip()[-_LONGEST_NAME:], 6 * _LONGEST_NAME)
    return name if name.strip("-.") else "data"
