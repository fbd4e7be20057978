/* From overloaded sites to cracks. A crack follows the interfaces nearest to the plane through its
 * site, across the tension there. It runs right through its part of the piece if there is the
 * energy for that area. If not, it advances only where it is overloaded, and the next step judges
 * it again.
 *
 * One crack relieves a steady tension. It does not end a sudden load or a compression, so their
 * other sites go on to divide the parts, as long as those are large enough to drive a crack. */
#include "fracture/criterion.h"

#include <string.h>

/* A later site opens if its overload, times these factors, is above 1. The first crack weakens the
 * piece by the peak overload to the power DAMAGE. A part is stronger by its share of the volume to
 * the power SIZE_EFFECT, which is Griffith's root of a length. And a striker that breaks its way in
 * passes on no more than PUNCH times the force that began that. */
static const double DAMAGE = 0.4, SIZE_EFFECT = 1.0 / 6, PUNCH = 3;

/* Cracks after the first get at most this share of a blow's energy. */
static const double LATER_SHARE = 0.2;

/* Where there is too little energy to run, the faces within this many spacings of the nearest open.
 */
static const double ADVANCE = 1;

/* An undercut counts as this many times its area. */
static const double UNDERCUT = 10;

typedef struct {
    uint32_t interface, ends[2]; /* the latter are blocks */
    double area, energy;         /* that is closed, and to open that [J] */
    fem_vec3 centre;
} link;

/* A block is the cells that cannot part. */
typedef struct {
    fem_vec3 centre;
    double volume, radius; /* the latter of its largest cell */
    uint32_t part;
} block;

typedef struct {
    const sim_overload *overload;
    const sim_fracture_graph *graph;
    const sim_body *body;
    uint32_t *cell_blocks;
    size_t block_count;
    block *blocks;
    FEM_LIST(link) links;
    FEM_LIST(double) volumes;    /* by part */
    FEM_LIST(fem_indices) inner; /* likewise: the links within it */
    bool *sides;                 /* by block */
    double energy;               /* that is left [J] */
    fem_indices *marks;
} cutter;

/* Ductile tearing takes far more than the elastic energy. */
static double opening_energy(const cutter *c, const sim_crack_face *face)
{
    double young = fem_element_material(&c->body->asset->materials, face->tet_face / 4)->young;
    return face->elastic ? face->area * face->toughness * face->toughness / young : HUGE_VAL;
}

/* A crack that ended in a clamp would not relieve a steady load. */
static bool is_held(const cutter *c, const sim_crack_face *face)
{
    const uint32_t *tet = c->body->topology.mesh.tets[face->tet_face / 4];
    const uint8_t *corners = FEM_TET_FACES[face->tet_face % 4];
    const bool *held = c->overload->held;
    return !c->overload->is_impact &&
           held[tet[corners[0]]] + held[tet[corners[1]]] + held[tet[corners[2]]] >= 2;
}

static bool is_within(const cutter *c, const link *l, uint32_t part)
{
    return c->blocks[l->ends[0]].part == part && c->blocks[l->ends[1]].part == part;
}

static void find_blocks(cutter *c)
{
    const sim_fracture_graph *graph = c->graph;
    uint32_t number = sim_piece_number(c->overload->piece);
    c->cell_blocks = fem_sets_new(graph->cell_count);
    for (uint32_t w = 0; w < graph->interfaces.count; w++) {
        const sim_interface *interface = &graph->interfaces.items[w];
        if (sim_tet_piece(c->body, graph->cells[interface->cells[0]].tet) != number)
            continue;
        link made = {w, {interface->cells[0], interface->cells[1]}, .energy = 0};
        double count = 0;
        for (uint32_t p = interface->first_face; p < interface->end_face; p++) {
            const sim_crack_face *face = &graph->faces.items[p];
            if (!sim_crack_face_closed(face, c->body->topology.faces_open))
                continue;
            if (!sim_overload_may_open(c->overload, face) || is_held(c, face))
                fem_sets_join(c->cell_blocks, made.ends[0], made.ends[1]);
            if (sim_overload_may_open(c->overload, face))
                made.energy += opening_energy(c, face);
            made.area += face->area;
            made.centre =
                fem_add_scaled(made.centre, 1 / ++count, fem_sub(face->centre, made.centre));
        }
        if (count > 0)
            FEM_PUSH(c->links, made);
    }
    c->block_count = fem_sets_number(c->cell_blocks, graph->cell_count);
    c->blocks = FEM_NEW(block, c->block_count);
    c->sides = FEM_NEW(bool, c->block_count);
    FEM_PUSH(c->volumes, 0);
    for (size_t g = 0; g < graph->cell_count; g++) {
        const sim_cell *cell = &graph->cells[g];
        block *b = &c->blocks[c->cell_blocks[g]];
        b->part = sim_tet_piece(c->body, cell->tet) == number ? 0 : FEM_NONE;
        b->volume += cell->volume;
        b->radius = fem_max(b->radius, cell->radius);
        b->centre =
            fem_add_scaled(b->centre, cell->volume / b->volume, fem_sub(cell->centre, b->centre));
        c->volumes.items[0] += b->part == 0 ? cell->volume : 0;
    }
    for (size_t i = 0; i < 2 * c->links.count; i++)
        c->links.items[i / 2].ends[i % 2] = c->cell_blocks[c->links.items[i / 2].ends[i % 2]];
    FEM_PUSH(c->inner, (fem_indices){0});
    for (uint32_t i = 0; i < c->links.count; i++)
        if (is_within(c, &c->links.items[i], 0))
            FEM_PUSH(c->inner.items[0], i);
}

