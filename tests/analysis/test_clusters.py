import numpy as np
import pytest
from scipy.stats import binomtest

from core import Decision, HateLensError
from core.analysis import maps
from core.analysis.scores import purities, readings, score
from core.charts import clusters as charts
from core.specs import AugmentSpec, ClusterSpec, ImportSpec, MapSpec, ShiftSpec, TrainSpec
from tests.support import DATA, HOSTILE, add, needs_data, planted


def test_figure_3_2_of_the_thesis():
    # The largest label of each cluster has 5, 4 and 3 rows, and the largest cluster of each label 5, 4 and 4.
    assert purities(np.array([[5, 0, 4], [1, 4, 1], [1, 1, 3]])) == pytest.approx((0.60, 0.65))


@pytest.mark.parametrize("features", ["tfidf", "wordpiece", "embedding"])
def test_planted_groups_are_found(workspace, tiny_model, features, monkeypatch):
    monkeypatch.setattr("core.analysis.clusters._ROWS_TO_START", 150 if features == "tfidf" else 200)
    add(workspace, planted(200).replace("grumble", "grumble " * 9).replace("sunshine", "sunshine " * 9))
    found = workspace.cluster(ClusterSpec(corpora="c", k=2, features=features, wordpieces=tiny_model, sweep=[3]))
    assert (found.purity, found.inverse_purity, found.nmi, found.adjusted_rand) == pytest.approx((1, 1, 1, 1))
    assert 0.5 < found.random_purity < 0.6 and "clearly better than chance" in found.readings[0]
    for tokens in ("top_tokens", "centroid_tokens"):
        assert {getattr(one, tokens)[0] for one in found.clusters} == {"grumble", "sunshine"}
    assert all(one.top_tokens[0] in one.typical[0] for one in found.clusters) and [one.k for one in found.sweep] == [
        2,
        3,
    ]


def test_chance_and_one_huge_cluster_are_said_in_words():
    clusters, groups = np.repeat([0, 1], [190, 10]), np.arange(200) % 2
    said = " ".join(readings(score(np.zeros((200, 1)), clusters, groups, 2), 0.95, "label"))
    assert "no better than chance" in said and "only because one cluster holds 95%" in said


def test_top_tokens_are_whole_words_in_every_script(workspace):
    add(workspace, "text\n" + "the niño año #NoAlOdio नफ़रत 😡\n我们喜欢北京\n" * 3)
    tokens = {token for one in workspace.cluster(ClusterSpec(corpora="c", k=2)).clusters for token in one.top_tokens}
    assert tokens == {"niño", "año", "#noalodio", "नफ़रत", "😡", "我们", "喜欢", "北京"}


@pytest.mark.parametrize("against", ["corpus", "language"])
def test_several_corpora_are_scored_against_their_source(workspace, against):
    found = workspace.cluster(ClusterSpec(corpora=["sample-pt", "sample-ar"], k=2, against=against))
    assert sum(sum(one.mix.values()) for one in found.clusters) == found.rows == len(workspace.assignments(found))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"k": 9}, "9 clusters need at least 9 rows, and there are only 4"),
        ({"k": 3}, "at least 3 different texts"),
        ({"k": 2, "against": "x"}, "choose from .*'topic'"),
    ],
)
def test_impossible_clusterings_say_what_is_missing(workspace, settings, message):
    add(workspace, "text,topic\n" + "grumble,a\nsunshine,b\n" * 2)
    with pytest.raises(HateLensError, match=message):
        workspace.cluster(ClusterSpec(corpora="c", **settings))


def test_a_result_and_its_names_are_kept_until_the_rows_change(workspace):
    spec = ClusterSpec(corpora="sample-en", k=3)
    workspace.name_cluster(workspace.cluster(spec), 1, HOSTILE)
    kept = workspace.stored_clustering(spec)
    assert (workspace.assignments(kept)["cluster"] == HOSTILE).sum() == kept.clusters[1].size
    assert "<b>" not in charts.distribution(kept).data[0].x[1]
    workspace.decide([Decision(1, "discard")], "ann")
    assert workspace.stored_clustering(spec) is None


def test_the_map_is_a_sample_of_whole_families_first_by_pca_then_by_umap(workspace, monkeypatch):
    monkeypatch.setattr(maps, "MAX_POINTS", 200)
    workspace.augment(AugmentSpec(corpus="sample-en", name="more", copies=1, flags=False))
    workspace.train(TrainSpec(name="run", train="sample-en", model="svm"))
    found = workspace.cluster(ClusterSpec(corpora="more", k=2))
    points, method = workspace.map_points(found, "run")
    assert (len(points), method) == (200, "PCA") and found.rows > 400
    assert set(points["parent"].dropna()) <= set(points["row"]) and {"right", "not tested"} <= set(points["answer"])
    assert charts.point_map(points, method).data[0].name == "variant to original"
    workspace.draw_umap(MapSpec(map=found.map))
    later, method = workspace.map_points(workspace.cluster(ClusterSpec(corpora="more", k=5)))
    assert method == "UMAP" and later["row"].equals(points["row"]) and later["x"].notna().all()


def test_a_planted_shift_is_found_with_its_interval(workspace):
    for split, hateful in (("train", 36), ("test", 8)):
        lines = [
            f"{'purple monkey' if i < 40 else 'teapot'} {split}word n{i},{int(i < hateful or i > 150)}"
            for i in range(200)
        ]
        add(workspace, "\n".join(["text,label", *lines]), hate="1", split=split)
    found = workspace.compare_corpora(ShiftSpec(sides=["c:train", "c:test"]))
    first = found.phrases[0]
    assert (first.phrase, first.rows, first.hate) == ("purple monkey", (40, 40), (0.9, 0.2)) and found.accuracy == 1
    before, after = (binomtest(hits, 40).proportion_ci(method="wilson") for hits in (36, 8))
    assert first.low == pytest.approx(-0.7 - np.hypot(0.2 - after.low, before.high - 0.9), abs=1e-4)


@needs_data
def test_the_shift_in_english_hateval_is_found_without_hints(workspace):
    for split, file in {"train": "train_en.tsv", "test": "test_en.csv"}.items():
        source = DATA / "hateval" / file
        workspace.import_corpus(ImportSpec(source=source, name="c", language="en", preset="hateval", split=split))
    first = [one.phrase for one in workspace.compare_corpora(ShiftSpec(sides=["c:train", "c:test"])).phrases[:10]]
    assert "bitch" in first and any(phrase.startswith("build") and phrase.endswith("wall") for phrase in first)
