"""What differs between machines: the locale, spaces in paths, and Windows' hold on open files."""

import os
import subprocess
import sys
from pathlib import Path

import layouts
import pandas as pd
import pytest

import pmviz
from pmviz import api
from pmviz.data import library

SITES = pd.DataFrame(
    {
        "site": ["北京", "São Paulo"],
        "lat": [39.9, -23.55],
        "lon": [116.4, -46.63],
        "PM2.5 (µg/m³)": [50, 20],
    }
)
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def test_names_survive_an_ascii_locale_and_a_home_with_a_space(core, tmp_path):
    env = os.environ | ASCII_LOCALE | {"PMVIZ_HOME": str(tmp_path / "my home")}
    env.pop("PYTHONIOENCODING", None)
    env["PMVIZ_MIRROR"] = str(core.parent)

    def call(*arguments):
        command = [sys.executable, "-X", "warn_default_encoding", "-m", "pmviz", *arguments]
        outcome = subprocess.run(command, capture_output=True, cwd=tmp_path, env=env)
        said = outcome.stderr.decode(errors="replace")
        assert outcome.returncode == 0, said
        warned = [line for line in said.splitlines() if "EncodingWarning" in line]
        assert not [line for line in warned if line.startswith(str(Path(pmviz.__file__).parent))]

    days = pd.DataFrame({"date": pd.date_range("2021-01-01", "2021-12-31")})
    SITES.merge(days, "cross").to_csv(tmp_path / "estações.csv", index=False)
    call("import", "estações.csv", "--name", "mine")
    for name in ("x.csv", "x.xlsx", "x.html"):
        call("rank", "--dataset", "mine", "--level", "site", "--out", name)

    written = pd.read_csv(tmp_path / "x.csv")
    assert written[["name", "pm25_mean"]].to_numpy().tolist() == [["北京", 50], ["São Paulo", 20]]
    sheet = pd.read_excel(tmp_path / "x.xlsx")
    assert sheet.iloc[:, [2, 8]].to_numpy().tolist() == [["北京", 50], ["São Paulo", 20]]
    page = (tmp_path / "x.html").read_text(encoding="utf-8")
    assert all(text in page for text in ("北京", "São Paulo", "µg/m³", "estações.csv"))


def test_an_import_succeeds_while_windows_holds_its_files(empty_home, tmp_path, monkeypatch):
    first, second = (
        layouts.daily(tmp_path / f"{year}.nc", f"{year}-01-01", f"{year}-12-31", value)
        for year, value in ((2020, 10.0), (2021, 30.0))
    )
    api.import_files([first], "mine")
    folder = library.entry("mine").folder
    # How often each is refused: a grid stays open, and a manifest is read in a moment.
    refusals = dict.fromkeys(folder.glob("*.nc"), 1000) | {folder / library.MANIFEST: 2}
    replace = Path.replace

    def as_on_windows(source, target):
        if refusals.get(target):
            refusals[target] -= 1
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    api.import_files([first, second], "mine")
    means = [float(api.load("mine", year)["pm25"].mean()) for year in (2020, 2021)]
    assert means == pytest.approx([10, 30])
