import errno
import io
import json
import os
import re
import shlex
import signal
import sys

import numpy as np
import pandas as pd
import pytest

from roclib import RiskModel, datasets, load_model, run_study
from tests.study.running import main, skip_figures, stop_before_fitting

STUDY = (
    "study cohort.xlsx --target outcome --positive Event --group patient_id --exclude icu_days "
    "--missing sbp=999 --sensitivity 0.9 --impact smoking crp --out results"
)
SCORE = "score results/model.json new_patients.csv --out risks.csv"
PLAIN = "study cohort.csv --target outcome --positive Event"
ANSWERED = f"{PLAIN} --group patient_id --exclude icu_days --missing sbp=999"


def roclib(command):
    return main(shlex.split(command))


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """A folder with a cohort, its results and some bad files."""
    folder, rng, n = tmp_path_factory.mktemp("clinic"), np.random.default_rng(0), 200
    event = np.arange(n) // 2 % 3 == 0
    table = pd.DataFrame(
        {
            "patient_id": [f"P{row // 2:04}" for row in range(n)],
            "sbp": np.where(np.arange(n) % 20 == 7, 999, rng.normal(130, 15, n).round()),
            "crp": (rng.gamma(2, 1, n) + 2 * event).round(2),
            "smoking": rng.choice(["never", "former", "current"], n),
            "icu_days": event * rng.integers(1, 9, n),
            "outcome": np.where(event, "Event", "No event"),
        }
    )
    table.to_excel(folder / "cohort.xlsx", index=False)
    table.to_csv(folder / "cohort.csv", index=False)
    table.tail(12).drop(columns="sbp").to_csv(folder / "few.csv", index=False)
    table[["smoking", "sbp"]].to_csv(folder / "no_crp.csv", index=False)
    (folder / "new_patients.csv").write_text(
        "note,smoking,crp,sbp\n=1+1,never,9.5,120\nb,pipe,0.1,999\nc,current,2.0,150\n"
    )
    (folder / "twice.csv").write_text("age,age,outcome\n" + "1,2,Event\n3,4,None\n" * 20)
    (folder / "empty.csv").touch()
    (folder / "broken.xlsx").write_bytes((folder / "cohort.xlsx").read_bytes()[:2000])
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        assert roclib(STUDY) == 0
    return folder


@pytest.fixture
def folder(files, monkeypatch):
    monkeypatch.chdir(files)
    skip_figures(monkeypatch)
    return files


def test_a_study_writes_its_files(folder):
    written = "report.html results.json model.json methods.txt figures tables roclib-files.json"
    assert {path.name for path in (folder / "results").iterdir()} == set(written.split())
    results = json.loads((folder / "results" / "results.json").read_bytes())
    assert (results["rows_used"], results["positives"], results["groups"]) == (200, 68, 100)
    assert results["columns"]["icu_days"]["kind"] == "excluded"
    assert results["columns"]["sbp"]["coded_missing"] == 10
    assert results["goal"] == {"kind": "sensitivity", "value": 0.9}
    assert min(model["auc"] for model in results["models"].values()) > 0.7


def test_scoring_keeps_the_rows_and_reports_an_unseen_category(folder, capsys):
    assert roclib(SCORE) == 0
    scored = pd.read_csv("risks.csv")
    with pytest.warns(UserWarning, match="smoking"):
        expected = load_model("results/model.json").score("new_patients.csv")
    added = ["score", "risk", "flag", "out_of_range", "imputed", "not_scored"]
    assert list(scored) == ["note", "smoking", "crp", "sbp", *added]
    assert list(scored.smoking) == ["never", "pipe", "current"]
    assert not scored.note[0].startswith("=")
    np.testing.assert_allclose(scored[["score", "risk"]], expected[["score", "risk"]], atol=1e-9)
    assert scored.flag[0]
    assert scored.not_scored[1] == "smoking has an unknown label"
    said = capsys.readouterr().out
    assert "smoking" in said
    assert "Scored 2 rows" in said


def test_validation_writes_a_report_and_patients_rows_only_when_asked(folder, capsys, tmp_path):
    command = f"validate results/model.json cohort.csv --keep outcome --out '{tmp_path}'"
    assert roclib(f"{command} --predictions") == 0
    assert len(pd.read_csv(tmp_path / "predictions.csv")) == 200
    assert roclib(command) == 0
    written = "report.html results.json methods.txt figures tables roclib-files.json"
    assert {path.name for path in tmp_path.iterdir()} == set(written.split())
    results = json.loads((tmp_path / "results.json").read_bytes())
    assert re.search(rf"AUC +{results['auc']:.2f}", capsys.readouterr().out)


