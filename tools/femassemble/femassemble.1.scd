femassemble(1)

# NAME

femassemble - give solids and shells their material, mass and stiffness

# SYNOPSIS

*femassemble* [_OPTION_...] [_FILE_...]

# DESCRIPTION

Reads bodies from the files given, or from standard input, and adds to each solid
its material, its lumped mass, its assembled stiffness matrix, its damping, and
what *femstep*(1) can know in advance: its coarse lattice, and the groups of
tetrahedra for its local solver. A tetrahedron that the model fills only in
part counts for the material that it holds. For shells, see SHELLS and CLOTH. Rigid
bodies pass through unchanged. Running it again replaces the earlier material.

With no options the body is soft and squashy: Young's modulus 3e5 Pa, Poisson's
ratio 0.3, density 1000 kg/m³ and damping 0.1. Numbers given without a preset
change that material, and lower its damping to 0.01.

# OPTIONS

*--material* _NAME_[@_REGION_]
	A preset, from the table below.

*--model* _NAME_
	How deformation turns into force. The laws agree at small strain.
	*neohookean* (the default) suits any deformation and recovers from being
	crushed. *corotated* is linear elasticity in each element's own rotating
	frame. *stvk* (St Venant-Kirchhoff) is exactly that law until an element is
	pressed to 0.6 of its length in some direction; from there a restoring stress
	is added, so it recovers from being crushed or inverted too.
	*mooney-rivlin* and *ogden* are for real rubber: see RUBBER.
	*linear* is right only while rotations are small. *springs* and *influence* are
	not finite elements: see SPRINGS and JIGGLE.

*--constants* _C10_,_C01_|_MU_,_ALPHA_[,_MU_,_ALPHA_...]
	Of *mooney-rivlin* or *ogden*, with moduli in pascals. They take the place of *--young*, and
	Poisson's ratio is 0.499 unless it is given.

*--prony* _SHARE_,_SECONDS_[,_SHARE_,_SECONDS_...]
	Makes a solid viscoelastic, with up to eight terms: see RELAXATION.

*--fibres* _x_,_y_,_z_,_PASCALS_[,_K_][@_REGION_]
	Adds fibres of this modulus along a direction of the rest shape: see FIBRES.

*--grain* _x_,_y_,_z_[,_RATIO_][@_REGION_]
	Makes Young's modulus that along this direction. The material between the fibres is _RATIO_
	times softer, 10 by default, which suits *--material wood*.

*--order* *auto*|*1*|*2*
	Linear or quadratic tetrahedra: see ORDER. The default is *auto*.

*--young* _PASCALS_[@_REGION_]
	Young's modulus, from 1e-3 to 1e15.

*--poisson* _RATIO_[@_REGION_]
	Poisson's ratio, above -1 and below 0.5.

*--pressure* *averaged*|*plain*
	Past a Poisson's ratio of about 0.45, *plain* tetrahedra lock: the body bends less
	than it should. *averaged* is the cure, and the default if any material has 0.45 or
	more. Cells of about five linear tetrahedra (on voxels, the cubes) then keep their
	volume together, wherever the ratio is above 1/3. A quadratic one keeps its volume as
	a whole, not at each point, where the ratio is above 0.46.

*--density* _KG/M3_[@_REGION_]
	From 1e-3 to 1e9.

*--yield* _PASCALS_[@_REGION_]
	The von Mises stress at which the material dents for good. 0 is never.

*--hardening* _PASCALS_[@_REGION_]
	The rise of that stress per unit of plastic strain. The slope of the
	stress-strain curve after yield is E H / (E + H).

*--creep* _RATE_[@_REGION_]
	The rate, per second, at which shear stress relaxes, below yield too.

*--tear-strain* _STRAIN_[@_REGION_]
	The plastic strain past which the material tears. 0 is never.

*--strength* _PASCALS_[@_REGION_]
	The tension at which a crack opens. 0 is never. A body breaks or tears only
	where *crackmark*(1) has allowed it to.

*--toughness* _PA_SQRT_M_[@_REGION_]
	The fracture toughness K, which decides whether a crack that is there runs on. A
	new crack takes the energy K² / E for each square metre. With 0 the material is
	ideally brittle: a crack that starts runs right through.

*--damping* _RATIO_
	The share of critical damping at the body's slowest free vibration, from 0
	(none) to 100.

