femexport(1)

# NAME

femexport - write a recording for Blender, a game engine, ParaView or Matlab

# SYNOPSIS

*femexport* [_OPTION_...] [_FILE_...] [*-o* _OUT_._EXTENSION_]

# DESCRIPTION

Converts the stream in the files given, or on standard input. A recording gives
an animation. A stream with no frames gives its bodies at rest, as they are
placed. Units are metres and Y is up.

On standard error it reports the size and the largest position error: how far
any exported vertex, at any exported frame, lies from the recorded one. That is
measured at every vertex and frame. For GLB it includes a few millionths of the
scene's size for the player's own single-precision arithmetic.

The files of one export appear together or not at all. Those beside _OUT_ start
with its name. A pipe takes only the main file, with no textures except in GLB.

An unbroken body is exported as its unbroken surface. The inner faces of a crack,
which have a material of their own, appear when it opens, so nothing shows
early even through glass. See *CRACKS*.

Copies of one model share their vertices in glb, and in usda if they are rigid. All
bodies share equal images.

# FORMATS

*glb*
	Binary glTF 2.0, with materials, textures and one animation. A rigid body is
	an animated node. Any other has rigid pieces, bones or morph targets: see
	*MODES*. A body that starts late is scaled to nothing until then.

*pc2*, *mdd*
	A point cache, and in _OUT_.obj the mesh that it moves: all bodies as one
	object, at the first frame. Import that without splitting it or merging
	vertices. A body that starts late is drawn together into a point until then.
	With *--every* _N_, a PC2 states _N_ frames to the sample.

*obj*
	With _OUT_.mtl and the textures. Each body is an object, and each piece a
	group, such as *g bunny_piece3*. Vertices are shared across UV seams but not
	across open cracks, so every piece is a closed surface by its indices alone. A
	recording gives _OUT_\_0000.obj and so on, numbered by frame; *--frame* gives
	_OUT_.obj.

*ply*
	Binary, with positions in double precision, normals and UVs. Each face has
	the properties *body*, *piece* and *material*. Sequences are named as for obj.

*usda*
	Text USD, with UsdPreviewSurface materials and the textures. A rigid body or piece
	has a sampled transform, and any other body sampled points and normals: see
	*MODES*. Time code 0 is the first exported frame. Rigid debris takes about three
	times the bytes of its glb, and a little more for a dense model.

*vat*
	Vertex animation textures. _OUT_.vat is JSON, with the *mode*, the sizes, the
	frame rate, the bounds and the names of four files: a still mesh (GLB), two
	images (EXR), and a GLSL vertex shader that plays them. The mesh's second UV
	set is the vertex's texel at the first frame, and each later frame lies
	*rows_per_frame* rows further down. A side is at most 16,384 texels.

	In a *soft* one a texel is a vertex, with its position (32 bits) and its normal
	(16 bits). In a *rigid* one a texel is a piece, or those of its faces that
	appear together. One image has its position, with an alpha of 1 while it shows.
	The other has its rotation since the first frame, as a quaternion x, y, z, w.

*pvd*, *vtu*
	The elements, for ParaView: _OUT_\_0000.vtu and so on, which _OUT_.pvd lists
	by time; or with *--frame*, a single _OUT_.vtu. Points are at their current
	positions and carry *displacement* (m) and *velocity* (m/s). Cells carry
	*stress* (Cauchy, Pa: xx, yy, zz, xy, yz, xz), *von_mises*, *plastic_strain*,
	*von_mises_peak* (a quadratic tet has its mean in the others, and here its greatest),
	*piece*, *body* and *fill*, the share of the tet that is material. A shell is
	its faces, and a rigid body the triangles of its collision surface.
	*has_stress* is 0 where the stress is unknown: in a rigid body, and in a fragment that
	moved as one.

*node*, *msh*
	The tets of all solids at one frame, by default the first: TetGen's
	_OUT_.node with _OUT_.ele, or Gmsh's text format 2.2. Numbers start at 1, and
	a tet's region is its body. Both keep *fill*: msh as element data, and _OUT_.ele
	as comments at its end, *# fill* _TET_ _SHARE_, for the tets that are not full.
	Quadratic tets have ten nodes; in an .ele, only if all the solids have.

*mtx*
	Matrix Market: the stiffness K in _OUT_.mtx and the lumped mass M in
	_OUT_\_mass.mtx, of the unbroken solids at rest, with no pins applied. Rows
	3n-2, 3n-1 and 3n are x, y and z of node n in the node and msh files. For the node
	of a quadratic tet's edge, the unknown is a Bezier control point: twice the
	displacement there, less the mean of those at the ends.

