"""Is it getting better, and in which season is it worst?"""

from pmviz.ui import link, screen
from pmviz.ui.views.trends import months, years

VIEWS = {
    "series": ("Over the years", years.series),
    "map": ("Map of trends", years.slope_map),
    "decades": ("Decades", years.decades),
    "seasons": ("Seasons", months.season),
    "fires": ("Fires", months.fires),
}

panel = screen.begin("Trends")
link.view(VIEWS)(panel)
