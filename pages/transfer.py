"""Does a model work in a climate it never saw?"""

from collections.abc import Callable

from pmviz.engine.store import Result
from pmviz.studies.transfer.loco import Loco
from pmviz.ui import link, runs, screen, show, work
from pmviz.ui.views.transfer import by_zone, other_models, reliability

VIEWS: dict[str, tuple[str, Callable[[Loco, Result], None]]] = {
    "zones": ("By zone", by_zone.zones),
    "models": ("Other models", other_models.models),
    "without": ("Without a group", other_models.without),
    "ways": ("Validation", reliability.ways),
    "applies": ("Where it applies", reliability.applies),
    "intervals": ("Intervals", reliability.intervals),
    "policy": ("Cost to policy", reliability.policy),
    "better": ("Better transfer", other_models.better),
    "table": ("The table", by_zone.the_table),
}

with screen.begin("Climate transfer"):
    run = runs.choose()
    show.heading("Rerun it your way")
    runs.rerun_controls(run)

link.view(VIEWS)(run, work.require(run, "This run"))
show.link_to("explanations", "Why does it predict that?")
