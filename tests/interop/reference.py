"""The frames that other formats are compared with: femexport's PLY and OBJ of one frame, which
involve no fitting and are good to 12 digits."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

Points = NDArray[np.float64]
Indices = NDArray[np.int32]

FRAMES: tuple[int, ...] = (5, 20, 45)
FPS: int = 60
BODIES: tuple[str, ...] = ("globe", "ball", "marble")
COLLAPSED: float = 1e-6  # [m]


@dataclass
class Frame:
    positions: Points
    normals: Points
    uvs: Points
    triangles: Indices
    bodies: Indices


@dataclass
class Surface:
    """`values` has another attribute for each point, or no columns."""

    points: Points
    triangles: Indices
    values: Points

    def areas(self) -> Points:
        a, b, c = self.points[self.triangles].transpose(1, 0, 2)
        return np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2

    def drawn(self) -> Points:
        """The points and values of the triangles that are not collapsed or scaled away."""
        corners = self.points[self.triangles]
        shown = np.ptp(corners, axis=1).max(axis=1, initial=0) > COLLAPSED
        return np.hstack([self.points, self.values])[np.unique(self.triangles[shown])]


def join(parts: list[Surface]) -> Surface:
    starts = np.cumsum([0] + [len(part.points) for part in parts])
    return Surface(
        np.concatenate([part.points for part in parts]),
        np.concatenate([part.triangles + start for part, start in zip(parts, starts)]),
        np.concatenate([part.values for part in parts]),
    )


def read_ply(frame: int) -> Frame:
    with open(f"frame{frame}.ply", "rb") as file:
        header, data = file.read().split(b"end_header\n", 1)
    count = int(header.split(b"element vertex ")[1].split()[0])
    vertices = np.frombuffer(data, [("x", "<f8", 3), ("n", "<f4", 3), ("uv", "<f4", 2)], count)
    layout = [("size", "u1"), ("corners", "<i4", 3), ("tags", "<i4", 3)]
    faces = np.frombuffer(data, layout, offset=vertices.nbytes)
    points = (vertices[name] for name in ("x", "n", "uv"))
    return Frame(*points, faces["corners"], faces["tags"][:, 0])


def read_obj(frame: int) -> dict[str, Points]:
    """The points of each body that is present."""
    bodies: dict[str, list[list[float]]] = {}
    with open(f"frame{frame}.obj", encoding="utf-8") as file:
        for kind, *words in map(str.split, file):
            if kind == "o":
                points = bodies.setdefault(words[0], [])
            elif kind == "v":
                points.append([float(word) for word in words])
    return {name: np.array(points) for name, points in bodies.items()}


def expect_within(what: str, found: Points, expected: Points, bound: float) -> None:
    assert found.shape == expected.shape, f"{what}: {found.shape} points, not {expected.shape}"
    error = np.linalg.norm(found - expected, axis=1).max()
    print(f"{what}: {len(found)} points, off by {error:.3g}, allowed {bound:.3g}")
    assert error <= bound, what


def expect_surface(what: str, found: Surface, expected: Surface, bound: float) -> None:
    """Each point that is drawn has a match in the other, and no face is there too often."""
    ours, theirs = found.drawn(), expected.drawn()
    if len(theirs) == 0:
        assert len(ours) == 0, f"{what} should be hidden"
        return
    error = max(KDTree(a).query(b)[0].max() for a, b in ((ours, theirs), (theirs, ours)))
    print(f"{what}: {len(ours)} points, off by {error:.3g}, allowed {bound:.3g}")
    assert error <= bound, what
    assert np.isclose(found.areas().sum(), expected.areas().sum(), rtol=2e-3), f"area of {what}"
