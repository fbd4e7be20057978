skinbind(1)

# NAME

skinbind - tie a render mesh to solids and shells, cut along their cracks

# SYNOPSIS

*skinbind* [_OPTION_...] [_MODEL_] [_FILE_*.fem*...]

# DESCRIPTION

Reads a scene or a recording from the files given, or from standard input, and gives
each solid and each shell a skin: the surface that is drawn and exported. It is _MODEL_, in any
format that *mesh2tet*(1) reads, or else the surface that the body was made from. UVs,
hard edges, tangents, vertex colours, materials and textures are kept, and normals turn
with the deformation.

The skin has no effect on the simulation, so it can be bound before or after
*femstep*(1), with the same result but for a shell that tears. A body without one is drawn as if bound with the
defaults. Rigid bodies pass through.

# REFINEMENT

A skin bends only where it has vertices, so its long edges are split until none is
longer than the voxel or the element under it. A box of 12 triangles then dents where a
ball sinks in. The shape at rest, the hard edges and all vertex attributes stay as they
are. The model's own vertices come first, in their order; a quad is split into quads if it is
a parallelogram with an even mapping, and otherwise into triangles.

A stiff solid is refined only as far as it would visibly bend under its own weight, or
when hit at 10 m/s. So a block of concrete, glass or wood keeps its triangles, and a
plank gains a few. A material that yields or creeps, such as steel, can dent and is
refined in full. So is a body that *skinbind* meets before *femassemble*(1). A body
with no skin is not refined until it is in a recording.

# CRACKS

For a body marked by *crackmark*(1), the model is cut along the crack patterns' own
surfaces, and each piece is closed with inner faces. Those have their own material,
named *inner*, and their own UVs. The vertices and triangles stay the same through the
whole recording. Long edges are split so that they bend with the body, and quads
become triangles.

Until a crack opens, the two sides move as one and the faces between them are hidden.

A hole in the model gets a lid of the inner material, which shows once its piece has
cracked. A sheet that encloses nothing is cut, but gets no inner faces; so a model made
only of separate patches breaks into hollow pieces.

A skin bound before *crackmark* is stale, and programs that draw refuse it: run
*skinbind* again.

# SHELLS AND CLOTH

A thin shell or a cloth is drawn as one sheet that shows from both sides. Its skin has
the model's own vertices, unless *mesh2shell*(1) refined it: then it has the shell's
faces, with the model's UVs, normals and materials. _MODEL_ may be finer than the shell,
and keeps its distance from it.

A thick shell, made by *mesh2shell --extrude*, is drawn with its outside, its inner wall
and the rims between them. So is a shell that may tear, if it is at least 1/250 as thick
as it is long. Broken edges have the material *inner*.

Bound before *femstep*, the skin of a shell that may tear is cut along every edge that
could open. Bound after it, the skin is cut only where the shell did tear, and is far
smaller: do that before exporting. Either way its vertices and triangles stay the same
through the recording. To find the tears, the recording is copied to *$TMPDIR*.

# OPTIONS

*--method* *barycentric*|*trilinear*|*nearest*
	How a vertex follows the nodes. A shell takes only *barycentric*.

	*barycentric*, the default, interpolates in the tetrahedron that holds it. A
	vertex outside the mesh is carried by the deformation beside it.

	*trilinear* interpolates in its voxel, which is smoother on coarse meshes. It
	needs a body made by the voxel method. A voxel that a crack has split goes by its
	tetrahedra. It is the default for voxels of the model *springs*. On quadratic
	tetrahedra, and on a default mesh that lacks whole cubes, it is *barycentric*.

	*nearest* gives it the displacement of its nearest node times _dmin_/_d_, where _d_
	is its distance to that node and _dmin_ the least such distance among that node's
	vertices. The factor is 1 when they are equal. As most vertices lag behind their
	nodes, this suits only bodies that stay in place.

*--refine* *auto*|*off*|_METRES_
	*auto*, the default, is described above; it does nothing with *--method nearest*.
	*off* keeps the model's own vertices and triangles, unless it has cracks or is a
	shell that was refined. A length splits every edge that is longer.

*--wall* *auto*|*on*|*off*
	Whether to draw both sides of a shell's wall, and its rims.

*--body* _NAME_
	Binds only the bodies of this name.

*--scale* _S_, *--units* _UNIT_, *--up* _AXIS_
	Bring _MODEL_ into the body's rest coordinates, as for *mesh2tet*. A model far
	larger than the body, or clear of it, is an error.

*--inner-material* _NAME_
	The material of the inner faces: a model file, whose main material is taken with
	its textures; one of the model's own materials; or a preset of *femassemble*(1),
	such as *concrete*. The next two options change it further. By default it is a
	duller form of the model's main colour, plaster for a textured model, and glass
	for glass.

*--inner-colour* _R_,_G_,_B_
	The colour of the inner faces, in sRGB from 0 to 1.

*--inner-texture* _FILE_
	A PNG or JPEG image for the inner faces. It should tile.

*--inner-tile* _METRES_
	The width of one repeat of their textures; by default the model's longest side.

*--assets* _DIR_
	Lets the model take files from _DIR_,
	as well as from its own folder. See *mesh2tet*(1).

*-o*, *--output* _FILE_
	Writes _FILE_ instead of standard output. A failure leaves the old file whole.

# EXAMPLES

Simulate a coarse ball, and draw a fine one that is red inside:

```
meshgen sphere --res 96 > fine.obj
meshgen sphere --res 16 | mesh2tet --res 8 | crackmark --voronoi 6 |
    skinbind fine.obj --inner-colour 0.8,0.1,0.1 > ball.fem
```

# EXIT STATUS

0 done, 1 bad input, 2 usage, 3 system failure.

# SEE ALSO

*crackmark*(1), *mesh2tet*(1), *femview*(1), *femexport*(1)
