"""Record a release's public surface, and a report of each kind:

With the release installed, run python -m tests.released.record

The files show that nothing changed, not that it is right. They are never written again.
"""

import contextlib
import inspect
import io
import json
import os
import re
import shlex
from pathlib import Path

import fourfold as ff
from fourfold.cli import main

HERE = Path(__file__).parent
SMEAR = "evaluate --tp 190 --fp 210 --fn 10 --tn 3590"
LABELS, SCORES = "study.csv --truth ill --pred new", "study.csv --truth ill --score p"
PAIR, SCORE_PAIR = f"compare {LABELS} --baseline old", f"compare {SCORES} --baseline-score p_old"
RUNS = {
    "counts_in_use": f"{SMEAR} --prevalence 0.5% --prevalence 20% --cost-fn 10 --beta 2 --seed 3",
    "counts_failing": f"{SMEAR} --require precision>=0.6 --require recall.value>=0.9",
    "table_of_counts": "evaluate sites.csv --by site",
    "labels_groups": f"evaluate {LABELS} --by site --require-each recall>=0.7 --allow-unproven",
    "scores_clusters": f"evaluate {SCORES} --cluster patient --intervals classic",
    "threshold": f"threshold {SCORES} --cost-fn 5",
    "compare": f"{PAIR} --count n --require recall.diff>=-0.02 --prevalence 5% --cost-fn 4",
    "compare_scores": f"{SCORE_PAIR} --baseline-threshold 0.45 --require roc_auc.diff>=0",
    "plan_power": "plan --recall 0.95 --require recall>=0.9 --power 90%",
    "refused_column": "evaluate study.csv --truth nothing --pred new",
    "studies": "evaluate sites.csv --study site",
    "rank": "rank study.csv --truth ill --score p --score p_old --cluster patient",
    "classes": "classes study.csv --truth ill --pred new --cluster patient",
    "zones": f"zones {SCORES}",
    "cutoffs": f"evaluate {SCORES} --cutoff 0.3 --cutoff 0.6",
    "slices": f"slices {LABELS} --feature site",
    "rate": "rate --alerts 180 --total 1000 --tp 90 --fn 10 --fp 10 --tn 190",
}
COMMANDS = ("evaluate", "threshold", "compare", "plan", "rank", "classes", "rate", "app")
COMMANDS += ("zones", "slices", "show")


def run(arguments):
    """The exit code and what was printed."""
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.chdir(HERE):
        return main(arguments), out.getvalue()


def outcome(command):
    code, out = run([*shlex.split(command), "--format", "json"])
    return {"command": command, "exit": code, "document": json.loads(out) if out else None}


def flags(command):
    return sorted(set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", run([command, "--help"])[1])))


def parameters(function):
    found = inspect.signature(function).parameters.values()
    return [[p.name, p.kind.name, None if p.default is p.empty else repr(p.default)] for p in found]


def members(instance):
    """The public names, with the parameters of those that are methods."""
    names = (name for name in dir(instance) if not name.startswith("_"))
    methods = dict(inspect.getmembers(type(instance), inspect.isfunction))
    return {name: parameters(methods[name]) if name in methods else None for name in names}


def surface():
    truth, score, other = [1, 0, 1, 0], [0.9, 0.2, 0.4, 0.6], [0.3, 0.1, 0.8, 0.7]
    everything = {"by": [1, 1, 2, 2], "beta": 2, "cost_fn": 3}
    evaluation = ff.evaluate(truth, score=score, **everything)
    comparison = ff.compare(truth, score=score, baseline_score=other, **everything)
    counts = {"tp": 90, "fn": 10, "fp": 10, "tn": 190}
    choice = ff.choose_threshold(truth, score, cost_fn=3)
    instances = {
        "Evaluation": evaluation,
        "Evaluation.groups": evaluation.groups[0],
        "Evaluation.at_prevalence": evaluation.at_prevalence(0.1),
        "Comparison": comparison,
        "Comparison.candidate": comparison.candidate,
        "Comparison.groups": comparison.groups[0],
        "Comparison.at_prevalence": comparison.at_prevalence(0.1),
        "ThresholdChoice": choice,
        "ThresholdChoice.objective": choice.objective,
        "Plan": ff.plan(recall=0.9, margin=0.1),
        "Leaderboard": ff.rank(truth, score={"a": score, "b": other}),
        "ClassEvaluation": ff.evaluate_classes([*"abcabc"], [*"abcabb"]),
        "TrueRate": ff.true_rate(alerts=18, total=100, validation=ff.from_counts(**counts)),
        "Counts": evaluation.counts,
        "Estimate": evaluation.recall,
        "Difference": comparison.differences["recall"],
        "InputError": ff.InputError("message"),
    }
    exported = {
        f"{module.__name__}.{name}": getattr(module, name)
        for module in (ff, ff.metrics)
        for name in module.__all__
    }
    built_by_users = (ff.Counts, ff.Estimate, ff.Difference)
    return {
        "names": {
            name: parameters(thing)
            if inspect.isfunction(thing) or thing in built_by_users
            else None
            for name, thing in exported.items()
        },
        "members": {name: members(instance) for name, instance in instances.items()},
        "flags": {name: flags(name) for name in COMMANDS},
    }


def _write(path, content):
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in content.items())
    with path.open("x", encoding="utf-8") as file:
        file.write("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    os.environ |= {"LANGUAGE": "en", "COLUMNS": "200"}
    folder = HERE / ff.__version__
    folder.mkdir(exist_ok=True)
    _write(folder / "surface.json", surface())
    _write(folder / "runs.json", {name: outcome(command) for name, command in RUNS.items()})
