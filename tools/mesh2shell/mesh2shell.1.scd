mesh2shell(1)

# NAME

mesh2shell - make a shell or a cloth of a surface

# SYNOPSIS

*mesh2shell* [_OPTION_...] [_FILE_]

# DESCRIPTION

Reads the model in _FILE_ or on standard input, as *mesh2tet*(1) does, and writes a
body whose elements are the model's own triangles and quads. The surface may be
open or closed, flat or curved, and three or more faces may meet at an edge. It is
the middle of the wall, which reaches half the thickness to each side.

Vertices at the same place are joined. Repeated faces and faces with no area are
dropped, and the rest are wound alike: outward on a closed surface, and otherwise
as most of them are. A quad that is concave, or twisted by more than about 18°,
becomes two triangles.

A shell bends only at its nodes, so give a coarse model *--refine*.

# OPTIONS

*--thickness* _T_
	Of the wall, in metres whatever *--scale* and *--units* say. By default 1/200
	of the model's longest side.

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
	What the model's lengths mean.

*--up* *y*|*z*
	The model's up axis.

*-o*, *--output* _FILE_
	Writes _FILE_, and not standard output.

*-h*, *--help*, *--version*
	Show a summary, or the version.

# EXAMPLES

A sheet, and a hollow box of 384 quads:

```
meshgen sheet | mesh2shell --thickness 0.002 > sheet.fem
meshgen box --quads | mesh2shell --thickness 0.01 --refine 3 > box.fem
```

# EXIT STATUS

0 done, 1 bad input, 2 usage, 3 system failure.

# SEE ALSO

*mesh2tet*(1), *femassemble*(1), *femplace*(1), *femstep*(1)
