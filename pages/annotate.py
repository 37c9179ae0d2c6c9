from pages.sections import annotate_desk, annotate_team
from pages.widgets.jobs import heading
from pages.widgets.people import role
from pages.widgets.shell import next_step, tabs

heading(
    "Annotate",
    "Relabel the likeliest faults first. Content notice: these texts may be hateful or upsetting.",
    ["queue", "bulk"],
)
if role() == "researcher":
    tabs(
        "annotate tab",
        {
            "Work": annotate_desk.work,
            "New queue": annotate_team.new_queue,
            "Agreement": annotate_team.agreement,
            "History": annotate_team.history,
            "What review found": annotate_team.findings,
        },
    )
else:
    annotate_desk.work()
next_step("results", "retrain with your changes")
