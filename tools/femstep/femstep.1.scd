femstep(1)

# NAME

femstep - simulate a scene of soft and rigid bodies

# SYNOPSIS

*femstep* [_OPTION_...] [_FILE_...]

# DESCRIPTION

Reads a scene from the files given, or from standard input, and writes a recording:
the scene, its state at time 0, and then each frame as soon as it is found. Solids
and shells must have been through *femassemble*(1).

It solves M x'' + C x' + K (x - x0) = f, or the nonlinear form that the body's model
gives, by an implicit method of second order. The defaults suit everything from
jelly to steel. Motion that is slow beside a step is followed closely, and faster
vibration is damped. The same input gives the same bytes at any number of threads.

Every body collides with the floor, with other bodies and with itself, with Coulomb
friction: see CONTACT. A solid does so by a simplified copy of its visible surface.

# OPTIONS

*--frames* _N_
	Frames after frame 0; 120 by default.

*--fps* _F_
	Frames a second; 60 by default.

*--gravity* _x_,_y_,_z_
	0,-9.81,0 by default.

*--floor* _Y_
	A level floor at this height. There is none by default.

*--friction* _MU_
	The floor's coefficient, 0.5 by default.

*--wind* _x_,_y_,_z_[,_GUSTS_]
	Air that moves at this velocity, for shells and cloth: see SHELLS. By default only
	cloth feels air, which is still; 0,0,0 gives that to shells too.

*--contact* _NAME_
	How the floor pushes: *impulse*, the default, or *penalty*; see PENALTY FLOOR.

*--penalty* _KEY_=_VALUE_
	Its *threshold* (0.001 m), *length* (0.0001 m) or *spring* (in N/m). It may be
	repeated.

*--blast* _x_,_y_,_z_,_JOULES_,_TIME_
	An explosion at this point and time; it may be repeated. For 0.5 ms it presses on
	the surfaces that the point can see, so bodies shelter each other. Its energy spreads
	evenly in all directions: a plate that faces it takes up what falls on it, and any
	other shape less. Speeds thus fall as 1 / distance, and the scene never gains more than
	_JOULES_. It breaks what it overloads. A real charge in the open does far less work than
	its chemical energy.

*--static*
	Writes the equilibrium as frame 1, with every grip at the end of its path. A
	body that nothing holds up has none, which is an error.

*--load-steps* _N_
	With *--static*, writes _N_ equilibria, each found from the last. In frame _k_, gravity,
	forces and constant pressures are _k_/_N_ of their values. Grips, and pressures with
	times, stop at that share of the time at which the last of them arrives. So a path there
	and back gives a loop of force against displacement.

*--solver* _NAME_
	One of the SOLVERS below; *lbfgs* by default.

*--iterations* _N_
	Stops each solve after _N_ iterations, whatever its error, as a game would. Too
	few make a body lag under *local*, and soft under *xpbd*.

*--integrator* _NAME_
	One of the INTEGRATORS below; *sdirk2* by default.

*--substeps* _N_
	Steps in each frame. The error falls with the square of the step: 3 brings a
	swinging rubber beam within 1%. Steps are also divided as needed, through an
	impact and where one fails: see CONTACT. *euler*, *symplectic* and *verlet* take
	exactly _N_, stable or not.

*--tolerance* _T_
	The error at which a solve stops, in energy norm, relative to the body's
	deformation in that step: 0.025 by default, and 1e-5 with *--static*. It is 3
	times wider for a body that contacts push, and up to 9 times in a solve that
	takes long. Above 60 steps a second it narrows
	with the square of the step, to a hundredth at most.

*--fragments* rigid|box|deformable
	What the pieces of a broken body may become: see FRAGMENTS.

*--no-sleep*
	Bodies that have lain still for half a second are no longer stepped until
	something comes near. This keeps stepping them.

*--control* _FILE_
	Advances only as the lines of _FILE_ say: *step*, *grab*, *drag*, *release*,
	*throw*, *move*, *add*, *impulse* and *quit*. _FILE_ may be a pipe, or *-*.
	See _formats/control.md_.

*--checkpoint* _FILE_
	Saves all that the run needs to go on: now and then, at the end, and on
	SIGINT or SIGTERM. _FILE_ is replaced by renaming, so it is always whole.

