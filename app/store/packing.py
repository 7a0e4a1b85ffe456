"""Dataclasses and arrays as compressed MessagePack. Nothing is pickled, so reading runs no code.

The stored format is made of the dataclasses' field names: renaming one needs a migration.
"""

import threading
from collections.abc import Iterable, Iterator, Sequence
from math import prod
from typing import Any, TypeAlias, TypeVar

import msgspec
import numpy as np
import zstandard
from numpy.typing import NDArray

T = TypeVar("T")
PackedArray: TypeAlias = msgspec.msgpack.Ext  # as a field's type, it leaves the array for `stacked`
_ARRAY = 1  # the MessagePack extension type
_ARRAY_PARTS = msgspec.msgpack.Decoder(tuple[str, tuple[int, ...], memoryview])


class _Codecs(threading.local):
    """Making one takes longer than it needs for a small value, and no two threads may share one."""

    def __init__(self) -> None:
        self.compressor, self.decompressor = zstandard.ZstdCompressor(), zstandard.ZstdDecompressor()


_codecs = _Codecs()


def _encode(value: object) -> object:
    if isinstance(value, np.generic):
        return value.item()
    if not isinstance(value, np.ndarray):
        raise NotImplementedError(type(value))
    return packed_array(value)


def packed_array(value: NDArray[Any]) -> PackedArray:
    return _from_planes(value.dtype.str, value.shape, _planes(value))


def packed_stretches(value: NDArray[Any], spans: Iterable[tuple[int, int]]) -> Iterator[PackedArray]:
    """As `packed_array` of each `value[..., start:end]`, in half the time if they are short."""
    code, rest, planes = value.dtype.str, value.shape[:-1], _planes(value).reshape(-1, value.shape[-1])
    return (_from_planes(code, (*rest, end - start), planes[:, start:end]) for start, end in spans)


def _planes(value: NDArray[Any]) -> NDArray[np.uint8]:
    """Like bytes of all the numbers stand together, which compresses far better."""
    return np.ascontiguousarray(value).reshape(-1, 1).view(np.uint8).T


def _from_planes(code: str, shape: tuple[int, ...], planes: NDArray[np.uint8]) -> PackedArray:
    return PackedArray(_ARRAY, msgspec.msgpack.encode((code, shape, planes.tobytes())))


def _decode_array(_: int, data: bytes | memoryview) -> Any:
    code, shape, planes = _ARRAY_PARTS.decode(data)
    count = prod(shape)
    if count in (0, 1, len(planes)):  # no byte is out of place
        return np.ndarray(shape, code, bytearray(planes))
    interleaved = np.ndarray((count, len(planes) // count), np.uint8, planes, 0, (1, count)).copy()
    return np.ndarray(shape, code, interleaved)


def stacked(arrays: Sequence[PackedArray]) -> Any:
    """As `np.concatenate` of them unpacked. Those of one type and shape are unpacked in a single pass."""
    parts: list[Any] = [each.data for each in arrays]
    if len(parts) == 1:
        return _decode_array(_ARRAY, parts[0])
    code, shape, planes = _ARRAY_PARTS.decode(parts[0])
    count, start = prod(shape), len(parts[0]) - len(planes)
    if not count or len({each[:start] for each in parts}) > 1:
        return np.concatenate([_decode_array(_ARRAY, each) for each in parts])
    layout, strides = (len(parts), count, len(planes) // count), (len(parts[0]), 1, count)
    interleaved = np.ndarray(layout, np.uint8, b"".join(parts), start, strides).copy()
    return np.ndarray((len(parts) * shape[0], *shape[1:]), code, interleaved)


def encode(value: object) -> bytes:
    return msgspec.msgpack.encode(value, enc_hook=_encode)


def decode(data: bytes | msgspec.Raw, kind: type[T]) -> T:
    return msgspec.msgpack.decode(data, type=kind, ext_hook=_decode_array, dec_hook=lambda _, array: array)


def pack(value: object) -> bytes:
    return _codecs.compressor.compress(encode(value))


def unpack(data: bytes, kind: type[T]) -> T:
    return decode(_codecs.decompressor.decompress(data), kind)
