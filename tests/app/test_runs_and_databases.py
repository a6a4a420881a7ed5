"""A baseline's run as the second file, and databases as uploads."""

import io

import pytest

from tests.documents import COUNTS, PAIRS
from tests.reading.sources.test_databases import NOTES, SCORED, save

pytestmark = pytest.mark.usefixtures("_no_charts")

NEW = "id,truth,pred\n" + "".join(f"{at},{t},{p}\n" for at, (t, p) in enumerate(PAIRS))
OLD = "id,pred\n" + "".join(
    f"{at},{['yes', 'no'][p]}\n" for at, (_t, p) in [*enumerate(PAIRS)][::-1]
)


def with_a_second(visitor, form, content, name):
    form = visitor.send(form, "save", question="compare")
    return visitor.send(form, "save", second=(io.BytesIO(content), name))


def test_the_second_file_is_proposed_as_the_baseline(visitor):
    form = with_a_second(visitor, visitor.upload(NEW), OLD.encode(), "old.csv")
    labels = form.within("labels-pred", "</fieldset>")
    assert all(f"{label} ×" in labels for label in ("0", "1", "yes", "no"))
    assert "the labels of pred mean" in labels
    assert "with the truth or with other results" in form.text
    page = visitor.send(form)
    found = visitor.document(page)
    assert found["candidate"]["counts"] == vars(COUNTS)
    assert found["baseline"]["counts"]["tp"] == COUNTS.fn
    assert "--baseline-file old.csv" in page.within("command", "</pre>")
    assert "The truth is in the first file" not in form.text
    assert "The truth is in the first file" in visitor.send(form, "save", as_baseline=[]).text


@pytest.mark.parametrize("name", ["a.sqlite", "a.duckdb"])
def test_the_tables_of_a_database(visitor, tmp_path, name):
    old = "CREATE VIEW zold AS SELECT id, 1 - pred AS pred FROM scored"
    content = save(tmp_path / name, NOTES + SCORED + old).read_bytes()
    form = visitor.upload(content, name)
    assert form.options["table"] == ["", "notes", "scored", "zold"]
    assert "This is the table “scored”" in form.text
    page = visitor.send(form)
    assert visitor.document(page)["counts"] == vars(COUNTS)
    assert "--table scored" in page.within("command", "</pre>")
    form = visitor.send(with_a_second(visitor, form, content, name), "save", truth_table="zold")
    assert visitor.document(visitor.send(form))["baseline"]["counts"]["tp"] == COUNTS.fn
