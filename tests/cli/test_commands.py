import json
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from core.base import ROOT
from core.cli import main
from tests.support import dump, planted


@pytest.fixture
def run(workspace, tmp_path, monkeypatch, capsys):
    """Runs a command beside posts.csv, and gives its JSON."""
    monkeypatch.chdir(tmp_path)
    Path("posts.csv").write_text(planted(120).replace(",not_hate", ",0").replace(",hate", ",1"))

    def command(line):
        assert main([*shlex.split(line), "--json"]) == 0, capsys.readouterr().err
        return json.loads(capsys.readouterr().out)

    return command


def test_the_whole_loop(run):
    assert run("import posts.csv --name posts --language en --text 1 --label label --hate 1")["rows_kept"] == 120
    made = run("augment posts --method dropout --copies 2 --rate 0.3 --name more --seed 1")
    assert run("export more more.xlsx")["rows"] == made["rows"] == run("flag more")["rows"]
    trained = run("train --name run --train posts more --test posts sample-es")
    assert trained["variant_rows"] > 0 and {one["setting"] for one in trained["evaluations"]} == {
        "same-language",
        "zero-shot",
    }
    run("predict run posts.csv out.jsonl --language en")
    out = pd.read_json("out.jsonl", lines=True)
    assert ((out["prediction"] == "hate") == out["label"]).all() and {"p_hate", "p_not_hate"} <= set(out)
    found = run("cluster posts -k 2 --out clusters.csv --charts clusters.html")
    assert 0.5 <= found["purity"] <= 1 and sum(one["size"] for one in found["clusters"]) == len(
        pd.read_csv("clusters.csv")
    )
    assert '<script src="http' not in Path("clusters.html").read_text(encoding="utf-8")
    assert run("audit posts doubts.csv")["rows"] == 120
    assert run("queue random --name check --corpus posts --size 5")["size"] == 5


def test_retraining_without_changes_changes_nothing(run):
    run("train --name run --train sample-en --model svm")
    assert run("retrain run")["difference"] == {"value": 0, "low": 0, "high": 0, "sd": None}


@pytest.mark.parametrize(
    ("line", "printed"),
    [
        ("list", "sample-ar"),
        ("fetch", "davidson_en"),
        ("profile sample-en", "Duplicates: 0."),
        ("derive sample-en --name small --size 20 --balanced", "train: 10 hate, 10 not_hate"),
        ("rename sample-en other", "Renamed"),
        ("delete sample-en --yes", "Deleted"),
        ("agreement sample-en", "undefined (n = 0)"),
        ("shift sample-en sample-es --charts shift.html", "Taken for sample-es"),
        ("cluster sample-en -k 3 --sweep 4", "Purity (random)"),
        ("import posts.csv --name posts --language en", "120 rows read = 120 kept + 0 set aside."),
        ("train --name run --train sample-en --model svm", "scores on it mean nothing"),
        ("jobs", "No jobs."),
    ],
)
def test_commands_print_for_people(run, capsys, line, printed):
    assert main(line.split()) == 0
    assert printed in capsys.readouterr().out


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("import none.csv --name c --language en", "none.csv does not exist"),
        ("import posts.csv --name c --language en --text body", "no column 'body'"),
        ("import posts.csv --name c --language en --split sometimes", "split 'sometimes' is not valid"),
        ("import posts.csv --name c", "Missing option '--language'"),
        ("export nothing out.csv", "no corpus named 'nothing'"),
        ("augment sample-en --method magic --copies 1 --name x", "no method 'magic'"),
        ("predict nothing posts.csv out.csv", "no run named 'nothing'"),
        ("check-pairs posts.csv out.csv --language en", "no column 'original'"),
        ("cluster sample-en -k 1", "k '1' is not valid"),
        ("delete sample-en", "add --yes"),
        ("--host 0.0.0.0", "needs sign-in"),
    ],
)
def test_bad_input_exits_with_2_and_one_sentence(run, workspace, capsys, line, cause):
    before = dump(workspace)
    assert main(line.split()) == 2
    (sentence,) = capsys.readouterr().err.splitlines()
    assert cause in sentence and dump(workspace) == before


@pytest.mark.parametrize("arguments", ["--help", "list", "jobs"])
def test_light_commands_import_nothing_heavy(arguments, workspace):
    code = f"import sys, core.cli; core.cli.main(['{arguments}']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).splitlines()[-1].split()
    heavy = {"pandas", "sklearn", "torch", "transformers", "umap", "streamlit"}
    assert "core.cli" in loaded and not heavy & set(loaded)


def test_a_runs_spec_gives_the_same_result_again(run):
    first = run("train --name a --train sample-en --test sample-es --model dense --epochs 2 --shots 10% --set size=80")
    assert (first["train_rows"], first["spec"]["shot_percent"], len(first["curves"])) == (80, 10, 2)
    run("results a --spec a.json --out a.tex")
    assert run("train --spec a.json --name b")["evaluations"] == first["evaluations"]


def test_experiments_and_the_papers(run):
    line = "grid --name g --test sample-es --model svm --vary train=sample-en,sample-en+sample-pt --vary size=40,none"
    assert run(f"{line} --dry-run")["runs"] == 4
    assert len(run(f"{line} --out g.csv")["lines"]) == len(pd.read_csv("g.csv")) == len(run("results g")["lines"]) == 4
    assert len(run("reproduce")) == 25
    (table,) = run("reproduce thesis-4.1 --column default --corpus hateval-es=sample-es --seeds 2")
    assert table["figures"]["ES to ES"]["default"]["seeds"] == 2 and "HatEval (en) is lacking" in table["lacking"][0]
