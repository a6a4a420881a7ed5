"""What other tools, and French, call the options. These are suggested, never accepted."""

from collections.abc import Iterable

from fourfold.options.panel import ALIASES, OPTIONS
from fourfold.text import closest

# Only names whose value carries over unchanged: alpha is not the level, nor error the margin.
SYNONYMS = {
    "tp": "true_positives vrais_positifs",
    "fp": "false_positives faux_positifs false_alarms",
    "fn": "false_negatives faux_negatifs misses",
    "tn": "true_negatives vrais_negatifs",
    "recall": "sensibilite rappel se tpr",
    "specificity": "specificite sp tnr",
    "margin": "marge half_width",
    "power": "puissance",
    "truth": "y_true actual ground_truth gold_standard verite",
    "pred": "y_pred prediction predicted",
    "score": "y_score y_prob y_proba probability probabilite",
    "count": "effectif",
    "weight": "sample_weight poids",
    "cluster": "grappe",
    "reader": "rater observer lecteur",
    "fold": "pli",
    "repeat": "repetition",
    "by": "group group_by subgroup groupe par",
    "study": "etude",
    "threshold": "cutpoint seuil",
    "cutoff": "cutpoints seuils bands",
    "baseline_threshold": "baseline_cutoff",
    "optimize": "optimiser objective",
    "positive": "pos_label positive_label positive_class positif",
    "negative": "neg_label negative_label negative_class negatif",
    "indeterminate": "inconclusive indetermine",
    "prevalence": "base_rate",
    "cost_fn": "fn_cost cout_fn",
    "cost_fp": "fp_cost cout_fp",
    "require": "required requirement exiger",
    "target_npv": "target_vpn vpn_cible",
    "target_precision": "target_ppv target_vpp vpp_cible",
    "level": "confidence_level niveau",
    "seed": "random_state random_seed graine",
    "encoding": "encodage",
    "delimiter": "separator separateur",
    "skip": "skip_rows",
    "sheet": "sheet_name feuille",
    "vocabulary": "vocabulaire",
    "title": "titre",
    "name": "nom",
    "output": "sortie",
    "chart": "plot graphique",
    "lang": "language langue",
}
# Close to one option, but may mean another. In scikit-learn, groups are clusters.
_FALSE_FRIENDS = ("groups", "cout", "miss")


def option_meant(typed: str, offered: Iterable[str]) -> str | None:
    """The keyword among `offered` that means what was typed."""
    offered = [name.replace("-", "_") for name in offered]
    # Every option competes, so that one of another command is not taken for its neighbour here.
    meanings = {name: name for name in (*OPTIONS, *offered, *_FALSE_FRIENDS)}
    meanings |= ALIASES
    meanings |= {word: name for name, words in SYNONYMS.items() for word in words.split()}
    meant = closest(typed, meanings, abbreviations=True)
    return meant if meant in offered else None
