crackmark(1)

# NAME

crackmark - mark where and when solids and shells break

# SYNOPSIS

*crackmark* [_OPTION_...] [_FILE_...]

# DESCRIPTION

Reads bodies from the files given, or from standard input, and gives each solid or
shell one or more cracks. A crack is a pattern, which says where the body can part, and a
trigger, which says when. *femstep*(1) does the breaking, and *skinbind*(1) cuts the
visible surface to match. *femview*(1) previews the result with the pieces drawn
apart.

Patterns cut the body into cells, the smallest pieces it can break into. Several
patterns in one command combine, and so do those of a second *crackmark*. It works
before or after *femassemble*(1) and *femplace*(1), and must come before *skinbind*.
Rigid bodies pass through. What was marked is reported on standard error.

All coordinates are the body's own at rest, in metres.

# PATTERNS

Without one, it is *--voronoi 12*, or for a shell *--anywhere*.

*--plane* _px_,_py_,_pz_,_nx_,_ny_,_nz_
	The plane through the point _p_ with the normal _n_.

*--line* _x_,_y_,_z_,_x_,_y_,_z_[,...]
	A crack that runs from a line through these points into the body, half way
	through unless *--depth* is given. It ends where the line does. A line that
	returns to its first point cuts out a plug.

*--points* _FILE_
	A crack through the points in a text file, _x y z_ on each line, in any order.
	Points in a row, or along one side of the body, are taken as a *--line*. Others,
	such as a ring round the body or points all over a section, outline the crack
	itself: a surface through them that ends about an element beyond.
	The file is a table as in *femtable*(1). Notes may follow the numbers, and a
	header may name the columns *x*, *y* and *z*, in any order and among others.

*--voronoi* _N_
	_N_ irregular cells of similar size, from 2 to 4096. A concave body may get a
	few more, since one cell can hold the tips of two ears. There is at most one for
	every 10 tetrahedra, and at least two for each separate part of the body.

*--anywhere*
	Cells of about 27 tetrahedra, so that the stress picks the path among them. On
	a large mesh they are larger: see *--max-cells*.

*--radial* _x_,_y_,_z_
	Spokes and rings round this point, right through the body, as in a pane of
	glass.

*--cutter* _FILE_
	The surface of a model, in any format that *mesh2tet*(1) reads. A closed model
	cuts out its shape; an open sheet cuts as far as it reaches. Each connected part
	is a crack of its own.

*--bricks* _w_,_h_,_d_
	Masonry in a running bond, of bricks with these sides along x, y and z. It is
	laid from the lowest corner of the body's bounds, in level courses. A brick must
	be at least an element wide. *--strength* is that of the mortar.

*--parts*
	The joints between the nodes or objects of the model file, and between their
	loose parts, wherever those touch or overlap. Of two that overlap the smaller
	stays whole. For a body of each part instead, see *--split* in *mesh2tet*(1).

# SHAPING A PATTERN

Each of these goes after the pattern that it is for.

*--within* _REGION_
	Marks only the part in the region, which makes a notch of a plane. Voronoi
	cells are all placed there. Regions are as in *femplace*(1), but for *near:*.

*--impact* _x_,_y_,_z_
	Crowds the cells of *--voronoi* or *--anywhere* round this point.

*--spread* _METRES_
	The distance from the impact at which cells are twice as wide. The default is a
	tenth of the body's diagonal.

*--max-cells* _N_
	The most cells of *--anywhere*, 400 by default. Each cell adds triangles to
	collide and to draw.

*--depth* _METRES_
	How deep a line cuts, or how far a crack reaches past the points that outline it.

*--toward* _x_,_y_,_z_
	The direction in which a line cuts, by default into the surface under it; or the
	axis of *--radial*, by default the one along which the body is thinnest.

*--spokes* _N_, *--rings* _N_
	Of *--radial*: 12 and 4 by default. Rings that would be closer than the mesh
	allows are left out.

# TRIGGERS

*--strength* _PASCALS_|*material*
	A crack starts where the tension passes this: see BREAKING in *femstep*(1). The
	default trigger is *--strength material*: the strength that *femassemble* gave the
	body. A material without one never breaks that way. A strength of its own scales
	the crack's toughness too. A single surface feels only the tension across it. A
	wall between many cells stands for all the material near it, however it lies.

*--threshold* _METRES_
	The whole crack opens once one of its points is displaced this far, measured in
	the body's own moving frame.

*--at* _SECONDS_
	The whole crack opens at this time.

A trigger is for the patterns since the trigger before it. If the first trigger comes
before any pattern, each is instead for the patterns that follow it.

# STRENGTH THAT VARIES

These scale the strength of every crack of the body, earlier and later ones too. They do not
change a threshold or a time.

