"""From a scikit-learn pipeline to a gate, on synthetic data: python pipeline_to_gate.py [REPORT]

The exit code is 0 only if the model meets its requirements on patients that it has never seen.
"""

import sys

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import fourfold as ff

features, ill = make_classification(
    6000, 8, n_informative=4, n_clusters_per_class=1, weights=[0.8], random_state=3
)
visits = pd.DataFrame(features).add_prefix("marker_").assign(ill=ill)
# Each patient has three visits. As the index, the id is no feature, and still forms the clusters.
visits.index = pd.Index(np.arange(len(visits)) // 3, name="patient_id")
development, held_out = visits.loc[:1199], visits.loc[1200:]
pipeline = make_pipeline(StandardScaler(), LogisticRegression())
simpler = DecisionTreeClassifier(max_depth=1, random_state=0)

# 1. Is it better than a simpler model? Both are tested on the same folds.
comparison = ff.compare("ill", model=pipeline, baseline_model=simpler, data=development, cv=5)
print("Gain in AUC:", comparison.differences["roc_auc"])

# 2. Choose the threshold on out-of-fold scores, with a margin over what the gate asks.
choice = ff.choose_threshold(
    "ill", model=pipeline, data=development, cv=5, optimize="specificity", require="recall>=0.85"
)
print(f"Threshold: {choice.threshold:.3f}; recall to expect:", choice.on_new_data["recall"])

# 3. Fit the final model with that threshold, and judge it on the patients that were held out.
final = FixedThresholdClassifier(pipeline, threshold=choice.threshold)
final.fit(development.drop(columns="ill"), development["ill"])
gate = ff.evaluate("ill", model=final, data=held_out, require=["recall>=0.8", "specificity>=0.6"])
for rule in gate.requirements:
    print(f"{rule.metric}: {rule.estimate}, {rule.outcome}")
for report in sys.argv[1:]:
    gate.save(report)
sys.exit(0 if gate.passed else 1)
