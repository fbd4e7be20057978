mesh2tet(1)

# NAME

mesh2tet - fill a model with tetrahedra

# SYNOPSIS

*mesh2tet* [_OPTION_...] [_FILE_]

# DESCRIPTION

Reads a model from _FILE_ or standard input, and writes a solid body: its
tetrahedra, the model's own surface with materials and textures, and a simplified
surface for collisions. What it finds and mends is noted on standard error.

A file may be in any format that Assimp reads. On standard input it may be OBJ,
STL, PLY, OFF, glTF, FBX, Collada or 3MF. Every mesh of the file goes into the one body.
A material that is named but not defined, and whose name ends in -_RRGGBB_, gets
that colour.

A file of tetrahedra is taken as the tetrahedra themselves: see *FILES OF
TETRAHEDRA*.

# OPTIONS

*--method* *voxel*|*tetgen*
	See *METHODS*. The default is *voxel*.

*--res* _N_
	Cells along the longest side of the model. For *tetgen*, a cell holds five
	tets on average.

*--tets* _N_
	Comes within 15% of _N_ tets, or says that it cannot: that may happen below a
	few hundred, and with *tetgen* on a plate one tet thick.
	Where the count of a boxy model jumps past _N_, the voxel grid is shifted by
	half a cell, with a note. With neither option, see *THE DEFAULT SIZE*.

*--name* _NAME_
	By default the file's name, or else the name of the first object in an OBJ.

*--scale* _S_
	Multiplies the model's size.

*--units* *m*|*cm*|*mm*|*um*|*km*|*in*|*ft*
	What the file's numbers mean, unless it says so itself: see *MODEL FILES*.
	Without this or *--scale*, a model over 20 m or under 1 mm gets a note.

*--up* *y*|*z*
	The file's up axis. With *z*, the point (x, y, z) goes to (x, z, -y).

*--size* _METRES_
	Scales the whole model so that its longest side has this length.

*--node* _NAME_
	Takes only this node of the file, with those below it, or this object of an OBJ file.
	It may be a list with commas, and have the wildcards of a shell.

*--split*
	Makes a body of each node, named after it, where it lies in the model. A second node of
	the same name is _NAME_.2. A file with only one is split into its loose parts.

*--assets* _DIR_
	A further folder that the model may take files from.

*-o*, *--output* _FILE_
	Writes _FILE_, and not standard output.

*-h*, *--help*, *--version*
	Show a summary, or the version.

# THE DEFAULT SIZE

The default mesh is made for quadratic tets (see *femassemble*(1)). A bulky body gets
about 1500, which run in real time, and a slender one 32 cells along it. With *voxel*:

- A thin wall gets cells no wider than 12 times its thickness, and finer ones if it is
  curved, up to about 12000 tets.
- In a thin body, or one that is mostly of planar facets, tets are bisected at holes and
  fillets until they are 0.6 of the radius, and where thin walls meet. That stops short
  of 30000 tets.
- Tets that hold no material are left out.

For linear tets, springs, or a mesh of whole cubes, give *--res* or *--tets*.

# MODEL FILES

A model reads textures, material files and buffers only under its own folder (the
working folder, for standard input) and under *--assets*, with links resolved. A
texture or material file elsewhere is left out with a note; a buffer elsewhere is an
error. A path from the author's machine is sought by ever shorter tails in those
folders.

A glTF comes in as its default scene stands with no animation playing: skinned, with
its default morph weights and its GPU instances. With Draco compression those three
are ignored, with a note. A file that requires an unsupported extension is refused,
unless that extension only changes materials or lighting. The body keeps the clips of a glTF,
an FBX or another animated file, for *femplace --follow*.

FBX, Collada and 3MF state their unit and up axis (3MF is always Z up), and come in
as metres with Y up. *--units* then applies only if the file says metres, and *--up*
only if it says Y; otherwise a note says so. *--scale* always applies. AMF states only
its unit, by default the millimetre.

# MATERIALS

Materials are kept in the terms of glTF 2. Whatever cannot be kept gets a note.
*femexport*(1) lists what each output format then holds.

glTF
	All of the core material, samplers, texture transforms, tangents, one set of
	vertex colours, four UV sets, and the names of the nodes that have meshes.
	Material extensions pass through with their textures. Specular-glossiness is also
	converted to metallic-roughness. Only the default of several variants is kept,
	and no WebP or KTX2 image. Faces without normals are flat.

OBJ and MTL
	*Kd*, *Ks*, *Ke*, *Ns*, *d*, *Tr*, *Pr*, *Pm*, *Pc* and *Pcr*; the maps *map_Kd*,
	*map_Ks*, *map_Ke*, *map_Ns*, *map_d*, *map_Pr*, *map_Pm*, *norm* and *bump*; and their
	options *-o*, *-s*, *-clamp* and *-bm*. In a material with *Pr*, *Tf* and *Ni* make
	glass. Several objects keep their names, and so do groups where there is no object.

PLY and OFF
	Colours of vertices or faces. In PLY, the textures that *comment TextureFile* names,
	with *texnumber* to choose among several.