*--grain* _x_,_y_,_z_,_RATIO_
	Wood, whose fibres run this way. The cells of *--voronoi* and *--anywhere* are
	_RATIO_ times as long as they are wide. The whole strength holds along the fibres,
	and 1 / _RATIO_ of it across them, by Hankinson's formula. With no pattern it
	marks 48 cells. A splinter is no thinner than an element.

*--strength-map* *colours*|_IMAGE_
	Paints the strength, by the model's vertex colours or by an image on its UVs.
	White has all of it. Each element takes the brightness of the nearest point of the
	surface. Use it with *--anywhere*, so that cracks can follow the paint.

*--weakest* _SHARE_
	The share of the strength that black has. The default is 0.1.

# SHELLS AND CLOTH

A shell tears by splitting its nodes, whatever its model. With *--anywhere* it has no
cells: a crack starts where the wall is strained most, by stretching or by bending, and
runs square to that strain. The tip of a crack, and a sharp notch in the rim, give way
first. The other patterns mark the edges that they cross, and it parts only there.

A strength is the largest principal stress at either surface of the wall. For *--anywhere*,
*--threshold* is how much longer an edge of the mean length may get.

*--style* *fine*|*coarse*|*large*
	Of *--anywhere*. In *fine*, the default, any node may split, which gives small
	pieces. In *coarse* no crack starts near another. In *large* there are also few
	splits, and each crack runs on until it meets a rim or a crack.

*--spacing* _METRES_
	How near that is: by default 0.06 of the diagonal for *coarse*, and 0.12 for
	*large*, but at least 1.7 mean edges. Alone, it chooses *coarse*.

*--splits* _N_
	How many pieces *large* may add, 5 by default. Alone, it chooses *large*.

*--ductility* _STRAIN_
	How much further the wall stretches, past its strength or yield, before it tears.
	With 0 it is brittle, and cracks run far at once. By default it is the material's
	own. It also lets a material without a strength tear: 0.2 is at 20% of stretch.

*--no-remesh*
	Leaves cracks to zigzag along the edges. Otherwise the nodes of a crack slide
	within the wall onto a smooth line, with no change of mass. Nodes on rims and
	creases, and those that are held or loaded, stay.

Given alone for a shell that has cracks, these options add none. On a shell,
*--unbreakable* does not hold for a later *crackmark*, and *--roughness* has no effect.

# OTHER OPTIONS

*--unbreakable* _REGION_
	No crack, earlier or later, is marked in the region. It may be repeated. Given
	alone for a body that has cracks, it adds none.

*--roughness* _R_
	How rough the broken faces of this command's patterns look, from 0 to 1. The
	default is 0 for planes and cutters, 0.1 for *--radial* and 0.6 for the rest. Only
	the skin is rough: pieces collide by smooth faces. Above about 0.7, thin wedges
	can overlap slightly.

*--seed* _N_
	Another arrangement of cells and bumps. The same seed gives the same bytes.

*--body* _NAME_
	Marks only the bodies of this name.

*--assets* _DIR_
	Lets a cutter or a *mesh:* region take files from _DIR_,
	as well as from its own folder. See *mesh2tet*(1).

*-o*, *--output* _FILE_
	Writes _FILE_ instead of standard output. A failure leaves the old file whole.

# LIMITS

Here a tetrahedron of a default or second-order mesh counts as six.
A cell has at least 5 tetrahedra, joined by their faces. Anything smaller or thinner
is merged into a neighbour, in the skin too, so fine patterns need a fine mesh. A
pattern that then marks nothing is an error, which prints the body's bounds.

A body holds at most 128 cracks. Where two cross, a face of the mesh that lies on
both opens with one of them: a time before a threshold before a strength, and the
lower value first.

Among cells that break by strength, a notch can run on along its own surface.

# EXAMPLES

A block that shatters finely near one corner, with a base that holds:

```
meshgen box | mesh2tet --res 10 | femassemble --material concrete |
    crackmark --voronoi 20 --impact 0.5,0.5,0.5 \\
        --unbreakable box:-1,-1,-1,1,-0.3,1 | skinbind > block.fem
```

A bar with a notch that is open from the start, and that may break anywhere else:

```
meshgen box --size 1,0.2,0.2 | mesh2tet --res 20 |
    crackmark --plane 0,0,0,1,0,0 --within box:-1,0.05,-1,1,1,1 --at 0 \\
        --anywhere --strength 1e6 > bar.fem
```

A vase that breaks into a few large pieces:

```
meshgen vase | mesh2shell --thickness 0.005 --extrude vertex |
    femassemble --material glass | crackmark --style large > vase.fem
```

# EXIT STATUS

0 done, 1 bad input (a pattern that misses too), 2 usage, 3 system failure.

# SEE ALSO

*skinbind*(1), *femstep*(1), *femassemble*(1), *femview*(1)
