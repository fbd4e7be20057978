"""The declarations of fempipe_sim.h and fempipe.h. ctypes frees the interpreter lock in a call."""

import ctypes
from collections.abc import Sequence
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_size_t, c_uint32, c_uint64
from ctypes import c_void_p
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import numpy as np
from numpy.typing import NDArray

Vector = Sequence[float] | NDArray[np.floating[Any]]
Vec3 = c_double * 3
Quaternion = c_double * 4


class Error(Exception):
    """A call has failed. Bad arguments raise ValueError instead, and files OSError."""


class StaleIdError(Error):
    """The body or the joint is not in this world, or no longer."""


class NoSolutionError(Error):
    """A step could not be solved, and was undone."""


class Id(ctypes.Structure):
    _fields_ = [("index", c_uint32), ("serial", c_uint32)]


class Host(ctypes.Structure):
    _fields_ = [("allocate", c_void_p), ("release", c_void_p), ("parallel_for", c_void_p),
                ("thread_count", c_size_t), ("user", c_void_p)]


class WorldDef(ctypes.Structure):
    _fields_ = [("fps", c_double), ("gravity", Vec3), ("has_floor", c_bool), ("has_wind", c_bool),
                ("no_sleep", c_bool), ("floor", c_double), ("floor_friction", c_double),
                ("wind", Vec3), ("gusts", c_double), ("tolerance", c_double),
                ("substeps", c_uint32), ("iterations", c_uint32), ("fragments", c_uint32),
                ("budget", c_uint32), ("host", Host)]


class Event(ctypes.Structure):
    _fields_ = [("kind", c_uint32), ("bodies", Id * 2), ("pieces", c_uint32 * 2), ("joint", Id),
                ("time", c_double), ("point", Vec3), ("direction", Vec3), ("size", c_double),
                ("speed", c_double)]


class Report(ctypes.Structure):
    _fields_ = [("frame", c_uint64), ("time", c_double), ("event_count", c_size_t),
                ("events", POINTER(Event)), ("budgets_spent", c_uint32), ("deep_steps", c_uint32),
                ("stalled_steps", c_uint32)]


class PlacementDef(ctypes.Structure):
    _fields_ = [("position", Vec3), ("rotation", Quaternion), ("velocity", Vec3), ("spin", Vec3)]


class Point(ctypes.Structure):
    _fields_ = [("body", Id), ("element", c_uint32), ("rest", Vec3)]


class JointDef(ctypes.Structure):
    _fields_ = [("kind", c_uint32), ("ends", Point * 2), ("axis", Vec3), ("length", c_double),
                ("low", c_double), ("high", c_double), ("motor_speed", c_double),
                ("motor_force", c_double), ("break_force", c_double), ("max_force", c_double)]


PIECE = np.dtype([("position", "f8", 3), ("rotation", "f8", 4), ("centre", "f8", 3),
                  ("velocity", "f8", 3), ("spin", "f8", 3), ("mass", "f8")])


class BodyView(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("present", c_bool), ("piece_count", c_size_t),
                ("pieces", c_void_p), ("node_count", c_size_t), ("positions", c_void_p),
                ("node_pieces", c_void_p), ("contact_force", Vec3), ("pin_force", Vec3)]


class Skin(ctypes.Structure):
    _fields_ = [("vertex_count", c_size_t), ("positions", c_void_p), ("normals", c_void_p),
                ("uvs", c_void_p), ("vertex_pieces", c_void_p), ("triangle_count", c_size_t),
                ("triangles", c_void_p)]


class Hit(ctypes.Structure):
    _fields_ = [("point", Point), ("piece", c_uint32), ("distance", c_double), ("position", Vec3),
                ("normal", Vec3)]


class StreamBody(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("present", c_bool), ("piece_count", c_size_t),
                ("node_count", c_size_t), ("positions", c_void_p), ("rest_positions", c_void_p),
                ("node_pieces", c_void_p), ("tet_count", c_size_t), ("tets", c_void_p),
                ("face_count", c_size_t), ("faces", c_void_p)]


class StreamSurface(ctypes.Structure):
    _fields_ = [("vertex_count", c_size_t), ("positions", c_void_p), ("normals", c_void_p),
                ("uvs", c_void_p), ("vertex_pieces", c_void_p), ("triangle_count", c_size_t),
                ("triangles", c_void_p), ("triangle_hidden", c_void_p)]


