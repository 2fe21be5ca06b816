"""Functions for workers to import."""

import os
import time
from pathlib import Path

from pmviz import progress
from pmviz.errors import PmvizError


def write_process_id(path):
    print("a library's chatter")
    Path(path).write_text(str(os.getpid()))


def wait_for(path):
    progress.report("Waiting µ", 0.5)
    while not Path(path).exists():
        time.sleep(0.01)


def refuse():
    raise PmvizError("No such zone.")


def die():
    os._exit(1)
