"""A command that is shown can be pasted, in cmd as in a POSIX shell."""

import html
import re
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fourfold as ff
from tests.systems import words_in_cmd


def shown_for(label):
    """The command of a report in which that label stands for a missing value."""
    result = ff.evaluate([1, 0], [1, 0], missing_value=label)
    return html.unescape(re.search("fourfold evaluate [^<]*", result.render("html"))[0])


@pytest.fixture(autouse=True)
def _as_on_windows(set_limit, _no_charts):
    set_limit("quoting for Windows", True)


@pytest.mark.parametrize(
    ("label", "spelled"),
    [
        ("5%", "5%"),
        ("-9.5", "-9.5"),
        ("<LOD>", '"<LOD>"'),
        ("R&D|a^b", '"R&D|a^b"'),
        ("it's", '"it\'s"'),
        ('5" & more', '"5"" & more"'),
        (r"C:\my data\a.csv", r'"C:\my data\a.csv"'),
        ("US$", '"US$"'),
        # Bare, PowerShell would read a list, a variable and two arguments.
        ("9,5", '"9,5"'),
        ("@none", '"@none"'),
        ("-a.b", '"-a.b"'),
        # In quotes, one of the two shells would expand these or escape the last quote.
        ("%PATH%", '%"PATH%"'),
        ("cost in $US", 'cost" in "$"US"'),
        ("C:\\my data\\", 'C":\\my data"\\'),
        ("a\x1b[2J", r'"a\x1b[2J"'),
    ],
)
def test_one_spelling_serves_cmd_and_powershell(label, spelled):
    assert f" --missing-value {spelled} " in shown_for(label) + " "


@pytest.mark.parametrize(("on_windows", "split"), [(True, words_in_cmd), (False, shlex.split)])
@given(label=st.text("a \"'\\%$&<>^|,:`", min_size=1, max_size=8).filter(lambda t: t == t.strip()))
def test_any_text_comes_back(set_limit, on_windows, split, label):
    set_limit("quoting for Windows", on_windows)
    words = split(shown_for(label))
    assert words[words.index("--missing-value") + 1] == label


def test_advice_is_on_one_line(cli, write):
    path = write(
        "truth,pred,n\n1,1,93\n0,1,7\n1,0,6\n0,0,94\n,0,1900\n", "a long name" * 4 + ".csv"
    )
    (line,) = re.findall("^  fourfold .*", cli("evaluate", path, "--count=n").out, re.M)
    assert {str(path), "--partly-labelled"} <= set(words_in_cmd(line))


def test_a_remedy_is_quoted_too(cli, write):
    rows = "".join(f"{n % 2},{n % 2 * 5 + n % 7},{-(n % 2) * 5 - n % 7}\n" for n in range(200))
    path = write("truth,a,b (g/L)\n" + rows)
    flags = ["--score=a", "--baseline-score=b (g/L)"]
    message = cli("compare", path, *flags, "--format=json").err.splitlines()[0]
    assert message.endswith('--lower-is-positive-for "b (g/L)"')
    with pytest.warns(ff.CautionWarning, match=r"lower_is_positive_for='b \(g/L\)'$"):
        ff.compare(data=path, score="a", baseline_score="b (g/L)")
