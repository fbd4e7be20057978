femwarp(1)

# NAME

femwarp - change a shape with geometric deformers

# SYNOPSIS

*femwarp* [_OPTION_...] [_MODEL_ | _FILE.fem_...]

# DESCRIPTION

Reads a model, as *mesh2tet*(1) does, or a stream; twists, bends or pulls it with no
physics; and writes a stream. Deformers apply in the order given, each to the
result of the last. Normals follow the deformation. Only vertices move, so a model
needs enough of them to bend.

By default it changes the rest shape, in the body's own coordinates. A model
becomes a bare surface, which *femview*(1), *femexport*(1), *mesh2tet*(1), *mesh2shell*(1)
and *mesh2rigid*(1) all take. A solid or shell keeps its elements, skin and placement.
Its material and stiffness, a solid's cracks and a rigid body's mass would be stale:
they are dropped, with a note that names the tools to run again. Clips are dropped too,
and a body that follows one is refused.

With *--frames* it writes a recording in which the same warp grows from nothing.

Given a recording, it warps every frame. The deformers then stand in the world, and
bodies change shape as they pass through them.

A warp that inverts tets is refused, with their number. One that turns part of a
bare surface inside out gets a warning.

# DEFORMERS

Each value may end in *@*_REGION_, a region as in *femplace*(1). The deformer then acts
in full inside the region, and fades out smoothly round it.

*--twist* _AXIS_,_RATE_[,_FROM_,_TO_]
	Turns each point about the axis *x*, *y* or *z*, through the origin and
	right-handed, by _RATE_ degrees for each metre along it. With _FROM_ and _TO_ only
	that stretch of the axis deforms, and the rest follows rigidly. The part at
	the origin stays still.

*--bend* _AXIS_,[_SIDE_,]_RATE_[,_FROM_,_TO_]
	Curls the axis towards the axis _SIDE_, by _RATE_ degrees for each metre. The
	axis keeps its length. By default y bends towards x, and the others towards y.

*--taper* _AXIS_,_RATE_[,_FROM_,_TO_]
	Scales each section by 1 + _RATE_ times its metres along the axis, down to 0.

*--lattice* _FILE_
	Free-form deformation; see LATTICES.

*--drag* _x_,_y_,_z_,_X_,_Y_,_Z_
	Takes the point _x_,_y_,_z_ to _X_,_Y_,_Z_ by the least change of a lattice. Drags
	that follow each other are solved together; one that goes nowhere holds its
	point. They change the *--lattice* just before them, and name points as they
	are before it. Otherwise, or if a drag has a region, it starts a B-spline
	lattice that fits the model, with 7 points along the longest side. Targets
	that cannot all be reached are met in the least-squares sense, with a note.

*--drags* _FILE_
	The same for each line of six numbers in _FILE_, a table as in *femtable*(1).
	A header may name the columns *x y z X Y Z*, in any order and among others.

*--wire* _FILE_
	Curves that pull what is near them; see WIRES. Files that follow each other
	and have no region blend, as the wires of one file do.

*--falloff* _METRES_
	How far outside its region the deformer before this option ends. By default
	1/5 of the longest side. With *near:*_x_,_y_,_z_ it is the radius of a soft
	selection round that point.

# OPTIONS

*--new-lattice* _SHAPE_[,_AXIS_][,_I_,_J_,_K_][*@*_REGION_]
	Writes the text of a lattice that fits the input, and no stream. _SHAPE_ is *box*,
	*cylinder*, *sphere* or *free*; the round ones stand on _AXIS_, by default *y*. The
	counts of points are from 2 to 32. With a region, the lattice is local and
	fills the region's bounds.

*--save-lattice* _FILE_
	Also writes the last lattice, as the drags have left it.

*--show*
	Adds the lattices and wires as a body named "guide", for *femview*(1).

*--frames* _N_, *--fps* _N_
	The effect grows steadily until frame _N_, also in a recording. A new
	recording has 60 frames a second by default.

*--body* _NAME_
	Warps only the bodies of this name.

*--threads* _N_
	By default one for each core, within a container's CPU quota. The result does
	not depend on it.

