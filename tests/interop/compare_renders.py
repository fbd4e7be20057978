"""usage: blender -b --python compare_renders.py -- LIMIT BEFORE AFTER...
Renders each model from two sides, and fails if an AFTER differs from BEFORE by more than LIMIT, as
the RMS over all pixels of sRGB values from 0 to 1. Each picture is left in the working folder."""

import sys
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector

# Blender 3.4's glTF importer uses this alias, which the NumPy beside it in Debian 12 has dropped.
np.__dict__.setdefault("bool", bool)

SIDE: int = 128
SAMPLES: int = 32
VIEWS: tuple[Vector, ...] = (Vector((0.45, -1, 0.5)), Vector((-0.7, 1, -0.3)))
LEAST_COVERAGE: float = 0.1


def mark_data_maps() -> None:
    """Blender 3.4 takes every image of an OBJ for sRGB, even one of normals or roughness."""
    for material in bpy.data.materials:
        for link in material.node_tree.links if material.node_tree else ():
            is_data = link.to_socket.name in ("Roughness", "Metallic", "Color")
            if is_data and link.from_node.type == "TEX_IMAGE":
                link.from_node.image.colorspace_settings.name = "Non-Color"


def load(path: Path) -> list[bpy.types.Object]:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    importers = {".obj": bpy.ops.wm.obj_import, ".fbx": bpy.ops.import_scene.fbx}
    importers.get(path.suffix.lower(), bpy.ops.import_scene.gltf)(filepath=str(path))
    if path.suffix == ".obj":
        mark_data_maps()
    for thing in bpy.data.objects:
        thing.hide_render |= thing.type == "LIGHT"
    bpy.context.scene.frame_set(0)
    return [thing for thing in bpy.data.objects if thing.type == "MESH"]


def corners_of(meshes: list[bpy.types.Object]) -> list[Vector]:
    return [mesh.matrix_world @ Vector(corner) for mesh in meshes for corner in mesh.bound_box]


def add_lights() -> None:
    """A sky whose colour tells each direction apart, so that reflection and refraction show."""
    scene = bpy.context.scene
    scene.world = bpy.data.worlds.new("sky")
    scene.world.use_nodes = True
    tree = scene.world.node_tree
    direction, shade = tree.nodes.new("ShaderNodeTexCoord"), tree.nodes.new("ShaderNodeVectorMath")
    shade.operation = "MULTIPLY_ADD"
    shade.inputs[1].default_value = (0.15, 0.15, 0.2)
    shade.inputs[2].default_value = (0.35, 0.35, 0.35)
    tree.links.new(direction.outputs["Generated"], shade.inputs[0])
    tree.links.new(shade.outputs[0], tree.nodes["Background"].inputs["Color"])
    scene.world.cycles.sampling_method = "NONE"
    for view in VIEWS:
        sun = bpy.data.objects.new("sun", bpy.data.lights.new("sun", "SUN"))
        sun.data.energy, sun.data.angle = 1.5, 0.6
        sun.rotation_euler = (view + Vector((0.4, 0, 0.5))).to_track_quat("Z", "Y").to_euler()
        scene.collection.objects.link(sun)


def aim(corners: list[Vector], view: Vector) -> None:
    """An orthographic camera, whose picture the corners just fill."""
    turn = view.to_track_quat("Z", "Y")
    seen = np.array([turn.inverted() @ corner for corner in corners])
    low, high = seen.min(axis=0), seen.max(axis=0)
    size = float(np.linalg.norm(high - low))
    camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
    camera.data.type, camera.data.ortho_scale = "ORTHO", float(max((high - low)[:2]))
    camera.data.clip_start, camera.data.clip_end = size / 100, size * 3
    camera.rotation_euler = turn.to_euler()
    camera.location = turn @ (Vector((low + high) / 2) + Vector((0, 0, size)))
    bpy.context.scene.collection.objects.link(camera)
    bpy.context.scene.camera = camera


def render(path: Path, corners: list[Vector]) -> np.ndarray:
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.render.resolution_x = scene.render.resolution_y = SIDE
    scene.cycles.samples = SAMPLES
    scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
    scene.view_settings.view_transform = "Standard"
    add_lights()
    pictures = []
    for number, view in enumerate(VIEWS):
        aim(corners, view)
        scene.render.filepath = str(Path(f"{path.name}-{number}.png").resolve())
        bpy.ops.render.render(write_still=True)
        pixels = bpy.data.images.load(scene.render.filepath).pixels[:]
        pictures.append(np.array(pixels).reshape(-1, 4)[:, :3])
    return np.array(pictures)


def main() -> None:
    limit, before, *others = sys.argv[sys.argv.index("--") + 1 :]
    corners = corners_of(load(Path(before)))
    expected = render(Path(before), corners)
    coverage = np.mean(np.abs(expected - expected[:, :1]).max(axis=2) > 0.02)
    assert coverage > LEAST_COVERAGE, f"{before} covers only {coverage:.1%} of its pictures"
    worst = 0.0
    for after in map(Path, others):
        load(after)
        difference = float(np.sqrt(np.mean((render(after, corners) - expected) ** 2)))
        print(f"{after.name} differs from {Path(before).name} by {difference:.2%} RMS")
        worst = max(worst, difference)
    assert worst < float(limit), "the pictures differ"


if __name__ == "__main__":
    main()
