"""Write the pages of docs/reference from the code: make docs"""

import dataclasses
import inspect
import re
import textwrap
from pathlib import Path
from typing import Any, get_args

from fourfold import public
from fourfold.cli.commands import every_command
from fourfold.client.outputs import WRITERS
from fourfold.core.metric import Declared
from fourfold.errors import option
from fourfold.options import support
from fourfold.options import table as opt
from fourfold.options.panel import OPTIONS
from fourfold.questions import QUESTIONS, rank
from fourfold.questions.question import why_not
from fourfold.result import CautionMessage, Requirement

FOLDER = Path(__file__).parent.parent / "docs" / "reference"
GENERATED = "<!-- Written by `make docs` from the code. Do not edit. -->"
OFFERED = {
    "formats": ", ".join(writer.name for writer in WRITERS if writer.is_text),
    "extensions": ", ".join(writer.extensions[0] for writer in WRITERS),
}
# The options that change what is estimated or how, rather than how a file is read.
FEATURES = (
    *("by", "reference", "time", "weight", "cluster", "study", "fold", "repeat"),
    *("partly_labelled", "baseline", "baseline_score", "prevalence", "cost_fn", "cost_fn_column"),
    *("metric", "require", "require_each", "indeterminate", "resolution", "truth_file"),
    *("classifier", "mistakes"),
)
WORDS = {"meaningless": "no meaning", "not_yet": "not yet"}


def page(title, introduction, *parts):
    return "\n\n".join([f"# {title}", GENERATED, wrapped(introduction), *parts]) + "\n"


def wrapped(text, indent=""):
    words = " ".join(text.split())
    return textwrap.fill(
        words, 100, subsequent_indent=indent, break_on_hyphens=False, break_long_words=False
    )


def table(header, rows):
    lines = [header, [":--"] * len(header), *rows]
    return "\n".join("| " + " | ".join(c.replace("|", r"\|") for c in row) + " |" for row in lines)


def marked_up(text):
    """The text with its flags as code, and nothing that Markdown would take for markup."""
    text = re.sub(r"(?<![\w`-])--[a-z][a-z-]*", r"`\g<0>`", text)
    return text.replace("<", r"\<").replace("*", r"\*")


def options_page():
    commands = [[f"`{name}`", each.summary] for name, each in sorted(every_command().items())]
    parts = ["## Commands", table(["Command", "What it does"], commands)]
    for panel in opt.PANELS:
        parts += [f"## {panel.title}", "\n".join(map(option_entry, panel.options))]
    introduction = """Each option is a flag of the command line, a key of a `--config` file and a
        keyword in Python, where `--cost-fn 10` is written `cost_fn=10`. The options under Server,
        and `--format`, `--output`, `--chart` and `--config`, belong to the command line alone.
        [What combines with what](combinations.md) says which options can be used together."""
    return page("Options", introduction, *parts)


def option_entry(each):
    by_help = {}
    for name, command in every_command().items():
        if own := command.options.get(each.name):
            by_help.setdefault(own.help.format(**OFFERED), []).append(name)
    flags = " or ".join(f"`{option(name)}`" for name in (each.name, *each.aliases))
    head = flags + (f" `{each.value}`" if each.value else "")
    uses = [
        f"In {', '.join(f'`{name}`' for name in names)}: "
        + marked_up(text.replace("Repeats.", "It can be given several times."))
        for text, names in by_help.items()
    ]
    return "\n".join(
        [f"- **{head}**", *(wrapped(f"- {use}", "    ").join(["  ", ""]) for use in uses)]
    )


def python_page():
    exported = {name: getattr(public, name) for name in public.__all__}
    functions = [function_entry(n, f) for n, f in exported.items() if inspect.isfunction(f)]
    classes = [each for each in exported.values() if inspect.isclass(each)]
    classes += [rank.result.Contender, Requirement, CautionMessage]
    # The members that several results have are described once.
    shared = [base for base in reversed(public.Evaluation.__mro__[1:]) if is_a_result(base)]
    entries = [class_entry(each, shared) for each in classes]
    introduction = """This page lists what `import fourfold as ff` gives. The keywords are described
        under [Options](options.md), and the measures in the [metric reference](../metrics.md).
        `fourfold.metrics` has [a page of its own](../scikit-learn.md). Anything else in the package
        is private, and may change."""
    return page(
        "Python API",
        introduction,
        *("## Functions", *functions),
        *(
            "## What results share",
            *(class_entry(each, shared[:at]) for at, each in enumerate(shared)),
        ),
        *("## Classes", *entries),
    )


def is_a_result(kind):
    return kind.__name__.endswith("Result")


