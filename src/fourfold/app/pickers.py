"""The menus in which a user says what each label means, and the keywords that they give."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from fourfold.app.fields import Problem, Typed, parse_form
from fourfold.client.previews import NAMING, Column, Label, LabelProposal, Meanings, meanings
from fourfold.errors import InputError
from fourfold.i18n import N_, _
from fourfold.options.panel import OPTIONS
from fourfold.text import numeral, quoted

MEANINGS = {
    "positive": N_("Positive"),
    "negative": N_("Negative"),
    "indeterminate": N_("Inconclusive"),
    "missing": N_("Missing"),
}
# The fields that bear on what the labels mean.
_TYPED = ("one_vs_rest", "indeterminate", "pred_indeterminate", "unknown_truth", "missing_value")


class Pick(NamedTuple):
    """What one label means: as the user chose, or else as fourfold would take it."""

    name: str
    label: Label
    chosen: str
    taken_for: str


class Picker(NamedTuple):
    role: str
    columns: list[str]
    picks: list[Pick]
    error: str


@dataclass(frozen=True)
class Pickers:
    typed: Typed
    # By role, the columns that were chosen; and those of scores.
    chosen: Mapping[str, Sequence[Column]]
    scores: Sequence[Column] = ()
    of_a_table: bool = False

    @cached_property
    def _labelled(self) -> dict[str, Column]:
        """The columns whose labels can be picked from; all the answers count as one."""
        found = {}
        for role, columns in self.chosen.items():
            if columns and all(each.labels for each in columns):
                labels: dict[str, Label] = {}
                for label in (label for each in columns for label in each.labels or ()):
                    rows = label.rows + (labels[label.key].rows if label.key in labels else 0)
                    labels[label.key] = replace(label, rows=rows)
                found[role] = replace(columns[0], labels=list(labels.values()))
        return found

    @property
    def roles(self) -> dict[str, str]:
        """By each option whose field a picker replaces, the role of that picker."""
        sides = ("positive", "negative")
        return {NAMING[r][m]: r for r in self._labelled for m in NAMING[r] if m in sides}

    def _field_of(self, role: str, label: Label) -> str:
        """A label's field name. It includes the columns, as others may be coded in reverse."""
        return f"{role}:{','.join(each.name for each in self.chosen[role])}:{label.key}"

    @cached_property
    def _picked(self) -> Meanings:
        picked: Meanings = {role: {} for role in self._labelled}
        for role, column in self._labelled.items():
            for label in column.labels or ():
                sent = self.typed.get(self._field_of(role, label), [])[:1]
                for meaning in (each for each in NAMING[role] if each in sent):
                    if (role, meaning) == ("truth", "missing") and self._scores_like(label.key):
                        meaning = "indeterminate"  # which leaves out that truth, and no score
                    picked[role][label.spelling] = meaning
        return picked

    def _scores_like(self, label: str) -> list[Column]:
        scores, number = (each for each in self.scores if each.numbers), numeral(label)
        return [c for c in scores if number and min(c.numbers) <= number.value <= max(c.numbers)]

    @cached_property
    def _proposal(self) -> LabelProposal:
        try:
            typed = parse_form({name: OPTIONS[name] for name in _TYPED}, self.typed)
        except InputError:
            typed = {}  # the call will say what is wrong with them
        return meanings(self._labelled, self._picked, typed, self.of_a_table)

    @property
    def are_in_doubt(self) -> bool:
        """Whether the words alone do not say what every label means."""
        found = self._proposal
        return any(
            found.named[role] or len(found.meanings[role]) < len(column.labels or ())
            for role, column in self._labelled.items()
        )

    def with_the_picks(self, keywords: Mapping[str, Any]) -> dict[str, Any]:
        """The keywords that were typed, with those that give each label the meaning shown."""
        named: dict[str, dict[str, None]] = {}
        for role, own in self._proposal.named.items():
            for label, meaning in own.items():
                named.setdefault(NAMING[role][meaning], {})[label] = None
        for label in named.get("missing_value", ()):
            is_typed = label in "\n".join(self.typed.get("missing_value", [])).split()
            if (like := self._scores_like(label)) and not is_typed:
                message = _(
                    "{name} may have the value {label} too. To leave out those rows as well, type "
                    "it here. Otherwise, recode it in the file."
                )
                values = {"name": quoted(like[0].name), "label": quoted(label)}
                raise InputError(message, "ambiguous_labels", "missing_value", **values)
        found = dict(keywords)
        for keyword, labels in named.items():
            typed = found.get(keyword, [])
            found[keyword] = [*labels, *([typed] if isinstance(typed, str) else typed)]
        return found

    def shown(self, problem: Problem | None) -> Iterator[Picker]:
        for role, column in self._labelled.items():
            picks = []
            for label in column.labels or ():
                name = self._field_of(role, label)
                taken_for = self._proposal.meanings[role].get(label.spelling, "")
                picks.append(Pick(name, label, "".join(self.typed.get(name, [])[:1]), taken_for))
            is_asked = problem and self.roles.get(problem.option or "") == role
            error = problem.message if problem and is_asked else ""
            yield Picker(role, [each.name for each in self.chosen[role]], picks, error)