static bool is_cut(const cutter *c, const link *l, uint32_t part)
{
    return is_within(c, l, part) && c->sides[l->ends[0]] != c->sides[l->ends[1]];
}

static size_t inner_count(const cutter *c, uint32_t part)
{
    return part == FEM_NONE ? 0 : c->inner.items[part].count;
}

static const link *inner_link(const cutter *c, uint32_t part, size_t index)
{
    return &c->links.items[c->inner.items[part].items[index]];
}

/* Of a block's side, keeps only what is connected to it. */
static void keep_connected(cutter *c, uint32_t seed)
{
    uint32_t *sets = fem_sets_new(c->block_count), part = c->blocks[seed].part;
    for (size_t i = 0; i < inner_count(c, part); i++) {
        const link *l = inner_link(c, part, i);
        if (!is_cut(c, l, part))
            fem_sets_join(sets, l->ends[0], l->ends[1]);
    }
    bool side = c->sides[seed];
    for (uint32_t b = 0; b < c->block_count; b++)
        c->sides[b] = fem_sets_find(sets, b) == fem_sets_find(sets, seed) ? side : !side;
    fem_free(sets);
}

static double height_of(const cutter *c, const sim_crack_site *site, uint32_t b)
{
    return fem_dot(site->normal, fem_sub(c->blocks[b].centre, site->point));
}

/* If that end of the link were on that side. An undercut would hook the two sides together. */
static double cut_cost(const cutter *c, const link *l, const sim_crack_site *site, int end,
                       bool side)
{
    const uint32_t *cells = c->graph->interfaces.items[l->interface].cells;
    fem_vec3 span =
        fem_sub(c->graph->cells[cells[end]].centre, c->graph->cells[cells[!end]].centre);
    return l->area * ((fem_dot(span, site->normal) > 0) == side ? 1 : UNDERCUT);
}

/* Moves blocks that the plane crosses to the side on which they have more area. That smooths the
 * cut, and leads it along any crack that is there. */
static void shorten(cutter *c, const sim_crack_site *site, uint32_t part)
{
    double *gains = FEM_NEW(double, c->block_count);
    for (size_t round = 0; round < c->block_count; round++) {
        size_t counts[2] = {0, 0};
        for (const link *l = c->links.items; l < c->links.items + c->links.count; l++)
            for (int end = 0; end < 2 && is_within(c, l, part) && l->ends[0] != l->ends[1]; end++)
                gains[l->ends[end]] += is_cut(c, l, part)
                                           ? cut_cost(c, l, site, end, c->sides[l->ends[end]])
                                           : -cut_cost(c, l, site, end, !c->sides[l->ends[end]]);
        for (uint32_t b = 0; b < c->block_count; b++)
            counts[c->sides[b]] += c->blocks[b].part == part;
        uint32_t best = FEM_NONE;
        double most = 0;
        for (uint32_t b = 0; b < c->block_count; b++)
            if (gains[b] > most && counts[c->sides[b]] > 1 &&
                fabs(height_of(c, site, b)) < c->blocks[b].radius) {
                most = gains[b];
                best = b;
            }
        memset(gains, 0, c->block_count * sizeof *gains);
        if (best == FEM_NONE)
            break;
        c->sides[best] ^= true;
    }
    fem_free(gains);
}

/* Moves the plane past any flat block of many cells that lies along it, such as a clamped end, to
 * the side on which the part goes on. */
