mesh2rigid(1)

# NAME

mesh2rigid - make a rigid body or an obstacle

# SYNOPSIS

*mesh2rigid* [_OPTION_...] [_FILE_]

# DESCRIPTION

Writes a rigid body: a sphere, a box, or the model in _FILE_ or on standard input.
It is ready for *femplace*(1) and *femstep*(1).

A model is read and repaired as in *mesh2tet*(1). Volume, centre of mass and
inertia are exact for a closed mesh, concave or hollow too. Where shells overlap
they are those of the union, sampled on a fine grid. The model collides by a copy
that is simplified by at most 0.2% of its diagonal; a sphere or a box, by its exact
shape.

# OPTIONS

*--sphere* _R_
	A ball of this radius, centred on the origin.

*--box* _X_,_Y_,_Z_
	A box with these sides, centred on the origin.

*--density* _RHO_
	In kg/m³; by default 1000.

*--mass* _KG_
	The whole mass, in place of *--density*.

*--fixed*
	An obstacle: nothing pushes it, though it follows *femplace --move*. It may be
	an open surface, such as a terrain or a funnel, and its holes then stay open.

*--animation* _CLIP_
	An obstacle that plays this clip of the model, by its name or its number from 0. Its
	nodes, skin and morph targets move its surface, and friction goes by how that moves. A clip
	that leads back to its start repeats, and any other holds its last pose. *femplace*(1) can
	move it as well. It is drawn at rest until it has been through *femstep*(1).

*--name* _NAME_
	By default the file's name, or *sphere* or *box*.

*--scale* _S_
	Multiplies the size.

*--units* *m*|*cm*|*mm*|*um*|*km*|*in*|*ft*
	What the lengths mean, unless the file states another unit than the metre.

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

A ball that drops into a fixed bowl:

```
{
    meshgen bowl | mesh2rigid --fixed
    mesh2rigid --sphere 0.05 --mass 1 | femplace --translate 0.3,0.4,0
} | femstep --frames 30 > bowl.fem
```

A figure that runs on the spot:

```
meshgen figure --rigged | mesh2rigid --animation run | femstep --frames 42 > run.fem
```

# EXIT STATUS

0 done, 1 bad input, 2 usage, 3 system failure.

# SEE ALSO

*mesh2tet*(1), *femplace*(1), *femstep*(1)
