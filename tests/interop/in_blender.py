"""usage: blender -b --python in_blender.py -- FILE ERROR
Imports an export of shatter.sh, and compares what Blender makes of it with the reference frames."""

import json
import sys
from pathlib import Path
from typing import Callable

import bpy
import numpy as np

sys.path.insert(0, str(Path(__file__).parent))
from reference import BODIES, FPS, FRAMES, Indices, Points, Surface
from reference import expect_surface, expect_within, join, read_obj, read_ply

# Blender 3.4's glTF importer uses this alias, which the NumPy beside it in Debian 12 has dropped.
np.__dict__.setdefault("bool", bool)

UV_ROUNDING: float = 1e-6
NORMAL_ROUNDING: float = 1e-3


def gather(items: bpy.types.bpy_prop_collection, member: str, width: int) -> Points:
    values = np.empty(width * len(items), np.float32)
    items.foreach_get(member, values)
    return values.reshape(-1, width).astype(np.float64)


def points_at(body: bpy.types.Object, frame: int) -> Points:
    bpy.context.scene.frame_set(frame)
    posed = body.evaluated_get(bpy.context.evaluated_depsgraph_get())
    matrix = np.array(posed.matrix_world)
    return gather(posed.data.vertices, "co", 3) @ matrix[:3, :3].T + matrix[:3, 3]


def y_up(points: Points) -> Points:
    return points[:, [0, 2, 1]] * [1, 1, -1]


def vertex_uvs(body: bpy.types.Object, layer: int) -> Points:
    uvs = np.zeros((len(body.data.vertices), 2))
    corners = [loop.vertex_index for loop in body.data.loops]
    uvs[corners] = gather(body.data.uv_layers[layer].data, "uv", 2)
    return uvs


def triangles_of(body: bpy.types.Object) -> Indices:
    return np.array([face.vertices for face in body.data.polygons])


def surface_at(body: bpy.types.Object, frame: int, with_uvs: bool) -> Surface:
    points = points_at(body, frame)
    return Surface(points, triangles_of(body), vertex_uvs(body, 0) if with_uvs else points[:, :0])


def expect_texture() -> None:
    assert "inner" in bpy.data.materials, "the inner faces should have their own material"
    nodes = bpy.data.materials["squares"].node_tree.nodes
    image = next(node.image for node in nodes if node.type == "TEX_IMAGE")
    assert image.pixels[:] == bpy.data.images.load(str(Path("squares.png").resolve())).pixels[:]


def meshes_of(name: str) -> list[bpy.types.Object]:
    objects = bpy.context.scene.objects
    return [body for body in objects if body.type == "MESH" and body.name.startswith(name)]


def check_glb(path: Path, bound: float) -> None:
    bpy.ops.import_scene.gltf(filepath=str(path))
    for frame in FRAMES:
        truth = read_ply(frame)
        for number, name in enumerate(BODIES):
            textured = name == "globe"
            found = join([surface_at(body, frame, textured) for body in meshes_of(name)])
            found.points = y_up(found.points)
            values = truth.uvs if textured else truth.uvs[:, :0]
            expected = Surface(truth.positions, truth.triangles[truth.bodies == number], values)
            expect_surface(f"{name} at {frame}", found, expected, bound)
    expect_texture()
    if any("_piece" in body.name for body in meshes_of("globe")):
        with open(f"frame{FRAMES[-1]}.obj", encoding="utf-8") as file:
            groups = {line.split()[1] for line in file if line.startswith("g globe")}
        assert {body.name for body in meshes_of("globe")} == groups | {"globe_unbroken"}


def import_obj(path: Path) -> list[bpy.types.Object]:
    bpy.ops.wm.obj_import(filepath=str(path), forward_axis="Y", up_axis="Z")
    return list(bpy.context.scene.objects)


def check_cache(path: Path, bound: float) -> None:
    (scene,) = import_obj(path.with_suffix(".obj"))
    cache = scene.modifiers.new("cache", "MESH_CACHE")
    cache.cache_format = path.suffix[1:].upper()
    cache.filepath = str(path)
    for frame in FRAMES:
        truth = read_ply(frame)
        expected = Surface(truth.positions, truth.triangles, truth.uvs[:, :0])
        expect_surface(f"frame {frame}", surface_at(scene, frame, False), expected, bound)
    expect_texture()


def check_obj(path: Path, bound: float) -> None:
    import_obj(path)
    for name, expected in read_obj(FRAMES[-1]).items():
        body = bpy.data.objects[name]
        expect_within(name, points_at(body, 0), expected, bound)
        uses = np.bincount([loop.edge_index for loop in body.data.loops])
        assert (uses % 2 == 0).all(), f"{name} has open edges"
    expect_texture()


def check_ply(path: Path, bound: float) -> None:
    bpy.ops.import_mesh.ply(filepath=str(path))
    (scene,) = bpy.context.scene.objects
    truth = read_ply(FRAMES[-1])
    expect_within("all", points_at(scene, 0), truth.positions, bound)
    expect_within("UVs", vertex_uvs(scene, 0), truth.uvs, UV_ROUNDING)
    assert len(scene.data.polygons) == len(truth.triangles)


def read_exr(path: Path) -> Points:
    """The rows from the top."""
    image = bpy.data.images.load(str(path))
    image.colorspace_settings.name = "Non-Color"
    return np.array(image.pixels[:]).reshape(image.size[1], image.size[0], 4)[::-1]


def rotate(quaternions: Points, vectors: Points) -> Points:
    axis, real = quaternions[:, :3], quaternions[:, 3:]
    return vectors + 2 * np.cross(axis, np.cross(axis, vectors) + real * vectors)


def check_vat(path: Path, bound: float) -> None:
    """Does what the shader does."""
    about = json.loads(path.read_text())
    bpy.ops.import_scene.gltf(filepath=str(path.with_name(about["mesh"])))
    rigid = about["mode"] == "rigid"
    keys = ("positions", "rotations" if rigid else "normals")
    positions, second = (read_exr(path.with_name(about[key])) for key in keys)
    for number, name in enumerate(BODIES):
        body = bpy.data.objects[name]
        lookup = vertex_uvs(body, 1)
        columns = (lookup[:, 0] * about["width"]).astype(int)
        first = ((1 - lookup[:, 1]) * about["height"]).astype(int)
        for frame in FRAMES:
            rows = first + frame * about["rows_per_frame"]
            points, truth = positions[rows, columns, :3], read_ply(frame)
            if rigid:
                arms = y_up(points_at(body, 0)) - positions[first, columns, :3]
                points = points + rotate(second[rows, columns], arms * positions[rows, columns, 3:])
            found = Surface(points, triangles_of(body), points[:, :0])
            own = truth.triangles[truth.bodies == number]
            expected = Surface(truth.positions, own, truth.normals[:, :0])
            expect_surface(f"{name} at {frame}", found, expected, bound)
            if not rigid:
                found.values, expected.values = second[rows, columns, :3], truth.normals
                expect_surface("normals", found, expected, NORMAL_ROUNDING)
    expect_texture()


CHECKS: dict[str, Callable[[Path, float], None]] = {
    ".glb": check_glb,
    ".pc2": check_cache,
    ".mdd": check_cache,
    ".obj": check_obj,
    ".ply": check_ply,
    ".vat": check_vat,
}


def main() -> None:
    name, bound = sys.argv[sys.argv.index("--") + 1 :]
    path = Path(name).resolve()
    for thing in list(bpy.data.objects):
        bpy.data.objects.remove(thing)
    bpy.context.scene.render.fps = FPS
    CHECKS[path.suffix](path, float(bound))


main()