static void clear_blocks(const cutter *c, sim_crack_site *site, uint32_t part)
{
    fem_aabb *spans = FEM_NEW(fem_aabb, c->block_count), all = fem_aabb_empty();
    for (size_t b = 0; b < c->block_count; b++)
        spans[b] = all;
    for (size_t g = 0; g < c->graph->cell_count; g++) {
        fem_vec3 height =
            fem_vec(fem_dot(site->normal, fem_sub(c->graph->cells[g].centre, site->point)), 0, 0);
        spans[c->cell_blocks[g]] = fem_aabb_include(spans[c->cell_blocks[g]], height);
        all = c->blocks[c->cell_blocks[g]].part == part ? fem_aabb_include(all, height) : all;
    }
    for (size_t b = 0; b < c->block_count; b++) {
        double low = spans[b].low.x, high = spans[b].high.x, radius = c->blocks[b].radius;
        if (c->blocks[b].part != part || low == high || high - low > 2 * radius || low > radius ||
            high < -radius)
            continue;
        double past = all.high.x - high > low - all.low.x ? fem_max(high + radius / 4, 0)
                                                          : fem_min(low - radius / 4, 0);
        site->point = fem_add_scaled(site->point, past, site->normal);
        break;
    }
    fem_free(spans);
}

/* Divides the part of the site's own link into two connected sides. The crack starts at the nearest
 * link that the plane cuts, or failing that at the nearest of any. Returns false if none is near.
 */
static bool choose_sides(cutter *c, const sim_crack_site *site, const link *own)
{
    uint32_t part = c->blocks[own->ends[0]].part;
    sim_crack_site moved = *site;
    if (!c->overload->is_impact)
        clear_blocks(c, &moved, part);
    site = &moved;
    for (uint32_t b = 0; b < c->block_count; b++)
        c->sides[b] = height_of(c, site, b) > 0;
    if (!c->overload->is_impact)
        shorten(c, site, part);
    const uint32_t *cells = c->graph->interfaces.items[own->interface].cells;
    double reach = fem_distance(own->centre, site->point) + c->graph->cells[cells[0]].radius +
                   c->graph->cells[cells[1]].radius;
    const link *start = NULL;
    double least = HUGE_VAL;
    for (size_t i = 0; i < inner_count(c, part); i++) {
        const link *l = inner_link(c, part, i);
        double distance = l == own ? 0 : fem_distance(l->centre, site->point);
        double cost = distance + (is_cut(c, l, part) ? 0 : reach);
        if (l->ends[0] != l->ends[1] && distance < reach && cost < least) {
            least = cost;
            start = l;
        }
    }
    if (!start)
        return false;
    if (!is_cut(c, start, part)) {
        c->sides[start->ends[0]] =
            height_of(c, site, start->ends[0]) > height_of(c, site, start->ends[1]);
        c->sides[start->ends[1]] = !c->sides[start->ends[0]];
    }
    keep_connected(c, start->ends[0]);
    keep_connected(c, start->ends[1]);
    return true;
}

/* A single surface within a block can open only where it lies. */
static bool has_sides(cutter *c, const sim_crack_site *site, const link *own)
{
    return (own->ends[0] != own->ends[1] ||
            isfinite(c->graph->faces.items[site->face].bulk_strength)) &&
           choose_sides(c, site, own);
}

/* Opens those faces of a link that are overloaded, or within `range` of a point. */
static void open_link(cutter *c, const link *l, fem_vec3 point, double range)
{
    const sim_interface *interface = &c->graph->interfaces.items[l->interface];
    for (uint32_t p = interface->first_face; p < interface->end_face; p++) {
        const sim_crack_face *face = &c->graph->faces.items[p];
        if (sim_crack_face_closed(face, c->body->topology.faces_open) &&
            sim_overload_may_open(c->overload, face) &&
            (c->overload->overloaded[p] || fem_distance(face->centre, point) < range))
            FEM_PUSH(*c->marks, face->mark);
    }
}

