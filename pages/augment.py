from pages.sections import augment_preview, augment_sets
from pages.widgets.jobs import heading
from pages.widgets.shell import next_step, tabs

heading(
    "Augment",
    "Make variants of training rows, and catch those whose label may have broken.",
    ["augment", "flag", "sweep", "translate", "download"],
)
tabs(
    "augment tab",
    {
        "Preview": augment_preview.preview,
        "Make a set": augment_sets.make,
        "Review a set": augment_sets.review,
        "Translate": augment_sets.translate,
        "Word lists": augment_sets.word_lists,
    },
)
next_step("train", "train with the variants")
