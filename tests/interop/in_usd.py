"""usage: in_usd.py FILE.usda ERROR
Opens an export of shatter.sh in OpenUSD, and compares it with the reference frames."""

import sys
from pathlib import Path

import numpy as np
from pxr import Usd, UsdGeom, UsdShade

from reference import BODIES, FPS, FRAMES, expect_within, read_obj


def check_mesh(mesh: UsdGeom.Mesh, frame: int, bound: float) -> None:
    name = mesh.GetPrim().GetName()
    expected = read_obj(frame).get(name)
    assert (mesh.ComputeVisibility(frame) == UsdGeom.Tokens.invisible) == (expected is None)
    if expected is None:
        return
    matrix = np.array(mesh.ComputeLocalToWorldTransform(frame))
    points = np.array(mesh.GetPointsAttr().Get(frame), np.float64)
    expect_within(f"{name} at {frame}", points @ matrix[:3, :3] + matrix[3, :3], expected, bound)
    corners = mesh.GetFaceVertexIndicesAttr().Get()
    valid, reason = mesh.ValidateTopology(corners, mesh.GetFaceVertexCountsAttr().Get(), len(points))
    assert valid, reason
    for primvar in UsdGeom.PrimvarsAPI(mesh).GetPrimvarsWithAuthoredValues():
        assert primvar.GetInterpolation() == UsdGeom.Tokens.faceVarying
        assert len(primvar.ComputeFlattened(frame)) == len(corners)


def check_texture(globe: Usd.Prim) -> None:
    outer, _inner = UsdShade.MaterialBindingAPI(globe).GetMaterialBindSubsets()
    material = UsdShade.MaterialBindingAPI(outer.GetPrim()).ComputeBoundMaterial()[0]
    colour = material.ComputeSurfaceSource()[0].GetInput("diffuseColor")
    image = colour.GetConnectedSources()[0][0].source.GetInput("file").Get().resolvedPath
    assert Path(image).read_bytes() == Path("squares.png").read_bytes()


def main() -> None:
    stage = Usd.Stage.Open(sys.argv[1])
    assert stage.GetTimeCodesPerSecond() == FPS and stage.GetEndTimeCode() == FRAMES[-1]
    for frame in FRAMES:
        for name in BODIES:
            check_mesh(UsdGeom.Mesh.Get(stage, f"/scene/{name}"), frame, float(sys.argv[2]))
    check_texture(stage.GetPrimAtPath("/scene/globe"))


if __name__ == "__main__":
    main()
