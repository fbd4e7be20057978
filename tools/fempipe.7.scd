fempipe(7)

# NAME

fempipe - make any 3D model bend, dent, tear and shatter

# DESCRIPTION

Small programs, joined by pipes, turn a model into a body, simulate it by finite
elements, and play or export the result. They pass each other one kind of stream,
_.fem_, which holds assets, scenes and recordings. There is no scene language: a
scene is bodies written one after another, and a shell script is its file.

Units are SI, and Y is up.

# PROGRAMS

In the order in which a pipeline uses them:

*meshgen*(1)
	A sample surface.

*mesh2tet*(1), *mesh2shell*(1), *mesh2rigid*(1)
	From a model file to a solid, to a shell or cloth, or to a rigid body.

*femassemble*(1)
	Gives a solid or shell its material.

*crackmark*(1)
	Where and when it breaks. Optional.

*skinbind*(1)
	Ties a render mesh to it. Optional.

*femplace*(1)
	Puts it in the scene, and pins, pushes, joins or animates it. Optional.

*femstep*(1)
	Simulates a scene, and writes a recording.

*femmodes*(1)
	A body's natural frequencies and buckling loads, and their shapes.

*femwarp*(1)
	Deforms by geometry alone, without physics.

*femview*(1), *femexport*(1)
	Play or render a recording, or convert it for other software.

*feminfo*(1), *femprobe*(1), *femplot*(1)
	What a stream holds, a table of its frames, and a chart of a table.

*femtable*(1)
	A spreadsheet's table as plain text, for scripts.

# CONVENTIONS

A program reads the files that it is given, or else standard input. It writes to
standard output, or with *-o* _FILE_ to a file that appears whole or not at all. A
recording grows in _FILE_.part, where it stays after a failure or an interrupt, and
its whole frames can be read. A file name that starts with a dash goes after *--*.

*-o /dev/stdout*, */dev/fd/*_N_ and links to them write to that descriptor. Other
symbolic links are followed, even to a file that is not there yet. A file that is
replaced keeps its owner, group, permissions and hard links. Where renaming would
lose one of these, the finished output is copied into the old file, which only a
crash or SIGKILL at that moment can leave incomplete.

A stream may be updated in place, as in *femplace a.fem -o a.fem*. Output of
another kind never replaces a file that the program reads, by whatever name or
redirection. It cannot know of a file that reaches it through a pipe. A read-only
file is never replaced, not even by root.

A program that fails says so in its output too, so the rest of the pipeline fails
with it. A program that never starts cannot: in a group of bodies write
*femplace* _FILE_, not *femplace <* _FILE_ or *cat* _FILE_, which leave the body out if the
file is missing.

The same input gives the same bytes, at any number of threads and in any locale.
Numbers in options and in output have a decimal point. Text files may have a decimal
comma, a byte-order mark and any line ends.

# SIZE OF FILES

A stream that a tool writes holds each mesh, material and texture once, however many bodies have
it. Files that are joined by *cat* or by the shell each keep their own: to store such a scene small, pass it
through *femplace* with no options. Every tool holds equal parts in memory once, wherever they come from.

A recording grows by 24 bytes a frame for each node that deforms, and by 240 for each rigid body that
moves. What is asleep, fixed or yet to start adds next to nothing.

# LIMITS

A size past a limit is refused before the work starts. Below the limits, time and
memory grow about in proportion to the number of elements; femstep's time grows
faster once a body outgrows the cache. A recording is written and read
in constant memory, however long it is.

[[ Triangles in a model
:[ 20 million
|  Tetrahedra in a body
:  20 million
|  *--res* of *mesh2tet*
:  10000
|  Cells of a Voronoi pattern
:  4096
|  Crack points in a file
:  20000
|  One chunk of a stream
:  16 GiB
|  Bodies and frames
:  no limit

# FILES

Under the prefix of the installation, such as _/usr/local_:

_share/fempipe/pipelines/_
	Demos, each of which writes a recording. _bake.sh_ goes from a model to an
	animated GLB. _sweep.sh_ runs a table of parameters on one machine, several, or
	a Slurm cluster. Those two explain themselves with *--help*.

_share/fempipe/formats/_
	Every byte of a stream, and _example.c_, which reads one.

_include/fempipe.h_, _lib/libfem.a_
	The library for reading streams: *pkg-config --cflags --libs fempipe*.

_include/fempipe_sim.h_, _lib/libfempipe-sim.so_, _lib/python3/dist-packages/fempipe/_
	The simulator, for C and Python: see *fempipe_sim*(3).

# EXIT STATUS

0 done, 1 bad input, 2 usage, 3 a failure of the system, 4 a numerical failure.

# EXAMPLE

A ball is thrown at a jelly bunny. *femview hit.fem* then plays it.

```
meshgen bunny --triangles 2000 | mesh2tet --res 8 | femassemble --material jelly |
	skinbind > bunny.fem
{
	femplace bunny.fem
	mesh2rigid --sphere 0.05 | femplace --translate -1,0.3,0 --velocity 9,0,0
} | femstep --floor 0 --frames 30 > hit.fem
femexport hit.fem -o hit.glb
femprobe --columns time,kinetic,elastic hit.fem | femplot -o energy.png
```
