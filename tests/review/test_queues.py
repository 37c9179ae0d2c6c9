from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from core import Decision, HateLensError, Workspace
from core.review import cards, queues
from core.specs import AuditSpec, AugmentSpec, QueueSpec, TrainSpec
from tests.support import add, planted


def make(workspace, kind="search", corpus="sample-pt", **settings):
    return workspace.create_queue(QueueSpec(name=kind, kind=kind, corpus=corpus, **settings))


def waiting(workspace, queue, who="ann", count=1000):
    return [card.row for card in workspace.next_cards(queue, who, count)]


def test_a_queue_resumes_and_skips_come_back(workspace):
    queue = make(workspace, size=5)
    rows = waiting(workspace, queue)
    workspace.answer(queue, Decision(rows[0], "keep"), "ann")
    workspace.answer(queue, Decision(rows[1], "skip"), "ann")
    again = Workspace(workspace.folder)
    assert waiting(again, queue) == rows[2:] and again.queue("search").finished == 1
    again.bring_back_skipped(queue, "ann")
    batch = again.answer_rest(queue, "discard", "ann")
    assert waiting(again, queue) == []
    again.undo(batch, "ann")
    assert waiting(again, queue) == rows[1:]


@pytest.mark.parametrize("overlap", [1, 3])
def test_a_team_gives_each_item_exactly_its_overlap(workspace, overlap):
    queue = make(workspace, overlap=overlap)

    def work(name):
        while rows := waiting(workspace, queue, name, 3):
            workspace.answer(queue, Decision(rows[0], "keep"), name)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, "abcdefgh"))
    assert set(workspace.table("sample-pt").filter(like="vote:").count(axis=1)) == {overlap}


def test_an_abandoned_claim_is_freed(workspace, monkeypatch):
    queue = make(workspace, size=2)
    assert waiting(workspace, queue, "ann") and not waiting(workspace, queue, "bo")
    monkeypatch.setattr(queues, "CLAIM_SECONDS", -1)
    assert waiting(workspace, queue, "ann") == waiting(workspace, queue, "bo")


def test_a_card_gives_no_vote_away_and_ties_are_adjudicated(workspace):
    queue = make(workspace, size=1, overlap=2)
    (before,) = workspace.next_cards(queue, "bo", 1)
    other = next(label for label in before.labels if label != before.label)
    workspace.answer(queue, Decision(before.row, "relabel", other), "ann")
    assert workspace.next_cards(queue, "bo", 1) == [before]
    assert cards.votes_on(workspace.store, before.row) == [("ann", other)]
    workspace.answer(queue, Decision(before.row, "keep", before.label), "bo")
    ties = make(workspace, "disagreements")
    assert waiting(workspace, ties, "cy") == [before.row]
    workspace.answer(ties, Decision(before.row, "relabel", other), "cy")
    assert workspace.rows_by_id([before.row])["label"][0] == other


def test_risky_variants_come_riskiest_first_with_reasons(workspace):
    workspace.augment(AugmentSpec(corpus="sample-en", name="more", copies=1, rate=0.4, protect=False))
    found = workspace.next_cards(make(workspace, "risky", "more"), "ann", 1000)
    assert [card.risk for card in found] == sorted((card.risk for card in found), reverse=True)
    assert all(card.reasons and card.original and card.removed for card in found)


def test_a_runs_errors_and_help_on_request(workspace):
    run = workspace.train(TrainSpec(name="run", train="sample-en", model="svm"))
    tested = workspace.run_predictions(run)
    rows = waiting(workspace, make(workspace, "errors", run="run"))
    assert set(rows) == set(tested["row"][tested["label"] != tested["prediction"]])
    assert cards.guess(workspace.store, rows[0])[0][0] == "run" and len(cards.neighbours(workspace.store, rows[0])) == 3
    with pytest.raises(HateLensError, match="no run yet that has not trained on this row"):
        cards.guess(workspace.store, int(workspace.run_rows(run, "train")["row"][0]))


def test_active_learning_offers_unlabelled_training_rows(workspace):
    add(workspace, planted(40) + "".join(f"\nunknown thing {i}," for i in range(60)))
    rows = workspace.rows_by_id(waiting(workspace, make(workspace, "unlabelled", "c", size=10)))
    assert len(rows) == 10 and rows["label"].isna().all() and set(rows["split"]) == {"train"}


def test_the_audit_finds_planted_errors_and_conflicts(workspace, tmp_path):
    add(workspace, planted(200) + "\ngrumble extra,not_hate\nsunshine extra,hate\ngrumble note 1 w1,not_hate")
    workspace.audit(AuditSpec(corpus="c", out=tmp_path / "out.csv"))
    out = pd.read_csv(tmp_path / "out.csv")
    assert set(out["id"][:3]) == {201, 202, 203} and len(out) == 203 and out["risk"].between(0, 1).all()
    assert "The same text has another label" in out.set_index("id")["reasons"][203]
    assert len(waiting(workspace, make(workspace, "doubtful", "c", size=3))) == 3


def test_the_other_splits_expose_a_split_that_is_consistently_wrong(workspace):
    add(workspace, planted(200), split="train")
    flipped = planted(40, start=200).replace(",hate", ",x").replace(",not_hate", ",hate").replace(",x", ",not_hate")
    add(workspace, flipped, split="test")
    first = workspace.audit(AuditSpec(corpus="c")).head(40)
    assert (first["split"] == "test").all() and first["reasons"].str.contains("other splits disagrees").all()


def test_a_random_audit_sample_is_not_tied_to_the_splits(workspace):
    rows = workspace.rows_by_id(waiting(workspace, make(workspace, "random", "sample-en")))
    assert len(rows) == 100 and 0.55 < (rows["split"] == "train").mean() < 0.85


def test_an_empty_queue_is_not_made(workspace):
    with pytest.raises(HateLensError, match="nothing for a queue"):
        make(workspace, search="no such words")
    assert workspace.queue_names() == []


def test_labelling_among_100_000_rows_calls_no_model_and_reads_few_rows(workspace, monkeypatch):
    add(workspace, planted(100_000), split="train")
    queue, steps = make(workspace, corpus="c"), []
    monkeypatch.setattr("core.models.hub.model_folder", lambda *_: pytest.fail("a model was asked for"))
    workspace.store.connection.set_progress_handler(lambda: steps.append(1), 1000)
    for _ in range(50):
        workspace.answer(queue, Decision(waiting(workspace, queue, count=12)[0], "relabel", "hate"), "ann")
    assert len(steps) < 50 * 20  # One pass over the rows would take SQLite several hundred.
    assert workspace.queue("search").finished == 50
