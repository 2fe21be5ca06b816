"""A loopback server that lists and serves a folder as S3 does, and can be told to misbehave."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

PAGE = 5


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, server = urlsplit(self.path), self.server
        path, query = server.root / unquote(url.path).lstrip("/"), parse_qs(url.query)
        if server.status:
            return self.send_error(server.status)
        if "list-type" in query:
            return self.answer(200, self.listing(path, query))
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        server.requests.append((path.name, start))
        self.answer(206 if start else 200, path.read_bytes()[start:], cut=server.cuts > 0)
        server.cuts -= 1

    def listing(self, bucket, query):
        keys = sorted(p.relative_to(bucket).as_posix() for p in bucket.rglob("*") if p.is_file())
        keys = [key for key in keys if key.startswith(query["prefix"][0])]
        start = int(query.get("continuation-token", [0])[0])
        items = [
            f"<Contents><Key>{key}</Key><Size>{(bucket / key).stat().st_size}</Size></Contents>"
            for key in keys[start : start + PAGE]
        ]
        if start + PAGE < len(keys):
            items.append(f"<NextContinuationToken>{start + PAGE}</NextContinuationToken>")
        return f'<ListBucketResult xmlns="urn:s3">{"".join(items)}</ListBucketResult>'.encode()

    def answer(self, status, body, cut=False):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if cut else body)

    def log_message(self, *_):
        pass


@contextmanager
def serving(root):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.root, server.requests, server.cuts, server.status = root, [], 0, None
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
