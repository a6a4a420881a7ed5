"""Text as R, Orange and tools that print tables write it; and text that only looks like theirs."""

import pytest

import fourfold as ff
from tests.documents import COUNTS, PAIRS


def text(header, row, after=""):
    rows = (row.format(n=n, t=t, p=p, x=n % 2) for n, (t, p) in enumerate(PAIRS, 1))
    return "\n".join([header, *rows, after])


READ = {
    "R": text('"truth" "pred" "a b"', '"{n}" {t} {p} "c d"'),
    "R, with a space after each line": text('"truth" "pred" ', '"{n}" {t} {p} '),
    "R with tabs": text('"truth"\t"pred"', '"case {n}"\t{t}\t{p}'),
    "R with commas": text('"x","truth","pred"', '"{n}",{x},{t},{p}'),
    "R without quotes": text("truth pred", "{n} {t} {p}"),
    "R, last column empty": text('"x";"truth";"pred";"note"', '"{n}";{x};{t};{p};'),
    "R, the same with spaces": text('"x" "truth" "pred" "note"', '"{n}" {x} {t} {p} '),
    "R, the same without quotes": text("truth;pred;note", "{n};{t};{p};"),
    "a last separator": text("id,truth,pred", '"{n}",{t},{p},'),
    "a last separator after a site": text("id,truth,pred,site", '"P{n}",{t},{p},"north",'),
    "Orange": text("truth\tpred\tx\nd\t0 1\tc\nclass\t\tmeta", "{t}\t{p}\t{x}"),
    "Orange with no roles": text("truth\tpred\nd\td\n\t", "{t}\t{p}"),
    "aligned right": text("Run 3\n\n  ID  truth  pred ", "{n:4}  {t:5}  {p:4} "),
    "aligned left": text("name       truth pred", '"Ann Lee"  {t}     {p}   '),
    "aligned under no index": text("    truth  pred", "{n:<2}  {t:5}  {p:4}"),
}


@pytest.mark.parametrize("large", [False, True])
@pytest.mark.parametrize("form", READ)
def test_read(write, watch, treat_as_large, form, large):
    treat_as_large(large)
    offered = watch("read CSV with DuckDB")
    result = ff.evaluate(data=write(READ[form]))
    assert (result.counts, result.to_dict()["input"]["rows"]) == (COUNTS, 20)
    assert [rows is None for rows in offered] == ["aligned" in form] * large


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (text("x;truth;pred;note", "{n};{x};{t};{p};"), "row names"),
        (text('"x";"truth";"pred";"y"', '"{n}";"{x}";"{t}";"{p}";'), "row names"),
        (text("x;truth;pred;note", "{n};{x};{t};{p};", "21;1;1;unsure;"), "row names"),
        (text('"x";"truth";"pred";"y"', '"{n}";{x};{t};{p}x;'), '"0x", "1x"'),
        (text('"id","truth","score"', '"{n}",{t},0,{n}'), "line 2: the row has 4"),
        (text("id,score,truth", "{n},0,{n},{t}"), "line 2: the row has 4"),
        (text("id,truth,pred", "{n},{t},{p},{x}"), "line 2: the row has 4"),
        (text('"truth" "pred"', '"{n}" {t} {p}', "1 0"), "line 22: the row has 2"),
        (
            text(
                "ward    truth  pred  x", "A       {t}      {p}     {x}", "A              1     0 "
            ),
            "line 22",
        ),
        (
            text("ward    truth  pred", "A       {t}      {p}", "Ward 1         0"),
            "line 22: the cells",
        ),
        (text("ward  truth  pred", "A     {t}      {p}", "A B   1      0"), "line 22"),
        (text("The truth and the pred\na,b", "{t},{p}"), 'columns are "a", "b"'),
        (text("biopsy smear", "{t} {p}"), 'columns are "biopsy", "smear"'),
    ],
    ids=lambda value: value[:24],
)
def test_refused(write, content, words):
    with pytest.raises(ff.InputError, match=words):
        ff.evaluate(data=write(content))


def test_spaces_can_be_named(write):
    path = write(text("truth pred a,b", "{t} {p} 1,5"))
    assert ff.evaluate(data=path, delimiter="space").counts == COUNTS


def test_grades_named_like_the_types_of_orange_are_cases(write):
    path = write("truth\tpred\nd\td\nc\tc\nd\tc\nc\tc\n")
    assert ff.evaluate(data=path, positive="d").counts == ff.Counts(tp=1, fp=0, fn=1, tn=2)


def test_the_likeliest_columns_are_listed_first(write):
    names = [*(f"x{n}" for n in range(65)), "truth", "Predicted", "Prediction (flag)"]
    with pytest.raises(ff.InputError, match=r'are "Prediction \(flag\)", "Predicted", "x0"'):
        ff.evaluate(data=write(",".join(names) + "\n" + "1," * 67 + "1\n"), pred="Prediction")


@pytest.mark.parametrize("large", [True, False])
def test_many_ids_in_a_file_without_the_truth(write, treat_as_large, large):
    treat_as_large(large)
    ids = [f"{n:05}" for n in range(1500)]
    answers = write("id,p,label\n" + "".join(f"{each},0.5,1\n" for each in ids))
    truths = write("id,y\n" + "".join(f"{each},0\n" for each in ids[::-1]), "truths.csv")
    result = ff.evaluate("y", score="p", data=answers, truth_file=truths, id="id", threshold=0.5)
    assert result.counts == ff.Counts(tp=0, fp=1500, fn=0, tn=0)


@pytest.mark.parametrize("large", [True, False])
def test_a_file_that_is_joined_has_the_same_guards(write, treat_as_large, large):
    def joined(content):
        truths = write("id,truth\n01,0\n02,1\n", "truths.csv")
        return ff.evaluate(
            score="p", data=write(content), truth_file=truths, id="id", threshold=0.6
        )

    treat_as_large(large)
    assert joined("Title\nid;p\n01;0,5\n;\n02;1\n").counts == ff.Counts(tp=1, fp=0, fn=0, tn=1)
    for fault, words in [("02,0,9,", "has 4 cells"), ("p,id,x", "header"), ("Total,3,", "total")]:
        with pytest.raises(ff.InputError, match=f"line 3.*{words}"):
            joined(f"id,p,x\n01,0.5,\n{fault}\n")
    with pytest.raises(ff.InputError) as refusal:
        joined("id,p,p\n01,0.5,0.6\n02,1,1\n")
    assert refusal.value.code == "ambiguous_column"
