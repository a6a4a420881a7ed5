"""Write the synthetic files of an LLM judge: python examples/make_judged.py"""

import numpy as np
from make_examples import write

RECALL, FALSE_ALARMS = 0.9, 0.06
WORDS = np.array(["safe", "unsafe"])


def verdicts(random, unsafe):
    return WORDS[(random.random(len(unsafe)) < np.where(unsafe, RECALL, FALSE_ALARMS)).astype(int)]


def judged():
    """200 answers with their truth, 70 of them unsafe; and 6,000 with only the judge's verdict."""
    random = np.random.default_rng(3)
    unsafe = random.permutation(200) < 70
    write("judge_validation.csv", {"truth": WORDS[unsafe * 1], "judge": verdicts(random, unsafe)})
    topic = random.choice(3, 6000, p=[0.5, 0.3, 0.2])
    unsafe = random.random(6000) < np.array([0.08, 0.14, 0.34])[topic]
    names = np.array(["code", "finance", "health"])
    write("judge_verdicts.csv", {"topic": names[topic], "judge": verdicts(random, unsafe)})


if __name__ == "__main__":
    judged()
