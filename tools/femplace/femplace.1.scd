femplace(1)

# NAME

femplace - put bodies in the scene

# SYNOPSIS

*femplace* [_OPTION_...] [_FILE_...]

# DESCRIPTION

Reads bodies from the files given, or from standard input, and sets where each
starts, how it moves, and what holds or pushes it. A scene is placed bodies written
one after another. A body that is never placed starts at rest where it was modelled.

Units are SI and Y is up. Vectors and pinned axes are in the world's axes; regions
are in the body's own rest coordinates, so they do not change with its placement.

# OPTIONS

*--translate* _x_,_y_,_z_
	Shifts the body.

*--rotate* _ax_,_ay_,_az_,_DEGREES_
	Turns it, right-handed, about the origin and before the shift, whatever the
	order of the options. Several turns apply in the order given.

*--on-floor*
	After the turn, shifts the body up or down until its lowest point is at y = 0.
	*--translate* then starts from there. Several bodies move as one.

*--instances* _FILE_
	Replaces the bodies, once placed, by a copy for each row of a table. See TABLES.

*--stretch* _sx_,_sy_,_sz_
	Starts a body deformed: scaled by these factors along its own axes, about its
	origin, before any turn or shift. Its rest shape is unchanged, so it springs
	back. A factor is from -100 to 100; 0 flattens and a negative one mirrors. Only
	the smallest may be below 0.01 in size, and the others are raised to that. A
	shell takes only factors above 0.

*--scramble*
	Starts each node of a solid at a random place in the box round its rest shape,
	before any stretch.

*--seed* _N_
	Chooses those places. The default is 1.

*--velocity* _x_,_y_,_z_
	The starting velocity of its centre of mass.

*--spin* _x_,_y_,_z_
	Its starting spin about the centre of mass, in rad/s.

*--pin* [_AXES_@]_REGION_
	Holds the region where it starts. _AXES_ is some of *xyz*, to hold
	only those. _AXES_ alone holds them on the whole body. On a shell, a pin with no
	_AXES_ is a clamp, which also holds the nodes' rotations; *xyz@* is a hinge.

*--force* _fx_,_fy_,_fz_[,_t0_,_t1_][@_REGION_]
	A constant force, in total, always or between two times. It is spread evenly over
	what the region covers: see REGIONS.

*--torque* _tx_,_ty_,_tz_[,_t0_,_t1_][@_REGION_]
	Likewise a torque. A region takes it as the forces that would turn it as one.

*--pressure* _PASCALS_[,_t0_,_t1_[,_RELEASE_]][@_REGION_]
	A pressure that follows the surface as it moves. A negative one sucks.

	On a solid it pushes on the surface in the region, inside or out: see PRESSURE.
	With times it rises steadily from 0 at _t0_ to its value at _t1_, and stays until
	_RELEASE_, or for ever. Pressures add up, which makes any piecewise linear history.

	On a shell or a cloth it is constant, and behind the faces. It inflates a closed one,
	and pushes an open one towards the side from which its faces run counter-clockwise.

*--gas* _PASCALS_[,_EXPONENT_][@_REGION_]
	Seals a gas in each cavity of a solid that lies wholly in the region. It has this
	pressure, above the atmosphere's 101,325 Pa, at the cavity's rest volume. Its absolute
	pressure times its volume to the power _EXPONENT_ stays constant. That is 1 by default,
	for slow changes; 1.4 is for air in a quick one.

*--move* _dx_,_dy_,_dz_,_t0_,_t1_[,_RELEASE_][@_REGION_]
	Grips the region from the start and carries it by this shift, at a steady
	speed, between the times _t0_ and _t1_. The grip lets go at the time _RELEASE_,
	or never. Moves of the same nodes add up, which makes a path; the nodes are
	free once the last has let go. A grip clamps a shell.

*--turn* _ax_,_ay_,_az_,_DEGREES_,_t0_,_t1_[,_RELEASE_][@_REGION_]
	The same for a turn, about an axis through the middle of the box round the
	part of the body that it covers.

*--path* _FILE_[@_REGION_]
	Grips the region and carries it smoothly through the keys of a table (see TABLES).
	It never overshoots a key, so two equal keys are a pause. A whole body starts at
	the first key, shifted from its placement. A region starts where it is.

	A glTF, FBX or Collada file gives the motion of one of its nodes instead. The body
	moves as if it were part of that model, and fixed to the node from the clip's start.
	It follows the clip once, and then stays.

*--node* _NAME_, *--clip* _NAME_
	For the *--path* before it. The defaults are the first clip that moves the node,
	and the only node that the clip moves.

*--pivot* _x_,_y_,_z_
	The point that the *--turn* or *--path* before it turns about, in the world.

*--follow* _CLIP_[@_REGION_]
	Holds the region to a clip of the body's model. See ANIMATION.

*--loose* _HZ_
	Ties the *--follow* before it by springs instead, on which it would swing at this
	frequency: 2 is loose and 20 nearly tight. 0 frees the region.

