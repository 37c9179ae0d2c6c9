"""What Results and Predict offer until there is a run."""

import streamlit as st

from core.specs import TrainSpec

from .jobs import start
from .shell import next_step, workspace
from .text import literal


def run_names_or_stop() -> list[str]:
    if not (names := workspace().run_names()):
        _offer_a_run()
        st.stop()
    return names


def _offer_a_run() -> None:
    training = any(job.active and job.kind == "train" for job in workspace().jobs())
    literal("This page fills in when the run has finished." if training else "No model has been trained yet.", "info")
    samples = [
        corpus.name for corpus in workspace().corpora() if corpus.name.startswith("sample-") and corpus.kind == "corpus"
    ]
    if samples and not training:
        if st.button("Train one on the sample", type="primary"):
            start(TrainSpec(name="sample run", train=samples[:1], test=samples[:5]), "train")
        st.caption("The first run downloads the encoder, about 1.1 GB.")
    next_step("train", "choose what to train on")
