import io
import zipfile

import openpyxl
import pytest

ROWS = [["site", "valid_time", "temperature"], ["nice", "2025-07-15T00:00Z", "5"]]


def xlsx(address, value):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in ROWS:
        book.active.append(row)
    book.active[address].value, book.active[address].number_format = value, "0.00"
    book.save(file)
    return file.getvalue()


def ods(last_cell):
    def cell(text):
        return f'<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>'

    gap = '<table:table-cell table:number-columns-repeated="2000"/>'
    rows = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in ROWS)
    rows += f'<table:table-row table:number-rows-repeated="997">{gap}</table:table-row>'
    rows += f"<table:table-row>{gap}{cell(last_cell) if last_cell else ''}</table:table-row>"
    spaces = "".join(f' xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    sheet = f'<office:spreadsheet><table:table table:name="A">{rows}</table:table></office:spreadsheet>'
    content = f"<office:document-content{spaces}><office:body>{sheet}</office:body></office:document-content>"
    with zipfile.ZipFile(file := io.BytesIO(), "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr("content.xml", content)
    return file.getvalue()


@pytest.mark.parametrize(("name", "book"), [("a.xlsx", lambda value: xlsx("BXY1000", value)), ("a.ods", ods)])
def test_a_value_far_outside_the_table_is_refused_but_an_empty_cell_is_not(read, name, book):
    assert "reaches row 1,000 and column 2,001 with only 7 values" in read.refusal(book("note"), name=name)
    assert read.observed(book(None), name=name) == {"2025-07-15T00:00": 5}
