"""A table of text, read column by column into checked values. Every refusal names the field, the row and the remedy."""

import re
from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from app.errors import InvalidInput
from app.ingest.tables import numbers
from app.ingest.tables.findings import Findings
from app.ingest.tables.headings import slug
from app.weather.arrays import Floats, Ints, Mask

_ERROR_CELLS = ("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!")  # as a spreadsheet saves them
MISSING_MARKERS = ("", "na", "n/a", "nan", "null", "none", "-", "--", "---", *_ERROR_CELLS)
MOST_COLUMNS = 300
LONGEST_HEADING = 1000
FIELD_NAME = re.compile(r"[a-z][a-z0-9_]{0,63}")


@dataclass(frozen=True)
class Table:
    origin: str  # the file, or "The request"
    cells: dict[str, pa.Array]  # by the slug of the heading: trimmed text, empty where there is none
    row_numbers: Ints  # as the user would count them
    headings: dict[str, str]  # as they are written
    units: dict[str, str]  # from a row below the header
    form: str = ""  # what kind of file it was, for people
    title: str = ""  # the rows above the header
    decimal: str | None = None  # what the user says of a number such as 1,234
    usual_decimal: str | None = "point"  # what to take it for if nothing else tells
    findings: Findings = field(default_factory=Findings)  # shared with the other parts, if this is one

    @classmethod
    def of(
        cls,
        origin: str,
        header: Sequence[str],
        columns: Sequence[pa.Array],
        row_numbers: Ints,
        units: Sequence[str] = (),
        form: str = "",
        title: str = "",
    ) -> "Table":
        """Empty rows are left out. A name that repeats gets `#2` and so on."""
        check_header(origin, header)
        table, kept = cls(origin, {}, row_numbers, {}, {}, form, title), np.zeros(len(row_numbers), dtype=bool)
        seen: Counter[str] = Counter()
        for position, (heading, column) in enumerate(zip(header, columns, strict=True)):
            column = _trimmed(column.fill_null(""))
            if not kept.all():
                kept |= np.array(pc.not_equal(column, ""))
            name = slug(heading)
            seen[name] += 1
            key = f"{name}#{seen[name]}" if seen[name] > 1 else name
            table.cells[key], table.headings[key] = column, " ".join(heading.split())
            table.units[key] = units[position].strip(" ()[]-") if position < len(units) else ""
        return table.where(kept)

    def used_columns(self) -> list[str]:
        """Those with a name or with some text."""
        return [key for key, text in self.headings.items() if text or pc.any(pc.not_equal(self.cells[key], "")).as_py()]

    def __len__(self) -> int:
        return len(self.row_numbers)

    def where(self, kept: Mask) -> "Table":
        if kept.all():
            return self
        mask = pa.array(kept)
        cells = {name: column.filter(mask) for name, column in self.cells.items()}
        return replace(self, cells=cells, row_numbers=self.row_numbers[kept])

    def place(self, row: int) -> str:
        return f"{self.origin}, row {self.row_numbers[row]}"

    def require(self, *fields: str, remedy: str = "Add it") -> None:
        if lacking := [name for name in fields if name not in self.cells]:
            found = ", ".join(heading[:60] for heading in self.headings.values()) or "none"
            raise InvalidInput(
                f"{self.origin} lacks the field {' and '.join(lacking)}. {remedy}, or name its column with "
                f"--column {lacking[0]}=HEADING. The columns found are: {found}."
            )

    def refuse(self, row: int, field: str, fault: str) -> NoReturn:
        text, heading = self.cells[field][row].as_py(), self.headings.get(field, field)
        named = field if slug(heading) == field else f"{field} (column {heading[:60]!r})"
        shown = repr(text[:60]) if text else "is empty, and"
        raise InvalidInput(f"{self.place(row)}: {named} {shown} {fault}")

    def refuse_any(self, wrong: Mask, field: str, fault: str) -> None:
        if wrong.any():
            self.refuse(int(wrong.argmax()), field, fault)

    def distinct(self, field: str) -> tuple[Ints, list[str]]:
        """A column as its distinct texts, and each row's position among them."""
        encoded = self.cells[field].dictionary_encode()
        return encoded.indices.to_numpy(), encoded.dictionary.to_pylist()

    def is_wording(self, field: str) -> bool:
        """The column has text, and not one number."""
        has_numbers = has_text = bool(len(self) and numbers.readings(self.cells[field][0].as_py()))
        if not has_numbers:
            texts = [text for text in self.cells[field].unique().to_pylist() if text.lower() not in MISSING_MARKERS]
            has_numbers, has_text = any(map(numbers.readings, texts)), bool(texts)
        return not self.anywhere((field, "numbers"), has_numbers) and self.anywhere((field, "text"), has_text)

    def anywhere(self, question: Hashable, here: object) -> bool:
        """Whether something holds of any part of the table. See `Findings`."""
        return self.findings.anywhere(question, here)

    def numbers(self, field: str, words: Mapping[str, float | None] | None = None) -> Floats:
        """`words` are texts or numbers with a meaning of their own, in lower case; None is missing."""
        words = {**dict.fromkeys(MISSING_MARKERS), **(words or {})}
        encoded = self.cells[field].dictionary_encode()
        texts, position = encoded.dictionary, encoded.indices.to_numpy()
        is_plain = pc.match_substring_regex(texts, numbers.PLAIN)
        values = np.array(pc.if_else(is_plain, texts, None).cast(pa.float64()))
        doubtful = numbers.are_ambiguous(texts)
        decimal = self._decimal if self.anywhere((field, "marks in doubt"), doubtful.any()) else None
        if decimal == "point" and not np.isnan(values[doubtful]).any():
            doubtful[:] = False
        for index in np.flatnonzero(np.isnan(values) | doubtful | (np.abs(values) > 1e30)):
            if (text := texts[index].as_py()).lower() in words:
                values[index] = words[text.lower()]
                continue
            options = numbers.readings(text)
            if doubtful[index] and decimal in options:
                options = {decimal: options[decimal]}
            if len(worth := set(options.values())) != 1 or max(map(abs, worth)) > 1e30:
                self.refuse_any(position == index, field, _TWO_WAYS if len(worth) > 1 else _NO_NUMBER)
            values[index] = worth.pop()
        for text, meaning in words.items():
            if code := numbers.readings(text):
                values[values == next(iter(code.values()))] = meaning
        return values[position]

    @cached_property
    def _decimal(self) -> str | None:
        if self.decimal:
            return self.decimal
        shown = self.findings.gathered("decimal marks", numbers.styles_shown(self.cells.values()))
        if len(shown) == 1:
            return min(shown)
        # With nothing to go by, 1,234 stays in doubt wherever it stands.
        has_commas = any(pc.any(pc.match_substring_regex(c, r"^-?\d+,\d+$")).as_py() for c in self.cells.values())
        return None if shown or self.anywhere("commas", has_commas) else self.usual_decimal


_NO_NUMBER = "is not a usable number. Write it like 12.5, or leave it empty; --missing names a marker of no value."
_TWO_WAYS = "may have a decimal or a thousands mark. Write it like 1234.5, or give --decimal point or --decimal comma."


def _trimmed(column: pa.Array) -> pa.Array:
    """Most columns are all printable ASCII, which their bytes show at a glance."""
    lowest = np.frombuffer(column.buffers()[2] or b"", np.int8).min(initial=ord("!"))
    return column if lowest > ord(" ") else pc.utf8_trim_whitespace(column)


def check_header(origin: str, headings: Collection[str]) -> None:
    if len(headings) > MOST_COLUMNS:
        raise InvalidInput(f"{origin} has {len(headings)} columns, and the limit is {MOST_COLUMNS}. Remove some.")
    if len(longest := max(headings, key=len, default="")) > LONGEST_HEADING:
        raise InvalidInput(
            f"{origin} has a heading of over {LONGEST_HEADING:,} characters: {longest[:60]!r}. "
            "Start with a header of field names, and close its quotes."
        )
