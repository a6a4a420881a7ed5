"""From scikit-learn models and their features to columns of answers and scores."""