FBX, Collada and others
	The same colours and maps, occlusion maps, sidedness, UV sets, tangents and node
	names. Vertex colours are kept where there is no colour texture.

A material is double-sided unless its file makes it single-sided, as glTF and Collada
do by default.

In all but glTF, a texture replaces its colour, and vertex colours are sRGB; an
OBJ may have them too. A specular colour of 0.5 is that of an ordinary non-metal. An
opacity map with only clear and solid pixels becomes a mask. A height map becomes a
normal map, in which white stands 1% of the image's width above black. Images other
than PNG and JPEG become PNG.

A model with no material takes the look of its preset: see *femassemble*(1).

# FILES OF TETRAHEDRA

TetGen _.node_
	With its _.ele_ beside it. The only kind that cannot come on standard input.

Gmsh _.msh_
	Versions 1, 2 and 4, as text or binary, parametric or not.

VTK _.vtk_, _.vtu_, _.vtp_
	An unstructured grid or polygons, as text or binary, compressed with zlib or
	not. The pieces of a _.vtu_ are joined at the points that they share. A file
	that would unpack to over 32 numbers for each of its bytes is refused.

Medit _.mesh_
	As text.

Vega _.veg_
	Of type TET, with *\*INCLUDE*.

Abaqus or CalculiX _.inp_
	C3D4, C3D10 and their variants, with *\*INCLUDE*. Each instance places a copy
	of its part. Keywords that generate or move nodes, such as *\*NGEN* and
	*\*SYSTEM*, are refused.

Nodes keep their order. Tets that are inside out are turned; flat or repeated tets
and unused nodes are dropped; tets of ten nodes stay quadratic, with their curved
edges, and those of a higher order keep their corners. Tets that
fold over a neighbour are kept, with a note. Other solid elements are refused.
Materials and loads are not read, but the *fill* that *femexport*(1) writes is.

Named sets become regions, *group:*_NAME_, for *femassemble*(1), *femplace*(1) and *femprobe*(1).
*feminfo --json* lists them. *mesh2shell*(1) keeps those of a file of faces.

- Gmsh's are its physical groups, and Medit's its references. One that has only a number is
  called *volume3*, *surface3*, *curve3* or *point3*. The number alone means the surface if
  there is one, but the volume for a material.
- Abaqus's are its *\*NSET*, *\*ELSET* and *\*SURFACE*. A set of nodes includes the tets and
  the outer faces and edges between them. A part's set covers all its instances, and
  _INSTANCE_._NAME_ one of them. Sets of one name, in either case, are joined.

Separate nodes at one place stay separate, as on the two sides of a crack. A note
says if the body is in pieces: volumes that should hold together must share nodes.

A file that holds only faces is a model like any other. The other tools that take a
model take all these files too, by their surface. An _.ele_ or included file must lie
under the model's folder, or under *--assets* _DIR_.

# METHODS

*voxel*
	Covers the model with cubes of five tets each. The grid starts at the lowest
	corner of the model's bounds, and ignores an overhang under 1e-4 of a cell. Each
	tet is weighted by how much of it is material, so volume and centre of mass are
	the model's at any resolution. No tet counts for less than 1% (less only if the
	whole model is far thinner than a cell). Quadratic tets are given the exact
	moments of their material instead.

	Separate parts get separate cubes, however close they lie. Two limbs of one part
	stay apart across a gap of over a third of a cell, unless both run within one
	layer of cells from where they join.

*tetgen*
	Runs *tetgen*(1), for tets that follow the surface. It gets a repaired surface,
	simplified to the size of the tets. If it rejects that, other repairs are tried;
	if it runs away, it is stopped. Its files are kept under *TMPDIR* while it runs.

# REPAIRS

Vertices are welded, gaps up to a thousandth of the model's size stitched, repeated
triangles dropped, flipped ones turned and holes closed. Shells that overlap or
touch are joined. A shell wholly inside another is a cavity, whichever way it faces.
A model in loose patches is taken to be what they enclose; if their gaps are too
wide to stitch, nearly all must face the same way. Fins and sheets are drawn and
move with the body, but have no mass and no contact; a model that is only sheets is
refused.

The collision surface is always closed. It lies on the model, its edges are about
1.8 cells long (half that in a default mesh), and it keeps sharp edges. It has more triangles where that saves the
outline or a thin wall, but about 6000 at most. It can cross itself at gaps and walls
that are far narrower than a cell.

# LIMITS

20 million triangles in, 20 million tets out, and *--res* up to 10000.

# EXAMPLES

A bunny at two resolutions, and a part drawn in millimetres with Z up:

```
meshgen bunny -o bunny.obj
mesh2tet --res 24 bunny.obj | feminfo
mesh2tet --method tetgen --tets 5000 bunny.obj | feminfo
meshgen box --size 200,50,20 | mesh2tet --units mm --up z > part.fem
```

# EXIT STATUS

0 done, 1 bad input, 2 usage, 3 system failure (also when TetGen is missing or
runs away).

# SEE ALSO

*meshgen*(1), *femassemble*(1), *skinbind*(1), *mesh2rigid*(1)
