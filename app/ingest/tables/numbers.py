"""Numbers written with a decimal point or a decimal comma, with or without marks between thousands."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from app.weather.arrays import Mask

PLAIN = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$"
AMBIGUOUS = r"^[+\-−]?[1-9][0-9]{0,2}[.,][0-9]{3}$"  # noqa: RUF001
_MARKS = {"point": (".", ","), "comma": (",", ".")}  # the decimal mark, and the one between thousands
_GRAMMAR = {
    style: rf"^[+-]?([0-9]*|[1-9][0-9]{{0,2}}([{thousands}' ][0-9]{{3}})+)([{mark}][0-9]*)?([eE][+-]?[0-9]+)?$"
    for style, (mark, thousands) in _MARKS.items()
}


def readings(text: str) -> dict[str, float]:
    """What a text is worth in each style in which it is a number."""
    text = re.sub(r"\s", " ", text).replace("\N{MINUS SIGN}", "-")
    result = {}
    for style, (mark, thousands) in _MARKS.items():
        plain = re.sub(f"[{thousands}' ]", "", text).replace(mark, ".")
        if re.match(_GRAMMAR[style], text) and re.match(PLAIN, plain):
            result[style] = float(plain)
    return result


def are_ambiguous(texts: pa.Array) -> Mask:
    """The pattern is slow, so it is tried only where a mark stands before the last three characters."""
    found = np.array(pc.is_in(pc.binary_slice(texts.cast(pa.binary()), -4, -3), pa.array([b".", b","])))
    found[found] = pc.match_substring_regex(texts.filter(found), AMBIGUOUS)
    return found


def styles_shown(columns: Iterable[pa.Array]) -> set[str]:
    """The styles of the numbers that can be read in only one."""
    shown = set()
    for column in columns:
        texts = column.unique()
        texts = texts.filter(~are_ambiguous(texts))
        for style, (mark, thousands) in _MARKS.items():
            if pc.any(
                pc.match_substring_regex(texts, rf"^\D?[0-9]+([{thousands}\pZ][0-9]{{3}})*[{mark}][0-9]+$")
            ).as_py():
                shown.add(style)
    return shown


def unambiguous(texts: pa.Array) -> pa.Array:
    """For numbers that were stored as numbers: a fourth decimal keeps 3.125 from being taken for 3125."""
    return pc.if_else(are_ambiguous(texts), pc.binary_join_element_wise(texts, "0", ""), texts)
