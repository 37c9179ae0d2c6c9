from pages.sections import corpus_catalogue, corpus_import, corpus_tools, corpus_views
from pages.widgets.jobs import heading
from pages.widgets.shell import next_step, tabs

heading(
    "Corpora",
    "Bring in labelled or unlabelled texts, and see what is in them.",
    ["import", "fetch", "derive", "profile", "export"],
)
tabs(
    "corpora tab",
    {
        "Browse": corpus_views.browse,
        "Import": corpus_import.from_file,
        "Catalogue": corpus_catalogue.from_catalogue,
        "Profile": corpus_views.profile,
        "Cleaning": corpus_views.cleaning,
        "Sample and split": corpus_tools.derive,
        "Export and manage": corpus_tools.manage,
    },
)
next_step("augment", "augment a corpus")
