"""Does a model work in a climate it never saw?"""

from collections.abc import Callable

from pmviz.store import Result
from pmviz.studies.loco import Loco
from pmviz.ui import link, screen, show, work
from pmviz.ui.views import runs, transfer, transfer_models, transfer_trust

VIEWS: dict[str, tuple[str, Callable[[Loco, Result], None]]] = {
    "zones": ("By zone", transfer.zones),
    "models": ("Other models", transfer_models.models),
    "without": ("Without a group", transfer_models.without),
    "ways": ("Validation", transfer_trust.ways),
    "applies": ("Where it applies", transfer_trust.applies),
    "intervals": ("Intervals", transfer_trust.intervals),
    "policy": ("Cost to policy", transfer_trust.policy),
    "better": ("Better transfer", transfer_models.better),
    "table": ("The table", transfer.the_table),
}

with screen.begin("Climate transfer"):
    run = runs.choose()
    show.heading("Rerun it your way")
    runs.rerun_controls(run)

link.view(VIEWS)(run, work.require(run, "This run"))
show.link_to("explanations", "Why does it predict that?")
