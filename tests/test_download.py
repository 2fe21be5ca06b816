import hashlib
import io
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pmviz.data import packs
from pmviz.data.packs import Pack, PackFile
from pmviz.errors import PackUnavailableError

CONTENT = bytes(range(256)) * 400


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        fault = self.server.faults.pop() if self.server.faults else None
        if fault == "missing":
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write({"cut": CONTENT[:5000], "corrupt": CONTENT[::-1]}.get(fault, CONTENT))

    def log_message(self, *_):
        pass


@pytest.fixture
def server(empty_home, monkeypatch):
    monkeypatch.delenv("PMVIZ_MIRROR", raising=False)
    monkeypatch.delenv("PMVIZ_OFFLINE", raising=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths, server.faults = [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def pack(server):
    digest = hashlib.sha256(CONTENT).hexdigest()
    return Pack("demo", (PackFile("a b.bin", len(CONTENT), digest, f"{server.url}/public"),))


def test_a_pack_is_fetched_once(server, pack):
    for _ in range(2):
        assert (packs.fetch(pack) / "a b.bin").read_bytes() == CONTENT
    assert server.paths == ["/public"] and pack.downloaded


@pytest.mark.parametrize(
    ("fault", "cause"), [("cut", "was cut"), ("corrupt", "checksum"), ("missing", "404")]
)
def test_a_bad_download_is_never_kept_and_a_retry_recovers(server, pack, fault, cause):
    server.faults.append(fault)
    with pytest.raises(PackUnavailableError, match=cause):
        packs.fetch(pack)
    assert list(pack.folder.iterdir()) == []
    assert (packs.fetch(pack) / "a b.bin").read_bytes() == CONTENT


def test_a_file_damaged_on_disk_is_fetched_again(pack):
    (packs.fetch(pack) / "a b.bin").write_bytes(CONTENT[::-1])
    assert (packs.fetch(pack) / "a b.bin").read_bytes() == CONTENT


def test_a_mirror_url_replaces_the_public_address(server, pack, monkeypatch):
    monkeypatch.setenv("PMVIZ_MIRROR", f"{server.url}/mirror/")
    packs.fetch(pack)
    assert server.paths == ["/mirror/demo/a%20b.bin"]


def test_offline_asks_no_server_but_reads_a_stick(server, pack, monkeypatch, tmp_path):
    packs.fetch(pack, tmp_path / "stick" / "demo")
    monkeypatch.setenv("PMVIZ_OFFLINE", "1")
    with pytest.raises(PackUnavailableError, match="PMVIZ_OFFLINE"):
        packs.fetch(pack)
    monkeypatch.setenv("PMVIZ_MIRROR", str(tmp_path / "stick"))
    assert (packs.fetch(pack) / "a b.bin").read_bytes() == CONTENT
    assert len(server.paths) == 1


def test_an_incomplete_mirror_names_the_missing_file(pack, monkeypatch, tmp_path):
    monkeypatch.setenv("PMVIZ_MIRROR", str(tmp_path))
    with pytest.raises(PackUnavailableError, match=r"has no demo/a b\.bin"):
        packs.fetch(pack)


def test_a_file_is_taken_out_of_a_zip_at_its_public_address(server, pack, monkeypatch):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as file:
        file.writestr("inner/data.bin", b"member")
    monkeypatch.setattr(sys.modules[__name__], "CONTENT", archive.getvalue())
    member = PackFile(
        "data.bin", 6, hashlib.sha256(b"member").hexdigest(), server.url, "inner/data.bin"
    )
    assert (packs.fetch(Pack("zipped", (member,))) / "data.bin").read_bytes() == b"member"
