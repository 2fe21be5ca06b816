"""Each lesson's computed answer must bear out its title, on real data and on the sandbox."""

import pytest
from packs import real_pack

from pmviz.engine.running import run
from pmviz.studies.lessons import lessons

SHOWS = {
    "random-folds": lambda random, blocks, zones: random > max(blocks, zones) + 0.2,
    "memorised-map": lambda full, bare, away: bare > full - 0.1 and away < bare - 0.2,
    "wrong-date": lambda right, wrong: wrong < right - 0.1,
    "shap-is-not-cause": lambda _, __, true, found, *rest: true == 0 and found > 0.02,
    "leaking-feature": lambda honest, leaking: honest < 0.85 and leaking > 0.97,
    "no-extrapolation": lambda real, highest, *models: max(models) < highest < real,
    "land-or-people": lambda land, people: people > 1.1 * land,
}


@pytest.mark.parametrize(
    ("name", "dataset"), [(name, d) for name, kind in lessons().items() for d in kind.datasets]
)
def test_a_lesson_shows_what_it_claims(name, dataset):
    if dataset != "sandbox":
        real_pack("core"), real_pack("cities")
    kind = lessons()[name]
    result = run(kind(dataset))
    assert SHOWS[name](*result.table("bars").iloc[:, 1])
    assert 0 <= result.facts["right_guess"] < len(kind.guesses)


def test_the_seed_pins_the_answer(offline):
    kind = lessons()["random-folds"]
    texts = [run(kind("sandbox", seed), fresh=True).facts["text"] for seed in (1, 1, 2)]
    assert texts[0] == texts[1] != texts[2]
