femprobe(1)

# NAME

femprobe - print the frames of a recording as a table

# SYNOPSIS

*femprobe* [*--columns* _A_,_B_,...] [*--body* _NAME_] [*--region* _REGION_] [_FILE_]

# DESCRIPTION

Reads a recording from _FILE_ or standard input. Prints one header line, which is
*#* and the names of the columns, then a row for each frame as it arrives, with tabs
between the values. The first row is the state at time 0; a static run has one more.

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
	whole, except that its displacement is that of the region's centre.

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

The rest come from the solver. They cover the time since the last frame, and are
for whole bodies, whatever the region.

*contact_x contact_y contact_z*
	The mean force on the bodies from all that touches them.

*floor_x floor_y floor_z*
	The floor's part of that.

*pin_x pin_y pin_z*
	The mean force on the bodies from their pins, grips and glue.

*penetration*, *iterations*, *residual*
	The deepest overlap, the solver's iterations, and the residual it ended with:
	of each, the largest among the bodies.

# EXAMPLES

How far the free end of a clamped block sags, and what the clamp carries:

```
meshgen box | mesh2tet --res 4 | femassemble --material rubber |
    femplace --pin box:-9,-9,-9,-0.49,9,9 | femstep --static |
    femprobe --region box:0.49,-9,-9,9,9,9 --columns uy,pin_y
```

# EXIT STATUS

0 done, 1 bad input, 2 usage, 3 system failure.

# SEE ALSO

*femstep*(1), *femplot*(1), *feminfo*(1)