*inp*
	A CalculiX deck of the static problem that *femstep --static* solves: the solids and
	shells where they are placed, with their materials, pins, grips, forces, pressures and
	weight. Run it with *ccx* _OUT_. Nodes are numbered as in the node file, and
	_OUT_.dat lists their displacements. Gravity is the recording's, or for a scene
	9.81 m/s² downward. Any model but *linear* makes the step geometrically nonlinear.

	A quadratic tet that the surface cuts becomes an element of the same stiffness, tied by
	equations to the grid. So the deck checks our solution on our mesh; for a check of the
	mesh too, start from *mesh2tet --method tetgen* or a Gmsh file. Contact, glue and joints
	are left out. A note tells of those, and of a law or a load that CalculiX has only
	approximately.

# WHAT SURVIVES

```
                       glb, vat   usda            obj, pc2, mdd     ply
base colour, its map   yes        yes             yes (1)           the map
metallic, roughness    yes        yes             Pm, Pr (1)        -
normal map             yes        yes             norm, map_Bump    -
occlusion map          yes        yes             -                 -
emission               yes        yes             Ke (1)            -
mask, blend            yes        yes             d, map_d          -
transmission, index    yes        as opacity, ior Tf, Ni; no map    -
unlit                  yes        as emission     illum 0           -
clear coat             yes        no normal map   Pc, Pcr; no maps  -
specular colour        yes        -               Ks                -
other extensions       yes        -               -                 -
double-sidedness       yes        for each mesh   -                 -
wrapping               yes        yes             repeat, clamp     -
filters                yes        -               -                 -
texture transforms     yes        yes             (2)               (2)
UV sets                four (3)   four            one (2)           one (2)
vertex colours         yes        displayColor    for each point    yes
tangents               yes        -               -                 -
material names         yes        yes             yes               numbers
node names             glb: nodes subsets         obj: groups       -
```

. Factors are multiplied into the images, and packed channels are split.
. The UVs are those at which the colour texture is sampled. In an MTL another map
  may have its own offset and scale, if the colour texture has no transform.
. In the mesh of a vat, the second and later sets move up by one.

In a GLB, each named node of the model is a node under the body's. Once rigid pieces
have parted, each piece is one mesh, and lists its nodes in the custom property
*parts*. In USD they are subsets of the family *part*. In an OBJ, if there are several,
each is a second group name: *g helmet_piece0 lenses*.

For usda and obj, a note lists the maps, extensions and samplers that were left out.
In USD, vertex colours do not tint a texture. Images keep their bytes wherever a
format can take them as they are.

# FILES BESIDE THE OUTPUT

An export of several files lists them, with their hashes, in a hidden file beside
them: _.drop.femexport_ for _drop.obj_. Apart from the file that *-o* names, an export
replaces only files that are listed there and unchanged, or that already hold the
same bytes. If any other is in its way, it names that file and writes nothing.

A sequence replaces the whole of an earlier one with the same name and format: the
listed frames that it does not write are removed, unless they have been changed or
made read-only. To export a recording in parts, give each part its own name.

# MODES

*pieces*
	The body is a node, with a child for each piece, such as *wall_piece3*, which
	turns about its own centre. The numbers are those of an OBJ of the last frame.
	The body's node carries the motion until the first piece leaves. Any
	deformation is left out. This suits debris, and is far the smallest.

*bones*
	Each piece gets one bone, and more until every vertex stays within the
	tolerance. A vertex has at most 4 weights. This suits engines best. The
	normals of a soft body are only those that its bones give it. Once it has
	begun to break, seams that open later can be twice the tolerance apart.

	A body that plays a clip is bound in its first frame's pose, and any other at rest.
	An obstacle that plays one starts from its model's own bones.

	The node _BODY_\_bones carries the body's travel, and the mesh is under a node
	that follows its bounds, so that engines do not cull it. The Khronos validator
	warns of that nesting, which changes nothing that is drawn.

*morph*
	The node carries the rigid motion, and at most 256 targets the rest, with
	normals to about 2 degrees. Weights lie between 0 and 1, and only all the
	targets together make a shape. The last, *bounds000*, stays at 0 and only
	keeps engines from culling the mesh. Cracks stay shut until they open.
	Memory and size are 24 bytes for each vertex of each target.

*auto*
	For each body: pieces if they meet the tolerance, else bones if they meet it
	with bones to spare, else morph targets if they meet it, else whichever of
	those two is nearer.

A body that misses its tolerance is still exported, with a note.

In usda and vat, *bones* and *morph* both mean every vertex at every frame. With
*auto*, a vat is rigid if something has broken and all bodies meet the tolerance as
pieces.

