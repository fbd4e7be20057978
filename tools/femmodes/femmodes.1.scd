femmodes(1)

# NAME

femmodes - natural frequencies, buckling loads and their shapes

# SYNOPSIS

*femmodes* [*--count* _N_] [*--buckling*] [_OPTION_...] [_FILE_...]

# DESCRIPTION

Reads a solid or a shell that has been through *femassemble*(1), and prints a table of its lowest
natural frequencies. Its pins and grips hold it, as *femplace*(1) gave them. Without any it is
free. Rigid motions are left out, with a note, so mode 1 is the first that deforms it.

The table has a header line and a row for each mode, with tabs between the values.

*mode*, *hz*
	Its number from 1, and its frequency without damping.

*mass_x*, *mass_y*, *mass_z*
	Its effective mass, as a share of the body's: how much of the body it moves when the
	supports shake along that axis of the world.

The body vibrates about its rest shape, with the stiffness that it has at once and at small
strain. Loads do not change that, but a sealed gas adds its own. Contact, glue and joints play no
part.

# OPTIONS

*--count* _N_
	How many modes, up to 200. The default is 6.

*--buckling*
	Prints *mode* and *factor* instead: the multiples of the placed loads at which the body
	buckles. See BUCKLING.

*--gravity* _x_,_y_,_z_
	Makes its weight one of those loads. By default it has none.

*--mass* *auto*|*lumped*|*consistent*|*reduced*
	The mass matrix. *lumped* is that of *femstep*(1), and *consistent* is integrated
	exactly. *reduced* is integrated at the points of the stiffness, as CalculiX does for
	linear tetrahedra. They meet as the mesh gets finer. *auto*, the default, is
	*consistent* for quadratic tetrahedra and otherwise *lumped*.

*--body* _NAME_
	The body to analyse, if the scene has several that deform.

*-o*, *--output* _FILE_
	Also writes the shapes, as a recording for *femview*(1), *femprobe*(1) and *femexport*(1).
	With *-o -* that goes to standard output, and the table to standard error.

*--frames* _N_
	In the recording, frame 0 is at rest, and then each mode swings through one cycle in _N_
	frames, whatever its frequency. The default is 40, so mode _m_ has its first peak at
	frame 40 _m_ - 30. With 1, frame _m_ is mode _m_ at its peak.

*--amplitude* _METRES_
	The largest displacement of each shape. The default is 6% of the body's diagonal. The
	body in the recording is linear, so its stress is the mode's, in proportion to this.

*--threads* _N_
	The default is one for each core. The result does not depend on it.

# BUCKLING

The body is first solved, by linear elasticity, under its forces, pressures and the full travel of
its grips. A factor multiplies all of those, and the weight. Forces keep their direction, and
pressure follows the surface. Only positive factors are sought, so reverse the loads to find
the others. A pressure on a free end, which turns with it, is not conservative. Such a body
flutters rather than buckles, and its factor has no meaning: use *--force* for Euler's load.

These are the loads at which a perfect, elastic body would buckle. A real one is weaker, and a
thin curved shell may be several times so. Check that the stress at that load is below yield.

# ACCURACY

The eigenvalues are those of the mesh, to about 7 digits. On the default mesh of *mesh2tet*(1), the
first few are usually within 2% of the true ones. Higher modes need a finer mesh, and linear
tetrahedra give frequencies that are too high: see ORDER in *femassemble*(1).

# EXAMPLES

The tones of a steel ruler that is clamped at one end, and the shape of the third:

```
meshgen box --size 0.3,0.002,0.03 | mesh2tet | femassemble --material steel |
    femplace --pin box:-1,-1,-1,-0.1499,1,1 > ruler.fem
femmodes --frames 1 ruler.fem -o modes.fem
femexport --frame 3 modes.fem -o third.obj
```

The push on its end, in newtons, that buckles it:

```
femplace --force -1,0,0@box:0.1499,-1,-1,1,1,1 ruler.fem | femmodes --buckling --count 1
```

# EXIT STATUS

0 done, 1 bad input, 2 usage, 3 system failure, 4 the search did not converge.

# SEE ALSO

*femassemble*(1), *femplace*(1), *femstep*(1), *femplot*(1), *femview*(1)
