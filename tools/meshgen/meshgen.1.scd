meshgen(1)

# NAME

meshgen - write a sample surface as OBJ

# SYNOPSIS

*meshgen* [_OPTION_...] _SHAPE_

# DESCRIPTION

Writes a shape with normals and texture coordinates, in metres, with Y up. All
are manifold, and all but the sheet, tube, ess, roof and vase are closed.

*box*
	The unit cube, centred on the origin.

*sphere*
	Of radius 0.5, centred on the origin.

*cylinder*
	Of radius 0.5 and height 1, along y, centred on the origin.

*tube*
	That cylinder without its ends.

*ess*
	A ribbon bent into an S that is 1 high and 0.5 deep, centred on the origin.

*roof*
	The Scordelis-Lo roof: 80 degrees of a cylinder of radius 0.5 and length 1,
	along z, with its straight edges on y = 0.

*sheet*
	A unit square of quads in the plane y = 0, centred on the origin, facing up.

*airfoil*
	A straight wing. Its chord runs from the leading edge at x = 0 to x = 1, and
	its span from z = 0 to 2.

*arch*
	Half a ring of outer radius 0.5 about the z axis, 0.2 deep, standing on y = 0.

*pot*
	A hollow vase, 0.3 high, standing on y = 0.

*vase*
	The outside of that pot alone, open at the mouth, for *mesh2shell*(1).

*bowl*
	Of radius 0.5, with a thick wall and a flat foot on y = 0.

*bunny*
	From its tail at x = -0.15 to its nose at 0.15, sitting on y = 0. The names of
	its materials carry their colours, so it needs no other file.

*figure*
	A mannequin 1.75 tall, which faces +x and stands on y = 0.

# OPTIONS

An option that the shape does not have is an error.

*--size* _X_,_Y_,_Z_
	Stretches the shape about the origin until its bounds have these sides. One
	number sets the longest side and keeps the proportions. A sheet ignores _Y_.

*--radius* _R_
	Of a sphere, cylinder, tube, roof, arch, pot, vase or bowl; half the height of an
	ess. Height and thickness grow with it unless they are given.

*--height* _H_
	Of a cylinder, tube, pot, vase or bowl.

*--thickness* _T_
	Of the wall of an arch, pot or bowl.

*--naca* _DIGITS_
	The airfoil's NACA four-digit section; by default 2412.

*--res* _N_
	Divisions along a side of a box (1) or a sheet (16), along an arch (48), or all
	round a sphere (96) or any other shape (about 64). At most 1000. The bunny and the
	figure take *--triangles* instead.

*--triangles* _N_
	About how many the bunny (20000) or the figure (3000) has, from 500 to 1000000.

*--rigged*
	Writes the bunny or the figure as glTF, with a skeleton and clips. The bunny has *hop*. The
	figure has *run*, and *breathe*, which is a morph target. All stay on the spot.

*--quads*
	Keeps quads whole. Otherwise only the sheet has them.

*-o*, *--output* _FILE_
	Writes _FILE_, and not standard output.

*-h*, *--help*, *--version*
	Show a summary, or the version.

# EXAMPLES

A beam, and a finer bunny that is one metre long:

```
meshgen box --size 1,0.2,0.2 | mesh2tet --res 20 > beam.fem
meshgen bunny --size 1 --triangles 40000 -o bunny.obj
```

# EXIT STATUS

0 done, 2 usage, 3 system failure.

# SEE ALSO

*mesh2tet*(1), *mesh2rigid*(1), *skinbind*(1)