*--rayleigh* _A_,_B_
	Sets the damping matrix to _A_ M + _B_ K instead, with _A_ in 1/s and _B_ in
	seconds.

*--drag* _RATE_
	Viscous drag: a force of _RATE_ times mass times velocity against all motion,
	falling too, which then tends to the speed g / _RATE_. The default is 0. That
	speed is within 1% while _RATE_ is below a third of the steps per second.

*--neighbours* 1|2
	With 2, the springs of a solid also join nodes that are two edges apart.

*--layers* 1|2
	Of springs in a thick shell: see WALLS OF SPRINGS. The default is 1.

*--shear* _RATIO_, *--bending* _N·M_, *--stretch-limit* _STRAIN_
	Of cloth: its shear modulus over Young's, up to 0.5; its flexural rigidity; and the
	strain at which its threads stop stretching, or 0 for none. See CLOTH.

*--ratio* _R_
	Of the model *influence*: at least 0 and below 1. The default is 0.5.

*--body* _NAME_
	Changes only the bodies of this name.

*--assets* _DIR_
	Lets a *mesh:* region take files from _DIR_,
	as well as from its own folder. See *mesh2tet*(1).

*-o*, *--output* _FILE_
	Writes _FILE_ instead of standard output. A failure leaves the old file whole.

# ORDER

A linear tetrahedron has one strain, so a part bends truly only if it is many of them
thick. A quadratic one has a node on each edge too, and bends. It knows where in it the
material lies, so one is enough across a wall, however thin. It costs about six linear ones.

*auto* chooses for each body:

- quadratic for a mesh of *mesh2tet*(1)'s default size, and for a file of second order;
- linear for a file of linear tetrahedra, and for *springs* and *influence*;
- for a size given by *--res* or *--tets*, quadratic if the body is under 0.6 cells
  thick, or if linear ones would make its bulk over twice too stiff. Each then costs
  more, so that holds up to 12000 tetrahedra of a hard material, such as plastic or
  glass, and up to 300 of a soft one.

The mesh is judged by the jumps of strain between its tetrahedra in the body's slowest
free vibration, or in pure bending if it is large and bulky. If that makes it over 15% too
stiff (30% for quadratic ones of a size that you did not choose), a note says by about how much. *feminfo*(1) gives the estimate for any mesh. It is
good to about a factor of two, and knows nothing of the pins and loads.

Run *femplace*(1) before the first *femassemble* or after the last: conditions that were
placed on a linear body cannot be given to a quadratic one.

# PRESETS

```
NAME       YOUNG   POISSON DENSITY YIELD  HARDENING TEAR STRENGTH TOUGHNESS DAMPING
jelly      5e4     0.45    1050    -      -         -    3e4      5e2       0.15
foam       5e4     0.2     40      -      -         -    1e5      5e3       0.2
flesh      1e5     0.45    1060    -      -         -    3e5      1.5e4     0.25
rubber     2e6     0.45    1100    -      -         -    1.5e7    1.5e5     0.08
clay       2e6     0.4     1800    2e4    4e4       1.5  5e4      -         0.3
plastic    2.3e9   0.37    1050    4e7    5e7       0.3  6e7      2.5e6     0.05
wood       1e10    0.3     550     -      -         -    7e7      7e6       0.05
concrete   3e10    0.2     2400    -      -         -    3e6      1e6       0.05
glass      7e10    0.22    2500    -      -         -    4.5e7    7.5e5     0.02
aluminium  6.9e10  0.33    2700    2.75e8 5e8       0.15 3.5e8    2.9e7     0.02
steel      2e11    0.3     7850    2.5e8  1e9       0.25 5e8      1e8       0.02
```

These are round, typical values for firm gelatin, upholstery foam, soft tissue,
natural rubber, modelling clay, ABS, softwood along the grain, plain concrete,
annealed window glass, 6061-T6 aluminium and mild steel. Real samples differ, the
soft ones by a factor of ten or more: for engineering work give your own numbers.
All are isotropic, unless given a *--grain*. Two values depart from nature on purpose. Poisson's ratio stops
at 0.45, since more costs the solver iterations. Damping is higher than the material's own, and stands
also for what an object loses to its support and to the air.

