"""A quick reader for one long, flat R data frame.

The rdata package builds an object for every string, which takes two minutes and gigabytes on
China's million rows. This reads only columns of doubles and strings, in seconds.
"""

import gzip
import struct
import sys
from pathlib import Path

import numpy as np
import pandas as pd

_END, _DOUBLES, _STRINGS = 254, 14, 16
_HAS_ATTRIBUTES, _HAS_TAG = 1 << 9, 1 << 10
_SYMBOL, _PAIRS, _INTEGERS, _LIST, _REFERENCE = 1, 2, 13, 19, 255


def read_columns(path: Path, names: list[str]) -> pd.DataFrame:
    """The columns of a gzipped version 3 file, under the given names."""
    stream = _Stream(gzip.decompress(path.read_bytes()))
    return pd.DataFrame(dict(zip(names, stream.item(), strict=True)))


class _Stream:
    def __init__(self, content: bytes) -> None:
        self.content, self.position = content, 14  # past the format mark and three versions
        self.take(self.integer())  # the name of the encoding

    def take(self, size: int) -> bytes:
        self.position += size
        return self.content[self.position - size : self.position]

    def integer(self) -> int:
        return int.from_bytes(self.take(4), signed=True)

    def item(self) -> list:
        flags = self.integer()
        kind = flags & 255
        value: list = []
        if kind == _PAIRS:
            return [self.item() for _ in range(3 if flags & _HAS_TAG else 2)]
        if kind == _SYMBOL:
            value = self.strings(1)
        elif kind == _STRINGS:
            value = self.strings(self.integer())
        elif kind == _LIST:
            value = [self.item() for _ in range(self.integer())]
        elif kind in (_DOUBLES, _INTEGERS):
            number = np.dtype(">f8" if kind == _DOUBLES else ">i4")
            value = np.frombuffer(self.take(self.integer() * number.itemsize), number).tolist()
        elif kind in (_END, _REFERENCE):
            return value
        else:
            raise ValueError(f"Expected numbers or strings, but found R's type {kind}.")
        if flags & _HAS_ATTRIBUTES:
            self.item()
        return value

    def strings(self, count: int) -> list[str]:
        content, position, values = self.content, self.position, []
        size_at = struct.Struct(">4xi").unpack_from
        for _ in range(count):
            start = position + 8
            position = start + max(size_at(content, position)[0], 0)
            values.append(sys.intern(content[start:position].decode()))
        self.position = position
        return values
