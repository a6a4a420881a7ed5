"""A French workbook shows only French, and programs still find its identifiers."""

import openpyxl
import pandas as pd
import pytest

import fourfold as ff

pytestmark = pytest.mark.usefixtures("_no_charts")

CASES = {"y": [1, 1, 0, 0], "a": [1, 0, 1, 0], "b": [1, 1, 0, 0], "lieu": ["n", "s", "n", "s"]}


def in_view(sheet):
    spans = (range(d.min, d.max + 1) for d in sheet.column_dimensions.values() if d.hidden)
    hidden = {at for span in spans for at in span}
    return [[cell.value for cell in row if cell.column not in hidden] for row in sheet.rows]


def test_the_estimates(tmp_path):
    result = ff.compare("y", "a", baseline="b", by="lieu", data=CASES, lang="fr")
    result.save(path := tmp_path / "a.xlsx")
    header, *rows = in_view(openpyxl.load_workbook(path)["Estimations"])
    assert header[:6] == [
        "lieu",
        "Classifieur",
        "Prévalence",
        "Mesure",
        "Valeur",
        "Limite inférieure",
    ]
    overall = {(row[1], row[3]): (row[4], row[7]) for row in rows if row[0] is None}
    assert overall["a", "Rappel"] == (0.5, "la méthode du score de Wilson")
    assert overall["a - b", "Différence (rappel)"][0] == -0.5
    table, read = result.to_frame(), pd.read_excel(path, sheet_name=1, engine="openpyxl")
    assert list(read.columns[: table.shape[1]]) == list(table.columns)
    assert list(read["metric"]) == list(table["metric"])


def test_the_mistakes(tmp_path):
    path = tmp_path / "m.xlsx"
    result = ff.compare("y", "a", baseline="b", data=CASES, lang="fr", mistakes=path)
    assert [row[5:] for row in in_view(openpyxl.load_workbook(path)["erreurs"])] == [
        ["type d'erreur", "qui a raison"],
        ["faux négatif", "comparateur"],
        ["faux positif", "comparateur"],
    ]
    assert "qui a raison" in " ".join(str(result).split())
    assert list(pd.read_excel(path, engine="openpyxl")["mistake"]) == ["miss", "false_alarm"]
    result.mistakes(tmp_path / "m.csv")
    assert list(pd.read_csv(tmp_path / "m.csv").columns[5:]) == ["mistake", "right"]
