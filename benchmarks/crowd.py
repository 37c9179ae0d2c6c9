"""Twenty annotators on one queue while a run trains. Each speaks Streamlit's protocol, and decides about once a second.

A decision is timed from sending it until the server says that it is on disk, and has sent the next cards.
"""

import json
import random
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from benchmarks.common import open_workspace, report, tweets
from core import Workspace
from core.specs import ImportSpec, QueueSpec, TrainSpec
from tests.support import running_app, until

PEOPLE = 20
DECISIONS = 20


def rerun(socket: Any, message: BackMsg) -> tuple[str, str, dict[str, Any]]:
    """The card's id, its fragment and its data, once the script has finished."""
    socket.send(message.SerializeToString())
    while (answer := ForwardMsg.FromString(socket.recv(60))).WhichOneof("type") != "script_finished":
        if answer.delta.new_element.HasField("bidi_component"):
            card = answer.delta.new_element.bidi_component
            found = card.id, answer.delta.fragment_id, json.loads(card.json or card.mixed.json)
    return found


def annotate(address: str, person: int) -> list[float]:
    waits, dice, message = [], random.Random(person), BackMsg()
    time.sleep(person / 4)
    with connect(f"{address.replace('http', 'ws')}/_stcore/stream", proxy=None) as socket:
        state = message.rerun_script
        state.page_name, state.query_string = "annotate", f"annotator=person{person}"
        card, state.fragment_id, data = rerun(socket, message)
        widget = state.widget_states.widgets.add(id=card)
        for ticket in range(DECISIONS):
            time.sleep(dice.uniform(0.5, 1.5))
            decision = {"batch": (batch := uuid.uuid4().hex), "row": data["cards"][0]["row"], "action": "keep"}
            widget.json_value = json.dumps({"post": {"ticket": ticket, "decisions": [decision], "ask": None}})
            start = time.perf_counter()
            *_, data = rerun(socket, message)
            waits.append(time.perf_counter() - start)
            assert data["answered"] == {batch: ""}
    return waits


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder) / "workspace")
        tweets(open_workspace(), 20_000).to_csv(file := Path(folder) / "rows.csv", index=False)
        workspace.import_corpus(ImportSpec(source=file, name="rows", language="en"))
        workspace.create_queue(QueueSpec(name="all", kind="search", corpus="rows"))
        job = workspace.submit(TrainSpec(name="run", train="rows"))
        try:
            with running_app(workspace.folder) as (address, _), ThreadPoolExecutor(PEOPLE) as pool:
                until(lambda: workspace.job(job.id).share > 0)
                waits = 1000 * np.concatenate(list(pool.map(partial(annotate, address), range(PEOPLE))))
            assert workspace.job(job.id).active and workspace.queue("all").finished == len(waits)
        finally:
            workspace.cancel(job.id)
    report([{"decisions": len(waits), "median ms": np.median(waits), "95th percentile ms": np.percentile(waits, 95)}])


if __name__ == "__main__":
    main()
