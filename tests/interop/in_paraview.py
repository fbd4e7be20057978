"""usage: pvpython in_paraview.py FILE.pvd FRAMES TETS PIECES
Opens an export of shatter.sh in ParaView, and reads its first and last frames."""

import sys

import numpy as np
from paraview import servermanager, simple
from vtkmodules.util.numpy_support import vtk_to_numpy

from reference import FPS

VTK_TETRA: int = 10


def main() -> None:
    frames, tets, pieces = map(int, sys.argv[2:])
    reader = simple.OpenDataFile(sys.argv[1])
    times = list(reader.TimestepValues)
    assert np.allclose(times, np.arange(frames) / FPS)
    for time, expected in ((times[0], 1), (times[-1], pieces)):
        reader.UpdatePipeline(time)
        grid = servermanager.Fetch(reader)
        solid = vtk_to_numpy(grid.GetCellTypesArray()) == VTK_TETRA
        cells = grid.GetCellData()
        assert solid.sum() == tets
        assert len(set(vtk_to_numpy(cells.GetArray("piece"))[solid])) == expected
        assert cells.GetArray("stress").GetNumberOfComponents() == 6
    assert vtk_to_numpy(cells.GetArray("von_mises")).max() > 0
    assert np.abs(vtk_to_numpy(grid.GetPointData().GetArray("displacement"))).max() > 0.1


if __name__ == "__main__":
    main()
