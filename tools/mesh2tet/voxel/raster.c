/* Integrates the winding number over each subvoxel by signed-area accumulation, as font rasterisers
 * do: each clipped polygon adds the volume under it to its subvoxel, and its projected area to all
 * those below. There is no point test, so thin or grid-aligned faces are exact. Lengths here are in
 * subvoxels. */
#include "geometry/half_edge.h"
#include "geometry/triangle_bvh.h"
#include "voxel/cubes.h"

enum { MAX_CORNERS = 16 }; /* a triangle cut to a box has nine */

typedef struct {
    fem_vec3 corners[MAX_CORNERS];
    int count;
} polygon;

/* A stack of cells along z. */
typedef struct {
    uint32_t x, y;
    bool sheet; /* what is being drawn encloses nothing */
    double (*volumes)[CELL_SUBVOXELS], (*projections)[CELL_SUBVOXELS];
    subvoxel_set *sheets;
    bool *touched;
    uint32_t lowest, highest; /* of the cells touched */
} column;

typedef struct {
    const grid *grid;
    fem_triangles shells, loose; /* in subvoxels */
    fem_groups sheets_by_part;
    const bool *tangled;
    fem_aabb bounds; /* of the part being drawn */
    column column;
    const subvoxel_table *table;
    cube_list cubes;
} rasteriser;

/* Moves what is below a plane from `whole` to `below`. */
static void cut(polygon *whole, polygon *below, int axis, double plane)
{
    polygon above;
    above.count = below->count = 0;
    for (int i = 0; i < whole->count; i++) {
        fem_vec3 a = whole->corners[i], b = whole->corners[i + 1 < whole->count ? i + 1 : 0];
        polygon *side = a.at[axis] < plane ? below : &above;
        if (side->count < MAX_CORNERS)
            side->corners[side->count++] = a;
        if ((a.at[axis] < plane) == (b.at[axis] < plane) || below->count == MAX_CORNERS ||
            above.count == MAX_CORNERS)
            continue;
        fem_vec3 on =
            fem_add_scaled(a, (plane - a.at[axis]) / (b.at[axis] - a.at[axis]), fem_sub(b, a));
        on.at[axis] = plane;
        below->corners[below->count++] = above.corners[above.count++] = on;
    }
    whole->count = above.count;
    memcpy(whole->corners, above.corners, (size_t)above.count * sizeof(fem_vec3));
}

/* Iterates over a polygon's slices of one width. The last slice is unbounded. */
typedef struct {
    polygon *rest, slice;
    int axis;
    uint32_t width, next, last, index;
} slicer;

static void slicer_start(slicer *s, polygon *p, int axis, uint32_t width, uint32_t first,
                         uint32_t last)
{
    double low = HUGE_VAL, high = -HUGE_VAL;
    for (int i = 0; i < p->count; i++) {
        low = fem_min(low, p->corners[i].at[axis]);
        high = fem_max(high, p->corners[i].at[axis]);
    }
    s->rest = p;
    s->axis = axis;
    s->width = width;
    s->next = (uint32_t)fem_clamp(low / width, first, last);
    s->last = (uint32_t)fem_clamp(high / width, first, last);
}

static polygon *next_slice(slicer *s)
{
    if (s->next > s->last || s->rest->count < 3)
        return NULL;
    s->index = s->next++;
    if (s->index == s->last)
        return s->rest;
    cut(s->rest, &s->slice, s->axis, (double)s->next * s->width);
    return &s->slice;
}

static void add_piece(column *c, const polygon *p, uint32_t x, uint32_t y, uint32_t z)
{
    uint32_t cell = z / SUBDIVISIONS, place = x % SUBDIVISIONS + y % SUBDIVISIONS * SUBDIVISIONS;
    double projection = 0, volume = 0, extent = 0;
    for (int i = 1; i + 1 < p->count; i++) {
        fem_vec3 a = p->corners[0], u = fem_sub(p->corners[i], a),
                 v = fem_sub(p->corners[i + 1], a);
        fem_vec3 area = fem_scale(fem_cross(u, v), 0.5);
        projection += area.z;
        volume += area.z * (a.z - z + (u.z + v.z) / 3);
        extent += fem_dot(area, area);
    }
    if (extent == 0)
        return;
    if (c->sheet) {
        c->sheets[cell].layers[z % SUBDIVISIONS] |= UINT64_C(1) << place;
    } else {
        c->volumes[cell][place + z % SUBDIVISIONS * LAYER_SUBVOXELS] += volume;
        c->projections[cell][place + z % SUBDIVISIONS * LAYER_SUBVOXELS] += projection;
    }
    c->touched[cell] = true;
    c->lowest = FEM_MIN(c->lowest, cell);
    c->highest = FEM_MAX(c->highest, cell);
}

