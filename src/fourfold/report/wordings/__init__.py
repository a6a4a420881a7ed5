"""The words of each caution, and what to do about it. A question may register more."""

from fourfold.report.wordings import of_answers, of_classes, of_sampling, of_scores, of_time

__all__ = ["of_answers", "of_classes", "of_sampling", "of_scores", "of_time"]
