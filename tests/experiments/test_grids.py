import pandas as pd
import pytest

from core import Decision, HateLensError
from core.charts.reports import grid_section
from core.experiments import cells
from core.experiments.grids import expand
from core.experiments.tables import differences_text
from core.specs import GridSpec, RunSpec, TrainSpec
from core.store.runs import Estimate
from tests.support import HOSTILE, add, dump, needs_apertium, planted


def grid(vary, name="grid", **base):
    return GridSpec(name=name, base=RunSpec(**{"train": "sample-en", "model": "svm", "seeds": 2} | base), vary=vary)


def test_a_cell_scores_what_the_same_run_does(workspace):
    spec = grid({"size": [20, 80]}, model="default", test="sample-es")
    small, large = workspace.run_grid(spec).lines
    for line in (small, large):
        run = workspace.train(TrainSpec(name=str(line.train_rows), **spec.base.model_dump() | line.settings))
        assert line.scores["macro_f1"].value == run.evaluations[0].scores["default"]["macro_f1"].value
    assert large.against == {"size": 20}
    assert large.differences["macro_f1"].value == pytest.approx(workspace.compare_runs("20", "80").difference.value)


def test_the_matrix_has_every_source_by_every_target(workspace):
    both = ["sample-en", "sample-es"]
    found = workspace.run_grid(grid({"train": [*both, both]}, test=both))
    (heat,) = grid_section(found).charts[0]()[0].data
    assert heat.y == (*both, "sample-en + sample-es") and heat.x == tuple(both) and len(found.lines) == 6


def test_each_cell_is_compared_with_its_plain_self():
    def pairs(spec, *fields):
        own = [tuple(getattr(cell, field) for field in fields) for cell, _ in expand(spec)]
        return {own[at]: None if other is None else own[other] for at, (_, other) in enumerate(expand(spec))}

    shots = grid({"shots": [0, 8], "shots_only": [False, True]}, test="sample-es")
    assert pairs(shots, "shots", "shots_only") == {(0, False): None, (8, False): (0, False), (8, True): (8, False)}
    growing = pairs(grid({"size": [20, 40], "final_size": [40, 80]}, augment="dropout"), "size", "final_size")
    assert growing.items() >= {(20, 40): (20, None), (20, 80): (20, None), (40, 80): (40, None)}.items()
    assert (40, 40) not in growing


def test_the_control_trains_on_the_shots_alone(workspace):
    found = workspace.run_grid(grid({"shots": [8], "shots_only": [False, True]}, test=["sample-es", "sample-pt"]))
    assert [line.train_rows for line in found.lines] == [210, 218, 210, 218, 8, 8]
    assert grid_section(found).answer.startswith("Macro-F1 in 4 paired comparisons: ")


def test_differences_are_summed_up_in_a_sentence():
    found = [Estimate(2, 1, 3), Estimate(1, -1, 3), Estimate(0, -1, 1), Estimate(-2, -3, -1)]
    assert differences_text(found, "Accuracy") == (
        "Accuracy in 4 paired comparisons: no clear difference in 2, clearly better in 1, clearly worse in 1."
    )


def test_hyper_parameters_are_judged_on_dev_rows(workspace):
    found = workspace.run_grid(
        grid({"head.preset": ["A", "F"], "head.layers": [1, 2]}, model="dense", seeds=1, head={"epochs": 1})
    )
    assert found.split == "dev" and grid_section(found).charts[0]()[0].data[0].type == "heatmap"


@needs_apertium
def test_translating_either_side_lets_a_bag_of_words_cross_languages(workspace):
    plain, *translated = workspace.run_grid(
        grid({"translate": ["train", "test"]}, test="sample-es", translator="apertium")
    ).lines
    assert all(line.differences["macro_f1"].value > 10 for line in translated) and plain.settings == {"translate": None}


def test_finished_cells_are_kept_until_their_corpus_changes(workspace, monkeypatch):
    spec, fit, fitted = grid({"size": [20, 30, 40]}), cells.fit_cell, []

    def counting(payload, *others):
        fitted.append(len(payload["trials"][0]["texts"]))
        if len(fitted) == 2:
            raise KeyboardInterrupt
        return fit(payload, *others)

    monkeypatch.setattr(cells, "fit_cell", counting)
    assert (workspace.plan_grid(spec).runs, workspace.plan_grid(spec).fits) == (3, 6)
    with pytest.raises(KeyboardInterrupt):
        workspace.run_grid(spec)
    assert workspace.grid("grid").unfinished == 2 and workspace.plan_grid(spec).finished == 1
    done = workspace.run_grid(spec)
    assert fitted == [20, 30, 30, 40] and not done.unfinished
    workspace.decide([Decision(int(workspace.rows("sample-en")["row"][0]), "discard")], "ann")
    assert workspace.grid("grid") == done and workspace.plan_grid(spec).finished == 0


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        ({"size": [20, 9999]}, "9,999 training rows were asked for"),
        ({"colour": ["red"]}, "The setting colour"),
        ({"tuning.speed": [1]}, "The setting speed"),
        ({"size": range(1, 100), "shots": range(100)}, "at most 1,000 runs"),
    ],
)
def test_a_grid_that_cannot_be_done_says_why_and_leaves_nothing(workspace, vary, message):
    before = dump(workspace)
    with pytest.raises(HateLensError, match=message):
        workspace.submit(grid(vary))
    assert dump(workspace) == before


def test_names_stay_text_in_every_report(workspace, tmp_path):
    add(workspace, planted(60), name=HOSTILE)
    run = workspace.train(TrainSpec(name=HOSTILE, train=HOSTILE, model="svm"))
    for result in (run, workspace.run_grid(grid({"size": [10, 20]}, name=HOSTILE, train=HOSTILE))):
        for ending in ("csv", "tex", "html", "md"):
            workspace.write_report(result, tmp_path / f"report.{ending}")
        latex, page, markdown = ((tmp_path / f"report.{ending}").read_text() for ending in ("tex", "html", "md"))
        assert r"\# pay \$5 or \$10" in latex and r"\toprule" in latex and "<b>" not in markdown.replace(r"\<b\>", "")
        assert (
            "<b>x</b>" not in page and "&lt;b&gt;x" in page and "<script src" not in page and "Plotly.newPlot" in page
        )
        assert HOSTILE in pd.read_csv(tmp_path / "report.csv").to_numpy()
