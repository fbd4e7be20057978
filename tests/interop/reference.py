"""The frames that other formats are compared with: femexport's PLY and OBJ of one frame, which
involve no fitting and are good to 12 digits."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]
Indices = NDArray[np.int32]

FRAMES: tuple[int, ...] = (5, 20, 45)
FPS: int = 60
BODIES: tuple[str, ...] = ("globe", "ball")


@dataclass
class Frame:
    positions: Points
    normals: Points
    uvs: Points
    triangles: Indices
    bodies: Indices
    materials: Indices

    def gltf_vertices(self, body: int) -> Indices:
        """The vertices of a body as a GLB orders them: by material, then by number."""
        own = self.bodies == body
        groups = [self.triangles[own & (self.materials == m)] for m in np.unique(self.materials)]
        return np.concatenate([np.unique(group) for group in groups])


def read_ply(frame: int) -> Frame:
    with open(f"frame{frame}.ply", "rb") as file:
        header, data = file.read().split(b"end_header\n", 1)
    count = int(header.split(b"element vertex ")[1].split()[0])
    vertices = np.frombuffer(data, [("x", "<f8", 3), ("n", "<f4", 3), ("uv", "<f4", 2)], count)
    layout = [("size", "u1"), ("corners", "<i4", 3), ("tags", "<i4", 3)]
    faces = np.frombuffer(data, layout, offset=vertices.nbytes)
    tags = faces["tags"]
    points = (vertices[name] for name in ("x", "n", "uv"))
    return Frame(*points, faces["corners"], tags[:, 0], tags[:, 2])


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


def expect_collapsed(what: str, found: Points) -> None:
    assert np.ptp(found, axis=0).max() < 1e-6, f"{what} should be hidden"
