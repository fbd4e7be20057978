mesh2shell(1)

# NAME

mesh2shell - make a thin shell, a cloth or a thick shell of a surface

# SYNOPSIS

*mesh2shell* [_OPTION_...] [_FILE_]

# DESCRIPTION

Reads the model in _FILE_ or on standard input, as *mesh2tet*(1) does, and writes a
body whose elements are the model's own triangles and quads. The surface may be
open or closed, flat or curved, and three or more faces may meet at an edge. It is
the middle of the wall, which reaches half the thickness to each side; or, with
*--extrude*, the outside of a wall that is built inward.

Vertices at the same place are joined. Repeated faces and faces with no area are
dropped, and the rest are wound alike: outward on a closed surface, and otherwise
as most of them are. A quad that is concave, or twisted by more than about 18°,
becomes two triangles. A triangle with a corner above 154° swaps diagonals with its
neighbour, where that makes both better and hardly changes the surface.

A shell bends only at its nodes, so give a coarse model *--refine*.

# THICK SHELLS

*--extrude* gives each node a copy on an inner wall, and closes the rims of an open
surface. The copy moves against the node's normal, in steps, until the wall has
its thickness or the copy is halfway to the surface opposite. No two triangles of
the result cross, so the wall is thinner wherever the model leaves no room, as in
an ear. The thickness that was reached is reported.

Creases are mitred, so a box keeps its thickness into the corners. Where the mesh
is finer than the wall is thick, the normals are first fanned out.

Where the surface already crosses itself, or faces branch from an edge, the walls
of those triangles alone may overlap, and there is a warning. The wall may be thin
next to them. Every node counts as at least 1/100 of the thickness asked for.

# OPTIONS

*--thickness* _T_
	Of the wall, in metres whatever *--scale* and *--units* say. By default 1/200
	of the model's longest side.

*--extrude* *vertex*|*front*
	Makes a thick shell. *vertex* moves one vertex at a time; one that collides
	moves back, halves its step and tries again. *front* moves all at once; the
	vertices of colliding triangles move back, and halve their next steps. *front*
	is faster, and *vertex* gets a little further into tight places.

*--steps* _K_
	The number of steps, 5 by default. More give a smoother inner wall where there
	is little room. A vertex that has halved its step may take _K_ more.

*--refine* _N_
	Cuts every face into four, _N_ times over, and keeps the shape. A shell has
	at most 4,000,000 faces.

*--triangles*
	Cuts every quad into two triangles.

*--name* _NAME_
	By default the file's name.

*--scale* _S_
	Multiplies the size.

*--units* *m*|*cm*|*mm*|*um*|*km*|*in*|*ft*
	What the model's lengths mean, unless the file states another unit than the metre.

*--up* *y*|*z*
	The model's up axis, unless the file states another than Y.

*--size* _METRES_, *--node* _NAME_, *--split*
	As in *mesh2tet*(1).

*--assets* _DIR_
	Lets the model take files from _DIR_,
	as well as from its own folder. See *mesh2tet*(1).

*-o*, *--output* _FILE_
	Writes _FILE_, and not standard output.

*-h*, *--help*, *--version*
	Show a summary, or the version.

# EXAMPLES

A sheet, a hollow box of 384 quads, and a chocolate bunny:

```
meshgen sheet | mesh2shell --thickness 0.002 > sheet.fem
meshgen box --quads | mesh2shell --thickness 0.01 --refine 3 > box.fem
meshgen bunny --triangles 3000 | mesh2shell --thickness 0.005 --extrude front > bunny.fem
```

# EXIT STATUS

0 done, 1 bad input, 2 usage, 3 system failure, 4 the finished wall crosses itself.

# SEE ALSO

*mesh2tet*(1), *femassemble*(1), *femplace*(1), *femstep*(1)
