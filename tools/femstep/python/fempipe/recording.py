"""Reading a recording or a scene: fempipe.h."""

import os
import threading
import weakref
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from . import _native as c
from ._native import array, lib


@dataclass(frozen=True)
class BodyFrame:
    """A body at one frame. The last corner of a triangle in `faces` is 2**32 - 1."""

    name: str
    present: bool
    piece_count: int
    positions: NDArray[np.float64]
    rest_positions: NDArray[np.float64]
    node_pieces: NDArray[np.uint32]
    tets: NDArray[np.uint32]
    faces: NDArray[np.uint32]


@dataclass(frozen=True)
class Surface:
    """What to draw. A hidden triangle is the wall of a crack that is still shut."""

    positions: NDArray[np.float64]
    normals: NDArray[np.float32]
    uvs: NDArray[np.float32]
    vertex_pieces: NDArray[np.uint32]
    triangles: NDArray[np.uint32]
    triangle_hidden: NDArray[np.bool_]


class Recording(c.Owner):
    """Iterating moves through its frames once, in constant memory, and gives their times."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._lock = threading.RLock()
        self._handle = lib.fempipe_open(c.c_string(os.fsencode(path)))
        weakref.finalize(self, lib.fempipe_close, self._handle).atexit = False
        self._check()
        self.fps: float = lib.fempipe_fps(self._handle)
        self.names: list[str] = []
        for index in range(lib.fempipe_body_count(self._handle)):
            own = c.StreamBody()
            lib.fempipe_get_body(self._handle, index, own)
            self.names.append(c.text(own.name))

    def _check(self) -> None:
        cause = lib.fempipe_error(self._handle)
        if cause is not None:
            raise c.Error(c.text(cause))

    def _index(self, body: int | str) -> int:
        if isinstance(body, str) and body not in self.names:
            raise ValueError(f"no body is named {body!r}: there are {self.names}")
        return self.names.index(body) if isinstance(body, str) else range(len(self.names))[body]

    def __iter__(self) -> Iterator[float]:
        return self

    def __next__(self) -> float:
        with self._lock:
            if lib.fempipe_next(self._handle):
                return float(lib.fempipe_time(self._handle))
            self._check()
        raise StopIteration

    def body(self, body: int | str, *, copy: bool = True) -> BodyFrame:
        """By number or name. Without `copy` the arrays must not be used after the next frame."""
        own, owner = c.StreamBody(), None if copy else self
        with self._lock:
            lib.fempipe_get_body(self._handle, self._index(body), own)
            self._check()
            return BodyFrame(c.text(own.name), own.present, own.piece_count,
                             array(own.positions, (own.node_count, 3), np.float64, owner),
                             array(own.rest_positions, (own.node_count, 3), np.float64, owner),
                             array(own.node_pieces, (own.node_count,), np.uint32, owner),
                             array(own.tets, (own.tet_count, 4), np.uint32, owner),
                             array(own.faces, (own.face_count, 4), np.uint32, owner))

    def surface(self, body: int | str, *, copy: bool = True) -> Surface:
        """The arguments are as for body."""
        own, owner = c.StreamSurface(), None if copy else self
        with self._lock:
            lib.fempipe_get_surface(self._handle, self._index(body), own)
            self._check()
            return Surface(array(own.positions, (own.vertex_count, 3), np.float64, owner),
                           array(own.normals, (own.vertex_count, 3), np.float32, owner),
                           array(own.uvs, (own.vertex_count, 2), np.float32, owner),
                           array(own.vertex_pieces, (own.vertex_count,), np.uint32, owner),
                           array(own.triangles, (own.triangle_count, 3), np.uint32, owner),
                           array(own.triangle_hidden, (own.triangle_count,), np.bool_, owner))