def test_one_message_asks_every_question_and_its_flags_answer_them(folder, capsys, tmp_path):
    command = f"{PLAIN} --out '{tmp_path / 'out'}'"
    assert roclib(command) == 2
    said = capsys.readouterr()
    assert (said.out, list(tmp_path.iterdir())) == ("", [])
    answers = [re.search(r":  (--.*)", part)[1] for part in said.err.split("\n\n")[1:]]
    assert answers == ["--exclude icu_days", "--group patient_id", "--missing sbp=999"]
    assert roclib(" ".join([command, *answers])) == 0
    said = capsys.readouterr()
    for part in "ROGER", "logistic regression", "research use only", "report.html":
        assert part in said.out
    assert len(said.out.splitlines()) < 25
    assert said.err == ""


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("", "study,validate,score"),
        ("studdy", "'studdy'"),
        ("study", "Name the table"),
        ("study cohort.csv", "--target and --positive"),
        ("study cohort.csv --target outcome", "Give --positive"),
        ("study cohort.csv --example saheart", "not both"),
        ("study --example sahart", "'saheart'"),
        ("study --example saheart --out cohort.csv", "not a folder"),
        ("study cohort.csv --target outcom --positive Event", "'outcome'"),
        ("study cohort.csv --target outcome --positive Died", "No event"),
        ("study absent.csv --target outcome --positive Event", "absent.csv"),
        ("study results --target outcome --positive Event", "results"),
        ("study empty.csv --target outcome --positive Event", "empty"),
        ("study broken.xlsx --target outcome --positive Event", "damaged"),
        ("study twice.csv --target outcome --positive Event", "'age'"),
        ("study few.csv --target outcome --positive Event", "at least 10"),
        ("study results/results.json --target a --positive b", "is an input"),
        (f"{PLAIN} --sens 0.9", "'--sens'"),
        (f"{PLAIN} --positive Other", "'Other' does not occur"),
        (f"{PLAIN} --negative Event", "both --positive and --negative"),
        (f"{PLAIN} --group crp --group sbp", "--group takes one value"),
        (f"{PLAIN} --keep crp --exclude crp", "both --keep and --exclude"),
        (f"{PLAIN} --keep cpr", "'crp'"),
        (f"{PLAIN} --exclude", "--exclude"),
        (f"{PLAIN} --sensitivity high", "'high'"),
        (f"{PLAIN} --sensitivity 90", "--sensitivity"),
        (f"{PLAIN} --sensitivity nan", "--sensitivity"),
        (f"{PLAIN} --sensitivity 0.9 --cost-ratio 2", "only one"),
        (f"{PLAIN} --model svm", "logistic"),
        (f"{PLAIN} --seed -1", "--seed"),
        (f"{PLAIN} --jobs 0", "--jobs"),
        (f"{ANSWERED} --impact smokin", "'smoking'"),
        (f"{PLAIN} --encoding klingon", "klingon"),
        (f"{PLAIN} --out ''", "--out"),
        (f"{PLAIN} --out cohort.csv", "not a folder"),
        (f"{PLAIN} --out cohort.csv/results", "not a folder"),
        (f"{PLAIN} --exclude 'a\nb\x1b[2J'", "--exclude"),
        (f"{PLAIN} --models svm", "scorecard"),
        (f"{PLAIN} --predictors crp --exclude crp", "--exclude"),
        (f"{PLAIN} --compare smoking", "does not hold numbers"),
        (f"{PLAIN} --subgroup crp", "age bands"),
        (f"{PLAIN} --separator ab", "--separator"),
        ("validate results/model.json", "TABLE"),
        ("validate results/results.json cohort.csv", "not a model"),
        ("validate results/model.json new_patients.csv", "use 'roclib score'"),
        ("validate results/model.json cohort.csv --target crp", "is a predictor"),
        ("validate results/model.json cohort.csv --positive Died", "No event"),
        ("validate results/model.json cohort.csv --out results", "a folder of its own"),
        ("validate results/model.json cohort.csv --seed 1", "'--seed'"),
        ("score results/model.json", "TABLE"),
        ("score absent.json new_patients.csv", "absent.json"),
        ("score results/results.json new_patients.csv", "not a model"),
        ("score results/model.json no_crp.csv", "'crp'"),
        ("score results/model.json new_patients.csv --out new_patients.csv", "is an input"),
        ("score results/model.json new_patients.csv --out results/model.json", "is an input"),
        ("score results/model.json new_patients.csv --out results", "is a folder"),
        ("score results/model.json new_patients.csv --out .", "is a folder"),
        ("score results/model.json new_patients.csv --out new/", "must name a file"),
        ("score results/model.json new_patients.csv --out risks.ods", "CSV or XLSX"),
    ],
)
def test_bad_input_gets_one_line_before_any_fit(folder, capsys, monkeypatch, command, cause):
    stop_before_fitting(monkeypatch)
    before = snapshot(folder)
    assert roclib(command) == 2
    said = capsys.readouterr()
    assert said.out == ""
    assert said.err.startswith("roclib: error: ")
    assert said.err.removesuffix("\n").isprintable()
    assert cause in said.err
    assert snapshot(folder) == before


