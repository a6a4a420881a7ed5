"""Write the synthetic files of this folder: python examples/make_examples.py"""

import csv
from datetime import datetime
from pathlib import Path

import numpy as np
import xlsxwriter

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
    write(
        "smear_table.csv",
        {"": ["Smear +", "Smear -"], "Cancer": [190, 10], "No cancer": [210, 3590]},
    )


def angine():
    """420 children, as a French workbook, with tp 145, fp 11, fn 23 and tn 241."""
    random = np.random.default_rng(8)
    cells = random.permutation(np.repeat(range(4), [145, 11, 23, 241]))
    with xlsxwriter.Workbook(HERE / "angine.xlsx") as book:
        book.set_properties({"created": datetime(2026, 1, 1)})
        sheet = book.add_worksheet("Enfants")
        sheet.write(0, 0, "Test rapide de l'angine (données synthétiques)")
        sheet.write_row(2, 0, ["Enfant", "Centre", "Culture", "TDR"])
        for child, cell in enumerate(cells.tolist(), 1):
            results = (("Positif", "Négatif")[side] for side in (cell % 2, cell // 2))
            centre = random.choice(["Nord", "Sud", "Est"])
            sheet.write_row(2 + child, 0, [child, str(centre), *results])


def alarms():
    """5,000 nights, about 1 in 50 with a fire. `p` is a calibrated probability of fire."""
    random = np.random.default_rng(2)
    fire = random.random(5000) < 0.02

    def probability(signal, separation):
        logit = np.log(0.02 / 0.98) + separation * signal - separation**2 / 2
        return (1 / (1 + np.exp(-logit))).round(5)

    noise = random.normal(size=5000)
    old_noise = 0.6 * noise + 0.8 * random.normal(size=5000)
    building = random.choice(["flats", "offices", "warehouses"], 5000, p=[0.45, 0.35, 0.2])
    write(
        "alarms.csv",
        {
            "fire": fire.astype(int),
            "p": probability(noise + 2.5 * fire, 2.5),
            "p_old": probability(old_noise + 1.7 * fire, 1.7),
            "building": building,
        },
    )


def reviews():
    """6,000 payments. Of those flagged, half were reviewed; of the others, 1 in 10."""
    random = np.random.default_rng(3)
    fraud = random.random(6000) < 0.08
    logit = np.log(0.08 / 0.92) + 2.2 * (random.normal(size=6000) + 2.2 * fraud) - 2.2**2 / 2
    p = (1 / (1 + np.exp(-logit))).round(4)
    flagged = p >= 0.25
    reviewed = random.random(6000) < np.where(flagged, 0.5, 0.1)
    fraud = np.where(reviewed, fraud.astype(int).astype(str), "")
    write("reviews.csv", {"fraud": fraud, "flagged": flagged.astype(int), "p": p})


def studies():
    """13 studies of one test. Those with a looser threshold find more, and clear fewer."""
    random = np.random.default_rng(3)
    positives, negatives = random.integers(15, 120, 13), random.integers(60, 400, 13)
    looser, noise = random.normal(size=13), random.normal(size=(2, 13))
    logits = np.array([[2.2], [1.5]]) + np.outer([0.5, -0.5], looser) + 0.4 * noise
    tp, tn = random.binomial([positives, negatives], 1 / (1 + np.exp(-logits)))
    names = [f"Study {letter}" for letter in "ABCDEFGHIJKLM"]
    write(
        "studies.csv",
        {"study": names, "tp": tp, "fp": negatives - tn, "fn": positives - tp, "tn": tn},
    )


def birds():
    """600 recordings of five birds, with a model's answer and its probability for each."""
    random = np.random.default_rng(3)
    names = np.array(["blackbird", "robin", "starling", "thrush", "wren"])
    shares = [0.35, 0.25, 0.05, 0.15, 0.2]
    truth = random.choice(5, 600, p=shares)
    likeness = 2.6 * np.eye(5)
    likeness[3, 0], likeness[2, 0] = 1.5, 1.0  # thrushes and starlings sound like blackbirds
    odds = shares * np.exp(1.5 * (likeness[truth] + random.normal(size=(600, 5))))
    scores = (odds / odds.sum(axis=1, keepdims=True)).round(4)
    columns = {"bird": names[truth], "heard": names[scores.argmax(axis=1)]}
    columns["habitat"] = random.choice(["garden", "wood"], 600)
    write("birds.csv", columns | {f"p_{name}": scores[:, at] for at, name in enumerate(names)})


def models():
    """800 customers, and four models' calibrated probabilities that each one leaves."""
    random = np.random.default_rng(5)
    churn, shared = random.random(800) < 0.25, random.normal(size=800)
    columns = {"churn": churn.astype(int)}
    for name, shift in {"tree": 1.0, "linear": 1.3, "forest": 1.75, "boosted": 1.85}.items():
        signal = 0.8 * shared + 0.6 * random.normal(size=800) + shift * churn
        columns[name] = (1 / (1 + 3 * np.exp(shift**2 / 2 - shift * signal))).round(4)
    write("models.csv", columns)


def payments():
    """12 weeks of payments. Frauds grow harder to see, and the south's honest ones look worse."""
    random = np.random.default_rng(6)
    day = np.arange(84).repeat(random.poisson(100, 84))
    fraud, south = random.random(len(day)) < 0.1, random.random(len(day)) < 0.4
    signal = random.normal(size=len(day)) + np.where(fraud, 3.1 - day / 80, 0.25 * south)
    columns = {
        "payment": [f"{number:05}" for number in range(1, len(day) + 1)],
        "day": np.datetime64("2026-03-02") + np.timedelta64(1, "D") * day,
        "region": np.where(south, "south", "north"),
        "fraud": fraud.astype(int),
        "p": (1 / (1 + 9 * np.exp(2.5**2 / 2 + 0.2 - 2.5 * signal))).round(4),
    }
    write("payments.csv", columns)


def eyes():
    """Both eyes of 150 patients. The two eyes tend to share their state and their result."""
    random = np.random.default_rng(9)
    disease = random.random((150, 1)) < 0.35
    disease = disease ^ (random.random((150, 2)) < 0.05)
    signal = 0.9 * random.normal(size=(150, 1)) + 0.4 * random.normal(size=(150, 2)) + 2.2 * disease
    columns = {"patient": np.arange(1, 151).repeat(2), "eye": ["left", "right"] * 150}
    columns |= {"disease": disease.ravel() * 1, "camera": (signal.ravel() > 1.1) * 1}
    write("eyes.csv", columns)


def readers():
    """120 scans, each read by the same three readers. Reader C calls a lesion less readily."""
    random = np.random.default_rng(10)
    lesion = random.random(120) < 0.45
    signal = 0.8 * random.normal(size=120) + 2.3 * lesion + 0.5 * random.normal(size=(3, 120))
    called = signal > np.array([[1.0], [1.1], [1.8]])
    columns = {"scan": np.tile(np.arange(1, 121), 3), "reader": np.repeat(["A", "B", "C"], 120)}
    write("readers.csv", columns | {"lesion": np.tile(lesion, 3) * 1, "call": called.ravel() * 1})


def reader_study():
    """Five readers rate 100 cases from 1 to 5, with and without an aid that helps some of them."""
    random = np.random.default_rng(11)
    cancer = (random.permutation(100) < 40) * 1
    case, skill = random.normal(0, 0.6, 100), random.normal(1.5, 0.25, 5)
    shared = case + random.normal(0, 0.5, (5, 100))
    columns = {"reader": np.repeat([*"ABCDE"], 100), "case": np.tile(np.arange(1, 101), 5)}
    columns["cancer"] = np.tile(cancer, 5)
    for name, gain in {"unaided": 0, "aided": np.array([0.7, -0.1, 0.5, 0.1, 0.6])}.items():
        signal = shared + random.normal(0, 0.3, 100) + random.normal(0, 0.5, (5, 100))
        signal += (skill + gain)[:, None] * cancer
        columns[name] = np.digitize(signal, [-0.3, 0.5, 1.1, 1.9]).ravel() + 1
    write("reader_study.csv", columns)


def swabs():
    """500 swabs as a table of counts. The test is more often unclear when there is an infection."""
    columns = {"infection": ["yes"] * 3 + ["no"] * 3}
    columns |= {"swab": ["positive", "negative", "unclear"] * 2, "n": [72, 8, 20, 12, 376, 12]}
    write("swabs.csv", columns)


def tickets():
    """900 support tickets over six weeks, sent to one of three teams by a new and an old model."""
    random = np.random.default_rng(11)
    names = np.array(["billing", "delivery", "returns"])
    team, shared = random.choice(3, 900, p=[0.45, 0.35, 0.2]), random.normal(size=(900, 3))
    days = np.datetime64("2026-03-02") + np.timedelta64(1, "D") * (np.arange(900) * 42 // 900)
    columns = {"day": days, "team": names[team]}
    for name, shift in {"new": 2.1, "old": 1.7}.items():
        scores = shift * np.eye(3)[team] + 0.8 * shared + 0.6 * random.normal(size=(900, 3))
        columns[name] = names[scores.argmax(axis=1)]
    write("tickets.csv", columns)


def claims():
    """3,000 insurance claims. Only the new model misses the fraud of older callers."""
    random = np.random.default_rng(13)
    fraud, age = random.random(3000) < 0.35, random.integers(18, 85, 3000)
    channel = random.choice(["app", "phone", "web"], 3000)
    luck = random.random(3000)
    errs = {name: np.where(random.random(3000) < 0.3, random.random(3000), luck) for name in "ab"}
    is_weak = fraud & (age >= 65) & (channel == "phone")
    columns = {"fraud": fraud * 1, "new": (fraud ^ (errs["a"] < np.where(is_weak, 0.7, 0.1))) * 1}
    columns |= {"old": (fraud ^ (errs["b"] < 0.15)) * 1, "age": age, "channel": channel}
    write("claims.csv", columns | {"amount": random.lognormal(6, 1, 3000).round().astype(int)})


def two_tests():
    """Eight studies, each of which gave both a scan and a less sensitive strip to its subjects."""
    random = np.random.default_rng(12)
    positives, negatives = (random.integers(low, 4 * low, 8).repeat(2) for low in (30, 80))
    logits = np.tile([[2.4, 1.0], [1.8, 2.2]], 8) + 0.4 * random.normal(size=(2, 16))
    tp, tn = random.binomial([positives, negatives], 1 / (1 + np.exp(-logits)))
    columns = {"study": np.repeat([f"Study {letter}" for letter in "ABCDEFGH"], 2)}
    columns |= {"test": ["scan", "strip"] * 8, "tp": tp, "fp": negatives - tn}
    write("two_tests.csv", columns | {"fn": positives - tp, "tn": tn})


if __name__ == "__main__":
    smear()
    angine()
    alarms()
    reviews()
    studies()
    birds()
    models()
    payments()
    eyes()
    readers()
    reader_study()
    swabs()
    tickets()
    claims()
    two_tests()