_HANDLE, _OUT = c_void_p, POINTER(c_void_p)
# The result of each function, and then its arguments. An int is a fempipe_status.
_SIGNATURES: dict[str, list[Any]] = {
    "last_error": [c_char_p],
    "asset_load": [c_int, c_char_p, POINTER(Host), _OUT],
    "asset_load_memory": [c_int, c_char_p, c_size_t, POINTER(Host), _OUT],
    "asset_release": [None, _HANDLE],
    "asset_body_count": [c_size_t, _HANDLE],
    "default_world_def": [WorldDef],
    "world_create": [c_int, POINTER(WorldDef), _OUT],
    "world_destroy": [None, _HANDLE],
    "world_step": [c_int, _HANDLE],
    "world_add_blast": [c_int, _HANDLE, Vec3, c_double, c_double],
    "world_get_report": [c_int, _HANDLE, POINTER(Report)],
    "world_add": [c_int, _HANDLE, _HANDLE, POINTER(PlacementDef), POINTER(Id)],
    "body_remove": [c_int, _HANDLE, Id],
    "body_set_target": [c_int, _HANDLE, Id, Vec3, Quaternion],
    "body_find_point": [c_int, _HANDLE, Id, Vec3, POINTER(Point)],
    "point_get_position": [c_int, _HANDLE, POINTER(Point), Vec3],
    "point_apply_force": [c_int, _HANDLE, POINTER(Point), Vec3],
    "point_apply_impulse": [c_int, _HANDLE, POINTER(Point), Vec3],
    "joint_create": [c_int, _HANDLE, POINTER(JointDef), POINTER(Id)],
    "joint_destroy": [c_int, _HANDLE, Id],
    "joint_set_target": [c_int, _HANDLE, Id, Vec3],
    "joint_set_motor": [c_int, _HANDLE, Id, c_double, c_double],
    "body_get_view": [c_int, _HANDLE, Id, POINTER(BodyView)],
    "body_get_skin": [c_int, _HANDLE, Id, POINTER(Skin)],
    "world_cast_ray": [c_int, _HANDLE, Vec3, Vec3, c_double, POINTER(Hit)],
    "world_save": [c_int, _HANDLE, _OUT],
    "world_restore": [c_int, _HANDLE, _HANDLE],
    "state_release": [None, _HANDLE],
    "world_start_recording": [c_int, _HANDLE],
    "world_write_recording": [c_int, _HANDLE, c_char_p, c_char_p],
    "world_stop_recording": [None, _HANDLE],
    "open": [_HANDLE, c_char_p],
    "close": [None, _HANDLE],
    "error": [c_char_p, _HANDLE],
    "next": [c_bool, _HANDLE],
    "time": [c_double, _HANDLE],
    "fps": [c_double, _HANDLE],
    "body_count": [c_size_t, _HANDLE],
    "get_body": [c_bool, _HANDLE, c_size_t, POINTER(StreamBody)],
    "get_surface": [c_bool, _HANDLE, c_size_t, POINTER(StreamSurface)],
}
_ERRORS: list[type[Exception]] = [Error, ValueError, StaleIdError, Error, MemoryError, OSError,
                                  NoSolutionError]


def text(raw: bytes) -> str:
    return raw.decode(errors="replace")


def _check(status: int) -> None:
    if status != 0:
        raise _ERRORS[status](text(lib.fempipe_last_error()))


lib = ctypes.CDLL(str(Path(__file__).with_name("libfempipe-sim.so.0")))
for _name, (_result, *_arguments) in _SIGNATURES.items():
    _function = getattr(lib, "fempipe_" + _name)
    _function.restype = _check if _result is c_int else _result
    _function.argtypes = _arguments


def doubles(values: Vector, count: int = 3) -> "ctypes.Array[c_double]":
    if len(values) != count:
        raise ValueError(f"expected {count} numbers, found {len(values)}")
    return (c_double * count)(*values)


def c_string(raw: bytes) -> bytes:
    if b"\0" in raw:
        raise ValueError("embedded null byte")
    return raw


_Scalar = TypeVar("_Scalar", bound=np.generic)


def array(address: int | None, shape: tuple[int, ...], dtype: type[_Scalar] | np.dtype[_Scalar],
          owner: object | None) -> NDArray[_Scalar]:
    """A read-only view that keeps its owner alive, or a copy if it has none."""
    if not address or shape[0] == 0:
        return np.zeros((0, *shape[1:]), dtype)
    size = shape[0] * (shape[1] if len(shape) > 1 else 1) * np.dtype(dtype).itemsize
    memory: Any = (ctypes.c_char * size).from_address(address)
    view = np.frombuffer(memory, dtype).reshape(shape)
    if owner is None:
        return view.copy()
    memory.owner = owner
    view.flags.writeable = False
    return view


class Owner:
    """What frees a handle when it is collected, and so cannot be copied or pickled."""

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a fempipe.{type(self).__name__} cannot be copied or pickled")
