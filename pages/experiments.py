from pages.sections import experiment_grids
from pages.widgets.jobs import heading, outcome
from pages.widgets.shell import go, next_step, tabs, workspace

heading("Experiments", "Vary a run's settings over a grid, and see what makes a clear difference.", ["grid"])
if finished := outcome("grid", once=True):
    go("experiments", **{"experiment": finished["name"], "experiments tab": "Results"})
sections = {"Results": experiment_grids.results} if workspace().grid_names() else {}
tabs("experiments tab", sections | {"New experiment": experiment_grids.new})
next_step("reproduce", "reproduce the papers")