/* Separates the two sides of a part, if the energy allows. */
static bool run_through(cutter *c, uint32_t part)
{
    double energy = 0;
    for (size_t i = 0; i < inner_count(c, part); i++)
        energy += is_cut(c, inner_link(c, part, i), part) ? inner_link(c, part, i)->energy : 0;
    if (energy > c->energy)
        return false;
    c->energy -= energy;
    if (c->overload->is_impact)
        c->energy = fem_min(c->energy, LATER_SHARE * c->overload->energy);
    fem_indices *inner = &c->inner.items[part], parted = {0};
    size_t kept = 0;
    for (size_t i = 0; i < inner->count; i++) {
        const link *l = inner_link(c, part, i);
        if (is_cut(c, l, part))
            open_link(c, l, l->centre, HUGE_VAL);
        else if (c->sides[l->ends[0]])
            FEM_PUSH(parted, inner->items[i]);
        else
            inner->items[kept++] = inner->items[i];
    }
    inner->count = kept;
    FEM_PUSH(c->inner, parted);
    double moved = 0;
    for (size_t b = 0; b < c->block_count; b++)
        if (c->blocks[b].part == part && c->sides[b]) {
            c->blocks[b].part = (uint32_t)c->volumes.count;
            moved += c->blocks[b].volume;
        }
    c->volumes.items[part] -= moved;
    FEM_PUSH(c->volumes, moved);
    return true;
}

/* Knocks out the block that is nearest to the site. */
static bool chip(cutter *c, const sim_crack_site *site, const link *own)
{
    int end = fem_distance(c->blocks[own->ends[1]].centre, site->point) <
              fem_distance(c->blocks[own->ends[0]].centre, site->point);
    for (size_t b = 0; b < c->block_count; b++)
        c->sides[b] = b == own->ends[end];
    keep_connected(c, own->ends[!end]);
    return run_through(c, c->blocks[own->ends[0]].part);
}

/* Along the cut, or with none along the site's own link. */
static void advance(cutter *c, const sim_crack_site *site, const link *own)
{
    uint32_t part = has_sides(c, site, own) ? c->blocks[own->ends[0]].part : FEM_NONE;
    double nearest = HUGE_VAL;
    for (int pass = 0; pass < 2; pass++)
        for (const link *l = c->links.items; l < c->links.items + c->links.count; l++) {
            const sim_interface *interface = &c->graph->interfaces.items[l->interface];
            if (part == FEM_NONE ? l != own : !is_cut(c, l, part))
                continue;
            for (uint32_t p = interface->first_face; p < interface->end_face && pass == 0; p++)
                if (sim_crack_face_closed(&c->graph->faces.items[p], c->body->topology.faces_open))
                    nearest = fem_min(nearest,
                                      fem_distance(c->graph->faces.items[p].centre, site->point));
            if (pass == 1)
                open_link(c, l, site->point,
                          l->energy <= c->energy && part == FEM_NONE
                              ? HUGE_VAL
                              : nearest + ADVANCE * c->graph->spacing);
        }
}

/* The links by falling overload; fem_free() it. */
static uint32_t *order_links(const cutter *c)
{
    uint64_t *keys = FEM_NEW(uint64_t, c->links.count);
    for (size_t i = 0; i < c->links.count; i++)
        keys[i] =
            (uint64_t)(0x1p40 * (1 - c->overload->sites[c->links.items[i].interface].overload /
                                         c->overload->peak));
    uint32_t *order = fem_order_by_key(keys, c->links.count);
    fem_free(keys);
    return order;
}

void sim_overload_cut(fem_indices *marks, const sim_overload *overload)
{
    const sim_body *body = overload->piece->body;
    cutter c = {overload, body->model->graph, body, .energy = overload->energy, .marks = marks};
    find_blocks(&c);
    uint32_t *order = order_links(&c);
    double whole = c.volumes.items[0];
    double damage =
        pow(overload->peak, DAMAGE) * pow(fem_min(PUNCH / overload->peak, 1), overload->punching);
    for (size_t i = 0; i < c.links.count; i++) {
        const link *own = &c.links.items[order[i]];
        const sim_crack_site *site = &overload->sites[own->interface];
        uint32_t part = c.blocks[own->ends[0]].part;
        bool persists = overload->is_impact || overload->is_sudden || site->crushed,
             is_first = marks->count == 0;
        double weakening = damage * pow(c.volumes.items[part] / whole, SIZE_EFFECT);
        if (!is_within(&c, own, part) || site->overload * (is_first   ? 1
                                                           : persists ? weakening
                                                                      : 0) <=
                                             1)
            continue;
        if ((has_sides(&c, site, own) && run_through(&c, part)) ||
            (persists && own->ends[0] != own->ends[1] && chip(&c, site, own)))
            continue;
        if (is_first && (!overload->is_impact || own->energy <= c.energy)) {
            advance(&c, site, own);
            break;
        }
    }
    fem_free(order);
    fem_free(c.cell_blocks);
    fem_free(c.blocks);
    fem_free(c.sides);
    for (size_t part = 0; part < c.inner.count; part++)
        fem_free(c.inner.items[part].items);
    fem_free(c.inner.items);
    fem_free(c.links.items);
    fem_free(c.volumes.items);
}
