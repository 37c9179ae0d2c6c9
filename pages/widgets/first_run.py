"""What Results and Predict offer until there is a run."""

import streamlit as st

from core.corpora.catalogue import catalogue
from core.specs import FirstRunSpec, TrainSpec
from core.text.languages import language_name

from .jobs import start
from .shell import next_step, workspace
from .text import literal


def run_names_or_stop() -> list[str]:
    if not (names := workspace().run_names()):
        _offer_a_run()
        st.stop()
    return names


def _offer_a_run() -> None:
    training = any(job.active and job.kind in ("train", "first run") for job in workspace().jobs())
    literal("This page fills in when the run has finished." if training else "No model has been trained yet.", "info")
    corpora = [corpus for corpus in workspace().corpora() if corpus.kind == "corpus" and corpus.size("train")]
    samples = [corpus.name for corpus in corpora if corpus.name.startswith("sample-")]
    if not training:
        with st.container(horizontal=True):
            if samples and st.button("Train one on the sample", type="primary"):
                start(TrainSpec(name="sample run", train=samples[:1], test=samples[:5]), "train")
            for entry in (entry for entry in catalogue().values() if entry.file and "split" not in entry.settings):
                if st.button(f"On {entry.title} ({language_name(entry.language)})"):
                    start(FirstRunSpec(name=entry.name), "train")
        st.caption("Public corpora keep their authors' terms. The first run downloads the encoder, about 1.1 GB.")
    next_step("train", "choose what to train on")