In an impact a preset keeps at most this share of its speed: glass 0.88, steel 0.8,
aluminium and plastic 0.65, wood 0.45, concrete 0.35 and clay 0.05. The soft ones lose
what their damping takes, and so does any with a *--damping* or *--rayleigh* of its own.

A preset also gives the body a look, unless its model has a material
of its own: glass is clear, concrete is grey, and steel is a metal. Vertex colours,
the markings of *meshgen*'s bunny and a colour from *femplace --colour* stay, and take
only the preset's finish. A preset for a region, other than *near*, shows where that
region meets the surface, which is split along its border. For a clean border, run
*skinbind* afterwards.

# RUBBER

With the volume ratio J, the stretches s over its cube root, and the bulk modulus K that
Poisson's ratio gives, the energies are those of Abaqus and CalculiX:

```
mooney-rivlin  C10 (sum of s^2 - 3) + C01 (sum of s^-2 - 3) + K (J - 1)^2 / 2
ogden          sum of 2 MU / ALPHA^2 (sum of s^ALPHA - 3)   + K (J - 1)^2 / 2
```

The shear modulus is 2 (C10 + C01), or the sum of MU. Where a source writes Ogden's terms as
m / ALPHA, MU is m ALPHA / 2. *ogden* takes up to six terms. A C01 of 0 is the classical
neo-Hookean solid, which is a little softer at large strain than *neohookean*.

Without *--constants* both have the shape of natural rubber's curve, scaled to Young's modulus.
Constants are for a whole body, and a region with its own *--young* has them in proportion.

# FIBRES

A tetrahedron has one family of fibres, that of the last option to cover it. They add their
stress to that of any law. With the modulus E and the stretch s along them, their force per area
at rest is E (s - 1), in compression too, as in wood.

With _K_ they go slack in compression, and stiffen in tension, as threads and collagen do. That
is the law of Holzapfel, Gasser and Ogden, with k1 = E / 4 and k2 = _K_, which may be 0.

# RELAXATION

With *--prony*, a shear strain that is held keeps this share of its first stress:

```
1 - sum of SHARE (1 - exp(-t / SECONDS))
```

So Young's modulus and the constants are the instantaneous ones, and *femstep --static* finds
the state after a long time. The bulk modulus and fibres do not relax. The damping of DAMPING
is added, unless it is set to 0. A material with fibres or a series cannot yield or creep.

# SHELLS

A shell of *mesh2shell*(1) is made of thin plates: see *femstep*(1). *linear* keeps
their frames fixed; the other laws all give corotated plates.
They do not lock at any Poisson's ratio, and take no *--constants*, *--fibres*, *--grain*
or *--prony*. A face's mass is shared equally among its
corners, and a face is in a region if its centre is. The matrices are left to
*femstep*.

For DAMPING, w is the true slowest free vibration. Below 25 rad/s, _B_ is Z / 25 and
_A_ makes up the ratio: a larger _B_ would also brake the swing of a floppy sheet.

# SPRINGS

*--model springs* makes a solid of Hooke springs, damped as under DAMPING. On voxels
they lie along the edges, the face diagonals and the space diagonals of each cube,
and *skinbind*(1) then chooses the trilinear skin. On other meshes they lie along the
edges of the tetrahedra. Their stiffness comes from Young's modulus: voxels have it
exactly, and other meshes within about a quarter. Poisson's ratio is 1/4, whatever is
asked for.

Springs do not yield. A mirrored element does not strain them, so one that is crushed
may stay inside out; *--neighbours 2* makes that rarer. The stress that is shown, and
that opens cracks, is that of a corotated solid in the same shape.

# CLOTH

*--model springs* on a body from *mesh2shell*(1) makes cloth: cotton, unless a material is
named. Naming a fabric chooses that model. A fabric weighs, stretches and bends the same
at any resolution and any thickness, which then only says how far it keeps from what it
touches. *--density* and *--young* are by volume, as ever.

[[ *Fabric*
:] *g/m²*
:] *Stiffness, N/m*
:] *Shear*
:] *Bending, N m*
:] *Limit*
:] *Strength, N/m*
|  silk
:  50
:  100
:  0.03
:  2e-6
:  0.08
:  3000
|  cotton
:  150
:  300
:  0.05
:  2.5e-5
:  0.08
:  8000
|  wool
:  250
:  250
:  0.05
:  4e-5
:  0.12
:  6000
|  jersey
:  180
:  40
:  0.1
:  6e-6
:  0.6
:  4000
|  denim
:  400
:  1200
:  0.06
:  2e-4
:  0.05
:  16000
|  leather
:  900
:  5000
:  0.25
:  1e-3
:  0.2
:  20000

