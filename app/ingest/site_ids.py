"""The site and the source that each row of a table names."""

import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from types import MappingProxyType

import numpy as np
import pandas as pd

from app.errors import InvalidInput
from app.ingest.batch import Batch
from app.ingest.sites import IDENTIFIER, IDENTIFIER_RULE
from app.ingest.table import Table
from app.ingest.tables.fields import Fields
from app.weather.arrays import Ints
from app.weather.site import Site

NO_SITES: Mapping[str, Site] = MappingProxyType({})


def site_id_of(code: str, fields: Fields, known: Mapping[str, Site]) -> str:
    chosen, code = fields.options.site_by_code, unicodedata.normalize("NFC", code)
    # The IEM drops the K of an airport in the United States.
    if fields.layout and len(code) == 3 and code not in known and code not in chosen:
        code = f"K{code}" if f"K{code}" in known or f"K{code}" in chosen else code
    return chosen.get(code, code)


def sites_of(fields: Fields, batch: Batch, known: Mapping[str, Site]) -> tuple[Ints, list[str]]:
    """Each row's position among the ids. The rows of sites that were not asked for are dropped."""
    chosen = set(fields.options.site_by_code.values())
    if "site" not in fields and len(fields.options.site_by_code) == 1:
        fields.note("site", "as given")
        return np.zeros(len(fields.table), dtype=np.int64), list(chosen)
    fields.table.require("site", remedy="Add it, say which one site the file is for with --site ID")
    fields.note("site", fields.column("site"))
    position, codes = _identifiers(fields.table, "site")
    ids = [site_id_of(code, fields, known) for code in codes]
    batch.passed_over |= set(ids) - chosen if chosen else set()
    number, distinct = pd.factorize(np.array([None if id_ in batch.passed_over else id_ for id_ in ids], dtype=object))
    site = number[position]
    fields.table = fields.table.where(site >= 0)
    return site[site >= 0], list(distinct)


def sources_of(fields: Fields) -> tuple[Ints, list[str]]:
    """Each row's position among the names, which are in order."""
    table, given = fields.table, fields.options.source
    if "source" not in fields and given:
        if not IDENTIFIER.fullmatch(given):
            raise InvalidInput(f"The source {given[:80]!r} cannot be an id. {IDENTIFIER_RULE}")
        return np.zeros(len(table), dtype=np.int64), [given]
    table.require("source", remedy="Add it, name the model with --source")
    position, names = _identifiers(table, "source")
    _refuse_second_spellings(table, position, names)
    in_order, rank = np.unique(names, return_inverse=True)
    return rank[position], in_order.tolist()


def _refuse_second_spellings(table: Table, position: Ints, names: list[str]) -> None:
    """A source needs no declaring, so a slip of the pen would quietly make a second one."""
    spellings = defaultdict(list)
    for index, name in enumerate(names):
        spellings[unicodedata.normalize("NFKC", name).lower().rstrip(".")].append(index)
    usual: dict[int, str] = {}
    for plain, own in spellings.items():
        if len(table.findings.gathered(("spellings", plain), [names[index] for index in own])) > 1:
            first_row = int(table.row_numbers[(position == own[0]).argmax()])
            first = min(table.findings.gathered(("first spelling", plain), [(first_row, names[own[0]])]))[1]
            usual |= {index: first for index in own if names[index] != first}
    if usual:
        fault = f"is also written {usual[min(usual)]!r}. Keep to one spelling."
        table.refuse_any(position == min(usual), "source", fault)


def _identifiers(table: Table, field: str) -> tuple[Ints, list[str]]:
    position, texts = table.distinct(field)
    spelling, ids = pd.factorize(np.array([unicodedata.normalize("NFC", text) for text in texts], dtype=object))
    position = spelling[position]
    wrong = np.array([not IDENTIFIER.fullmatch(text) for text in ids], dtype=bool)
    table.refuse_any(wrong[position], field, f"cannot be an id. {IDENTIFIER_RULE}")
    return position, list(ids)
