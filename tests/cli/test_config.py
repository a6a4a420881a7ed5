from pathlib import Path

import pytest

from tests.documents import SMEAR_FLAGS

COUNTS = "tp = 190\nfp = 210\nfn = 10\ntn = 3_590\n"


@pytest.fixture
def configured(cli, write):
    def run(text, *arguments, command="evaluate"):
        return cli(command, "--config", write(text, "ci/gate.toml"), *arguments)

    return run


def test_keys_do_what_flags_do(configured, cli):
    text = 'prevalence = [5e-3, "1/10"]\ncost_fn = 2.5\nallow-unproven = true\nbeta = false\n'
    run = configured(f'\ufeff{COUNTS}{text}require = "recall>=0.94"\nformat = "json"\nlang = "fr"')
    flags = "--prevalence=0.005 --prevalence=0.1 --cost-fn=2.5 --allow-unproven --lang=fr"
    same = cli("evaluate", *SMEAR_FLAGS, *flags.split(), "--require=recall>=0.94", "--format=json")
    assert (run.code, run.json) == (0, same.json)
    assert configured("recall = 0.95\nmargin = 0.03", command="plan").code == 0


def test_flags_override_and_a_list_is_replaced(configured):
    text = COUNTS + 'require = ["precision>=0.9", "npv>=0.5"]\nallow-unproven = false\nseed = 0'
    assert configured(text).code == 1
    run = configured(text, "--require=recall>=0.5", "--fn=0", "--format=json")
    assert [each["rule"] for each in run.json["requirements"]] == ["recall>=0.5"]
    assert (run.code, run.json["counts"]["fn"]) == (0, 0)


def test_a_flag_before_the_command_overrides_the_language(cli, write):
    path = write(COUNTS + 'lang = "fr"', "a.toml")
    assert "Spécificité" in cli("evaluate", "--config", path).out
    assert "Specificity" in cli("--lang=en", "evaluate", "--config", path).out
    assert "Give" not in cli("evaluate", "--config", write('lang = "fr"', "b.toml")).err


@pytest.mark.parametrize(("label", "yes", "no"), [("false", "False", "True"), ("0", "0", "1")])
def test_a_label_may_be_false_or_zero(configured, write, label, yes, no):
    data = write(f"truth,pred\n{yes},{yes}\n{yes},{yes}\n{no},{yes}\n")
    counts = configured(f"positive = {label}", data, "--format=json").json["counts"]
    assert (counts["tp"], counts["fp"]) == (2, 1)


def test_thresholds_in_a_table(configured, write):
    data = write("truth,crp\n1,30\n1,20\n1,25\n0,5\n")
    run = configured('score = "crp"\n[threshold-for]\ncrp = 24', data, "--format=json")
    assert (run.json["counts"]["tp"], run.json["counts"]["fn"]) == (2, 1)


def test_paths_are_relative_to_the_file_and_flags_are_not(configured, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    configured(COUNTS + 'output = "a.md"')
    configured(COUNTS + 'output = "b.md"', "-o", "c.md")
    assert sorted(map(Path.as_posix, Path().rglob("*.md"))) == ["c.md", "ci/a.md"]


def test_the_file_is_not_overwritten(cli, write):
    path = write(COUNTS + 'output = "a.txt"', "a.txt")
    run = cli("evaluate", "--config", path)
    assert (run.code, "is an input" in run.err, path.read_text()[:2]) == (2, True, "tp")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            'requires = ["recall>=0.99"]',
            '"requires" is not an option of this command. Did you mean',
        ),
        ("requier = false", 'Did you mean "require"'),
        ("alpha = 0.05", "of this command.\n"),
        ("margin = 0.1", "It is an option of: plan"),
        ('[evaluate]\nrequire = "recall>=0.99"', '"evaluate" is a table'),
        ("require = {recall = 0.99}", '"require" is a table'),
        ('[threshold-for]\na = 1\nrequire = "recall>=0.99"', '"require" in the table'),
        ('config = "other.toml"', "another file"),
        ('allow-unproven = "false"', "true or false"),
        ("allow-unproven = 0", "true or false"),
        ("require = true", '"require" must be'),
        ('require = [["recall>=0.99"]]', '"require" must be'),
        ("level = [0.9]", '"level" must be'),
        ("seed = 2020-01-01", '"seed" must be'),
        ("output = 3", "a file's name"),
        ('output = "a\\u0000.md"', "a file's name"),
        ('require-each = "f1>=0.9"\nrequire_each = []', "twice"),
        ("seed = 1\nrequire = recall>=0.9\n", "line 2"),
        ('seed = 1\n\nrequire = ["recall>=0.9"\n', "line 3"),
        (b'truth = "v\xe9rit\xe9"', "not UTF-8"),
    ],
)
def test_a_fault_is_refused_by_name(configured, text, words):
    run = configured(text, *SMEAR_FLAGS)
    assert (run.code, run.out) == (2, "")
    assert words in run.err
    assert "gate.toml" in run.err


def test_a_file_that_is_not_there(cli, tmp_path):
    for name in (tmp_path / "none.toml", ""):
        run = cli("evaluate", *SMEAR_FLAGS, "--config", name)
        assert (run.code, "cannot be read" in run.err) == (2, True)
