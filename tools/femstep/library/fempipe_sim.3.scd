fempipe_sim(3)

# NAME

fempipe_sim - step soft and breakable bodies from C or Python

# SYNOPSIS

*#include <fempipe_sim.h>*++
*cc game.c $(pkg-config --cflags --libs fempipe-sim)*

*import fempipe*

# DESCRIPTION

This is the simulator of *femstep*(1), with its default solver and integrator. The
same scene gives the same bytes through either. The header lists each function's
arguments. Units are SI, Y is up, and a rotation is a quaternion x, y, z, w. Start
each definition from its *fempipe_default\_* function.

An _asset_ is all the bodies of a .fem stream, as femstep would read them. Load it
once, and add it to any worlds any number of times. A _world_ is for one thread at a
time. The names below lack their prefix, *fempipe\_*.

*asset_load*, *asset_load_memory*, *asset_body_count*, *asset_release*
	An asset may be released while its bodies are in use.

*world_create*, *world_step*, *world_get_report*, *world_destroy*
	A step lasts 1 / _fps_. Its report has the impacts, broken joints and fractures.

*world_add*, *body_remove*
	An asset comes with its pins, loads and joints, which turn and move with it. The
	directions of its loads, moves and pinned axes stay those of the world, and
	their times are on the world's clock.

*body_find_point*, *point_get_position*, *point_apply_force*, *point_apply_impulse*
	A point stays with its material. Forces and impulses act through the next step.

*body_set_target*, *world_add_blast*
	Move an obstacle, or set off an explosion.

*joint_create*, *joint_set_target*, *joint_set_motor*, *joint_destroy*
	Ball joints, hinges, sliders and ropes, as in *femplace*(1) but in radians.

*body_get_view*, *body_get_skin*, *world_cast_ray*
	Pieces and nodes, buffers to draw, and the first skin along a ray. The pointers
	last until the world changes. Put an asset through *skinbind*(1), or each body
	binds its skin when it is first drawn.

*world_save*, *world_restore*, *state_release*
	Rollback: the same calls then give the same bytes. Bodies and joints come and go
	with the state. One that is made again gets a new id. A state is a copy in
	memory, for its own world only.

*world_start_recording*, *world_write_recording*, *world_stop_recording*
	For *femview*(1) and the other programs. Bodies may come and go meanwhile.
	Restoring rewinds the recording, and so takes only a state that was saved at one
	of its frames.

# BUDGET

A step is dearest where bodies strike, since each island of touching pieces is then
solved again in shorter parts. _budget_ limits those solves, in each substep. Once an
island has spent it, two things are given up. An impact is no longer followed through
the body, and ends with a bounce by Newton's law. A contact that is too deep stays so
until later steps push it out. The report counts these islands in _budgets_spent_.

A solve that fails, or that would crush a body, is still taken again. So the budget is
no deadline. It counts solves and not seconds, so that rollback stays exact.
_iterations_ and _tolerance_ limit the cost of each solve.

# ERRORS

No call prints, exits or aborts. One that fails returns a status, leaves the world as
it was, and puts the cause in *fempipe_last_error*(). *FEMPIPE_NO_SOLUTION* also drops
the forces of that step.

After *FEMPIPE_OUT_OF_MEMORY* the next call first rebuilds the world, from a copy and
the calls since. It fails likewise while memory is short; *world_restore* needs none.
The world renews that copy now and then, so allow twice the memory of its bodies.

A _fempipe_host_ may supply the allocator and the threads. Files, and threads that the
world starts itself, still take memory from the C library.

# PYTHON

*fempipe.Asset*, *World* and *Recording* wrap this library and _fempipe.h_; see
*help(fempipe)*. Failures are exceptions. Other threads run during a step. Arrays are
NumPy copies. With *copy=False* they are read-only views, which must not be used once
the world or the frame has changed.

The module is installed in _lib/python3/dist-packages_. Unless the prefix is _/usr_,
put that on *PYTHONPATH*, or install the result of *make wheel*. The wheel holds the
library, which needs libxxhash.

# EXAMPLE

```
meshgen box --size 0.2 | mesh2tet --res 4 | femassemble --material jelly > cube.fem
python3 - <<END
import fempipe
world = fempipe.World(floor=0)
cube, = world.add(fempipe.Asset("cube.fem"), position=(0, 0.5, 0))
world.step(30)
print(world.view(cube).pieces["centre"], world.cast_ray((0, 1, 0), (0, -1, 0)))
END
```

_share/fempipe/pipelines/embedding_ has a game in C, and a controller in Python.

# SEE ALSO

*fempipe*(7), *femstep*(1)
