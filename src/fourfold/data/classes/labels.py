"""Which spellings name a class, and which name none. Where that is in doubt, the run stops."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fourfold.core.classes import ABSENT
from fourfold.core.confusion import Array
from fourfold.core.limits import MOST_LABELS
from fourfold.data.cells.labels import (
    LabelColumn,
    by_key,
    marks_of_no_number,
    refuse_repeated_header,
    refuse_two_meanings,
)
from fourfold.data.cells.spelling import (
    MISSING,
    NO_ROW,
    ZERO_DECIMALS,
    exact_key,
    is_fraction,
    is_number,
    label_key,
)
from fourfold.data.request import LABELS, PREDICTIONS, LabelRules
from fourfold.data.rows import Rows
from fourfold.data.totals import says_total
from fourfold.errors import InputError
from fourfold.i18n import _
from fourfold.text import listed, normalize, quoted

# Not / or >, which part the steps of a path. A + that ends a word is a sign, as in ER+.
_SEPARATOR = re.compile(r"[,;|]|(?<=\w) ?\+ ?(?=\w)")
# A list, set or array as Python or JSON writes it.
_BRACKETED = re.compile(r"[\[{](.*)[\]}]")
_BETWEEN_QUOTES = re.compile(r"""(?<=['"]) (?=['"])""")

Tags = tuple[str, ...]


def same_tags(rows: Rows, real: Array) -> dict[str, str]:
    """For each folded label that is the same tags as another, the key that they share."""
    columns = {role: rows.text[role] for role in LABELS if role in rows.text}
    folded = {role: [*map(normalize, column.spellings)] for role, column in columns.items()}
    lists = _lists({text for texts in folded.values() for text in texts})
    by_tags: dict[Tags, list[str]] = {}
    for text in sorted(lists):
        by_tags.setdefault(tuple(sorted(lists[text])), []).append(text)
    alike = [texts for tags, texts in by_tags.items() if texts[1:] and tags[1:]]
    keys = {text: ", ".join(sorted(lists[text])) for texts in alike for text in texts}
    if not keys or rows.spellings == "join" or _are_plainly_tags(lists, alike):
        return keys
    # Always so many parts may be ordered, as are a first and a second choice.
    true = {lists[text] for text in folded["truth"] if text in keys}
    if len({frozenset(tags) for tags in true}) == len(true):
        return keys
    if "pred" in columns:
        pairs = np.unique(np.column_stack([each.codes[real] for each in columns.values()]), axis=0)
        for truth, pred in ((folded["truth"][t], folded["pred"][p]) for t, p in pairs.tolist()):
            if lists[truth] != lists[pred] and keys.get(truth, truth) == keys.get(pred, pred):
                raise _order_may_matter(truth, pred)
    return {}


def _lists(labels: set[str]) -> dict[str, Tags]:
    """The parts of each label. Words are parts only if each is also a label by itself."""
    # 1,2 is a number with a decimal comma, unless longer lists show otherwise.
    of_numbers = any(re.fullmatch(r"\d+(,\d+){2,}", text) for text in labels)
    lists = {}
    for text in labels:
        inside = _BRACKETED.fullmatch(text)
        parts = _SEPARATOR.split(_BETWEEN_QUOTES.sub(",", inside[1]) if inside else text)
        if is_number(text) and not of_numbers:
            parts = [text]
        elif len(parts) == 1 and not inside and labels.issuperset(text.split()):
            parts = text.split()
        lists[text] = tuple(filter(None, (part.strip(" '\"") for part in parts)))
    return lists


def _are_plainly_tags(lists: dict[str, Tags], alike: list[list[str]]) -> bool:
    """Whether one of their tags is also in a list of another length, or alone."""
    lengths = {tag: len(lists[texts[0]]) for texts in alike for tag in lists[texts[0]]}
    return any(lengths.get(tag, len(tags)) != len(tags) for tags in lists.values() for tag in tags)


def _order_may_matter(first: str, second: str) -> InputError:
    return InputError(
        _(
            "{labels} have the same parts in another order. If they are lists of tags, count them "
            "as one class with --spellings join. If the order matters, give --spellings exact."
        ),
        "ambiguous_labels",
        "spellings",
        labels=listed([first, second]),
    )


# Python's True equals 1.
_BOOLEANS = {"true": "1", "false": "0"}
# So many rows on which the model answers the truth's "NA" are no accident.
_AGREEMENTS = 3
_ENDS_IN_ZERO = re.compile(r"\d+[.,]\d*[1-9]0+")

# For each role, the spellings of each class.
Spelt = Mapping[str, Mapping[str, list[str]]]


@dataclass(frozen=True)
class ClassLabels:
    # For each role, the key of each spelling of its column; None if it means a missing value.
    keys: Mapping[str, list[str | None]]
    # The key of any spelling that is no missing value.
    key_of: Callable[[str], str]
    # The keys that stand for several lists of the same tags.
    of_tags: frozenset[str]

    @classmethod
    def of(
        cls, rows: Rows, real: Array, rules: LabelRules, classes: Collection[str]
    ) -> "ClassLabels":
        """`classes` are known to be classes, even if they look like missing values."""
        codes, kept = by_key(rules.missing_value), by_key(classes)
        refuse_two_meanings(codes, kept)
        roles: list[str] = [role for role in LABELS if role in rows.text]
        found = {role: [*map(label_key, rows.text[role].spellings)] for role in roles}
        every = {key for keys in found.values() for key in keys}
        marks = marks_of_no_number(every - MISSING - codes.keys())
        missing = (MISSING | marks | codes.keys()) - kept.keys()
        for role in PREDICTIONS.among(found):
            pair = {"truth": found["truth"], role: found[role]}
            _refuse_missing_or_class(rows, real, pair, (every & missing) - codes.keys())
        present = every - missing
        if "count" in rows.numbers:
            _refuse_totals(rows, found, present - kept.keys())
        twins = _BOOLEANS if present <= {*_BOOLEANS, "0", "1"} and present & {"0", "1"} else {}
        spelt = exact_key if rows.exact else label_key
        tags = {} if rows.exact else same_tags(rows, real)

        def key_of(text: str) -> str:
            key = tags.get(normalize(text)) or spelt(text)
            return twins.get(key, key)

        unknown = set(map(key_of, rules.unknown_truth))
        keys = {
            role: [
                None
                if key in missing or (role == "truth" and key_of(text) in unknown)
                else key_of(text)
                for key, text in zip(found[role], rows.text[role].spellings, strict=True)
            ]
            for role in roles
        }
        return cls(keys, key_of, frozenset(tags.values()))

    def is_missing(self, rows: Rows, role: str) -> Array:
        return np.array([key is None for key in self.keys[role]], bool)[rows.text[role].codes]

    def missing_spellings(self, rows: Rows, role: str) -> list[str]:
        pairs = zip(rows.text[role].spellings, self.keys[role], strict=True)
        return [text for text, key in pairs if key is None]

    def spellings(self, rows: Rows, role: str, entries: Array) -> dict[str, list[str]]:
        """Of each class among these entries, the commonest first."""
        codes, spellings = rows.text[role]
        repeats = None if rows.repeats is None else rows.repeats[entries]
        frequency = np.bincount(codes[entries], repeats, len(spellings))
        found: dict[str, dict[str, None]] = {}
        for code in sorted(np.flatnonzero(frequency), key=lambda c: (-frequency[c], spellings[c])):
            if (key := self.keys[role][code]) is not None:
                text = spellings[code].strip()
                found.setdefault(key, {})[
                    ZERO_DECIMALS.sub("", text) if is_number(key) else text
                ] = None
        return {key: list(texts) for key, texts in found.items()}

    @property
    def keys_but_tags(self) -> dict[str, list[str | None]]:
        return {
            role: [None if key in self.of_tags else key for key in keys]
            for role, keys in self.keys.items()
        }

    def joined(self, spelt: Spelt) -> tuple[tuple[str, ...], ...]:
        """The spellings of one class within one column."""
        found = (t for own in spelt.values() for key, t in own.items() if key not in self.of_tags)
        return tuple(sorted({tuple(sorted(texts)) for texts in found if texts[1:]}))

    def joined_tags(self, spelt: Spelt) -> tuple[tuple[str, ...], ...]:
        """The ways in which the same tags were listed, in either column."""
        found = ({t for own in spelt.values() for t in own.get(key, ())} for key in self.of_tags)
        return tuple(sorted(tuple(sorted(texts)) for texts in found if len(texts) > 1))


def positions(keys: Sequence[str | None], order: Sequence[str]) -> Array:
    """Where each of these classes is in that order."""
    position: dict[str | None, int] = {key: at for at, key in enumerate(order)}
    return np.array([position.get(key, ABSENT) for key in keys], np.int16)


def refuse_joined_codes(rows: Rows, joined: Sequence[Sequence[str]]) -> None:
    """As sections or versions, 1.1 and 1.10 differ; 1 and 1.0 hardly do."""
    for texts in joined if rows.spellings is None else ():
        if any(map(_ENDS_IN_ZERO.fullmatch, texts)):
            raise InputError(
                _(
                    "{labels} are equal as numbers, but may be different codes. Keep them apart "
                    "with --spellings exact, or count them as one with --spellings join."
                ),
                "ambiguous_labels",
                "spellings",
                labels=listed(texts, 4),
            )


def in_order(keys: Collection[str]) -> list[str]:
    """Numbers by their value, then words."""

    def place(key: str) -> tuple[bool, float, str, str]:
        return not is_number(key), float(key) if is_number(key) else 0, normalize(key), key

    return sorted(keys, key=place)


def check_class_count(count: int) -> None:
    if count > MOST_LABELS:
        raise InputError(
            _("There are {n} classes, and the limit is 1,000. Merge the rare ones into one."),
            "over_limit",
            n=count,
        )


def check_predictions(
    truth: Mapping[str, str], pred: Mapping[str, str], names: Mapping[str, str]
) -> None:
    """Each has a spelling for each key of its column."""
    refuse_repeated_header(
        [
            LabelColumn("truth", names["truth"], dict(truth)),
            LabelColumn("pred", names["pred"], dict(pred)),
        ]
    )
    fraction = next(filter(is_fraction, sorted(pred)), None)
    if fraction and not any(map(is_fraction, truth)):
        raise InputError(
            _(
                "Column {name} holds numbers such as {value}, which are scores rather than "
                "classes. Give the predicted classes with --pred, or a column for each class with "
                "--score."
            ),
            "scores_as_labels",
            "score",
            name=quoted(names["pred"]),
            value=quoted(pred[fraction]),
        )
    if truth.keys().isdisjoint(pred):
        raise InputError(
            _(
                "The truth ({truth}) and the predictions ({pred}) have no label in common. Check "
                "the columns {names}, and write both with the same names or the same codes."
            ),
            "ambiguous_labels",
            truth=listed((truth[key] for key in in_order(truth)), 4),
            pred=listed((pred[key] for key in in_order(pred)), 4),
            names=listed([names["truth"], names["pred"]]),
        )


def _refuse_totals(rows: Rows, keys: Mapping[str, list[str]], doubtful: set[str]) -> None:
    """The margins of a table that was turned into rows."""
    for role, found in keys.items():
        for key in filter(says_total, doubtful.intersection(found)):
            raise InputError(
                _(
                    "Column {name} holds {label}. Remove the totals, whose cases would count "
                    "twice; or, if it is a class, name it with --keep-label."
                ),
                "counted_twice",
                "keep_label",
                name=quoted(rows.names[role]),
                label=quoted(rows.text[role].spellings[found.index(key)].strip()),
            )


def _refuse_missing_or_class(
    rows: Rows, real: Array, keys: Mapping[str, list[str]], doubtful: set[str]
) -> None:
    """NA is also North America. Beside numbers, it is only ever a gap."""
    if all(is_number(key) for key in set(keys["truth"]) - MISSING - doubtful):
        return
    cases = real * (1 if rows.repeats is None else rows.repeats)
    cases = cases * np.nan_to_num(rows.numbers.get("count", 1))
    for word in sorted(doubtful - {"", NO_ROW}):
        true, said = (np.equal(keys[role], word)[rows.text[role].codes] for role in keys)
        agreed = cases[true & said].sum()
        if agreed >= max(_AGREEMENTS, cases[true].sum() / 2):
            raise InputError(
                _(
                    "{label} usually marks a missing value, but here it is predicted where it is "
                    "the truth. If it is a class, name it with --keep-label; if not, with "
                    "--missing-value."
                ),
                "ambiguous_labels",
                "keep_label",
                label=quoted(rows.text["truth"].spellings[keys["truth"].index(word)].strip()),
            )
