"""usage: blender -b --python unbroken.py -- WHOLE.glb CELLS.glb FILE...
Renders frame 0 of each file in Cycles, with its own materials and with a glass shader. Each FILE
must look as WHOLE does. CELLS shows its cracks in glass, which proves that the comparison can see
them. If PICTURES names a folder, the renders are saved there."""

import os
import sys
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector
from numpy.typing import NDArray

# Blender 3.4's glTF importer uses this alias, which the NumPy beside it in Debian 12 has dropped.
np.__dict__.setdefault("bool", bool)

MOST_RMS: float = 0.01
SIDE: int = 160
SAMPLES: int = 48
MARGIN: float = 1.8  # the camera's distance, in diagonals of the body


def load(path: Path) -> list[bpy.types.Object]:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = 60
    if path.suffix == ".glb":
        bpy.ops.import_scene.gltf(filepath=str(path))
    else:
        bpy.ops.wm.obj_import(filepath=str(path.with_suffix(".obj")))
    meshes = [body for body in bpy.context.scene.objects if body.type == "MESH"]
    if path.suffix == ".pc2":
        cache = meshes[0].modifiers.new("cache", "MESH_CACHE")
        cache.cache_format, cache.filepath = "PC2", str(path)
    bpy.context.scene.frame_set(0)
    return meshes


def find_view(meshes: list[bpy.types.Object]) -> tuple[Vector, float]:
    points = np.array([body.matrix_world @ v.co for body in meshes for v in body.data.vertices])
    low, high = points.min(axis=0), points.max(axis=0)
    return Vector((low + high) / 2), float(np.linalg.norm(high - low))


def set_stage(centre: Vector, diagonal: float) -> None:
    """The sky is a field of colours, so that any change of a ray's path shows."""
    scene = bpy.context.scene
    scene.world = bpy.data.worlds.new("sky")
    scene.world.use_nodes = True
    tree = scene.world.node_tree
    colours = tree.nodes.new("ShaderNodeTexMagic")
    colours.inputs["Scale"].default_value = 1.5
    tree.links.new(colours.outputs["Color"], tree.nodes["Background"].inputs["Color"])
    scene.camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
    scene.collection.objects.link(scene.camera)
    direction = Vector((0.4, -1, 0.35)).normalized()
    scene.camera.location = centre + MARGIN * diagonal * direction
    scene.camera.rotation_euler = direction.to_track_quat("Z", "Y").to_euler()
    scene.camera.data.lens = 75
    scene.render.engine = "CYCLES"
    scene.render.resolution_x = scene.render.resolution_y = SIDE
    scene.cycles.samples = SAMPLES
    scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
    scene.view_settings.view_transform = "Standard"


def glass_shader() -> bpy.types.Material:
    material = bpy.data.materials.new("clear")
    material.use_nodes = True
    tree = material.node_tree
    glass = tree.nodes.new("ShaderNodeBsdfGlass")
    tree.links.new(glass.outputs[0], tree.nodes["Material Output"].inputs["Surface"])
    return material


def render(path: Path, glass: bool, view: tuple[Vector, float]) -> NDArray[np.float64]:
    load(path)
    set_stage(*view)
    if glass:
        bpy.context.view_layer.material_override = glass_shader()
    name = f"{path.stem}-{'glass' if glass else 'own'}.png"
    bpy.context.scene.render.filepath = str(Path(os.environ.get("PICTURES", "."), name).resolve())
    bpy.ops.render.render(write_still=True)
    pixels = bpy.data.images.load(bpy.context.scene.render.filepath).pixels[:]
    return np.array(pixels).reshape(-1, 4)[:, :3]


def main() -> None:
    whole, cells, *files = (Path(name).resolve() for name in sys.argv[sys.argv.index("--") + 1 :])
    view = find_view(load(whole))
    for glass in (True, False):
        expected = render(whole, glass, view)
        # An OBJ's materials are not those of a GLB.
        for path in [cells, *files] if glass else [p for p in files if p.suffix == ".glb"]:
            rms = np.sqrt(np.mean((render(path, glass, view) - expected) ** 2))
            print(f"{path.name}, {'glass shader' if glass else 'own materials'}: {rms:.2%} RMS")
            assert (rms < MOST_RMS) == (path != cells), path.name


main()