*--checkpoint-every* _N_
	Frames between checkpoints. By default they cost at most 1% of the run.

*--resume* _FILE_
	Goes on from a checkpoint for *--frames* more frames, which are those of an
	unbroken run. They make a new recording, so *-o* is refused if it would replace
	earlier frames. See _formats/checkpoint.md_ for the options that may change.

*--threads* _N_
	One for each core by default, within a container's CPU quota. With more than one,
	a frame is written while the next is simulated.

*--stats*
	Prints _key value_ lines on standard error: the time of each stage, counts of
	the work done, floating-point operations among them, and how many times faster
	than real time the frames ran. See also *FALLBACKS*.

*-o*, *--output* _FILE_
	The recording grows in _FILE_.part, and is renamed when it is whole. After a
	failure _FILE_.part is kept, and its whole frames can be read. SIGINT or
	SIGTERM ends it properly at the current frame, and leaves an earlier _FILE_ as
	it is. The next run replaces _FILE_.part, but is refused while another is
	still writing it.

*-h*, *--help*; *--version*

# CONTACT

Contact is as stiff as the materials, at any ratio of masses. Its tolerance is
0.25% of the smaller body's radius, and half of that between rigid bodies. A step
is taken again in shorter parts if it does not converge, gains energy, or ends four
tolerances deep: two on cloth, and eight between two moving solids. Each group of touching bodies has 256 solves for a step, and
may go deeper once it has spent 12, or sooner if it is a heap of more than six.

A deformable body bounces by its own elasticity. Its impact is followed in short
steps, and one that is too short for that gets the rebound that the material would
have given. A preset also loses what the real material does: see *femassemble*(1). A
*--restitution* of *femplace*(1) is the whole bounce, and rigid bodies have none
without it. Nothing bounces from under 0.3 m/s.

A moving obstacle cannot be stopped. If it presses on what cannot give way, such as a
rigid block on the floor, it sinks into that, and a warning names the two.

# SHELLS

A shell of *mesh2shell*(1) has three displacements and three rotations at each node.
Its triangles and quads stretch in their planes and bend as thin plates, each in a
frame that turns with it, so large rotations are right. Strains should stay below
some tens of percent. Faces that meet at a node, at any angle, are welded there. A
triangle with a corner above 163° is made weaker, since it would otherwise turn over.

A shell that is loaded past buckling may be left by *--static* in a symmetric
equilibrium that it would fall out of. A run in time shows that.

With a *--yield* a shell flows once its whole section is plastic, in tension, in
bending or in both, and keeps the crease. The stress that is shown is that of the
more stressed side.

Cloth, from *femassemble --model springs*, has no rotations. The default integrator takes
backward Euler steps on it, unless it is undamped and touches nothing: its folds would feed on a
method of second order. The solids that it touches keep theirs. Fast crumpling is therefore damped more than
it should be, and gives wrinkles that are too fine at first; *--substeps 4* mends both. It also
runs under *baraff-witkin* and *verlet*, which looks for contacts 240 times a second.

Shells and cloth collide on both sides, by their thickness, with all bodies and with
themselves. Cloth that starts clear does not pass through itself or other cloth, except
at the lips of a tear, and rarely when it folds by a whole edge in one step. Where it
does, it is left crossed, and a warning gives the place. It is slow
to settle if it is thicker than a quarter of its edges.

Air presses on each part with 0.72 v w pascals, where v is the speed of the
air past it and w the part of that along its normal. Along the surface the drag is a
sixtieth as strong. No part shelters another, so a closed shape feels about twice
the real drag or more. Gusts are eddies of 1 to 15 m that travel with the wind;
_GUSTS_ is their speed as a share of the wind's, 0.2 by default. *--static* leaves
them out.

# DENTS

A material with a *--yield* from *femassemble*(1) flows once its von Mises stress
reaches that, keeps its volume, hardens, and stays bent. The result does not depend
on the step or on how the body is turned. A blow that could dent is followed in
short steps, however much shorter than a frame it is. An element that has been
pressed to a thirteenth of its height flows no further.

# BREAKING

