#include "skin/seams.h"

#include "base/map.h"
#include "base/sets.h"
#include "skin/tet_search.h"

#include <string.h>

/* Two tets count as joined while a shortest path between them crosses no open face. So a seam opens
 * right at the tip of a crack, before there is a gap to stretch over. */
enum { MAX_STEPS = 12 }; /* longer paths are not followed */
enum { MAX_SIDES = 16 }; /* distinct tets at one site */

struct fem_seams {
    fem_skin skin;
    fem_groups sites;
    size_t tet_count;
    fem_tet_search unbroken, broken;
    fem_map rest_steps; /* by pair of tets */

    /* Of the state being resolved. */
    const fem_body_state *state;
    bool *cracked_cells;
    fem_map joined; /* by pair of tets */
};

fem_seams *fem_seams_new(const fem_skin *skin, const fem_mesh *unbroken)
{
    size_t count = skin->surface.vertex_count;
    fem_seams *seams = FEM_NEW(fem_seams, 1);
    seams->skin = *skin;
    seams->sites = fem_groups_by_label(skin->vertex_sites, count, count);
    seams->tet_count = unbroken->tet_count;
    seams->unbroken = fem_tet_search_start(unbroken);
    seams->broken = fem_tet_search_start(unbroken);
    return seams;
}

void fem_seams_free(fem_seams *seams)
{
    if (!seams)
        return;
    fem_groups_free(&seams->sites);
    fem_tet_search_free(&seams->unbroken);
    fem_tet_search_free(&seams->broken);
    fem_map_free(&seams->rest_steps);
    fem_free(seams);
}

static bool is_tet(const void *context, uint32_t tet)
{
    return tet == *(const uint32_t *)context;
}

static bool still_near(fem_seams *seams, uint32_t a, uint32_t b)
{
    uint32_t *steps = fem_map_at(&seams->rest_steps, fem_edge_key(a, b));
    if (*steps == FEM_NONE) {
        fem_tet_search_result before =
            fem_tet_search_find(&seams->unbroken, &a, 1, MAX_STEPS, is_tet, &b);
        *steps = before.tet == FEM_NONE ? 0 : before.steps;
    }
    return fem_tet_search_find(&seams->broken, &a, 1, *steps, is_tet, &b).tet != FEM_NONE;
}

static bool joined(fem_seams *seams, uint32_t a, uint32_t b)
{
    const fem_body_state *state = seams->state;
    const uint32_t *cells = state->asset.cracks.tet_cells;
    if (state->topology.node_pieces[state->topology.mesh.tets[a][0]] !=
        state->topology.node_pieces[state->topology.mesh.tets[b][0]])
        return false;
    if (cells[a] == cells[b] || !(seams->cracked_cells[cells[a]] || seams->cracked_cells[cells[b]]))
        return true;
    uint32_t *known = fem_map_at(&seams->joined, fem_edge_key(a, b));
    if (*known == FEM_NONE)
        *known = still_near(seams, a, b);
    return *known;
}

/* The host has index 0, so it is the root of the set of tets that are still joined to it. */
static void resolve_site(fem_seams *seams, const uint32_t *vertices, size_t count,
                         uint32_t *vertex_tets)
{
    uint32_t sides[MAX_SIDES] = {seams->skin.vertex_hosts[vertices[0]]}, roots[MAX_SIDES] = {0};
    uint32_t side_count = 1;
    for (size_t i = 0; i < count; i++) {
        uint32_t tet = seams->skin.vertex_tets[vertices[i]], side = 0;
        while (side < side_count && sides[side] != tet)
            side++;
        if (side == side_count && side_count < MAX_SIDES) {
            sides[side_count++] = tet;
            roots[side] = side;
            for (uint32_t other = 0; other < side; other++)
                if (joined(seams, sides[other], tet))
                    fem_sets_join(roots, other, side);
        }
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t tet = vertex_tets[vertices[i]] = seams->skin.vertex_tets[vertices[i]];
        for (uint32_t side = 0; side < side_count; side++)
            if (sides[side] == tet)
                vertex_tets[vertices[i]] = sides[fem_sets_find(roots, side)];
    }
}

static void open_faces(fem_seams *seams)
{
    const fem_cracks *cracks = &seams->state->asset.cracks;
    memcpy(seams->broken.neighbours, seams->unbroken.neighbours,
           4 * seams->tet_count * sizeof(uint32_t));
    for (size_t f = 0; f < cracks->face_count; f++)
        for (int side = 0; side < 2 && seams->state->topology.faces_open[f]; side++) {
            seams->broken.neighbours[cracks->faces[f][side]] = FEM_NONE;
            seams->cracked_cells[cracks->tet_cells[cracks->faces[f][side] / 4]] = true;
        }
}

static bool is_hidden(const fem_seams *seams, size_t triangle, const uint32_t *vertex_tets)
{
    const fem_skin *skin = &seams->skin;
    uint32_t twin = skin->triangle_twins[triangle];
    if (twin == FEM_NONE)
        return false;
    const uint32_t *own = skin->surface.triangles[triangle], *other = skin->surface.triangles[twin];
    if (twin == triangle)
        return !seams->cracked_cells[seams->state->asset.cracks
                                         .tet_cells[skin->vertex_tets[own[0]]]];
    return vertex_tets[own[0]] == vertex_tets[other[0]] &&
           vertex_tets[own[1]] == vertex_tets[other[2]] &&
           vertex_tets[own[2]] == vertex_tets[other[1]];
}

void fem_seams_resolve(fem_seams *seams, const fem_body_state *state, uint32_t *vertex_tets,
                       uint8_t *triangle_hidden)
{
    const fem_surface *surface = &seams->skin.surface;
    seams->state = state;
    seams->cracked_cells = FEM_NEW(bool, state->asset.cracks.cell_count);
    open_faces(seams);
    for (size_t site = 0; site < surface->vertex_count; site++) {
        uint32_t first = seams->sites.start[site], end = seams->sites.start[site + 1];
        if (first < end)
            resolve_site(seams, seams->sites.members + first, end - first, vertex_tets);
    }
    for (size_t t = 0; t < surface->triangle_count; t++)
        triangle_hidden[t] = is_hidden(seams, t, vertex_tets);
    fem_map_free(&seams->joined);
    fem_free(seams->cracked_cells);
    seams->cracked_cells = NULL;
}
