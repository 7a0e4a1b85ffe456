"""A stream of bytes as blocks of text of a bounded size."""

import codecs
import re
from collections.abc import Iterable, Iterator
from typing import IO

from app.errors import InvalidInput

BLOCK_BYTES = 2**20


def decoded(origin: str, stream: IO[bytes], encoding: str) -> Iterator[str]:
    decoder, read, has_begun = codecs.getincrementaldecoder(encoding)(), 0, False
    while True:
        data, start = stream.read(BLOCK_BYTES), read - len(decoder.getstate()[0])
        try:
            text = decoder.decode(data, final=not data)
        except UnicodeError as error:
            raise _not_text(origin, encoding, error, start) from error
        if not data:
            return
        yield text if has_begun else text.removeprefix("\ufeff")
        read, has_begun = read + len(data), has_begun or bool(text)


def _not_text(origin: str, encoding: str, error: UnicodeError, start: int) -> InvalidInput:
    cause = re.sub(r"\d+(?=(-\d+)?: )", lambda position: str(start + int(position[0])), str(error))
    return InvalidInput(
        f"{origin} is not text in {encoding} ({cause}). Save it as UTF-8, or name its encoding, as with "
        "--encoding cp1252 or --encoding utf-16."
    )


def in_whole_rows(blocks: Iterable[str], separator: str | None) -> Iterator[str]:
    """At least one block, each ending where a row does. With a separator, a field in quotes may span lines."""
    field = rf'[^"\r\n]++|(?<=[^{separator}\r\n])"|"[^"]*+(?:""[^"]*+)*+"'
    rows = re.compile(rf"(?:(?:{field})*+(?:\r?\n|\r(?=[^\n])))*+")
    text = ""
    for block in blocks:
        if separator and '"' in text:
            end = match.end() if (match := rows.match(text)) else 0
            # No row is this long, so a quote is left open. The parser will say where.
            end = end or (len(text) if len(text) > max(2 * BLOCK_BYTES, 2**21) else 0)
        else:
            end = max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1
        if end:
            yield text[:end]
        text = text[end:] + block
    yield text
