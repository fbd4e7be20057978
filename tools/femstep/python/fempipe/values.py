"""What a world gives and takes. The members are those of fempipe_sim.h."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Triple = tuple[float, float, float]
EventKind = Literal["impact", "joint_break", "fracture"]


@dataclass(frozen=True)
class Body:
    """The id of a body in one world."""

    index: int
    serial: int


@dataclass(frozen=True)
class Joint:
    """The id of a joint in one world."""

    index: int
    serial: int


@dataclass(frozen=True)
class Point:
    """A material point, which stays with its piece through any fracture."""

    body: Body
    element: int
    rest: Triple


@dataclass(frozen=True)
class Event:
    kind: EventKind
    bodies: tuple[Body | None, Body | None]
    pieces: tuple[int, int]
    joint: Joint | None
    time: float
    point: Triple
    direction: Triple
    size: float
    speed: float


@dataclass(frozen=True)
class Report:
    """The clock, and what the last step did."""

    frame: int
    time: float
    events: list[Event]
    budgets_spent: int
    deep_steps: int
    stalled_steps: int


@dataclass(frozen=True)
class BodyView:
    """`pieces` has the fields position, rotation, centre, velocity, spin and mass."""

    name: str
    present: bool
    pieces: NDArray[np.void]
    positions: NDArray[np.float64]
    node_pieces: NDArray[np.uint32]
    contact_force: Triple
    pin_force: Triple


@dataclass(frozen=True)
class Skin:
    """`uvs` has no rows if the model has none."""

    positions: NDArray[np.float32]
    normals: NDArray[np.float32]
    uvs: NDArray[np.float32]
    vertex_pieces: NDArray[np.uint32]
    triangles: NDArray[np.uint32]


@dataclass(frozen=True)
class Hit:
    point: Point
    piece: int
    distance: float
    position: Triple
    normal: Triple
