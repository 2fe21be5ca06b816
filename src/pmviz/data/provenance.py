"""What must travel with a number: its source, period, units, method and citation."""

from dataclasses import dataclass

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

    @property
    def line(self) -> str:
        return f"{self.units}, {self.period}. Source: {self.dataset.source}."

    def notes(self) -> dict[str, str]:
        credits = map(catalogue.credit, self.supporting)
        return {
            "Source": f"{self.dataset.source}. {self.dataset.provider}.",
            "Period": self.period,
            "Units": self.units,
            "Method": self.method,
            "Citation": self.dataset.citation,
            "Terms": self.dataset.terms,
            **{c.title: f"{c.provider}. {c.citation}. Terms: {c.terms}." for c in credits},
            "Copies": catalogue.COPY_NOTE,
            "Borders": BORDER_NOTE,
        }
