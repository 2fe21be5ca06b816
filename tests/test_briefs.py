"""Every country's brief, read as a reader would and checked against its own tables."""

import html
import re
from dataclasses import dataclass

import pandas as pd
import pytest
from packs import real_pack

from pmviz import api
from pmviz.engine.running import run
from pmviz.export import briefs
from pmviz.export.sections import Story
from pmviz.vocabulary.standards import STANDARDS

NUMBER = r"(−?\d[\d,]*\.?\d*)"
LEVELS = ("Level and rank", "How far sources agree")
BORROWED = ("Season", "Bad days", "Provinces")


@dataclass
class Read:
    text: str
    table: pd.DataFrame
    note: str
    chart: str


def plain(markup):
    return html.unescape(re.sub("<[^>]+>", " ", markup)).strip()


def read(brief):
    sections = {}
    for markup in re.findall("<section.*?</section>", brief, re.DOTALL):
        rows = [re.findall("<t[hd].*?>(.*?)</t[hd]>", r) for r in re.findall("<tr>.*", markup)]
        head, *body = [[plain(cell) for cell in row] for row in rows]
        text, note = map(plain, re.findall("<p[ >].*?</p>", markup))
        chart = plain("".join(re.findall("<svg.*</svg>", markup)))
        title = plain(re.search("<h2>.*?</h2>", markup)[0])
        sections[title] = Read(text, pd.DataFrame(body, columns=head), note, chart)
    omitted = brief.partition("Not shown, and why")[2].partition("<h2>")[0]
    return sections, {plain(t): plain(why) for t, why in re.findall(r"<b>(.*?)\.</b>(.*)", omitted)}


def number(text):
    return float(text.replace("−", "-").replace(",", "").rstrip("%."))


def numbers(pattern, text):
    found = re.search(pattern.replace("#", NUMBER), text)
    assert found, (pattern, text)
    return [number(group) for group in found.groups()]


def check_level(level, row, table, standard):
    own = level.table.set_index("Name").loc[row["name"]]
    mean, times = numbers("breathed # µg/m³ on average, # times", level.text)
    assert mean == number(own["PM2.5 (µg/m³)"]) == pytest.approx(row["pm25_mean"], abs=0.051)
    assert times == pytest.approx(row["pm25_mean"] / standard.annual, abs=0.051)
    if pd.isna(row["rank"]):
        assert "is not ranked" in level.text
        return
    assert numbers("ranks # of the #", level.text) == [row["rank"], table["rank"].count()]
    assert number(own["Rank"]) == row["rank"]
    group = table[table["income_group"] == row["income_group"]].dropna(subset="rank")
    if row["income_group"] != "Not classified":
        place = (group["pm25_mean"].round(9) > round(row["pm25_mean"], 9)).sum() + 1
        assert numbers("and # of # in its income group", level.text) == [place, len(group)]


def check_agreement(section, row):
    ranks = section.table.iloc[:, 2].map(number)
    assert ranks[0] == row["rank"] and f"For {row['year']}, {len(ranks)} " in section.text
    assert number(section.table["PM2.5 (µg/m³)"][0]) == pytest.approx(row["pm25_mean"], abs=0.051)
    low, high = int(ranks.min()), int(ranks.max())
    assert (f"at {low}." if low == high else f"between {low} and {high}.") in section.text
    levels = section.table["PM2.5 (µg/m³)"].map(number)
    if "disagree sharply" in section.text:
        assert levels.max() - levels.min() > 9.9 and levels.max() > 1.49 * levels.min()


def check_bands_and_health(bands, health, row, standard):
    shares = bands.table["Share"].map(number).to_numpy() / 100
    floors, ceilings = [0, 5, 10, 15, 25, 35], [5, 10, 15, 25, 35, 1e4]
    assert shares.sum() == pytest.approx(1, abs=0.004)
    assert shares @ floors - 0.1 <= row["pm25_mean"] <= (shares + 5e-4) @ ceilings
    above = numbers("#% of its people (?:who have data )?lived above", bands.text)[0] / 100
    assert above == pytest.approx(shares[floors.index(standard.annual) :].sum(), abs=0.004)
    largest = bands.table["Band"][shares >= shares.max() - 1e-9].str.lower()
    assert any(f"breathed {band}" in bands.text for band in largest)

    assert all(("who have data" in s.text) == (row["coverage"] < 0.9) for s in (bands, health))
    before, after = health.table["Attributable fraction"].map(number)
    assert numbers("accounts for #%", health.text) == [before] and after <= before
    if "already meets" in health.text:
        assert above == 0 and row["pm25_mean"] <= standard.annual and after == before
        return
    cut = numbers("mean exposure by (?:under )?#%", health.text)[0]
    assert cut == pytest.approx(number(health.table["Cut in mean exposure"][1]), abs=0.101)
    assert row["pm25_mean"] * (1 - cut / 100) <= standard.annual + 0.06
    assert numbers("that fraction (?:to|at) #%", health.text) == [after]


