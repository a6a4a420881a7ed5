"""The options of an analysis, checked and gathered once."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from fourfold.analysis.indeterminate import POLICIES
from fourfold.analysis.rules import Rule
from fourfold.analysis.values import (
    above_zero,
    amount,
    choice,
    needs,
    proportion,
    refuse_together,
    several,
    whole,
)
from fourfold.errors import SWITCHES, InputError
from fourfold.i18n import LANGUAGES, _
from fourfold.model.estimate import Confidence
from fourfold.model.metric import Parameters

Options = Mapping[str, Any]

_NEEDS = {
    "allow_unproven": ("require", "require_each"),
    "require_each": ("by",),
    "indeterminate_as": ("indeterminate",),
}
_TARGET = 0.95
_COSTS = ("cost_fn", "cost_fp")


def given(options: Options) -> dict[str, Any]:
    """The options that the user set."""
    return {
        keyword: value
        for keyword, value in options.items()
        if value is not None
        and not (value is False and keyword in SWITCHES)
        and not (isinstance(value, list | tuple) and not value)
    }


@dataclass(frozen=True)
class Settings:
    confidence: Confidence
    parameters: Parameters
    # Which of "beta" and "costs" the user supplied, and the keywords of the costs.
    supplied: frozenset[str]
    prevalences: tuple[float, ...]
    target_npv: float
    target_precision: float
    lang: str | None
    lower_is_positive: bool
    rules: tuple[Rule, ...]
    group_rules: tuple[Rule, ...]
    allow_unproven: bool
    resolution: float | None
    # None unless some label means indeterminate.
    indeterminate_as: str | None

    @classmethod
    def of(cls, options: Options) -> "Settings":
        options = given(options)
        for keyword, others in _NEEDS.items():
            if keyword in options and options.keys().isdisjoint(others):
                raise needs(keyword, *others)
        policy = choice("indeterminate_as", options.get("indeterminate_as"), POLICIES)
        costs = options.keys() & {*_COSTS, *(f"{cost}_column" for cost in _COSTS)}
        prevalences = (proportion("prevalence", p) for p in several(options.get("prevalence")))
        return cls(
            Confidence(
                proportion("level", options.get("level", 0.95)),
                choice("intervals", options.get("intervals"), ("default", "classic")) == "classic",
                whole("seed", options.get("seed", 0)),
            ),
            _parameters(options),
            frozenset(options.keys() & {"beta"} | ({"costs", *costs} if costs else set())),
            tuple(dict.fromkeys(prevalences)),
            proportion("target_npv", options.get("target_npv", _TARGET)),
            proportion("target_precision", options.get("target_precision", _TARGET)),
            choice("lang", options.get("lang"), LANGUAGES),
            bool(options.get("lower_is_positive")),
            tuple(map(Rule.parse, several(options.get("require")))),
            tuple(map(Rule.parse, several(options.get("require_each")))),
            bool(options.get("allow_unproven")),
            above_zero("resolution", options["resolution"]) if "resolution" in options else None,
            policy or ("exclude" if "indeterminate" in options else None),
        )

    @property
    def verdict_rules(self) -> dict[str, tuple[Rule, ...]]:
        # The likelihood ratio is there because at low prevalence a coin toss has a high NPV.
        rules = {
            "rule_out": (f"npv>={self.target_npv!r}", "lr_negative<=0.2"),
            "rule_in": (f"precision>={self.target_precision!r}", "lr_positive>=5"),
        }
        return {name: tuple(map(Rule.parse, texts)) for name, texts in rules.items()}

    def to_dict(self) -> dict[str, Any]:
        """The settings that differ from the defaults, under their keywords."""
        return given(
            {
                "prevalence": list(self.prevalences),
                **{c: getattr(self.parameters, c) for c in _COSTS if c in self.supplied},
                "lower_is_positive": self.lower_is_positive,
                "resolution": self.resolution,
                "require": [rule.text for rule in self.rules],
                "require_each": [rule.text for rule in self.group_rules],
                "indeterminate_as": self.indeterminate_as,
                "allow_unproven": self.allow_unproven,
                "beta": self.parameters.beta if "beta" in self.supplied else None,
                "intervals": "classic" if self.confidence.classic else None,
                "seed": self.confidence.seed or None,
                "target_npv": None if self.target_npv == _TARGET else self.target_npv,
                "target_precision": (
                    None if self.target_precision == _TARGET else self.target_precision
                ),
            }
        )


def _parameters(options: Options) -> Parameters:
    for cost in _COSTS:
        refuse_together(options, cost, f"{cost}_column")
    costs = (amount(name, options.get(name, 1)) for name in _COSTS)
    parameters = Parameters(above_zero("beta", options.get("beta", 1)), *costs)
    if not (parameters.cost_fn or parameters.cost_fp):
        raise InputError(_("--cost-fn and --cost-fp are both 0. Give at least one error a cost."))
    return parameters
