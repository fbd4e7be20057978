"""usage: blender -b --python in_blender.py -- FILE ERROR
Imports an export of shatter.sh, and compares what Blender makes of it with the reference frames."""

import json
import sys
from pathlib import Path
from typing import Callable

import bpy
import numpy as np

sys.path.insert(0, str(Path(__file__).parent))
from reference import BODIES, FPS, FRAMES, Points
from reference import expect_collapsed, expect_within, read_obj, read_ply

# Blender 3.4's glTF importer uses this alias, which the NumPy beside it in Debian 12 has dropped.
np.__dict__.setdefault("bool", bool)

UV_ROUNDING: float = 1e-6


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


def expect_texture(body: bpy.types.Object) -> None:
    assert len(body.data.materials) >= 2, "the inner faces should have their own material"
    nodes = body.data.materials["squares"].node_tree.nodes
    image = next(node.image for node in nodes if node.type == "TEX_IMAGE")
    assert image.pixels[:] == bpy.data.images.load(str(Path("squares.png").resolve())).pixels[:]


def check_glb(path: Path, bound: float) -> None:
    bpy.ops.import_scene.gltf(filepath=str(path))
    for frame in FRAMES:
        truth = read_ply(frame)
        for number, name in enumerate(BODIES):
            found = y_up(points_at(bpy.data.objects[name], frame))
            expected = truth.positions[truth.gltf_vertices(number)]
            if len(expected) == 0:
                expect_collapsed(name, found)
            else:
                expect_within(f"{name} at {frame}", found, expected, bound)
    globe = bpy.data.objects["globe"]
    expect_within("UVs", vertex_uvs(globe, 0), truth.uvs[truth.gltf_vertices(0)], UV_ROUNDING)
    expect_texture(globe)


def import_obj(path: Path) -> list[bpy.types.Object]:
    bpy.ops.wm.obj_import(filepath=str(path), forward_axis="Y", up_axis="Z")
    return list(bpy.context.scene.objects)


def check_cache(path: Path, bound: float) -> None:
    (scene,) = import_obj(path.with_suffix(".obj"))
    cache = scene.modifiers.new("cache", "MESH_CACHE")
    cache.cache_format = path.suffix[1:].upper()
    cache.filepath = str(path)
    for frame in FRAMES:
        found, bodies = points_at(scene, frame), read_obj(frame)
        expected = np.concatenate(list(bodies.values()))
        expect_within(f"frame {frame}", found[: len(expected)], expected, bound)
        if len(bodies) < len(BODIES):
            expect_collapsed("ball", found[len(expected) :])
        else:
            assert len(found) == len(expected)
    expect_texture(scene)


def check_obj(path: Path, bound: float) -> None:
    import_obj(path)
    for name, expected in read_obj(FRAMES[-1]).items():
        body = bpy.data.objects[name]
        expect_within(name, points_at(body, 0), expected, bound)
        uses = np.bincount([loop.edge_index for loop in body.data.loops])
        assert (uses % 2 == 0).all(), f"{name} has open edges"
    expect_texture(bpy.data.objects["globe"])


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
    return np.array(image.pixels[:]).reshape(image.size[1], image.size[0], 4)[::-1, :, :3]


def check_vat(path: Path, bound: float) -> None:
    about = json.loads(path.read_text())
    bpy.ops.import_scene.gltf(filepath=str(path.with_name(about["mesh"])))
    positions, normals = (read_exr(path.with_name(about[key])) for key in ("positions", "normals"))
    globe = bpy.data.objects["globe"]
    lookup = vertex_uvs(globe, 1)
    columns = (lookup[:, 0] * about["width"]).astype(int)
    for frame in FRAMES:
        rows = ((1 - lookup[:, 1]) * about["height"]).astype(int) + frame * about["rows_per_frame"]
        truth = read_ply(frame)
        own = truth.gltf_vertices(0)
        expect_within(f"frame {frame}", positions[rows, columns], truth.positions[own], bound)
        expect_within("normals", normals[rows, columns], truth.normals[own], 1e-3)
    expect_texture(globe)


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
