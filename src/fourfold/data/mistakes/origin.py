"""What a result remembers of its source, and whether that can be read again."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from fourfold.data.file import File, files_of
from fourfold.data.request import Request, Run
from fourfold.data.rows import Rows
from fourfold.errors import InputError
from fourfold.i18n import _

# By absolute path, so that a change of directory does not matter: each file's size and time.
Stamps = Mapping[File, tuple[int, int] | None]


@dataclass(frozen=True, eq=False)
class Origin:
    data: Any
    request: Request
    truth_file: Any
    # The column that each role was found to have.
    names: Mapping[str, str]
    stamps: Stamps
    # Among runs, that whose rows are listed.
    run: Run | None = None
    # The rows of its one file in their order, if the first reading kept them.
    rows: Rows | None = None

    @classmethod
    def of(
        cls, data: Any, request: Request, truth_file: Any, rows: Rows, before: Stamps
    ) -> "Origin":
        """`before` has the `stamps_of` the data from before those rows were read."""
        data, truth_file = _absolute(data), _absolute(truth_file)
        runs = tuple(replace(run, source=_absolute(run.source)) for run in request.runs)
        stamps = stamps_of(data, truth_file, *(run.source for run in runs))
        request = replace(request, runs=runs)
        kept = rows.in_order if stamps == before and not runs and truth_file is None else None
        return cls(data, request, truth_file, dict(rows.names), stamps, rows=kept)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle as None, so that a pickled result takes no rows along."""
        return type(None), ()

    def of_a_run(self, role: str) -> "Origin":
        """With the source of the run that has that role as its data. Itself if it has no runs."""
        runs = (run for run in self.request.runs if role in run.roles.values())
        return next((replace(self, data=run.source, run=run) for run in runs), self)

    def check_unchanged(self) -> None:
        if any(_stamp(file) != stamp for file, stamp in self.stamps.items()):
            raise changed()


def _absolute(source: Any) -> Any:
    return [
        file if file.given == "-" or file.stored else str(file.path) for file in files_of(source)
    ] or source


def stamps_of(*sources: Any) -> Stamps:
    return {file: _stamp(file) for source in sources for file in files_of(_absolute(source))}


def _stamp(file: File) -> tuple[int, int] | None:
    try:
        found = file.path.stat()
    except (OSError, ValueError):
        return None
    return found.st_size, found.st_mtime_ns


def changed() -> InputError:
    return InputError(
        _(
            "The rows no longer match the result, so its mistakes cannot be listed. If the data "
            "have changed since they were read, evaluate them again."
        ),
        "invalid_input",
        "mistakes",
    )


def refuse_unrepeatable(data: Any, truth_file: Any, columns: Iterable[Any]) -> None:
    """Refuse data that cannot be read a second time, before it is read at all."""
    for file in (*files_of(data), *files_of(truth_file)):
        if file.given == "-" or file.path.is_fifo() or file.path.is_char_device():
            message = _(
                "Listing the mistakes from {file} is not yet supported, since it cannot be read "
                "twice. Save the data in a file, and name that."
            )
            raise InputError(message, "idle_option", "mistakes", file=file.name)
    libraries = {type(each).__module__.partition(".")[0] for each in (data, truth_file)}
    if libraries & {"dask", "dask_expr", "pyspark", "sqlframe", "ibis"}:
        message = _(
            "Listing the mistakes from Dask, Spark or Ibis is not yet supported. Save the frame "
            "as Parquet, and evaluate those files."
        )
        raise InputError(message, "idle_option", "mistakes")
    if any(isinstance(column, Iterator) for column in columns):
        message = _("The mistakes cannot be listed from an iterator. Pass a list or an array.")
        raise InputError(message, "idle_option", "mistakes")