def described(thing):
    """Its docstring as Markdown, with its examples as a block that the tests run."""
    text = (inspect.getdoc(thing) or "").partition("\n\nKeywords\n")[0]
    prose, prompt, example = text.partition("\n\n>>> ")
    if prompt:
        example = re.sub(rf"(?<![\w.\n])({'|'.join(public.__all__)})\(", r"ff.\1(", example)
    block = f"\n\n```pycon\n>>> import fourfold as ff\n>>> {example}\n```" if prompt else ""
    return prose + block


def function_entry(name, function):
    signature = inspect.signature(function)
    parameters = signature.parameters.values()
    positional = [each.name for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]
    keywords = ", ".join(f"`{each.name}`" for each in parameters if each.kind is each.KEYWORD_ONLY)
    kinds = get_args(signature.return_annotation) or [signature.return_annotation]
    returned = " or ".join(f"[`{each.__name__}`](#{each.__name__.lower()})" for each in kinds)
    said = [f"It returns a result of class {returned}."] * (Any not in kinds)
    said += [f"Its keywords are {keywords}."] * bool(keywords)
    more = ["**keywords"] * (len(parameters) > len(positional))
    return "\n\n".join(
        [
            f"### `{name}({', '.join([*positional, *more])})`",
            described(function),
            *[wrapped(" ".join(said))] * bool(said),
        ]
    )


def class_entry(kind, shared):
    inherited = [base for base in shared if issubclass(kind, base)]
    if public.Evaluation in kind.__bases__:
        inherited = [public.Evaluation]
    own = [base for base in kind.__mro__ if base.__module__.startswith("fourfold")]
    own = [base for base in own if not any(issubclass(each, base) for each in inherited)]
    members = {name: vars(b)[name] for b in reversed(own) for name in vars(b) if name[0] != "_"}
    fields = [f.name for f in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    fields = [name for name in fields or getattr(kind, "_fields", ()) if name[0] != "_"]
    metrics = [name for name, member in members.items() if isinstance(member, Declared)]
    parts = [f"### `{kind.__name__}`", described(kind)]
    for names, start in ((fields, "Its fields are"), (metrics, "Its estimates are")):
        if names:
            parts.append(wrapped(f"{start} {', '.join(f'`{name}`' for name in names)}."))
    if inherited:
        name = inherited[-1].__name__
        parts.append(f"It has everything that [`{name}`](#{name.lower()}) has.")
    entries = [member_entry(*each) for each in members.items() if each[0] not in fields + metrics]
    return "\n\n".join(filter(None, [*parts, "\n".join(filter(None, entries))]))


def member_entry(name, member):
    if inspect.isfunction(member):
        own = [*inspect.signature(member).parameters.values()][1:]
        name += str(inspect.Signature([each.replace(annotation=each.empty) for each in own]))
    elif not isinstance(member, property):
        return None
    # A member with no docstring is not for users.
    return member.__doc__ and wrapped(f"- `{name}`: {member.__doc__}", "  ")


def combinations_page():
    rows = [
        [f"`{option(each)}`", *(answer(q, each) for q in QUESTIONS.values())] for each in FEATURES
    ]
    pairs = {}
    own = [(f.refusals, f" in `{name}`") for name, q in QUESTIONS.items() for f in q.functions]
    for refusals, where in ((support.REFUSALS, ""), *own):
        for each in refusals:
            is_of_a_question = each.second == support.THE_QUESTION
            if not (is_of_a_question and each.first in OPTIONS):
                second = where.strip() if is_of_a_question else feature(each.second) + where
                pairs.setdefault((feature(each.first), WORDS[each.kind]), []).append(second)
    introduction = """Most options work in every question, and with each other. When fourfold
        refuses a combination, it says whether the combination has no meaning or is not yet
        supported. This page lists the refusals."""
    return page(
        "What combines with what",
        introduction,
        "## Options in each question",
        table(["Option", *(f"`{name}`" for name in QUESTIONS)], rows),
        "The list of [options](options.md) names the commands that take each of the others.",
        "## Options with each other",
        "Any two options that a question takes can be used together, except these.",
        table(
            ["This", "With", "Why not"],
            [[first, ", ".join(others), why] for (first, why), others in pairs.items()],
        ),
    )


def answer(question, keyword):
    if keyword in question.options:
        return "yes"
    return WORDS[why_not(question.functions[0], keyword).kind]


def feature(name):
    keyword, _space, word = name.partition(" ")
    return f"`{option(keyword)} {word}".strip() + "`" if keyword in OPTIONS else name


PAGES = {
    "options.md": options_page,
    "python.md": python_page,
    "combinations.md": combinations_page,
}

if __name__ == "__main__":
    for file, write in PAGES.items():
        (FOLDER / file).write_text(write(), encoding="utf-8")
