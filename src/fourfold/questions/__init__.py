"""The questions that fourfold answers, one package each. The clients are made from this list."""

from fourfold.questions import classes, compare, evaluate, plan, rank, threshold, true_rate
from fourfold.questions.question import Question

QUESTIONS: dict[str, Question] = {
    each.QUESTION.name: each.QUESTION
    for each in (evaluate, compare, threshold, true_rate, classes, rank, plan)
}
