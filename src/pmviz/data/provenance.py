"""What must travel with a number: its source, period, units, method and citation."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from pmviz.data import catalogue
from pmviz.data.catalogue import Dataset
from pmviz.vocabulary.groups import BORDER_NOTE
from pmviz.vocabulary.variables import UNIT


@dataclass(frozen=True)
class Provenance:
    dataset: Dataset
    period: str
    method: str
    supporting: tuple[str, ...] = ()
    units: str = f"PM2.5 in {UNIT}"
    sources: str = ""  # for a comparison, which has no single source

    @property
    def line(self) -> str:
        if self.sources:
            return f"{self.units}, {self.period}. Sources: {self.sources}."
        source = f"{self.dataset.source}. {self.dataset.caveat}".strip()
        return f"{self.units}, {self.period}. Source: {source}"

    def over(self, period: str) -> "Provenance":
        return replace(self, period=period)

    def notes(self) -> dict[str, str]:
        credits = map(catalogue.credit, self.supporting)
        source = f"{self.dataset.source}. {self.dataset.provider}. {self.dataset.caveat}"
        notes = {
            "Source": source.strip(),
            "Period": self.period,
            "Units": self.units,
            "Method": self.method,
            "Citation": self.dataset.citation,
            "Terms": self.dataset.terms,
        }
        if self.dataset.world != catalogue.EARTH:
            return notes
        return notes | {
            **{c.title: f"{c.provider}. {c.citation}. Terms: {c.terms}." for c in credits},
            "Copies": catalogue.COPY_NOTE,
            "Borders": BORDER_NOTE,
        }


def merged_notes(provenances: Iterable[Provenance]) -> dict[str, str]:
    """The notes of several results, with each sentence said once."""
    sentences: dict[str, dict[str, None]] = {}
    for provenance in provenances:
        for name, text in provenance.notes().items():
            parts = re.split(r"(?<=\.) (?=[A-Z])", text) if name == "Method" else [text]
            sentences.setdefault(name, {}).update(dict.fromkeys(parts))
    return {
        name: (" " if name == "Method" else " · ").join(said) for name, said in sentences.items()
    }