def test_an_unwritable_folder_is_found_before_the_table_is_read(folder, capsys, monkeypatch):
    def refuse(*_):  # Permissions would not stop a test that runs as root.
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(os, "mkdir", refuse)
    assert roclib("study absent.csv --target outcome --positive Event") == 2
    assert "Cannot write to 'results' (permission denied)" in capsys.readouterr().err


def full_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize(
    "command", [f"{ANSWERED} --models logistic", SCORE], ids=["study", "score"]
)
@pytest.mark.parametrize(
    ("mishap", "status"),
    [
        (full_disk, 2),
        (lambda: signal.default_int_handler(signal.SIGINT, None), 130),
        (lambda: signal.getsignal(signal.SIGTERM)(signal.SIGTERM, None), 130),
        pytest.param(
            lambda: signal.getsignal(signal.SIGHUP)(signal.SIGHUP, None),
            130,
            marks=pytest.mark.skipif(not hasattr(signal, "SIGHUP"), reason="needs SIGHUP"),
        ),
    ],
    ids=["full disk", "Ctrl-C", "terminated", "hung up"],
)
def test_a_mishap_leaves_earlier_results_whole(
    folder, capsys, monkeypatch, command, mishap, status
):
    # The handlers are the test's own, since under nohup the real SIGHUP is ignored.
    before, handlers = snapshot(folder), dict.fromkeys(signal.Signals, signal.SIG_DFL)
    monkeypatch.setattr(os, "fsync", lambda _: mishap())
    monkeypatch.setattr(signal, "getsignal", handlers.get)
    monkeypatch.setattr(
        signal, "signal", lambda n, new: (handlers[n], handlers.update({n: new}))[0]
    )
    assert roclib(command) == status
    assert capsys.readouterr().err.count("\n") == 1
    assert snapshot(folder) == before


def test_repeated_flags_add_up_and_codes_may_be_negative(folder, rng, tmp_path):
    table = pd.DataFrame(rng.normal(size=(90, 6)), columns=[*"abcvwx"]).assign(y=[-1, 1, 1] * 30)
    table.loc[:2, ["w", "x"]] = [[-9, -1], [-0.5, -1], [-1, -9]]
    table.to_csv(path := tmp_path / "t.csv", index=False)
    flags = "--missing -9 -0.5 --exclude a --missing x=-1 --exclude b c --positive -1"
    assert roclib(f"study '{path}' {flags} --target y --models logistic --out '{tmp_path}'") == 0
    results = json.loads((tmp_path / "results.json").read_bytes())
    assert [results["columns"][name]["kind"] for name in "abc"] == ["excluded"] * 3
    assert [results["columns"][name]["coded_missing"] for name in "wx"] == [2, 3]
    assert results["positives"] == 30


@pytest.mark.parametrize(
    ("command", "function"),
    [("study", run_study), ("validate", RiskModel.validate), ("score", RiskModel.score)],
)
def test_every_keyword_is_a_flag(capsys, command, function):
    with pytest.raises(SystemExit, match="0"):
        roclib(f"{command} --help")
    shown = capsys.readouterr().out
    for keyword in function.__kwdefaults__:
        assert f"  --{keyword.replace('_', '-')} " in shown


@pytest.mark.parametrize(
    ("command", "start"),
    [("--version", "roclib 0."), ("--help", "usage: roclib "), ("score -h", "usage: roclib score")],
)
def test_help_and_version(capsys, command, start):
    with pytest.raises(SystemExit, match="0"):
        roclib(command)
    assert capsys.readouterr().out.startswith(start)


def test_a_terminal_that_knows_only_ascii_is_still_told(folder, monkeypatch):
    monkeypatch.setattr(sys, "stderr", io.TextIOWrapper(io.BytesIO(), "ascii"))
    assert roclib(f"{PLAIN} --exclude âge") == 2
    assert rb"\xe2ge" in sys.stderr.buffer.getvalue()


@pytest.mark.parametrize("name", datasets.names())
def test_every_shipped_table_is_an_example_that_asks_nothing(folder, tmp_path, name):
    assert roclib(f"study --example {name} --models logistic --predictions --out '{tmp_path}'") == 0
    data, rows = datasets.load(name), pd.read_csv(tmp_path / "predictions.csv")
    np.testing.assert_array_equal(rows["outcome"], data.y[rows["row"] - 1])
    results = json.loads((tmp_path / "results.json").read_bytes())
    assert results["rows_left_out"] == ({"no data": 1} if name == "votes" else {})
    predictors = json.loads((tmp_path / "model.json").read_bytes())["columns"]
    assert len(predictors) >= data.X.shape[1] - 1
