"""An unused column that says who read each row, when the same cases come for several readers."""

from collections import Counter
from collections.abc import Mapping

from fourfold.data import names as named
from fourfold.data.request import keyword_of
from fourfold.data.unused.profiler import ColumnProfiler
from fourfold.errors import InputError, Remedy, with_remedy
from fourfold.i18n import _
from fourfold.text import quoted

# With fewer readers to a case, only some cases had a second opinion.
_READS_TO_A_CASE = 1.5
# Readers of fewer cases may have the same truths by chance.
_FEWEST_CASES = 10


def reader_column(table: ColumnProfiler, used: Mapping[str, str]) -> str | None:
    """The column of the readers who share the cases of the cluster. `used` is by role."""
    for name in _named(table, used):
        if _share(table, name, used["cluster"], used) or _have_the_same_truths(
            table, name, used["truth"]
        ):
            return name
    return None


def refuse_shared_cases(table: ColumnProfiler, used: Mapping[str, str]) -> None:
    """Refuse cases that come once for each reader, when no cluster says which they are."""
    taken = {name for role, name in used.items() if keyword_of(role) != "id"}
    ids = [n for n in table.names if n not in taken and named.names_an_id(n)]
    for reader in _named(table, used):
        case = next((n for n in ids if n != reader and _share(table, reader, n, used)), None)
        if case or (
            not set(ids) - {reader} and _have_the_same_truths(table, reader, used["truth"])
        ):
            error = InputError(
                _(
                    "The readers of column {name} seem to have read the same cases, so their rows "
                    "cannot be added up. Name the column of cases with --cluster. If the rows are "
                    "all different cases, give --cluster none."
                ),
                "counted_twice",
                "cluster",
                name=quoted(reader),
            )
            raise with_remedy(error, Remedy({"cluster": case}))


def _named(table: ColumnProfiler, used: Mapping[str, str]) -> list[str]:
    if used.get("truth") not in table.names:
        return []
    return [n for n in table.names if n not in used.values() and named.names_a_reader(n)]


def _share(table: ColumnProfiler, reader: str, case: str, used: Mapping[str, str]) -> bool:
    """Whether the cases each have one truth, and mostly several readers."""
    if case not in table.names:
        return False
    cases = table.tally(case, [case]).distinct
    if table.tally(case, [case, reader]).distinct < _READS_TO_A_CASE * cases:
        return False
    return table.tally(used["truth"], [case, used["truth"]]).distinct <= cases


def _have_the_same_truths(table: ColumnProfiler, reader: str, truth: str) -> bool:
    if not table.is_short(reader):
        return False
    counts = Counter(table.first_records(reader, truth))
    readers, truths = ({key[at] for key in counts} for at in (0, 1))
    sizes, *others = {tuple(counts[each, label] for label in truths) for each in readers} or [()]
    return min(len(readers), len(truths)) > 1 and not others and sum(sizes) >= _FEWEST_CASES