A grid of quads has structural springs along its edges, shear springs on its diagonals,
which only pull, and bending springs along each three nodes of a row. On any other mesh the
edges are structural, and shear and bending springs join the far corners of each two
triangles. Triangles cannot shear as freely as woven threads, so quads drape better.
Threads resist compression by 0.15 of their stiffness, which stands for wrinkles finer than the mesh.

The limit on stretch is Provot's, made a force so that pins and contacts feel it. A thread
stiffens from 0.6 of the limit on, and reaches the limit at 100 times the force that would
otherwise take it there. Diagonals have 2.5 times the limit.

Cloth is slowed by still air, under the law of *femstep --wind*. A *--drag* takes the air's
place, so *--drag 0* is a vacuum unless there is a *--wind*. *--damping* acts only on its stretching and bending. A pin
is always a hinge; pin two rows to clamp an edge.

# WALLS OF SPRINGS

With a material that is no fabric, or on a thick shell from *mesh2shell --extrude*, springs
stand for a plain wall of that material, with a Poisson's ratio of 1/3. Their stiffness is in
proportion to the local thickness, so thin places give, and break, first.

*--layers 1* has the springs of cloth on the outer surface, and bends as a plate of its thickness
does. The inner wall is only drawn. *--layers 2* gives the inner wall nodes and springs of its own,
with springs straight across the wall and crossed along each edge, and forces that keep the area
of each triangle and the volume behind it. It costs two to three times as much, and the wall can
shear and be squeezed. It is about a fifth stiffer in bending, and softer in stretch where
it is thicker than its faces are wide. A plain pin holds both walls, and *--pin xyz@* only the outer.

# JIGGLE

*--model influence* is a cheap wobble. It *tethers the body to its rest position*:
the body does not fall or fly off, but sags and swings about the place where
*femplace*(1) put it. It neither yields nor breaks. For a body that jiggles as it
plays a clip, see ANIMATION in *femplace*(1).

An element's compliance has 1 on the diagonal, and the *--ratio* R between the same
axis of its nodes, so a node that is pushed takes its neighbours along by about that
share. Its stiffness is the inverse of that times E V / (4 L²), where V is its volume
and L the body's longest side. The whole body then swings at
sqrt(E / (density (1 + 3 R))) / L radians per second.

# MATERIALS BY REGION

A region takes whole tetrahedra: those that it covers most, until their material has the
volume that it covers. In a conforming mesh of linear ones it takes those whose centre it
holds. *femplace*(1) describes regions.
Options may be repeated. They take effect in this order, and within each step in
the order given:

. Presets with no region.
. Numbers with no region.
. Presets with a region, which replace every number there.
. Numbers with a region.

So *--material jelly --young 1e5 --material steel@*_R_ is stiffer jelly round
ordinary steel. A body has one damping ratio: the mean of its materials', with the
soft ones weighing most.

# DAMPING

A ratio Z gives Rayleigh damping with _A_ = Z w and _B_ = Z / w, where w is the
angular frequency of the slowest free vibration. Faster vibrations are damped
more. Only deformation is damped, never falling or spinning.

w is that of the heaviest connected piece, with no pins. On quadratic tetrahedra it is
the mesh's own, unless the mesh is very large or only an appendage moves in that
vibration. Otherwise it is estimated, from displacements that are polynomials of
degree 4. For beams, plates and blocks that is within 10% of the mesh's true value, and never
below it. It overlooks the slower swing of a thin appendage, such as an ear, which is
then damped more than Z. *feminfo --json* gives _A_ and _B_, and *femmodes*(1) the true
frequencies.

# EXAMPLES

A jelly block with a wooden base:

```
meshgen box | mesh2tet --res 8 |
    femassemble --material jelly --material wood@box:-9,-9,-9,9,-0.25,9 |
    feminfo
```

# EXIT STATUS

0 done, 1 bad input (an empty region too), 2 usage (an impossible material too),
3 system failure, 4 numerical failure.

# SEE ALSO

*mesh2tet*(1), *crackmark*(1), *femplace*(1), *femstep*(1), *femmodes*(1)
