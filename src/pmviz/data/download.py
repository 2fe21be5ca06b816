"""One address to one file, with a bounded number of retries."""

from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3 import BaseHTTPResponse, Retry

TIMEOUTS = (5, 20)  # seconds to connect, and between bytes
RETRIES, BACKOFF_SECONDS = 3, 0.5
LONGEST_WAIT_SECONDS = 30


class DownloadError(Exception):
    """Its text is the cause, as a clause."""


class UnreachableError(DownloadError):
    """The host did not answer, so its other files are unlikely to come either."""


class _Impatient(Retry):
    """Waits as long as the server asks, or else gives up. It never asks again too early."""

    def sleep_for_retry(self, response: BaseHTTPResponse) -> bool:
        wait = self.get_retry_after(response) or 0
        if wait > LONGEST_WAIT_SECONDS:
            raise DownloadError(f"the server is busy, and asks to be left for {wait:.0f} seconds")
        return super().sleep_for_retry(response)


def save(url: str, target: Path) -> None:
    """Write what an address serves to `target`, or raise `DownloadError`."""
    retry = _Impatient(
        RETRIES,
        connect=1,  # without a network, a visitor should hear so at once
        read=1,
        backoff_factor=BACKOFF_SECONDS,
        status_forcelist=(429, 500, 502, 503, 504),
        raise_on_status=False,
    )
    host = urlsplit(url).hostname
    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=retry))
        for _ in range(1 + RETRIES):  # `Retry` sees only the start of an answer
            try:
                response = session.get(url, stream=True, timeout=TIMEOUTS)
            except requests.RequestException as error:
                raise UnreachableError(f"the connection to {host} failed") from error
            if not response.ok:
                raise DownloadError(f"{host} answered {response.status_code} {response.reason}")
            with suppress(requests.RequestException), response, target.open("wb") as file:
                file.writelines(response.iter_content(1 << 20))
                return
    raise DownloadError(f"the connection to {host} was cut")