static void draw(column *c, polygon *p, uint32_t depth)
{
    slicer xs, ys, zs;
    slicer_start(&xs, p, 0, 1, c->x * SUBDIVISIONS, c->x * SUBDIVISIONS + SUBDIVISIONS - 1);
    for (polygon *strip; (strip = next_slice(&xs));) {
        slicer_start(&ys, strip, 1, 1, c->y * SUBDIVISIONS, c->y * SUBDIVISIONS + SUBDIVISIONS - 1);
        for (polygon *stack; (stack = next_slice(&ys));) {
            slicer_start(&zs, stack, 2, 1, 0, depth * SUBDIVISIONS - 1);
            for (polygon *piece; (piece = next_slice(&zs));)
                add_piece(c, piece, xs.index, ys.index, zs.index);
        }
    }
}

/* Overlapping shells count a partly filled subvoxel twice, so its fraction is capped by the share
 * of it within their bounds. */
static void limit_to_bounds(double shares[CELL_SUBVOXELS], const uint32_t cell[3], fem_aabb bounds)
{
    double room[3][SUBDIVISIONS];
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < SUBDIVISIONS; i++) {
            double low = (double)cell[axis] * SUBDIVISIONS + i;
            room[axis][i] = fem_max(0, fem_min(low + 1, bounds.high.at[axis]) -
                                           fem_max(low, bounds.low.at[axis]));
        }
    for (int g = 0; g < CELL_SUBVOXELS; g++)
        shares[g] = fem_min(shares[g], room[0][g % SUBDIVISIONS] *
                                           room[1][g / SUBDIVISIONS % SUBDIVISIONS] *
                                           room[2][g / LAYER_SUBVOXELS]);
}

/* Accumulates down the column, emits its cubes, and clears it. */
static void sweep(rasteriser *r, uint32_t part)
{
    column *c = &r->column;
    double winding[LAYER_SUBVOXELS] = {0}, shares[CELL_SUBVOXELS];
    for (uint32_t z = c->highest + 1; z-- > c->lowest;) {
        cube place = {.cell = {c->x, c->y, z}, .part = part};
        if (!c->touched[z]) {
            memset(&place.subvoxels, 0xff, sizeof place.subvoxels);
            place.weights = r->table->whole;
            if (winding[0] > 0.5)
                FEM_PUSH(r->cubes, place);
            continue;
        }
        for (int g = CELL_SUBVOXELS; g-- > 0;) {
            shares[g] = fem_clamp(winding[g % LAYER_SUBVOXELS] + c->volumes[z][g], 0, 1);
            winding[g % LAYER_SUBVOXELS] += c->projections[z][g];
            c->volumes[z][g] = c->projections[z][g] = 0;
        }
        if (r->tangled[part])
            limit_to_bounds(shares, place.cell, r->bounds);
        add_components(&r->cubes, &place, shares, &c->sheets[z], r->table);
        c->sheets[z] = (subvoxel_set){0};
        c->touched[z] = false;
    }
    c->lowest = FEM_NONE;
    c->highest = 0;
}

/* Triangles are numbered through the shells, and then on through the loose ones. */
static polygon triangle_of(const rasteriser *r, uint32_t t)
{
    bool loose = t >= r->shells.triangle_count;
    polygon p = {.count = 3};
    for (int c = 0; c < 3; c++)
        p.corners[c] = loose ? fem_triangle_corner(&r->loose, t - r->shells.triangle_count, c)
                             : fem_triangle_corner(&r->shells, t, c);
    return p;
}

/* Cuts a polygon down to one slice of cells. */
static void trim(polygon *p, int axis, uint32_t index, uint32_t count)
{
    polygon below;
    if (index > 0)
        cut(p, &below, axis, (double)index * SUBDIVISIONS);
    if (index + 1 < count) {
        cut(p, &below, axis, (double)(index + 1) * SUBDIVISIONS);
        *p = below;
    }
}

typedef struct {
    FEM_LIST(uint64_t) columns;
    fem_indices triangles;
} bins;

static void bin_triangle(bins *b, const rasteriser *r, uint32_t t)
{
    polygon p = triangle_of(r, t);
    slicer xs, ys;
    slicer_start(&xs, &p, 0, SUBDIVISIONS, 0, r->grid->size[0] - 1);
    for (polygon *strip; (strip = next_slice(&xs));) {
        slicer_start(&ys, strip, 1, SUBDIVISIONS, 0, r->grid->size[1] - 1);
        for (uint32_t y = ys.next; y <= ys.last; y++) {
            FEM_PUSH(b->columns, (uint64_t)xs.index * r->grid->size[1] + y);
            FEM_PUSH(b->triangles, t);
        }
    }
}

