"""usage: in_usd.py FILE.usda ERROR
Opens an export of shatter.sh in OpenUSD, and compares it with the reference frames."""

import sys
from pathlib import Path

import numpy as np
from pxr import Usd, UsdGeom, UsdShade

from reference import BODIES, FPS, FRAMES, Surface, expect_surface, join, read_ply


def read_mesh(mesh: UsdGeom.Mesh, frame: int) -> Surface:
    matrix = np.array(mesh.ComputeLocalToWorldTransform(frame))
    points = np.array(mesh.GetPointsAttr().Get(frame), np.float64)
    corners = mesh.GetFaceVertexIndicesAttr().Get()
    counts = mesh.GetFaceVertexCountsAttr().Get()
    valid, reason = mesh.ValidateTopology(corners, counts, len(points))
    assert valid, reason
    sizes = {UsdGeom.Tokens.faceVarying: len(corners), UsdGeom.Tokens.vertex: len(points)}
    for primvar in UsdGeom.PrimvarsAPI(mesh).GetPrimvarsWithAuthoredValues():
        assert len(primvar.ComputeFlattened(frame)) == sizes[primvar.GetInterpolation()]
    low, high = np.array(mesh.GetExtentAttr().Get(frame))
    assert (low <= points).all() and (points <= high).all()
    visible = mesh.ComputeVisibility(frame) != UsdGeom.Tokens.invisible
    triangles = np.array(corners).reshape(-1, 3)[: None if visible else 0]
    return Surface(points @ matrix[:3, :3] + matrix[3, :3], triangles, points[:, :0])


def meshes_of(stage: Usd.Stage, name: str) -> list[UsdGeom.Mesh]:
    prims = (prim for prim in stage.Traverse() if str(prim.GetPath()).startswith(f"/scene/{name}"))
    return [UsdGeom.Mesh(prim) for prim in prims if prim.IsA(UsdGeom.Mesh)]


def check_texture(outer: UsdGeom.Mesh) -> None:
    material = UsdShade.MaterialBindingAPI(outer.GetPrim()).ComputeBoundMaterial()[0]
    colour = material.ComputeSurfaceSource()[0].GetInput("diffuseColor")
    image = colour.GetConnectedSources()[0][0].source.GetInput("file").Get().resolvedPath
    assert Path(image).read_bytes() == Path("squares.png").read_bytes()


def main() -> None:
    stage = Usd.Stage.Open(sys.argv[1])
    assert stage.GetTimeCodesPerSecond() == FPS and stage.GetEndTimeCode() == FRAMES[-1]
    for frame in FRAMES:
        truth = read_ply(frame)
        for number, name in enumerate(BODIES):
            found = join([read_mesh(mesh, frame) for mesh in meshes_of(stage, name)])
            own = truth.triangles[truth.bodies == number]
            expected = Surface(truth.positions, own, truth.uvs[:, :0])
            expect_surface(f"{name} at {frame}", found, expected, float(sys.argv[2]))
    check_texture(meshes_of(stage, "globe")[0])


if __name__ == "__main__":
    main()
