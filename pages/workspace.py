import time

import streamlit as st

from core.corpora.scratch import scratch_file
from core.server.team import current_team
from core.specs import BackupSpec, ImportModelSpec
from core.store.cache import CACHES
from pages.widgets.inputs import new_name, staged
from pages.widgets.jobs import heading, outcome, prepared_download, start
from pages.widgets.shell import action, go, guarded, workspace
from pages.widgets.text import literal

heading("Workspace", "Caches, backups, models from elsewhere, and where the work is done.", ["backup", "import model"])
opened, settings = workspace(), workspace().settings()
if imported := outcome("import model", once=True):
    go("results", run=imported["name"])

left, right = st.columns(2)
with left, st.container(border=True), guarded():
    st.subheader("Caches")
    for name, size in opened.cache_sizes().items():
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            literal(f"{CACHES[name][0]}: {size / 1e6:,.1f} MB")
            st.button("Clear", key=f"clear {name}", disabled=not size, on_click=action(opened.clear_cache, name))
    cap = st.number_input(
        "The most that each holds, in GB", 0.001, value=float(settings.cache_gb), step=1.0, format="%g"
    )
    st.caption(
        "Past that, the oldest vectors, states and translations go. All of it can be worked out or fetched again."
    )
    if cap != settings.cache_gb:
        opened.change_settings(cache_gb=cap)

with right, st.container(border=True), guarded():
    st.subheader("Backup")
    key = st.session_state.setdefault("backup", f"backup {time.time()}")
    out = scratch_file(opened.folder, time.strftime("hatelens-%Y-%m-%d.zip"), key.encode())
    with st.container(horizontal=True):
        if prepared_download("Back up now", BackupSpec(out=out), key):
            st.button("Make a newer one", on_click=st.session_state.pop, args=["backup"])
    st.caption("Corpora, decisions, runs and models in one file, which `hatelens restore` opens.")

with right, st.container(border=True), guarded():
    st.subheader("Dask")
    address = (
        st.text_input("Scheduler", settings.scheduler or "", placeholder="None: work on this machine").strip() or None
    )
    st.caption("Experiments, and large encoding and scoring jobs, then send their texts to that cluster.")
    if address != settings.scheduler:
        opened.change_settings(scheduler=address)

if not current_team():  # A model names its encoder, which may be any folder.
    with left, st.container(border=True), guarded():
        st.subheader("Import a model")
        if upload := st.file_uploader("A .zip file that HateLens exported", type="zip"):
            name = new_name("Name of the model", upload.name.removesuffix(".zip"), opened.run_names())
            if st.button("Import", type="primary"):
                start(
                    ImportModelSpec(model_folder=staged(upload.name, upload.getbuffer(), upload.file_id), name=name),
                    "import model",
                )