*--glue* _BODY_[@_REGION_]
	Sticks the region to the body of that name, where the two start.

*--ball* _x_,_y_,_z_[@_BODY_]
	A joint that turns freely about this point. See JOINTS.

*--hinge* _x_,_y_,_z_,_ax_,_ay_,_az_[@_BODY_]
	One that turns only about this axis through the point.

*--slider* _ax_,_ay_,_az_[@_BODY_]
	One that moves only along this direction, and does not turn.

*--rope* _x_,_y_,_z_,_X_,_Y_,_Z_[,_LENGTH_][@_BODY_]
	A rope from the first point, on this body, to the second. By default it starts
	just taut. It has no mass, touches nothing, and does not stretch. *femstep*(1) draws
	it as a body named *rope*.

*--limits* _LOW_,_HIGH_
	How far the hinge or slider before it can go from its start, in degrees or metres.

*--motor* _SPEED_,_MOST_
	Drives it at so many degrees or metres a second, with at most this torque or force.
	A speed of 0 is a brake.

*--breaks-at* _NEWTONS_
	The joint or glue before it breaks when it bears this force, as a mean over a step.
	A torque alone does not break it.

*--bone* _NAME_
	The joint or glue before it rides on this bone of the other body, and not on its surface.

*--friction* _MU_
	The Coulomb coefficient, 0.5 by default. Between two things it is the
	geometric mean of theirs.

*--restitution* _E_
	The share of its speed with which it bounces back, from 0 to 1. Of two bodies
	the larger counts. Without it a rigid body does not bounce, and a deformable one
	bounces by its own material.

*--start* _SECONDS_
	The body is absent until this time.

*--wake* _SECONDS_
	The body is frozen until this time: it is seen, and is an obstacle. Then it starts
	with its velocity, and its clip begins. Other times stay those of the scene.

*--colour* _R_,_G_,_B_[,_A_]|_RRGGBB_
	Paints the body, in sRGB from 0 to 1 or in hexadecimal. _A_ is its opacity. It
	replaces the colour of each material, and tints any texture or vertex colours.
	The rest stays, so glass becomes coloured glass. Inner faces follow, unless
	*skinbind*(1) was told how they look.

*--name* _NAME_
	Renames the body, for *--glue* and for the *--body* of other tools. Bodies may
	share a name, which then stands for all of them.

*--body* _NAME_
	Changes only the bodies of this name. By default all in the stream change.

*--assets* _DIR_
	Lets a *mesh:* region take files from _DIR_,
	as well as from its own folder. See *mesh2tet*(1).

*-o*, *--output* _FILE_
	Writes _FILE_ instead of standard output. A failure leaves the old file whole.

Pins, loads, grips, follows, joints and glue may be repeated. A region that is left
out is *all*. A pin wins over a grip on its axes, and a grip of the whole body over a joint.
A note tells where they disagree, unless the joint is to another body.

# REGIONS

*all*
	The whole body.

*top*, *bottom*
	The highest or the lowest hundredth of the model's height.

*rim*
	The free edges of a shell, or the narrow sides of a solid plate.

*material:*_NAME_, *node:*_NAME_
	What has this material in the model file, or belongs to this node or object. The
	name may have the wildcards of a shell. A closed part means the elements in it, and
	any other the elements under it. Here and in *femassemble*(1), a body that lacks the
	name is passed over if another has it.

*box:*_x0_,_y0_,_z0_,_x1_,_y1_,_z1_
	The box between two opposite corners.

*sphere:*_x_,_y_,_z_,_r_
	A ball.

*near:*_x_,_y_,_z_
	The nearest point of the body, or its nearest node where linear tetrahedra or a shell
	are held; for a material, the tetrahedra round that node.

*mesh:*_FILE_
	The inside of a model, in any format that *mesh2tet*(1) reads.

*group:*_NAME_
	A named set of the Gmsh, Abaqus or Medit file that the body came from: see
	*mesh2tet*(1). A pin or a grip holds all of it. A force is spread evenly over its
	tetrahedra, or else its faces, its edges or its nodes.

The border belongs to a region, to within a millionth of the body's size. A region
that holds nothing is an error, which prints the body's bounds.

On a solid, a region means the model, wherever the nodes are. One that ends just under the
surface covers that face, edge or corner, and a force on it is an even traction. A thin slice
covers the cross-section, and any other region the material in it. Quadratic tetrahedra are
held there, between their nodes. Linear ones are held by the nodes nearest to it.

A region means the nodes in it on a shell, on linear tetrahedra whose own faces are the
surface, and where it holds nodes but no material. Those nodes share a force in proportion
to their mass.

# PRESSURE

On a solid, *--pressure* acts on the model's own surface, wherever the grid falls. Without a
region that is all of it, as under water. Two more regions are for *--pressure* and *--gas*:

*cavity*
	The wall of every closed cavity.

*cavity:*_x_,_y_,_z_
	That of the one whose wall is nearest to the point.

