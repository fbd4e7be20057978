feminfo(1)

# NAME

feminfo - say what a stream holds

# SYNOPSIS

*feminfo* [*--check*] [*--json* | *--list* | *--history*] [*--body* _NAME_] [_FILE_...]

# DESCRIPTION

Reads an asset, a scene or a recording from the files given, or from standard input,
and prints _key value_ lines, totalled over its bodies. Every key is always there.
A recording is described at its last frame. One that is cut short is described at
its last whole frame, with exit status 1.

Every checksum is verified, and every frame is checked against its scene.

# OPTIONS

*--check*
	Also decodes every chunk of every body, and fails on one that is malformed or
	stale. Chunks that this version does not know are checked by checksum alone.

*--list*
	Prints a tab-separated row for each body instead: its name, kind (solid, shell,
	rigid, fixed or surface), size, and the tags of its chunks.

*--history*
	Prints the commands that made the stream instead, without their input and
	output files.

*--json*
	Prints one object, with the keys below, *history*, and *body_list*. A body there
	has its own totals, *name*, *kind* and *parts*, and after *femassemble*(1) also
	*model*, *order* (of a solid), *mass_damping*, *stiffness_damping* and *frequency*.
	The last is the mesh's slowest free vibration, in Hz. Finding it takes seconds at 100000
	tets; far beyond that it is estimated, with no regard to thin appendages. A body with
	named sets lists them as *groups*.

*--body* _NAME_
	Counts only the bodies of this name.

*-o*, *--output* _FILE_
	Writes _FILE_ instead of standard output.

In names and history, *?* stands for a control character or a byte that is not UTF-8.

# KEYS

*bodies*, *rigid_bodies*
	All bodies, and the rigid ones among them.

*nodes*, *tets*, *faces*, *area*, *pieces*
	Faces and their area at rest, in m², are those of shells. Quadratic tets have a node
	on each edge. Fracture adds nodes and connected pieces. A rigid body is one piece.

*volume*, *mass*, *materials*
	Of the material at rest, in m³ and kg. A solid has no mass before
	*femassemble*(1).

*stiffness_error*
	The estimated share by which the mesh of a solid is too stiff, so 0.02 is 2%; of
	several, the worst. See ORDER in *femassemble*(1).

*surface_triangles*, *hull_triangles*, *skin_vertices*, *skin_triangles*
	The sizes of the source model, the collision surface and the render mesh.

*cracks*, *crack_faces*, *crack_cells*, *open_faces*, *torn_length*
	The cracks, the faces they mark, the cells they cut the bodies into, and the
	faces that have opened. A shell has edges in place of those faces, and
	*torn_length* is the length of the open ones at rest, in metres.

*pins*, *forces*, *moves*
	Pinned nodes, forces, and moves or turns.

*bounds*, *rest_bounds*
	The box round the nodes (or the surface, without nodes) as placed, and in rest
	coordinates, written as for a *box:* region.

*frames*, *fps*, *duration*
	The frames stored, which include the one at time 0: *femstep --frames 60* makes
	61. Then their rate, and the time of the last. All are 0 before *femstep*(1).

# EXAMPLES

```
meshgen sphere | mesh2tet --res 8 | femassemble --material steel > ball.fem
feminfo --check ball.fem
feminfo --history ball.fem
```

# EXIT STATUS

0 done, 1 bad input, 2 usage, 3 system failure.

# SEE ALSO

*femprobe*(1), *femview*(1)
