"""A server on loopback, and a visitor who speaks Streamlit's protocol without drawing."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect


@contextmanager
def server() -> Iterator[int]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "pmviz", "--port", str(port)]
    env = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"}
    process = subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL)
    try:
        while process.poll() is None:
            with socket.socket() as attempt:
                if attempt.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.02)
        yield port
    finally:
        process.terminate()
        process.wait()


class Visitor:
    def __init__(self, connection: Any, page: str) -> None:
        self.connection = connection
        self.request = BackMsg()
        self.request.rerun_script.page_name = page
        self.controls: dict[str, Any] = {}

    def load(self) -> float:
        """Seconds from asking until the server has sent the whole page."""
        start = time.perf_counter()
        self.connection.send(self.request.SerializeToString())
        while True:
            message = ForwardMsg.FromString(self.connection.recv(60))
            element = message.delta.new_element
            kind = element.WhichOneof("type")
            if kind == "exception":
                raise RuntimeError("The page failed.")
            if kind in ("selectbox", "radio"):
                self.controls[getattr(element, kind).label] = getattr(element, kind)
            if message.WhichOneof("type") == "script_finished":
                return time.perf_counter() - start

    def choose(self, label: str, position: int) -> float:
        control, states = self.controls[label], self.request.rerun_script.widget_states
        states.Clear()
        states.widgets.add(id=control.id, string_value=control.options[position])
        return self.load()


@contextmanager
def visit(port: int, page: str) -> Iterator[Visitor]:
    with connect(f"ws://127.0.0.1:{port}/_stcore/stream", max_size=None, proxy=None) as connection:
        yield Visitor(connection, page)
