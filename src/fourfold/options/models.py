"""The keywords that only Python has, since they take a model or a splitter."""

from typing import Any

from fourfold.core.settings import Option


def _keyword(name: str, help: str, type: str = "Any") -> Option[Any]:
    return Option(name, lambda _name, value: value, None, name.upper(), help, type=type)


MODEL = _keyword("model", "A scikit-learn classifier, fitted unless cv= is given. data= is its X.")
MODELS = MODEL.but(help="A dict from names to scikit-learn classifiers. data= is their X.")
BASELINE_MODEL = _keyword("baseline_model", "The scikit-learn classifier to compare with.")
CV = _keyword("cv", "Fit clones and test them out of fold: a number, a splitter, or its splits.")
N_JOBS = _keyword("n_jobs", "How many folds to fit at once; -1 for one on each core.", "int")


def model_entry(option: Option[Any]) -> str:
    """Its lines in a function's help."""
    return f"{option.name}: {option.type} = None\n    {option.help}"