A solid breaks only along the cracks that *crackmark*(1) has marked. A crack with a
time or a threshold opens all at once. One with a strength starts where the largest
principal stress passes that. A brittle material is also crushed, by eight times its
strength. A ductile one also parts at its *--tear-strain*. Nothing breaks with *--static*.

A crack runs right through if there is the energy for it, by the *--toughness* that
*femassemble*(1) gave. If not, it advances from step to step while its stress intensity
is above that toughness. The stress right at a contact or at the edge of a clamp does
not count, as it depends on the mesh.

A blow on a brittle body is over long before the step is. Its peak stress is worked out
first, from the body's own elements, its supports, the striker's mass and Hertz's law, so it
does not depend on *--fps*. A harder blow frees more pieces, the finest near it. Of a
body that did not crack, femstep says how near it came: "peak stress 40% of its strength".

Breaking keeps mass and momentum, and adds no energy. No piece is smaller than a
cell of the pattern, or hangs by a node or an edge. The two sides of a crack collide,
and pieces can break again. An open crack carries no tension, however jagged it is.
Under a blow, shards that still fit together lose their edges, so they may overlap by up
to 1% of the body's radius, which _penetration_ leaves out.

A shell or a cloth tears along its edges, by the same loads and blows, and a brittle
shell is crushed too: see *crackmark*(1). The two lips of a tear in one piece do not
press on each other edge to edge.

# FRAGMENTS

A free fragment is stepped as a rigid body while that makes no visible difference,
which is several times cheaper. One too stiff for any step to show it bend, as of
concrete or glass, is rigid from birth and can still break. So is
such a one that pins hold still. Any other turns rigid,
in the shape that it has, after it has been calm for a tenth of a second. It turns
deformable again before a blow, or after a change of load, that would dent it, open
a threshold crack or bend it by 1% of the size of the whole body. A fragment with
under 1% of that body's mass stays rigid when it is hit.

*--fragments rigid*, the default, collides them by their true shapes. *box* uses the
box round each, along its principal axes: pieces start overlapping and are eased
apart, and they lie on their boxes, a little above the floor. *deformable* keeps the
elements of all, for a study of the stress in the pieces; a rigid one has
none. *--stats* counts the turns each way.

# SOLVERS

Each minimises inertia plus strain energy, with the same contact, to the same
*--tolerance*. The default is much the fastest. The others are for comparison, and
take no shells, nor the models *springs* and *influence*. They run a quadratic body on
linear tetrahedra, with a note.

*lbfgs*
	A quasi-Newton search with a two-level preconditioner.

*local*, *local-symmetric*
	Updates one tetrahedron's four nodes at a time, by a 12 x 12 Newton step that
	lowers the energy. An iteration visits the groups that *femassemble*(1) made
	from first to last; *local-symmetric* then goes back again.

*newton*
	Newton's method on all nodes: the true Hessian, a sparse Cholesky factor and a
	line search.

*xpbd*
	Extended position-based dynamics, with six constraints in each tetrahedron.

With *--iterations*, these run as they were published, by default under
*backward-euler*, and the _residual_ is what is left of the first iteration's
force or move. *xpbd* then ignores a shared pressure, and refuses a material that
yields. Without it, sweeps are given momentum or made conjugate, and *xpbd* starts
again from the stress it has reached, since alone it stops short of the answer.

# INTEGRATORS

All share the same forces and contact. All but the first two run a quadratic body on
linear tetrahedra, with a note. The implicit ones are stable at any step:

*sdirk2*
	Second order. It damps only what the step cannot follow.

*backward-euler*
	First order. It damps all motion heavily.

*baraff-witkin*
	Backward Euler with the forces linearised at the start of the step: one linear
	solve. It is less exact where things turn fast. A step that has no such answer, as
	in buckling, or whose answer would add energy, is taken by *backward-euler*.

The explicit ones solve nothing but contacts, and choose a stable step from each
body's fastest vibration and damping: tens of steps a frame for jelly, and
thousands for steel. Collisions are still looked for once a frame.

*verlet*
	Second order, with no damping of its own. Damping and contact are of first
	order.

*symplectic*
	Symplectic Euler: first order, with no damping of its own.

