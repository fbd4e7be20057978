"""usage: in_meshio.py CHECK FILE NUMBER...
Reads the formats for engineers with meshio and SciPy. The checks are the functions below."""

import sys
from pathlib import Path
from typing import Callable
from xml.etree import ElementTree

import meshio
import numpy as np
import scipy.io
import scipy.sparse
from scipy.sparse.csgraph import connected_components

from reference import FPS, Points


def volumes(mesh: meshio.Mesh) -> Points:
    corners = mesh.points[mesh.cells_dict["tetra"]]
    return np.linalg.det(corners[:, 1:] - corners[:, :1]) / 6


def check_series(path: Path, frames: float, pieces: float) -> None:
    """Each file is there at its time, and `piece` names the connected parts of the last."""
    entries = ElementTree.parse(path).findall("Collection/DataSet")
    assert np.allclose([float(e.attrib["timestep"]) for e in entries], np.arange(frames) / FPS)
    mesh = [meshio.read(path.with_name(entry.attrib["file"])) for entry in entries][-1]
    tets, labels = mesh.cells_dict["tetra"], mesh.cell_data_dict["piece"]["tetra"]
    links = (np.ones(tets.size), (np.repeat(tets[:, 0], 4), tets.ravel()))
    graph = scipy.sparse.coo_matrix(links, (len(mesh.points),) * 2)
    parts = connected_components(graph, directed=False)[1][tets[:, 0]]
    assert len(set(parts)) == len(set(labels)) == len(set(zip(parts, labels))) == pieces
    assert mesh.point_data["velocity"].shape == mesh.points.shape
    assert len(mesh.cells_dict["triangle"]) > 0 and (volumes(mesh) > 0).all()


def check_tension(path: Path, stress: float, young: float) -> None:
    """A bar along x, stretched evenly."""
    mesh = meshio.read(path)
    data = {name: blocks["tetra"] for name, blocks in mesh.cell_data_dict.items()}
    assert np.allclose(data["stress"], [stress, 0, 0, 0, 0, 0], atol=2e-3 * stress)
    assert np.allclose(data["von_mises"], stress, rtol=2e-3)
    assert not data["plastic_strain"].any()
    shift = mesh.point_data["displacement"][:, 0]
    assert np.isclose(np.polyfit(mesh.points[:, 0] - shift, shift, 1)[0], stress / young, 2e-3, 0)


def check_tets(path: Path, count: float, volume: float) -> None:
    mesh = meshio.read(path)
    assert len(volumes(mesh)) == count and (volumes(mesh) > 0).all()
    assert np.isclose(volumes(mesh) @ mesh.cell_data.get("fill", [np.ones(int(count))])[0], volume)


def check_matrices(path: Path, mass: float, young: float, poisson: float) -> None:
    """Rigid motion costs nothing, and a uniform strain what the closed form says."""
    stiffness = scipy.io.mmread(path).tocsr()
    masses = scipy.io.mmread(path.with_name(path.stem + "_mass.mtx")).tocsr()
    mesh = meshio.read(path.with_suffix(".node"))
    assert np.isclose(masses.sum(), 3 * mass)
    rigid = np.cross([1, 2, 3], mesh.points) + [3, 1, 2]
    assert np.abs(stiffness @ rigid.ravel()).max() < 1e-9 * stiffness.max()
    stretch = (mesh.points * [1, -poisson, -poisson]).ravel()
    assert np.isclose(stretch @ stiffness @ stretch, young * volumes(mesh).sum())


CHECKS: dict[str, Callable[..., None]] = {
    "series": check_series,
    "tension": check_tension,
    "tets": check_tets,
    "matrices": check_matrices,
}

if __name__ == "__main__":
    CHECKS[sys.argv[1]](Path(sys.argv[2]), *map(float, sys.argv[3:]))