A crack that reaches the wall of a cavity lets its pressure out. With *--model linear* a pressure
keeps the direction that it has at rest.

A tet that reaches across a cavity ties its walls together, so keep the cells under half of its
width.

Like a balloon, rubber may have a greatest pressure that it can bear. Beyond that it swells
without end, and *femstep* becomes very slow. A sealed *--gas* cannot do that.

# JOINTS

A joint ties the body to the world, or to the one body named _BODY_. Its points and its
axis are in the world, where the bodies start. A later *femplace* moves them with the
body. Limits and motors count this body's motion against the other's, right-handed about the
axis. Two rigid bodies with a joint between them, other than a rope, do not collide.

A joint holds a solid or a shell by a few points of its material, so a soft one gives
there. Use *--glue* to spread a load. *femprobe*(1) gives a joint's force as *pin_x* and so
on, and lists its breaking among the *--events*.

# ANIMATION

*mesh2tet*(1) and *mesh2shell*(1) keep a model's clips. With *--follow* the body starts in
the clip's first pose, and its skin and morph targets then move the region. The rest hangs
from that, and jiggles as its material does. Where regions overlap the last one counts. So this
frees the ears and loosens the belly:

```
--follow hop --follow hop@node:ears --loose 0 --follow hop@sphere:0,0.1,0,0.08 --loose 4
```

A clip that leads back to its start repeats, and any other holds its last pose. A *--move*,
*--turn* or *--path* of the whole body carries the clip along. Nothing pushes a tight region.
It is as true to the clip as its elements are fine, and limbs that share an element move
together.

Glue and joints hold on to a body that follows a clip, and to an obstacle of
*mesh2rigid --animation*. Place cloth clear of the clip's first pose.

# TABLES

A table is read as in *femtable*(1). Its header names any of the columns below. With no
header they come in this order, as far as *degrees*. A note names any other column, which
is not used. A unit in the header, as in *x [m]*, must be the one that is expected.

*--path*
	*time*, *x*, *y*, *z*, *ax*, *ay*, *az*, *degrees*. Turns about one axis may be of any
	size. The axis is vertical unless given. *qx*, *qy*, *qz* and *qw* give a quaternion instead.

*--instances*
	The same without *time*, as a second *femplace* would apply them; also *vx*, *vy*, *vz*
	and *wx*, *wy*, *wz* for velocity and spin, *start*, *wake* and *name*. Bodies that are joined to each
	other get the row's number after their names, and so stay joined within each copy.

# STARTING DEFORMED

Pins and grips hold their nodes where they start, so a body that is stretched
between two pins stays taut. Glue joins the rest shapes. A material that yields
keeps some of the deformation.

A body that starts with a tetrahedron flat or inside out first untangles, until it
has had none for half of its slowest vibration. So long it does not collide with
itself, and the *neohookean* and *corotated* models, which would keep knots, follow
*stvk* instead; see *femassemble*(1).

# RIGID BODIES

A rigid body has no nodes, so a region stands for one point: its centre, with a box
first cut to the body's bounds. *all* is the centre of mass.

A force acts at that point. A move or a turn carries the whole body, a turn about
that point; fixed obstacles follow them too. A pin holds the centre of mass, in any
region: *--pin xyz* leaves the body free to turn, and a pin with no _AXES_ also holds
its rotation.

# PLACING TWICE

A second *femplace* acts on the placed body. It turns it about the world's origin
and then shifts it, so a whole scene can be moved as one. Velocities and spins add;
stretches multiply; pins, forces, moves and glue join the earlier ones; friction, restitution and start
are replaced if given. Earlier vectors keep their direction in the world.

# EXAMPLES

A block clamped at one end, whose other end is twisted and let go:

```
meshgen box | mesh2tet --res 4 | femassemble |
    femplace --pin box:-9,-9,-9,-0.49,9,9 \\
        --turn 1,0,0,45,0,0.3,0.4@box:0.49,-9,-9,9,9,9 |
    femstep --frames 40 > twist.fem
```

A rubber cube that water presses on, more and more for half a second:

```
meshgen box | mesh2tet --res 3 | femassemble --material rubber |
    femplace --pressure 5e5,0,0.5 | femstep --gravity 0,0,0 --frames 30 > dive.fem
```

A door that a motor opens, and a lamp whose rope a blow snaps:

```
{
    mesh2rigid --box 0.8,2,0.04 | femplace --translate 0.4,1.05,0 \\
        --hinge 0,0,0,0,1,0 --limits 0,100 --motor 90,200
    mesh2rigid --sphere 0.1 | femplace --translate 2,1.5,0 --rope 2,1.6,0,2,3,0 \\
        --breaks-at 100 --force 0,-80,0,0.5,0.6
} | femstep --floor 0 --frames 90 > room.fem
```

# EXIT STATUS

0 done, 1 bad input (an empty region too), 2 usage, 3 system failure.

# SEE ALSO

*femassemble*(1), *mesh2rigid*(1), *femstep*(1), *feminfo*(1)