static void rasterise_part(rasteriser *r, uint32_t part, size_t first, size_t end)
{
    const uint32_t *size = r->grid->size;
    column *c = &r->column;
    bins b = {0};
    r->bounds = fem_aabb_empty();
    for (size_t t = first; t < end; t++) {
        bin_triangle(&b, r, (uint32_t)t);
        r->bounds = fem_aabb_union(r->bounds, fem_triangle_aabb(&r->shells, t));
    }
    for (uint32_t i = r->sheets_by_part.start[part]; i < r->sheets_by_part.start[part + 1]; i++)
        bin_triangle(&b, r, (uint32_t)r->shells.triangle_count + r->sheets_by_part.members[i]);
    uint32_t *order = fem_order_by_key(b.columns.items, b.columns.count);
    for (size_t i = 0; i < b.columns.count; i++) {
        uint64_t key = b.columns.items[order[i]];
        polygon p = triangle_of(r, b.triangles.items[order[i]]);
        c->x = (uint32_t)(key / size[1]);
        c->y = (uint32_t)(key % size[1]);
        c->sheet = b.triangles.items[order[i]] >= r->shells.triangle_count;
        trim(&p, 0, c->x, size[0]);
        trim(&p, 1, c->y, size[1]);
        draw(c, &p, size[2]);
        if (i + 1 == b.columns.count || b.columns.items[order[i + 1]] != key)
            sweep(r, part);
    }
    free(order);
    free(b.columns.items);
    free(b.triangles.items);
}

/* A view of the mesh with new positions; free() those. */
static fem_triangles in_subvoxels(fem_triangles mesh, const grid *g)
{
    fem_vec3 *positions = FEM_NEW(fem_vec3, mesh.vertex_count);
    for (size_t v = 0; v < mesh.vertex_count; v++)
        for (int i = 0; i < 3; i++) {
            double cells = (mesh.positions[v].at[i] - g->origin.at[i]) / g->cell;
            positions[v].at[i] =
                SUBDIVISIONS * (fabs(cells - rint(cells)) < OVERHANG ? rint(cells) : cells);
        }
    mesh.positions = positions;
    return mesh;
}

/* A loose triangle goes with the nearest part. */
static fem_groups group_sheets(const fem_repaired_surface *solid)
{
    uint32_t *parts = FEM_NEW(uint32_t, solid->sheets.triangle_count);
    if (solid->part_count > 1 && solid->sheets.triangle_count > 0) {
        fem_triangle_bvh shells = fem_triangle_bvh_build(solid->surfaces);
        for (size_t t = 0; t < solid->sheets.triangle_count; t++) {
            fem_vec3 centre = fem_triangle_centre(&solid->sheets, t);
            parts[t] = solid->triangle_parts[fem_closest_point(&shells, centre, HUGE_VAL).triangle];
        }
        fem_triangle_bvh_free(&shells);
    }
    fem_groups groups = fem_groups_by_label(parts, solid->sheets.triangle_count, solid->part_count);
    free(parts);
    return groups;
}

cube_list rasterise(const fem_repaired_surface *solid, const grid *g)
{
    fem_pool scratch = {0};
    rasteriser r = {
        .grid = g,
        .shells = in_subvoxels(solid->surfaces, g),
        .loose = in_subvoxels(solid->sheets, g),
        .sheets_by_part = group_sheets(solid),
        .tangled = solid->self_intersecting,
        .column = {.volumes = fem_pool_alloc(&scratch, g->size[2], sizeof *r.column.volumes),
                   .projections =
                       fem_pool_alloc(&scratch, g->size[2], sizeof *r.column.projections),
                   .sheets = FEM_TAKE(&scratch, subvoxel_set, g->size[2]),
                   .touched = FEM_TAKE(&scratch, bool, g->size[2]),
                   .lowest = FEM_NONE},
        .table = fem_pool_adopt(&scratch, subvoxel_table_new())};
    size_t end = 0;
    for (uint32_t part = 0; part < solid->part_count; part++) {
        size_t first = end;
        fem_repaired_next_part(solid, &end);
        rasterise_part(&r, part, first, end);
    }
    free(r.shells.positions);
    free(r.loose.positions);
    fem_groups_free(&r.sheets_by_part);
    fem_pool_free(&scratch);
    return r.cubes;
}
