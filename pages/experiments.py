import streamlit as st

from pages.sections import experiment_grids
from pages.widgets.jobs import heading, outcome
from pages.widgets.shell import go, next_step, tabs, workspace

heading("Experiments", "Vary a run's settings over a grid, and see what makes a clear difference.", ["grid"])
if finished := outcome("grid", once=True):
    go("experiments", **{"experiment": finished["name"], "experiments tab": "Results"})
# The tabs never change, or the browser may keep the old one open when a result arrives.
st.session_state.setdefault("experiments tab", "Results" if workspace().grid_names() else "New experiment")
tabs("experiments tab", {"Results": experiment_grids.results, "New experiment": experiment_grids.new})
next_step("reproduce", "reproduce the papers")
