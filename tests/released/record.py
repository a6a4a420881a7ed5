"""Record a release's behaviour: with it installed, python -m tests.released.record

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
    "counts": SMEAR,
    "counts_in_use": f"{SMEAR} --prevalence 0.5% --prevalence 20% --cost-fn 10 --beta 2 --seed 3",
    "counts_classic": f"{SMEAR} --intervals classic --level 90% --target-npv 0.999 --lang fr",
    "counts_degenerate": "evaluate --tp 0 --fp 0 --fn 5 --tn 9 --require precision>=0.5",
    "counts_perfect": "evaluate --tp 8 --fp 0 --fn 0 --tn 9 --require recall>=0.9",
    "counts_failing": f"{SMEAR} --require precision>=0.6 --require recall.value>=0.9",
    "table_of_counts": "evaluate sites.csv --by site",
    "labels": f"evaluate {LABELS} --count n --positive 1 --delimiter comma",
    "labels_missing": "evaluate study.csv --truth ill --pred late --missing drop --count n",
    "labels_unsure": "evaluate study.csv --truth ill --pred reading --indeterminate unsure",
    "labels_groups": f"evaluate {LABELS} --by site --require-each recall>=0.7 --allow-unproven",
    "labels_crossed": f"evaluate {LABELS} --by site --by sex",
    "labels_clusters": f"evaluate {LABELS} --cluster patient --require specificity>=0.8",
    "labels_weights": f"evaluate {LABELS} --weight w --cost-fn-column amount --prevalence 5%",
    "scores": f"evaluate {SCORES}",
    "scores_lower": "evaluate study.csv --truth ill --score marker --lower-is-positive",
    "scores_groups": f"evaluate {SCORES} --threshold 0.4 --by site --prevalence 10%",
    "scores_clusters": f"evaluate {SCORES} --cluster patient --intervals classic",
    "scores_weights": f"evaluate {SCORES} --weight w --threshold never",
    "scores_both_designs": f"evaluate {SCORES} --weight w --cluster patient --cost-fp 2",
    "scores_grid": f"evaluate {SCORES} --resolution 0.05",
    "threshold": f"threshold {SCORES} --cost-fn 5",
    "threshold_rules": f"threshold {SCORES} --optimize specificity --require recall>=0.7",
    "threshold_unmet": f"threshold {SCORES} --optimize f1 --require precision>=0.99",
    "threshold_counts": f"threshold {SCORES} --count n --optimize fbeta --beta 2 --prevalence 5%",
    "threshold_clusters": f"threshold {SCORES} --cluster patient --cost-fn 3 --require npv>=0.7",
    "threshold_weights": f"threshold {SCORES} --weight w --cost-fn-column amount",
    "threshold_lower": "threshold study.csv --truth ill --score marker --lower-is-positive "
    "--optimize youden",
    "compare": f"{PAIR} --count n --require recall.diff>=-0.02 --prevalence 5% --cost-fn 4",
    "compare_groups": f"{PAIR} --by site --require-each specificity.diff>=0 --allow-unproven",
    "compare_clusters": f"{PAIR} --cluster patient --intervals classic",
    "compare_weights": f"{PAIR} --weight w --cost-fp-column amount",
    "compare_unsure": "compare study.csv --truth ill --pred reading --baseline old "
    "--indeterminate unsure --indeterminate-as wrong",
    "compare_mixed": f"compare {SCORES} --threshold 0.4 --baseline old",
    "compare_scores": f"{SCORE_PAIR} --baseline-threshold 0.45 --require roc_auc.diff>=0",
    "compare_scores_groups": f"{SCORE_PAIR} --by site",
    "compare_scores_clusters": f"{SCORE_PAIR} --cluster patient --prevalence 10%",
    "compare_scores_weights": f"{SCORE_PAIR} --weight w",
    "plan_margin": "plan --recall 0.95 --specificity 0.9 --margin 0.03 --prevalence 5%",
    "plan_power": "plan --recall 0.95 --require recall>=0.9 --power 90%",
    "refused_value": f"{SMEAR} --prevalence 2",
    "refused_column": "evaluate study.csv --truth nothing --pred new",
    "refused_flag": f"{SMEAR} --no-such-flag",
}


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
        "flags": {name: flags(name) for name in ("evaluate", "threshold", "compare", "plan")},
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