def check_trend(section, row, series, is_own):
    assert ("µg/m³" in section.text + section.chart) == is_own
    clauses = re.findall(r"[Oo]ver (\d{4}–\d{4}),? (?:exposure|it) (.*?\)[^.]*)\.", section.text)
    assert [period for period, _ in clauses] == section.table["Period"].tolist()
    for (_, clause), (_, cells) in zip(clauses, section.table.iterrows(), strict=True):
        low, high = numbers("interval #%? to #", clause)
        rate = numbers("#(?:%| µg/m³) a year", clause)[0]
        assert abs(rate) == pytest.approx(abs(number(cells.iloc[2])), abs=0.0051)
        if "no clear trend" in clause:
            assert low <= 0 <= high and cells["Verdict"] == "No clear trend"
        else:
            assert high < 0 if re.search("fell|fallen", clause) else low > 0
            assert ("too uncertain" in clause) == (cells["Verdict"] == "Too uncertain")
    first, last, peak = numbers("highest year of #–# was #", section.text)
    lender = next(name for name in series if name in section.note)
    assert is_own or lender in section.text
    assert first <= peak <= last and series[lender][row["code"]].idxmax() == peak


def check_borrowed(sections):
    for title in set(BORROWED) & sections.keys():
        section = sections[title]
        said = f"{section.text} {section.chart} {' '.join(section.table)}"
        assert "µg/m³" not in said.replace("above 35.5 µg/m³", "")
        assert re.search("According to (.*?),", section.text)[1] in section.note
        assert "monitor" not in section.text or "measured" in section.note
    if season := sections.get("Season"):
        worst, best = numbers("worst month, at #% .* best, at #%", season.text)
        assert worst >= 100 >= best and "modelled" not in season.note
        assert season.table.iloc[:, 1].map(number).tolist() == [worst, best]
    if days := sections.get("Bad days"):
        year = re.search(r"days in (\d{4})", days.text)[1]
        share, times = days.table.set_index("Period").loc[year].map(number).iloc[:2]
        said = 0 if "none of the days" in days.text else numbers("#% of the days", days.text)[0]
        assert said == pytest.approx(share, abs=0.101)
        assert numbers("was # times", days.text) == [times] and times >= 1
    if estimate := sections.get("Estimated bad days"):
        (said,) = numbers("an estimated # day", estimate.text)
        assert said == pytest.approx(number(estimate.table.iloc[0, 0]), abs=0.551)
        assert "an estimate, not a record" in estimate.note
    if provinces := sections.get("Provinces"):
        shares = provinces.table.iloc[:, 1].map(number)
        assert numbers("from #% .* to #%", provinces.text) == [shares.min(), shares.max()]


@pytest.mark.parametrize(
    ("dataset", "year", "standard"),
    [("acag-2021", 2021, "who"), ("gbd-history", 2023, "who-it2"), ("acag-history", 2024, "who")],
)
def test_every_countrys_brief_agrees_with_its_own_tables(core, dataset, year, standard):
    real_pack("history")
    ranking, limit, results = api.ranking(dataset, year), STANDARDS[standard], {}
    table = ranking.table
    series = {
        loaded.attrs["source"].partition(",")[0]: loaded.set_index(["code", "year"])["pm25"]
        for loaded in map(api.load, ("gbd-history", "acag-history"))
    }

    def get(study):
        return results.get(study) or results.setdefault(study, run(study))

    for row in table.dropna(subset="pm25_mean").to_dict("records"):
        story = Story.of(api.Profile.of(ranking, row["code"], (), limit, get))
        brief = briefs.country_brief(story, with_map=False).decode()
        sections, omitted = read(brief)
        words = plain(brief.partition("</style>")[2])
        assert len(sections) + len(omitted) == 9 and all(omitted.values())
        assert not re.search(
            r"\bnan\b|<NA>|\bNone\b|no data|(?<![\d.])1 days|between (\d+) and \1\b", words
        )
        assert row["code"] == "CHN" or not re.search("Beijing|China's|Eastern China", words)
        assert ranking.dataset.title in sections[LEVELS[0]].note

        check_level(sections[LEVELS[0]], row, table, limit)
        if LEVELS[1] in sections:
            check_agreement(sections[LEVELS[1]], row)
        if bands := sections.get("People by WHO band"):
            health = sections["Health, and meeting the standard"]
            check_bands_and_health(bands, health, row, limit)
            assert ("ACAG V5.GL.03 in 2021, scaled" in health.text) == (dataset != "acag-2021")
        if "Trend" in sections:
            check_trend(sections["Trend"], row, series, is_own=dataset != "acag-2021")
        check_borrowed(sections)


def test_a_borrowed_pattern_gives_what_the_grid_gives_at_the_same_level(offline):
    from dataclasses import replace

    from pmviz.data import catalogue
    from pmviz.data.defaults import SourceYear

    own = api.profile("Nigeria", standard="who-it1")
    as_series = replace(own.ranking, source=SourceYear(catalogue.dataset("gbd-history"), 2021))
    borrowed = replace(own, ranking=as_series).spread
    pd.testing.assert_frame_equal(borrowed.health, own.spread.health, rtol=0.005, check_names=False)
    assert borrowed.above.to_numpy() == pytest.approx(own.spread.above.to_numpy(), abs=0.02)


def test_a_brief_says_why_a_section_is_missing(offline):
    sections, omitted = read(briefs.country_brief(Story.of(api.profile("Tuvalu"))).decode())
    assert list(sections) == ["Level and rank", "Trend"]
    assert "covers under half of its people" in omitted["Health, and meeting the standard"]
    _, omitted = read(briefs.country_brief(Story.of(api.profile("Ghana"))).decode())
    assert "not on this machine" in omitted["Provinces"]


def test_a_caveat_about_one_country_appears_only_beside_it(core):
    real_pack("history")
    for region, has_it in {"Asia": True, "Africa": False}.items():
        brief = briefs.ranking_brief(api.ranking("merra2-history", region=region))
        assert (b"fall since 2013" in brief) == has_it
