"""The join of two frames of one library, in that library."""

from typing import Any

import narwhals as nw

from fourfold.data.aggregation import check_whole_columns
from fourfold.data.header import Header
from fourfold.data.joining import ids
from fourfold.data.joining.ids import Id, JoinInput, Unmatched
from fourfold.data.readers.frame_columns import records
from fourfold.data.request import Request
from fourfold.data.rows import Rows, on_the_threshold
from fourfold.data.sources.formats import is_frame
from fourfold.data.sources.frame import (
    FrameSource,
    count_rows,
    drop_index,
    read_selected,
    wrap_frame,
)
from fourfold.data.workspace import Workspace
from fourfold.text import spell


def join_in_frames(pair: JoinInput) -> Rows | None:
    request, sources = pair.request, pair.names
    truths = wrap_frame(pair.truths, "truth_file")
    if not is_frame(pair.answers):
        return None
    answers = wrap_frame(pair.answers)
    if not _share_an_engine(answers, truths):
        return None
    if isinstance(answers, nw.LazyFrame) or isinstance(truths, nw.LazyFrame):
        answers, truths = answers.lazy(), truths.lazy()
    truths, their_names = _by_role(truths, ids.of_the_truth(request), sources[1])
    answers, our_names = _by_role(answers, ids.of_the_answers(request, their_names), sources[0])
    keys = [_alias(role) for role in ids.id_roles(request)]
    if not (frames := _comparable([answers, truths], keys)):
        return None
    has_id = nw.all_horizontal(*(~nw.col(key).is_null() for key in keys), ignore_nulls=False)
    ours, theirs = keyed = [frame.filter(has_id) for frame in frames]
    for frame, source in zip(keyed, sources, strict=True):
        repeated = frame.group_by(keys).agg(nw.len()).filter(nw.col("len") > 1)
        for key in _first(repeated, keys, 1):
            raise ids.repeated_id_error(key, source)
    alone = [ours.join(theirs, keys, "anti"), theirs.join(ours, keys, "anti")]
    unmatched = [
        Unmatched(source, count_rows(frame), _first(frame, keys, ids.FIRST_UNMATCHED))
        for frame, source in zip(alone, sources, strict=True)
    ]
    ids.check_matches(count_rows(ours) - unmatched[0].count, unmatched, request)
    parts = [_read(ours.join(theirs, keys), their_names | our_names, request)]
    for frame, rest, names in zip(frames, alone, (our_names, their_names), strict=True):
        lone = (part for part in (rest, frame.filter(~has_id)) if count_rows(part))
        parts += [_read(part, names, request) for part in lone]
    return check_whole_columns(ids.assemble_rows(parts, our_names, their_names, [], []), request)


def _share_an_engine(first: Any, second: Any) -> bool:
    if first.implementation != second.implementation:
        return False
    if first.implementation.is_ibis():
        return first.to_native().get_backend() is second.to_native().get_backend()
    if first.implementation.is_duckdb():
        import duckdb

        try:
            first.to_native().set_alias("a").cross(second.to_native().set_alias("b"))
        except duckdb.Error:  # they are of two connections
            return False
    return True


def _alias(role: str) -> str:
    return role.replace(":", "_")


def _by_role(frame: Any, request: Request, source: str) -> tuple[Any, dict[str, str]]:
    with Workspace(source) as workspace:
        found = FrameSource(frame, request, workspace, source)
        selected, header = drop_index(found.select_wanted()), found.header
    aliases = dict(zip(selected.collect_schema(), map(_alias, header.positions), strict=True))
    if selected.implementation.is_pyarrow():  # which cannot join chunks whose dictionaries differ
        selected = nw.from_native(selected.to_native().unify_dictionaries())
    return selected.rename(aliases), header.picked


def _comparable(frames: list[Any], keys: list[str]) -> list[Any] | None:
    """The frames, with ids that the engine compares as `ids.id_of` does. None if it cannot."""
    for key in keys:
        kinds = [frame.collect_schema()[key] for frame in frames]
        if kinds[0] == kinds[1] and (kinds[0].is_integer() or kinds[0] == nw.Date):
            continue
        if not all(kind.is_integer() or kind == nw.String for kind in kinds):
            return None
        # Among objects, pandas may have numbers that its methods for text would turn into nulls.
        in_pandas = frames[0].implementation.is_pandas_like()
        if in_pandas and any(frame.to_native()[key].dtype == object for frame in frames):
            return None
        text = nw.col(key)
        bare = nw.when(text.str.contains(r"^-?[0-9]+\.0+$")).then(
            text.str.replace_all(r"\.0+$", "")
        )
        frames = [
            frame.with_columns(text.cast(nw.String).str.strip_chars(" "))
            .with_columns(bare.otherwise(text).alias(key))
            .with_columns(nw.when(text != "").then(text).alias(key))
            for frame in frames
        ]
    return frames


def _first(frame: Any, keys: list[str], most: int) -> list[Id]:
    first = frame.select(nw.col(keys).cast(nw.String)).sort(keys).head(most)
    return [tuple(map(spell, record)) for record in records(first)]


def _read(frame: Any, names: dict[str, str], request: Request) -> Rows:
    names = {role: name for role, name in names.items() if role not in ids.id_roles(request)}
    header = Header(list(names.values()), {role: at for at, role in enumerate(names)})
    selected = frame.select(*map(_alias, names))
    return on_the_threshold(read_selected(selected, header, request), request)
