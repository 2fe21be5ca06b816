"""Providers against a loopback bucket and stand-ins for their clients."""

import shutil
import sys
import traceback
import zipfile
from types import SimpleNamespace

import bucket
import layouts
import numpy as np
import pandas as pd
import pytest
import xarray as xr

from pmviz import api, environment
from pmviz.data import catalogue
from pmviz.data.providers import fetching, plans, power
from pmviz.errors import PmvizError
from pmviz.studies.prepare.tables import ModelTable

SECRET = "hunter2"


@pytest.fixture(autouse=True)
def s3(tmp_path, monkeypatch):
    monkeypatch.delenv("PMVIZ_OFFLINE", raising=False)
    monkeypatch.setattr(plans, "FIRST_PAUSE_SECONDS", 0)
    with bucket.serving(tmp_path) as server:
        monkeypatch.setenv("PMVIZ_S3_URL", f"http://127.0.0.1:{server.server_port}")
        yield server
    for folder in ("datasets", "downloads"):
        shutil.rmtree(environment.home() / folder, ignore_errors=True)


def publish_acag(root, spans, folder="CoarseResolution/GL"):
    (folder := root / "satpmdata" / "V6GL03" / folder).mkdir(parents=True, exist_ok=True)
    for span, value in spans.items():
        layouts.acag(folder / f"V6GL03.CNNPM25.0p10.GL.{span}.nc", value)
    (folder / "V6GL03.CNNPM25.GL.202001-202012.nc").write_text("the 0.01° product")


def publish_power(root):
    """Temperature is the month's number. Each year has a thirteenth step, for its mean."""
    ends = pd.date_range("2019-01-01", periods=24, freq="ME")
    times = ends.append(ends[11::12]).sort_values()
    values = np.where(times.duplicated(), 99, times.month)
    t2m = layouts.field(times, values, lat=np.arange(-90, 91, 10.0), lon=np.arange(-180, 180, 10.0))
    store = xr.Dataset({"T2M": t2m, "PS": t2m * 0 + 100, "U10M": t2m, "V10M": t2m, "RH2M": t2m})
    chunks = {name: {"chunks": (1, 19, 36)} for name in store}
    store.to_zarr(
        root / "nasa-power" / power.STORE, zarr_format=2, consolidated=True, encoding=chunks
    )


def test_acag_is_found_across_pages_and_folders_and_its_size_is_stated(tmp_path, s3, pmviz):
    publish_acag(tmp_path, {f"{y}01-{y}12": y - 2000 for y in range(2012, 2018)})
    publish_acag(tmp_path, {"201801-201812": 18}, "CNNPM25c0p10/Annual/GL")
    said = pmviz("fetch", "acag", "--years", "2012-2019").stdout
    assert said.startswith("acag-annual, PM2.5: about 0.4 MB") and "lacks 2019" in said
    assert [float(api.load("acag-annual", y)["pm25"].min()) for y in (2012, 2018)] == pytest.approx(
        [12.1, 18.1]
    )
    fetching.fetch("acag", "2012-2019")
    assert len(s3.requests) == 7 and not list((environment.home() / "downloads").glob("acag*"))


def test_a_cut_transfer_resumes_and_retries_are_bounded(tmp_path, s3):
    publish_acag(tmp_path, {"202001-202012": 5})
    s3.cuts = 99
    with pytest.raises(PmvizError, match="Gave up after 4"):
        fetching.fetch("acag", "2020")
    assert len(s3.requests) == 4 and "acag-annual" not in catalogue.datasets()
    s3.cuts = 0
    fetching.fetch("acag", "2020")
    assert s3.requests[-1][1] > 0 and api.load("acag-annual")["pm25"].min() == pytest.approx(5.1)


@pytest.mark.parametrize(
    ("status", "cause"), [(None, "lists no|does not list"), (403, "answered 403"), (503, "Gave up")]
)
@pytest.mark.parametrize(
    "plan", [lambda: fetching.plans_for("acag", "2020"), lambda: power.plan([2020])]
)
def test_an_empty_or_refusing_bucket_says_so(s3, status, cause, plan):
    s3.status = status
    with pytest.raises(PmvizError, match=cause):
        plan()


@pytest.mark.filterwarnings("ignore:.*onsolidated")
def test_one_command_gives_the_first_study_its_monthly_table(core, tmp_path, s3):
    publish_acag(tmp_path, {f"2020{m:02}-2020{m:02}": 10 * m for m in range(1, 13) if m != 5})
    publish_power(tmp_path)
    assert "lacks 2020-05" in fetching.describe("power", "2020")[0]
    s3.cuts = 2
    fetching.fetch("power", "2020")
    rows = api.run(ModelTable("acag-monthly")).table("rows")
    assert set(rows["month"]) == set(range(1, 13)) - {5} and rows["ps"].to_numpy() == pytest.approx(
        1000
    )
    assert rows["t2m"].to_numpy() == pytest.approx(rows["month"].to_numpy())
    assert rows["pm25"].to_numpy() == pytest.approx(
        (10 * rows["month"] + rows["lon"].abs() / 10).to_numpy()
    )
    assert sum(name.endswith(".0.0") for name, _ in s3.requests) == 4 * 12  # and no other year's