# CRACKS

Faces that are never exposed are left out, and seams that never open are welded.
Between two frames, the faces of the later one show, since its pieces are parting.

With pieces or bones, one closed mesh, _BODY_\_unbroken, stands in for the body until
its first crack opens. What does not show is invisible in usda, and scaled to nothing
in glb. So go to a frame after the break to select a piece.

Faces that appear later, say at frame 12, are a mesh whose name ends in *cracks12*. In
a rigid piece of a glb they are part of its one mesh, and the shape key
*closed_until_012* hides them. Another, *remeshed_at_012*, follows the points that
the tearing of a shell moves.

In pc2, mdd and vat, inner faces are drawn together into a point until they show. In
obj and ply each frame has just the faces that show, so its vertices differ from
those of a frame with other cracks.

*--all-faces* turns this off. Every cell is then a closed surface from the start,
with the same vertices and faces at every frame. Use it for an OBJ sequence that
must keep its topology, or to take the cells to another simulator.

# RETIMING

*--fps* and *--speed* resample the frames that *--frames* chooses, from the first on.
Between two recorded frames each piece turns at a steady rate about its centre, and
only its deformation is blended, so it keeps its size. More than half a turn in a
frame is followed too, if its spin is steady. The centre moves in a straight line:
for slow motion of an impact, record more frames with *femstep --fps*.

A retimed sequence is numbered from 0, and the reported error is from the
interpolated frames. The formats of elements cannot be retimed.

# OPTIONS

*-o*, *--output* _OUT_._EXTENSION_
	Where to write. The extension chooses the format.

*--format* _EXTENSION_
	The format, whatever _OUT_ ends in. Standard output takes glb by default.

*--frame* _N_|last
	Only this frame. Frame 0 is the state at time 0.

*--frames* _FIRST_,_LAST_
	Only these frames, both included. _LAST_ may be *last*.

*--every* _N_
	Only one in _N_ of them. The animation keeps its speed.

*--fps* _RATE_
	Frames a second in the export, by default the recording's. The animation keeps
	its speed. Not with *--every*.

*--speed* _FACTOR_
	Plays this many times as fast, at the same frame rate: 0.1 is slow motion, with
	ten times the frames.

*--body* _NAME_
	Only the bodies of this name. May be repeated.

*--origin* _X_,_Y_,_Z_
	Moves this point to 0,0,0. Most formats hold single precision, which resolves
	only 0.1 mm at a kilometre.

*--mode* auto|pieces|bones|morph
	See *MODES*.

*--tolerance* _METRES_
	The position error allowed in glb, usda and vat. The default is 0.1% of the
	diagonal of each body's bounds.

*--bones* _N_
	The most bones in a mesh, 256 by default, though every piece has at least one.

*--all-faces*
	Keeps inner faces before their crack opens: see *CRACKS*.

*--trim*
	With *--all-faces*, still leaves out the cracks that are shut at the last
	exported frame, except in obj and ply. After *crackmark --anywhere* that is
	most of them.

*--quads*
	In obj, usda and the mesh of a cache, keeps the model's quads.

*--salvage*
	Exports the whole frames of a recording that is cut short or damaged. Without
	it that is an error, and nothing is written.

# CHECKED IN

*make test-interop* checks these, with a shattering textured body:

- glb in each mode: the Khronos validator, Blender 3.4, and three.js r188 in Chromium
- pc2, mdd, obj, ply: Blender 3.4
- vat: its mesh and images in Blender 3.4; its shaders are only compiled, by glslang
- usda: OpenUSD 25.11
- pvd: ParaView 5.11
- vtu, msh, node: meshio 7.0
- mtx: SciPy 1.10
- inp: CalculiX 2.20

Nothing has been checked in Unity, Unreal or Godot, nor rendered from USD.

# ENVIRONMENT

*TMPDIR*
	Where glb, pc2, mdd, usda and vat keep the frames meanwhile, at 18 bytes for
	each vertex and frame, so that memory does not grow with the recording.

# EXIT STATUS

0 done; 1 bad input, or no such frame or body; 2 usage; 3 a file could not be
written.

# EXAMPLE

```
meshgen bunny | mesh2tet --res 12 | femassemble --material jelly |
    femplace --translate 0,0.3,0 | femstep --floor 0 --frames 60 > drop.fem
femexport drop.fem -o drop.glb
femexport drop.fem --fps 24 --speed 0.5 -o slow.usda
femexport drop.fem -o drop.pvd
femexport drop.fem --frame last -o end.obj
```

# SEE ALSO

*femstep*(1), *skinbind*(1), *femview*(1)
