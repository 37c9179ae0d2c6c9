from pages.sections import explore_clusters, explore_map, explore_shift
from pages.widgets.jobs import heading
from pages.widgets.shell import next_step, tabs

heading(
    "Explore",
    "See what the texts group by, whether that follows the label, and why a model does not transfer.",
    ["cluster", "shift"],
)
tabs(
    "explore tab",
    {
        "Clusters": explore_clusters.clusters,
        "Map": explore_map.point_map,
        "Compare corpora": explore_shift.compare,
    },
)
next_step("experiments", "test an idea over many runs")