def test_offline_forbids_providers(monkeypatch):
    monkeypatch.setenv("PMVIZ_OFFLINE", "1")
    with pytest.raises(PmvizError, match="PMVIZ_OFFLINE"):
        fetching.fetch("merra2", "2020")


@pytest.fixture
def earthaccess(monkeypatch):
    """The calls and exceptions of earthaccess 0.17 that pmviz uses."""
    names = (
        "LoginStrategyUnavailable",
        "LoginAttemptFailure",
        "DownloadFailure",
        "EulaNotAccepted",
    )
    errors = SimpleNamespace(**{name: type(name, (Exception,), {}) for name in names})
    client = SimpleNamespace(
        exceptions=errors,
        days=["20200101", "20200102", "20200104"],
        refuses=False,
        faults={},
        fetched=[],
        raw_files=0,
    )

    def login(strategy):
        if strategy == "environment":
            raise errors.LoginStrategyUnavailable
        assert strategy == "netrc"
        if client.refuses:
            raise errors.LoginAttemptFailure(f"bad password {SECRET}")
        return SimpleNamespace(authenticated=True)

    def search_data(count, **_):
        assert count == -1  # or the client would stop paging early
        links = [f"https://host/MERRA2_400.tavg1_2d_aer_Nx.{day}.nc4" for day in client.days]
        return [
            SimpleNamespace(data_links=lambda link=link: [link], size=lambda: 470.0)
            for link in links
        ]

    def download(granules, local_path, **_):
        name = granules[0].data_links()[0].rpartition("/")[2]
        day = name.split(".")[2]
        client.fetched.append(day)
        path = layouts.merra2_day(local_path / name, day, int(day[-1]))
        client.raw_files = max(client.raw_files, len(list(environment.home().rglob("MERRA2_400*"))))
        if client.faults.get(day):
            if client.faults[day].pop() == "cut":
                raise ConnectionError(SECRET)
            path.write_bytes(path.read_bytes()[:999])
        return [path]

    vars(client).update(login=login, search_data=search_data, download=download)
    monkeypatch.setitem(sys.modules, "earthaccess", client)
    return client


def refusal(provider):
    with pytest.raises(PmvizError) as raised:
        fetching.fetch(provider, "2020")
    assert SECRET not in "".join(traceback.format_exception(raised.value))
    return str(raised.value)


def test_merra2_is_reduced_file_by_file_and_resumes(earthaccess):
    (plan,) = fetching.describe("merra2", "2020")
    assert "about 1.5 GB" in plan and "28 day(s) of 2020-01" in plan
    earthaccess.faults = {"20200102": ["cut", "short"] * 2 + ["cut"]}
    assert "Gave up" in refusal("merra2")
    fetching.fetch("merra2", "2020")
    assert earthaccess.fetched.count("20200101") == 1 and earthaccess.raw_files == 1
    assert api.load("merra2")["pm25"][:, 0, 0].values == pytest.approx(
        np.array([1, 2, 4]) * 5.3756, rel=1e-4
    )


def test_merra2_with_a_refused_login_or_an_empty_listing(earthaccess):
    earthaccess.days = []
    assert "lists no" in refusal("merra2")
    earthaccess.refuses = True
    assert "refused the login" in refusal("merra2")


@pytest.fixture
def cdsapi(monkeypatch):
    """cdsapi raises requests' errors for HTTP faults, and plain exceptions for the rest."""
    import requests

    module = SimpleNamespace(faults={}, has_key=True, asked=[])

    def retrieve(name, request, target):
        month = request["date"][0][:7]
        module.asked.append(month)
        if status := (module.faults.get(month) or [None]).pop():
            raise requests.HTTPError(SECRET, response=SimpleNamespace(status_code=status))
        with zipfile.ZipFile(target, "w") as archive:
            content = layouts.cams(month, pd.Period(month).days_in_month, int(month[5:])).to_netcdf(
                engine="netcdf4"
            )
            archive.writestr("data_sfc.nc", bytes(content))

    def client(retry_max, **_):
        assert retry_max < 5
        if not module.has_key:
            raise Exception(f"Missing/incomplete configuration file {SECRET}")
        return SimpleNamespace(retrieve=retrieve)

    module.Client = client
    monkeypatch.setitem(sys.modules, "cdsapi", module)
    return module


def test_cams_is_asked_month_by_month_through_a_gap_and_a_fault(cdsapi):
    cdsapi.faults = {"2020-03": [400], "2020-04": [502]}
    (plan,) = fetching.plans_for("cams", "2020")
    plan.carry_out()
    months = api.load("cams")["pm25"].groupby("time.month").mean(...)
    assert months.values == pytest.approx([1, 2, *range(4, 13)], rel=1e-4)
    assert plan.gaps == ["2020-03"] and len(cdsapi.asked) == 13


def test_cams_without_data_or_without_a_good_key(cdsapi):
    cdsapi.faults = {f"2020-{month:02}": [400] for month in range(1, 13)}
    assert "no EAC4 data for 2020" in refusal("cams")
    cdsapi.faults = {"2020-01": [401]}
    assert "refused the key" in refusal("cams")
    cdsapi.has_key = False
    assert "needs a key" in refusal("cams")
