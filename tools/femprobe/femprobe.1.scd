femprobe(1)

# NAME

femprobe - print the frames of a recording as a table

# SYNOPSIS

*femprobe* [*--columns* _A_,_B_,...] [*--body* _NAME_] [*--region* _REGION_] [_FILE_]

# DESCRIPTION

Reads a recording from _FILE_ or standard input. Prints one header line, which is
*#* and the names of the columns, then a row for each frame as it arrives, with tabs
between the values. The first row is the state at time 0; a static run has one more
for each load step.

Values are in SI units, to 9 digits. A position or displacement of 100 m or more has
as many as it takes to show a tenth of a micrometre.

A recording that is cut short yields every whole row, and then exit status 1.

# OPTIONS

*--columns* _A_,_B_,...
	The columns, or *all*. Only these are worked out. The default is
	time,x,y,z,vx,vy,vz,kinetic,elastic,potential.

*--body* _NAME_
	Measures the bodies of this name, even fixed ones. The default is every body
	but fixed obstacles. A body counts from its start time; while none is
	present, every column but the time is 0.

*--region* _REGION_
	Measures only what it covers; see *femplace*(1). That is chosen at rest, and
	followed wherever it goes, on both sides of a crack. Bodies that the region
	misses are left out, and it is an error if it misses all. A rigid body counts
	whole, except that its displacement is that of the region's centre. An obstacle that
	plays a clip has no mass, so it is measured by its surface in the region.

*--about* _x_,_y_,_z_
	The point of the world about which moments are taken. The default is the origin.

*--events*
	Prints a row for each impact, crack and broken joint instead, in order of time. With *--body* it
	keeps those that the body has a part in. See EVENTS.

*--assets* _DIR_
	Lets a *mesh:* region take files from _DIR_,
	as well as from its own folder. See *mesh2tet*(1).

*-o*, *--output* _FILE_
	Writes _FILE_ instead of standard output. A failure leaves the old file whole.

# COLUMNS

*time*
	In seconds.

*x y z*, *vx vy vz*
	The centre of mass and its velocity.

*ux uy uz*
	The mean displacement from the placed rest position, over the material, the face
	or the nodes that are covered. A
	rigid body counts as one node, at its centre of mass.

*ymin*
	The lowest point of the collision surface; exact for a rigid sphere. For a
	region that holds none of that surface, its lowest point. For a shell it is the
	underside of its wall.

*speed_max*
	The speed of the fastest point.

*kinetic*, *elastic*, *potential*, *energy*
	Energies, and their sum. The potential energy is that of the run's gravity,
	and is 0 at the origin. Work done by forces and grips is not counted.

*px py pz*, *lx ly lz*
	Momentum, and angular momentum about the centre of mass.

*volume*, *mass*, *pieces*
	The volume is the present, deformed one. In a region, an element adds to
	*volume* and *elastic* by the share of its mass that is covered.

*stress_max*, *plastic_max*
	The largest von Mises stress, and accumulated plastic strain, in the region.
	Quadratic tetrahedra give it at their corners and on the model's surface, as a mean
	of those nearby. A nearly empty linear one has the stress of the material beside it.
	A fragment that *femstep*(1) moves as a rigid one has no stress. Where there is nothing
	else, this column and the others of stress and strain are *nan*.

*sxx syy szz sxy syz sxz*
	The Cauchy stress, in the world's axes: its mean over the material, the face or the
	slice that the region covers, or its value at the point of a *near:* region. Tension
	is positive. A shell gives that of its more stressed side.

*s1 s2 s3*, *von_mises*
	The principal values of that stress, the largest first, and its von Mises value.

*s1_max*, *s3_min*
	The greatest and the least principal stress anywhere in the region.

*exx eyy ezz exy eyz exz*, *e1 e2 e3*, *e1_max*, *e3_min*
	The same for the logarithmic strain, or with *--model linear* the small strain. It
	includes plastic strain, except on a shell. The shears are those of the tensor: half
	the engineering ones.

*cavity*, *pressure*
	The volume of the cavities that hold a pressure or a gas and whose walls the region
	touches, and their mean pressure.

*load*
	The share of the load in a step of *femstep --static --load-steps*; in a run in time, 1.

*pin_x pin_y pin_z*, *pin_mx pin_my pin_mz*
	The force on the bodies from the pins, grips, joints and glue in the region, and its moment,
	as means since the last frame. Give the region that placed a support to get its reaction.
	A pinned rigid body's force is taken to act at its centre of mass. Recordings of
	0.1.0 have only the whole body's force.

The rest come from the solver. They cover the time since the last frame, and are
for whole bodies, whatever the region.

*contact_x contact_y contact_z*
	The mean force on the bodies from all that touches them.

*floor_x floor_y floor_z*
	The floor's part of that.

*penetration*, *iterations*, *residual*
	The deepest overlap, the solver's iterations, and the residual it ended with:
	of each, the largest among the bodies.

# EVENTS

The columns are *time*, *kind*, the place *x y z*, *size*, *speed*, a direction *nx ny nz*,
then *name*, *body* and *piece*, and the same three with *other_* before them. Bodies and
pieces count from 0, as they are in that frame. The floor and the world are body -1. A blank in a name becomes an underscore.

*impact*
	Two pieces met faster than 0.3 m/s. The size is the impulse in N s, and the
	direction that of the push on the first. An impact of several frames is one row.

*break*
	A crack opened between two pieces, or within one. The size is its area in m², and
	the direction its normal. The time is that of the first frame that shows it.

*joint*
	A joint or glue broke. The size is the force on it, in N.

# EXAMPLES

How far the free end of a clamped block sags, and then what the clamp carries:

```
meshgen box | mesh2tet --res 4 | femassemble --material rubber |
    femplace --pin box:-9,-9,-9,-0.49,9,9 | femstep --static > sag.fem
femprobe --region box:0.49,-9,-9,9,9,9 --columns uy sag.fem
femprobe --region box:-9,-9,-9,-0.49,9,9 --about -0.5,0,0 --columns pin_y,pin_mz sag.fem
```

A force-displacement curve:

```
meshgen box | mesh2tet --res 3 | femassemble --material rubber |
    femplace --pin box:-9,-9,-9,-0.49,9,9 --move 0.5,0,0,0,1@box:0.49,-9,-9,9,9,9 |
    femstep --static --load-steps 10 --gravity 0,0,0 |
    femprobe --region box:0.49,-9,-9,9,9,9 --columns ux,pin_x
```

# EXIT STATUS

0 done, 1 bad input, 2 usage, 3 system failure.

# SEE ALSO

*femstep*(1), *femplot*(1), *feminfo*(1)
