"""The first page in a real browser, and the server's time for a control change."""

import shutil
import time

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks import client
from benchmarks.timing import Figures
from pmviz.studies.base import run
from pmviz.studies.profile import EverySource
from pmviz.studies.tables import ModelTable

CONTROLS = {
    "map": ["Show", "Standard"],
    "countries": ["Year", "Population"],
    "profile": ["Standard"],
    "extremes": ["Year", "Measure"],
    "trends": ["Data", "Period of the map and table"],
    "transfer": ["Show", "Zone"],
    "explanations": ["Show", "Zone for features and dependence"],
    "local": ["Learner"],
    "classroom": ["Seed"],
}


def measure() -> Figures:
    run(EverySource()), run(ModelTable())
    with sync_playwright() as playwright, client.server() as port:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, start = browser.new_page(), time.perf_counter()
        page.goto(f"http://127.0.0.1:{port}")
        page.get_by_text("the average person breathed").wait_for()
        yield "First page in Chromium, from server up", f"{time.perf_counter() - start:.2f} s"
        browser.close()

        for name, labels in CONTROLS.items():
            with client.visit(port, name) as visitor:
                visitor.load()
                counts = {label: min(3, len(visitor.controls[label].options)) for label in labels}
                changes = [(label, k) for label in labels for k in reversed(range(counts[label]))]
                first = [visitor.choose(*change) for change in changes]
                warm = [visitor.choose(*change) * 1000 for change in changes * 3]
            yield (
                f"Control change on {name}: median, 95th percentile; slowest first use",
                "{:.0f} ms, {:.0f} ms; {:.0f} ms".format(
                    *np.quantile(warm, [0.5, 0.95]), max(first) * 1000
                ),
            )
