"""Assets and worlds: fempipe_sim.h."""

import os
import threading
import weakref
from ctypes import c_void_p
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _native as c
from ._native import Vector, array, doubles, lib
from .values import Body, BodyView, Event, EventKind, Hit, Joint, Point, Report, Skin, Triple

_ZERO = (0.0, 0.0, 0.0)
_UPRIGHT = (0.0, 0.0, 0.0, 1.0)
_EVENTS: tuple[EventKind, ...] = ("impact", "joint_break", "fracture")


def _choose(name: str, choices: tuple[str, ...]) -> int:
    if name not in choices:
        raise ValueError(f"{name!r} is not one of {', '.join(choices)}")
    return choices.index(name)


def _triple(vector: Any) -> Triple:
    return vector[0], vector[1], vector[2]


def _id(of: Body | Joint) -> c.Id:
    return c.Id(of.index, of.serial)


def _body(own: c.Id) -> Body | None:
    return Body(own.index, own.serial) if own.serial else None


def _point(own: c.Point) -> Point:
    return Point(Body(own.body.index, own.body.serial), own.element, _triple(own.rest))


def _c_point(point: Point | Vector) -> c.Point:
    if isinstance(point, Point):
        return c.Point(_id(point.body), point.element, doubles(point.rest))
    return c.Point(rest=doubles(point))


def _event(own: c.Event) -> Event:
    joint = Joint(own.joint.index, own.joint.serial) if own.joint.serial else None
    return Event(_EVENTS[own.kind], (_body(own.bodies[0]), _body(own.bodies[1])),
                 (own.pieces[0], own.pieces[1]), joint, own.time, _triple(own.point),
                 _triple(own.direction), own.size, own.speed)


class Asset(c.Owner):
    """The bodies of a .fem stream, from a path or from its bytes."""

    def __init__(self, source: str | os.PathLike[str] | bytes) -> None:
        self._handle = c_void_p()
        if isinstance(source, bytes):
            lib.fempipe_asset_load_memory(source, len(source), None, self._handle)
        else:
            lib.fempipe_asset_load(c.c_string(os.fsencode(source)), None, self._handle)
        weakref.finalize(self, lib.fempipe_asset_release, self._handle).atexit = False

    def __len__(self) -> int:
        return int(lib.fempipe_asset_body_count(self._handle))


class State(c.Owner):
    """A moment of a world, from World.save."""

    def __init__(self, world: "World") -> None:
        self._handle = c_void_p()
        world._call(lib.fempipe_world_save, self._handle)
        # The collector may run on any thread, so the world's next call does the release.
        weakref.finalize(self, world._released.append, self._handle)
        self._world = world


