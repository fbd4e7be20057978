"""usage: blender -b --python material_model.py
Writes four touching balls as balls.glb, balls.obj and balls.fbx, as Blender exports them. Between
them they have each kind of texture, a mask and a blend. The GLB has tangents too."""

from pathlib import Path

import bpy
import numpy as np

SIDE: int = 64


def image(name: str, *channels: np.ndarray | float, colour: bool = False) -> bpy.types.Image:
    made = bpy.data.images.new(name, SIDE, SIDE, alpha=len(channels) == 4)
    made.colorspace_settings.name = "sRGB" if colour else "Non-Color"
    pixels = np.ones((SIDE, SIDE, 4))
    for index, channel in enumerate(channels):
        pixels[:, :, index] = channel
    made.pixels[:] = pixels.ravel()
    made.filepath_raw, made.file_format = str(Path(f"{name}.png").resolve()), "PNG"
    made.save()
    return made


def ball(name: str, x: float, z: float, **inputs: object) -> bpy.types.Material:
    bpy.ops.mesh.primitive_uv_sphere_add(segments=24, ring_count=12, radius=0.52, location=(x, 0, z))
    bpy.ops.object.shade_smooth()
    thing = bpy.context.object
    thing.name = name
    thing.modifiers.new("triangles", "TRIANGULATE")
    material = bpy.data.materials.new(f"{name}_material")
    material.use_nodes = True
    thing.data.materials.append(material)
    tree = material.node_tree
    for key, value in inputs.items():
        socket = tree.nodes["Principled BSDF"].inputs[key.replace("_", " ")]
        if not isinstance(value, bpy.types.Image):
            socket.default_value = value
            continue
        texture = tree.nodes.new("ShaderNodeTexImage")
        texture.image = value
        output = texture.outputs["Alpha" if key == "Alpha" else "Color"]
        if key == "Normal":
            normals = tree.nodes.new("ShaderNodeNormalMap")
            tree.links.new(output, normals.inputs["Color"])
            output = normals.outputs[0]
        tree.links.new(output, socket)
    return material


def main() -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    u, v = np.meshgrid(np.arange(SIDE) / SIDE, np.arange(SIDE) / SIDE)
    squares = (np.floor(u * 8) + np.floor(v * 4)) % 2
    slopes = 0.5 + 0.25 * np.sin(u * 16 * np.pi), 0.5 + 0.25 * np.sin(v * 10 * np.pi)
    holes = image("holes", 0.2, 0.7, u, squares, colour=True)
    ball(
        "helmet", -0.5, 0.5,
        Base_Color=image("paint", u, v, squares, colour=True),
        Metallic=image("metal", *[v > 0.5] * 3),
        Roughness=image("rough", *[0.2 + 0.6 * u] * 3),
    )  # fmt: skip
    ball(
        "lamp", 0.5, 0.5,
        Base_Color=(0.6, 0.3, 0.1, 1), Roughness=0.3,
        Normal=image("ripples", *slopes, 0.95),
        Emission=image("glow", 0, 0, squares * (v > 0.5), colour=True),
    )  # fmt: skip
    ball("net", -0.5, -0.5, Base_Color=holes, Alpha=holes).blend_method = "CLIP"
    ball("lens", 0.5, -0.5, Base_Color=(0.8, 0.1, 0.1, 1), Alpha=0.4).blend_method = "BLEND"
    bpy.ops.export_scene.gltf(filepath="balls.glb", export_apply=True, export_tangents=True)
    bpy.ops.wm.obj_export(filepath="balls.obj", path_mode="STRIP")
    bpy.ops.export_scene.fbx(filepath="balls.fbx", path_mode="STRIP")


if __name__ == "__main__":
    main()
