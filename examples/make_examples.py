"""Write the synthetic files of this folder: python examples/make_examples.py"""

import csv
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent


def write(name, columns):
    with (HERE / name).open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows(zip(*columns.values(), strict=True))


def smear():
    """4,000 women, with tp 190, fp 210, fn 10 and tn 3,590."""
    cells = np.random.default_rng(1).permutation(np.repeat(range(4), [190, 210, 10, 3590]))
    words = np.array(["negative", "positive"])
    write("smear.csv", {"biopsy": words[1 - cells % 2], "smear": words[1 - cells // 2]})


if __name__ == "__main__":
    smear()
