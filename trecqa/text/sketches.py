"""Finding texts that are much alike without keeping them, by MinHash over runs of three words."""

import zlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from trecqa.text.terms import words

_ALIKE = 0.3  # the least share of their runs that two texts have in common
_MOST = 8  # so that a thousand mails with one footer are not each compared with all the others
_HASHES = 128  # that share is then known to within about 0.04
_RUN = 3
_CHARACTERS = 200_000
# Sketches are stored, so their hash functions must never change.
_SALTS = np.array([zlib.crc32(b"salt %d" % number) for number in range(_HASHES)], dtype=np.uint64)
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_STORED = np.dtype("<u2")


@lru_cache(1)  # a judgement asks for the same one several times
def sketch(title: str, text: str) -> bytes:
    found = words(f"{title}\n{text[:_CHARACTERS]}") or [title + text]
    runs = {" ".join(found[start : start + _RUN]) for start in range(max(len(found) - _RUN, 0) + 1)}
    hashes = (
        np.array([zlib.crc32(run.encode()) for run in runs], dtype=np.uint64)[:, None] ^ _SALTS
    ) * _MIXER
    hashes = (hashes ^ hashes >> np.uint64(32)) * _MIXER
    return (hashes.min(axis=0) >> np.uint64(16)).astype(_STORED).tobytes()


class Sketches:
    """Sketches by key."""

    def __init__(self, known: Sequence[tuple[int, bytes]]) -> None:
        self._keys = [key for key, _ in known]
        self._stored = bytearray().join(sketch for _, sketch in known)

    def like(self, sketch: bytes) -> list[int]:
        """The keys of the few that are most like this one, the likest first."""
        sketches = np.frombuffer(self._stored, _STORED).reshape(-1, _HASHES)
        shared = (sketches == np.frombuffer(sketch, _STORED)).sum(axis=1, dtype=np.int16)
        alike = np.flatnonzero(shared >= _ALIKE * _HASHES)
        return [self._keys[row] for row in alike[np.argsort(-shared[alike], kind="stable")[:_MOST]]]

    def add(self, key: int, sketch: bytes) -> None:
        self._stored += sketch
        self._keys.append(key)