*euler*
	Forward Euler: first order. An undamped body gains energy at any step, and gets
	a warning and very short steps.

*adaptive*
	Forward Euler, with steps shortened until their estimated error is within
	*--tolerance* of the motion. Among contacts they are at least half the stable
	step.

# PENALTY FLOOR

With *--contact penalty*, each vertex of a collision surface nearer to the floor than
the _threshold_ is pushed out by a spring times its depth below that. Friction is
0.3 times the push, or *--friction* times, whatever the body's own. A rigid body has
springs at the few points it stands on. Bodies meet each other as usual.

The spring is 0.1 times the largest force on any of the body's nodes so far,
contact excluded, over the _length_. A node that bears that largest force sinks 10
lengths, and since more load would only stiffen the spring, it is stopped there.
By default things therefore rest between the floor and 1 mm above it: a rigid ball
at 0, a rigid box at 0.75 mm, and a body that landed hard nearly at 1 mm.

A _spring_ that is given stays the same and has no stop: a weight W on _n_ vertices
sinks W / (_n_ _spring_).

# FALLBACKS

Where its method fails, a step falls back on a remedy. *--stats* prints how often,
over the whole run. A step here is that of one group of touching bodies.

*steps_subdivided*
	Steps that were rejected, and taken again in shorter parts.

*steps_retaken*
	Steps taken again because a body ran into something that it had no contact
	with, a joint broke, or undoing a crossing strained a cloth.

*steps_gaining*
	Those of the rejected ones that had gained energy.

*steps_deep*, *steps_unconverged*
	Steps for which the budget was spent: kept although they were deep; and sat out,
	see DIAGNOSTICS.

*steps_crushed*
	Steps in which a contact gave way under a moving obstacle.

*steps_recovering*
	Steps in which a solid that started inside out followed another law.

*solves_widened*
	Solves accepted at up to 3 times the tolerance, after over 9 iterations.

*solves_not_linearised*
	Steps of *baraff-witkin* that needed the true forces.

*line_searches_abandoned*
	Line searches that ended with their step still too long.

*contact_solves_unconverged*, *newton_iterations*
	Contact solves that ran out of iterations; and those of Newton's method, which
	takes over where Gauss-Seidel is slow.

*contacts_bridged*, *gaps_adjusted*, *warm_starts_moved*
	Contacts whose lever arm was moved across the gap; whose gap was changed to
	allow for a turning body's arc; and whose force passed to a neighbour.

*crossings_undone*
	Crossings of cloth that were undone after a step.

# ENVIRONMENT

*FEM_SIMD=portable* turns the AVX2 kernels off. The two paths differ in their last
bits.

# DIAGNOSTICS

Bodies that start overlapping get a warning, and are parted at no more than 0.5 m/s.

If a step does not converge even at 1/4096 of its length, or after 256 solves, the
bodies that touch sit it out, and lose their motion as in an inelastic collision.
femstep warns, names one of them, and goes on. This happens when a blow crushes a solid
beyond solving, as a bullet does jelly. If there is no usable answer at all, the run
ends. So it does after a blow-up: a step that leaves a hundred times the energy that
the scene was given. The frames before that step are kept.

# EXIT STATUS

0 done, 1 bad input, 2 usage, 3 system failure, 4 numerical failure.

# EXAMPLES

A jelly cube falls on the floor, and a ball is thrown at it:

```
meshgen box --size 0.2 | mesh2tet --res 4 | femassemble --material jelly |
	femplace --translate 0,0.3,0 > cube.fem
mesh2rigid --sphere 0.04 | femplace --translate -1,0.5,0 --velocity 3,0,0 > ball.fem
femstep --floor 0 --frames 60 cube.fem ball.fem -o hit.fem
```

How far a steel cantilever sags:

```
meshgen box --size 1,0.2,0.2 | mesh2tet --res 20 | femassemble --material steel |
	femplace --pin box:-1,-1,-1,-0.499,1,1 | femstep --static |
	femprobe --region box:0.499,-1,-1,1,1,1 --columns uy
```

# SEE ALSO

*femassemble*(1), *femplace*(1), *crackmark*(1), *femprobe*(1), *femview*(1),
*femexport*(1), *femmodes*(1), *fempipe_sim*(3)