*--name* _NAME_, *--scale* _S_, *--units* _UNIT_, *--up* *y*|*z*
	For a model, as in *mesh2tet*(1). They apply before the deformers.

*--size* _METRES_, *--node* _NAME_
	As in *mesh2tet*(1).

*--assets* _DIR_
	Lets the model or a *mesh:* region take files from _DIR_,
	as well as from its own folder. See *mesh2tet*(1).

*-o*, *--output* _FILE_
	Writes _FILE_, and not standard output.

*-h*, *--help*, *--version*
	Show a summary, or the version.

# LATTICES

A lattice file has settings and then points, one to a line. Blank lines, commas and
comments after # are ignored, here and in the other files.

*points* _I_ _J_ _K_
	How many there are along each of its axes.

*box* _x0_ _y0_ _z0_ _x1_ _y1_ _z1_
	At rest the points fill this box evenly.

*cylinder* _AXIS_ _x_ _y_ _z_ _RADIUS_ _LENGTH_, *sphere* _AXIS_ _x_ _y_ _z_ _RADIUS_
	Or they fill this shape about its centre: i runs out from the middle, j round
	the axis and k along it.

*rest*
	Or they are listed after this line, in any shape that does not fold over
	itself. *closed* *i*|*j*|*k*, before it, joins an axis into a ring.

*moved*
	The points follow as _x_ _y_ _z_, with i running fastest and then j. Without them
	nothing is moved. Points that lie together at rest move together, by the mean
	of those that were moved.

*basis* *bernstein*|*bspline*
	With *bernstein*, the default, every point pulls on everything. With *bspline*
	a point reaches two cells to each side. A ring is always a B-spline.

*scope* *global*|*local*
	A *global* lattice, the default, goes straight on beyond its sides. Nothing
	outside a *local* one moves, and the surface never tears at its border: points on
	the border lose their hold over the outer fifth of the lattice. Leave the next
	layer of points unmoved to have no crease there either.

# WIRES

*wire*
	Starts another wire.

*radius* _METRES_
	Nothing further than this from the curve at rest moves. Keep it below the
	radius of that curve's bends, or the surface may tear on their inside.

*scale* _S_
	Swells or thins what is round the curve; 1 by default.

*rest*, *moved*
	After each come the points of a curve, which runs smoothly through them. What
	is near the first curve is carried to the second, and turns with it. Without
	*moved* the wire holds still. A single point is a handle.

*closed*
	The curves are loops.

*blend* _POWER_
	Where wires overlap, each counts as its displacement to this power, from 1 to
	10; 2 by default.

# EXAMPLES

Bend a bunny's ears, and simulate the result:

```
meshgen bunny --triangles 3000 > bunny.obj
femwarp bunny.obj --bend y,z,900,0.2,1 | mesh2tet --res 10 | femassemble > lop.fem
```

Write a lattice, lean its top layer, and animate it with the lattice in view:

```
femwarp bunny.obj --new-lattice box,3,3,3 > start.txt
awk 'NF == 7 && $6 == 2 { $1 += 0.1 } { print }' start.txt > lean.txt
femwarp bunny.obj --lattice lean.txt --show --frames 30 > lean.fem
```

Pull the nose while the back stays, and swell the body along a wire:

```
echo 'radius 0.1; scale 1.5; rest; -0.1 0.08 0; 0 0.08 0' | tr ';' '\\n' > wire.txt
femwarp bunny.obj --drag 0.15,0.15,0,0.2,0.15,0 --drag 0,0.1,0,0,0.1,0 --wire wire.txt > odd.fem
```

# EXIT STATUS

0 done, 1 bad input, 2 usage, 3 system failure.

# SEE ALSO

*mesh2tet*(1), *mesh2shell*(1), *femplace*(1), *femview*(1), *femexport*(1)

Barr, Global and Local Deformations of Solid Primitives, 1984. Sederberg and Parry,
Free-Form Deformation of Solid Geometric Models, 1986. Coquillart, Extended Free-Form
Deformation, 1990. Hsu, Hughes and Kaufman, Direct Manipulation of Free-Form
Deformations, 1992. Singh and Fiume, Wires, 1998.