class World(c.Owner):
    """The options are femstep's, and None is its default. Threads that share a world take turns."""

    def __init__(self, *, fps: float | None = None, gravity: Vector | None = None,
                 floor: float | None = None, floor_friction: float | None = None,
                 wind: Vector | None = None, gusts: float | None = None,
                 tolerance: float | None = None, substeps: int = 1, iterations: int = 0,
                 fragments: Literal["rigid", "box", "deformable"] = "rigid",
                 no_sleep: bool = False, budget: int = 0, threads: int = 1) -> None:
        if not all(0 <= count < 2**32 for count in (substeps, iterations, budget, threads)):
            raise ValueError("substeps, iterations, budget and threads are counts")
        own = lib.fempipe_default_world_def()
        given = {"fps": fps, "gravity": None if gravity is None else doubles(gravity),
                 "floor": floor, "has_floor": floor is not None, "floor_friction": floor_friction,
                 "wind": None if wind is None else doubles(wind), "has_wind": wind is not None,
                 "gusts": gusts, "tolerance": tolerance, "substeps": substeps,
                 "iterations": iterations, "no_sleep": no_sleep, "budget": budget,
                 "fragments": _choose(fragments, ("rigid", "box", "deformable"))}
        for name, value in given.items():
            if value is not None:
                setattr(own, name, value)
        own.host.thread_count = threads
        self._lock = threading.RLock()
        self._released: list[c_void_p] = []
        self._handle = c_void_p()
        lib.fempipe_world_create(own, self._handle)
        weakref.finalize(self, lib.fempipe_world_destroy, self._handle).atexit = False

    def _call(self, function: Any, *arguments: object) -> None:
        with self._lock:
            while self._released:
                lib.fempipe_state_release(self._released.pop())
            function(self._handle, *arguments)

    def step(self, count: int = 1) -> None:
        """Other Python threads run meanwhile."""
        for _ in range(count):
            self._call(lib.fempipe_world_step)

    def report(self) -> Report:
        own = c.Report()
        with self._lock:
            self._call(lib.fempipe_world_get_report, own)
            events = [_event(own.events[i]) for i in range(own.event_count)]
        return Report(own.frame, own.time, events, own.budgets_spent, own.deep_steps,
                      own.stalled_steps)

    def add(self, asset: Asset, *, position: Vector = _ZERO, rotation: Vector = _UPRIGHT,
            velocity: Vector = _ZERO, spin: Vector = _ZERO) -> list[Body]:
        """Places all the asset's bodies. A rotation is a quaternion x, y, z, w."""
        ids = (c.Id * len(asset))()
        place = c.PlacementDef(doubles(position), doubles(rotation, 4), doubles(velocity),
                               doubles(spin))
        self._call(lib.fempipe_world_add, asset._handle, place, ids)
        return [Body(own.index, own.serial) for own in ids]

    def remove(self, what: Body | Joint) -> None:
        is_body = isinstance(what, Body)
        self._call(lib.fempipe_body_remove if is_body else lib.fempipe_joint_destroy, _id(what))

    def add_blast(self, centre: Vector, joules: float, time: float | None = None) -> None:
        """Without a time it goes off now."""
        self._call(lib.fempipe_world_add_blast, doubles(centre), joules,
                   self.report().time if time is None else time)

    def set_target(self, body: Body, position: Vector, rotation: Vector = _UPRIGHT) -> None:
        """A fixed rigid body gets there in the next step, and stays."""
        self._call(lib.fempipe_body_set_target, _id(body), doubles(position), doubles(rotation, 4))

    def find_point(self, body: Body, position: Vector) -> Point:
        """The point of the body that is now at this place of the world."""
        found = c.Point()
        self._call(lib.fempipe_body_find_point, _id(body), doubles(position), found)
        return _point(found)

    def position(self, point: Point) -> NDArray[np.float64]:
        found = c.Vec3()
        self._call(lib.fempipe_point_get_position, _c_point(point), found)
        return np.array(found)

    def apply_force(self, point: Point, force: Vector) -> None:
        """It acts through the next step."""
        self._call(lib.fempipe_point_apply_force, _c_point(point), doubles(force))

    def apply_impulse(self, point: Point, impulse: Vector) -> None:
        self._call(lib.fempipe_point_apply_impulse, _c_point(point), doubles(impulse))

    def add_joint(self, kind: Literal["ball", "hinge", "slider", "rope"], first: Point,
                  second: Point | Vector, *, axis: Vector = (0, 1, 0), length: float = 0,
                  limits: tuple[float, float] = (0, 0), motor_speed: float = 0,
                  motor_force: float = 0, break_force: float = 0, max_force: float = 0) -> Joint:
        """The second end is a point of a body, or a place in the world."""
        made = c.Id()
        own = c.JointDef(_choose(kind, ("ball", "hinge", "slider", "rope")),
                         (_c_point(first), _c_point(second)), doubles(axis), length, *limits,
                         motor_speed, motor_force, break_force, max_force)
        self._call(lib.fempipe_joint_create, own, made)
        return Joint(made.index, made.serial)

    def set_joint_target(self, joint: Joint, position: Vector) -> None:
        """For a ball joint or a rope to the world: that end gets there in the next step."""
        self._call(lib.fempipe_joint_set_target, _id(joint), doubles(position))

    def set_motor(self, joint: Joint, speed: float, force: float) -> None:
        self._call(lib.fempipe_joint_set_motor, _id(joint), speed, force)

    def view(self, body: Body, *, copy: bool = True) -> BodyView:
        """Without `copy` the arrays are the world's own: do not use them after it changes."""
        own, owner = c.BodyView(), None if copy else self
        with self._lock:
            self._call(lib.fempipe_body_get_view, _id(body), own)
            return BodyView(c.text(own.name), own.present,
                            array(own.pieces, (own.piece_count,), c.PIECE, owner),
                            array(own.positions, (own.node_count, 3), np.float64, owner),
                            array(own.node_pieces, (own.node_count,), np.uint32, owner),
                            _triple(own.contact_force), _triple(own.pin_force))

    def skin(self, body: Body, *, copy: bool = True) -> Skin:
        """`copy` is as for view."""
        own, owner = c.Skin(), None if copy else self
        with self._lock:
            self._call(lib.fempipe_body_get_skin, _id(body), own)
            return Skin(array(own.positions, (own.vertex_count, 3), np.float32, owner),
                        array(own.normals, (own.vertex_count, 3), np.float32, owner),
                        array(own.uvs, (own.vertex_count, 2), np.float32, owner),
                        array(own.vertex_pieces, (own.vertex_count,), np.uint32, owner),
                        array(own.triangles, (own.triangle_count, 3), np.uint32, owner))

    def cast_ray(self, origin: Vector, direction: Vector, reach: float = np.inf) -> Hit | None:
        own = c.Hit()
        self._call(lib.fempipe_world_cast_ray, doubles(origin), doubles(direction), reach, own)
        if not own.point.body.serial:
            return None
        return Hit(_point(own.point), own.piece, own.distance, _triple(own.position),
                   _triple(own.normal))

    def save(self) -> State:
        return State(self)

    def restore(self, state: State) -> None:
        self._call(lib.fempipe_world_restore, state._handle)

    def start_recording(self) -> None:
        self._call(lib.fempipe_world_start_recording)

    def write_recording(self, path: str | os.PathLike[str], history: str | None = None) -> None:
        """Writes the frames so far. `history` is a line for feminfo to show."""
        self._call(lib.fempipe_world_write_recording, c.c_string(os.fsencode(path)),
                   None if history is None else c.c_string(history.encode()))

    def stop_recording(self) -> None:
        self._call(lib.fempipe_world_stop_recording)
