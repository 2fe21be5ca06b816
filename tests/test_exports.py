import io

import openpyxl
import pandas as pd

from pmviz import api
from pmviz.export import tables
from pmviz.studies import methods


def test_a_workbook_holds_numbers_formats_and_its_sources(offline):
    ranking = api.rank()
    content = tables.to_excel({"Ranking": ranking}, methods.ranking(ranking))
    book = openpyxl.load_workbook(io.BytesIO(content))
    sheet = book["Ranking"]
    assert (sheet["I1"].value, sheet["I2"].number_format) == ("PM2.5 (µg/m³)", "#,##0.0")
    assert round(sheet["I2"].value, 9) == round(ranking["pm25_mean"].iloc[0], 9)
    assert sheet["H2"].number_format.endswith("%") and sheet.cell(sheet.max_row, 1).value is None
    assert "Côte d'Ivoire" in [cell.value for cell in sheet["C"]]
    notes = dict(book[tables.NOTES_SHEET].values)
    assert "ACAG" in notes["Source"] and notes["Period"] == "2021" and "µg/m³" in notes["Units"]
    assert "doi:" in notes["Citation"] and "weighted" in notes["Method"]


def test_text_that_looks_like_a_formula_stays_text(offline):
    table = pd.DataFrame({"name": ["=1+1", "São Tomé"], "bias": [-1.5, 2]})
    assert tables.to_csv(table).decode() == "\ufeffname,bias\n'=1+1,-1.5\nSão Tomé,2\n"
    content = tables.to_excel({"T": table}, methods.ranking(api.rank()))
    cell = openpyxl.load_workbook(io.BytesIO(content))["T"]["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")
