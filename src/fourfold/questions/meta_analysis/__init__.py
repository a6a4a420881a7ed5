"""How good is this test across several studies? `evaluate` asks it when it is given --study."""

from fourfold.questions.meta_analysis import report as report
