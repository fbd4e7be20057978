"""usage: blender -b --python clip_in_blender.py -- MODEL LIMIT TIME... [COPY.fbx]
Poses a model by its first clip, and compares it with poseTIME.obj at each time. LIMIT is a share of
the model's size. It can also write the model as FBX."""

import sys

import bpy
import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

# Blender 3.4's importers use these aliases, which the NumPy beside it in Debian 12 has dropped.
np.__dict__.setdefault("bool", bool)
np.__dict__.setdefault("float", float)


def posed(frame: float) -> NDArray[np.float64]:
    """Every vertex, with y up."""
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
    graph = bpy.context.evaluated_depsgraph_get()
    meshes = [one.evaluated_get(graph) for one in bpy.context.scene.objects if one.type == "MESH"]
    points = np.array([one.matrix_world @ at.co for one in meshes for at in one.data.vertices])
    return points[:, [0, 2, 1]] * [1, 1, -1]


def main(model: str, limit: str, *words: str) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    render = bpy.context.scene.render
    render.fps = 60
    if model.endswith(".fbx"):
        bpy.ops.import_scene.fbx(filepath=model, anim_offset=0)
    else:
        bpy.ops.import_scene.gltf(filepath=model)
    worst = 0.0
    for word in words:
        if word.endswith(".fbx"):
            bpy.context.scene.frame_start = 0
            bpy.ops.export_scene.fbx(
                filepath=word, bake_anim_use_nla_strips=False, bake_anim_simplify_factor=0
            )
            continue
        with open(f"pose{word}.obj", encoding="utf-8") as file:
            ours = np.array([line.split()[1:4] for line in file if line.startswith("v ")], float)
        theirs = posed(float(word) * render.fps / render.fps_base)
        size = float(np.linalg.norm(np.ptp(theirs, axis=0)))
        worst = max(worst, KDTree(theirs).query(ours)[0].max() / size)
    print(f"{model.split('/')[-1]} is off by {worst:.1e} of its size")
    assert worst < float(limit)


main(*sys.argv[sys.argv.index("--") + 1 :])
