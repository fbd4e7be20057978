#include "mechanics/surface_load.h"

#include "body/quadratic.h"

/* A gas that is squeezed below this share of its volume stiffens no further. */
static const double LEAST_VOLUME = 0.05;

static int end_of(int node, int end)
{
    return node < 4 ? node : FEM_EDGE_ENDS[node - 4][end];
}

/* Numbers the products of four coordinates, and lists the factors of each. */
static void number_terms(fem_loaded_surface *surface, int factors[FEM_QUARTIC_TERMS][4])
{
    int keys[FEM_QUARTIC_TERMS], count = 0;
    for (int pair = 0; pair < FEM_TET_NODES * FEM_TET_NODES; pair++) {
        int a = pair / FEM_TET_NODES, b = pair % FEM_TET_NODES, key = 0, term = 0;
        const int own[4] = {end_of(a, 0), end_of(a, 1), end_of(b, 0), end_of(b, 1)};
        for (int i = 0; i < 4; i++)
            key += 1 << 3 * own[i];
        while (term < count && keys[term] != key)
            term++;
        for (int i = 0; i < 4; i++)
            factors[term][i] = own[i];
        keys[term] = key;
        count = FEM_MAX(count, term + 1);
        surface->terms[a][b] = (uint8_t)term;
    }
}

/* By the six-point rule of degree 4 (Dunavant, 1985). */
static void add_triangle(fem_surface_patch *patch, const fem_barycentric corners[3],
                         int factors[FEM_QUARTIC_TERMS][4])
{
    static const double PLACES[2] = {0.445948490915965, 0.091576213509771},
                        WEIGHTS[2] = {0.223381589678011, 0.109951743655322};
    fem_vec3 p[3];
    for (int c = 0; c < 3; c++)
        p[c] = fem_vec(corners[c].at[1], corners[c].at[2], corners[c].at[3]);
    fem_vec3 normal = fem_scale(fem_cross(fem_sub(p[1], p[0]), fem_sub(p[2], p[0])), 0.5);
    for (int q = 0; q < 6; q++) {
        double l[4] = {0}, place = PLACES[q / 3];
        for (int i = 0; i < 12; i++)
            l[i % 4] += (i / 4 == q % 3 ? 1 - 2 * place : place) * corners[i / 4].at[i % 4];
        for (int t = 0; t < FEM_QUARTIC_TERMS; t++) {
            const int *f = factors[t];
            double value = WEIGHTS[q / 3] * l[f[0]] * l[f[1]] * l[f[2]] * l[f[3]];
            for (int k = 0; k < 3; k++)
                patch->moments[t][k] += value * normal.at[k];
        }
    }
}

static void find_vents(fem_loaded_surface *surface, const fem_placement *place,
                       const fem_topology *topology)
{
    const fem_mesh *mesh = &topology->mesh;
    bool *split = FEM_NEW(bool, mesh->node_count);
    for (uint32_t n = 0; n < mesh->node_count; n++)
        split[topology->node_origins[n]] |= topology->node_origins[n] != n;
    for (size_t i = 0; i < 4 * place->pressed_count; i++) {
        const uint32_t *row = place->pressed[i / 4];
        surface->states[row[1]].vented |= surface->loads[row[1]].is_cavity != 0 &&
                                          split[topology->node_origins[mesh->tets[row[0]][i % 4]]];
    }
    fem_free(split);
}

fem_loaded_surface fem_loaded_surface_new(const fem_placement *place, const fem_topology *topology,
                                          uint32_t piece, const uint32_t *numbers, fem_pool *pool)
{
    const fem_mesh *mesh = &topology->mesh;
    fem_loaded_surface surface = {.node_count = mesh->edges ? FEM_TET_NODES : 4,
                                  .load_count = place->pressure_load_count,
                                  .loads = place->pressure_loads};
    surface.states = FEM_TAKE(pool, fem_load_state, surface.load_count);
    int factors[FEM_QUARTIC_TERMS][4];
    number_terms(&surface, factors);
    find_vents(&surface, place, topology);
    FEM_LIST(fem_surface_patch) patches = {0};
    FEM_RESERVE(patches, 1);
    for (size_t i = 0; i < place->pressed_count; i++) {
        uint32_t tet = place->pressed[i][0], load = place->pressed[i][1];
        if (piece != FEM_NONE && topology->node_pieces[mesh->tets[tet][0]] != piece)
            continue;
        if (patches.count == 0 || patches.items[patches.count - 1].tet != tet ||
            patches.items[patches.count - 1].load != load) {
            FEM_PUSH(patches, (fem_surface_patch){.tet = tet, .load = load});
            fem_element_nodes(patches.items[patches.count - 1].nodes, mesh, tet);
        }
        add_triangle(&patches.items[patches.count - 1], place->pressed_corners[i], factors);
    }
    surface.patch_count = patches.count;
    surface.patches = fem_pool_adopt(pool, patches.items);
    fem_loaded_surface_measure(&surface, mesh->nodes);
    for (size_t l = 0; l < surface.load_count; l++)
        surface.states[l].rest_volume = surface.states[l].volume;
    for (size_t p = 0; p < surface.patch_count && numbers; p++)
        for (int n = 0; n < surface.node_count; n++)
            surface.patches[p].nodes[n] = numbers[surface.patches[p].nodes[n]];
    return surface;
}

void fem_loaded_surface_measure(fem_loaded_surface *surface, const fem_vec3 *positions)
{
    fem_patch_areas_function *find_areas = FEM_DISPATCH(fem_patch_areas);
    for (size_t l = 0; l < surface->load_count; l++)
        surface->states[l].volume = 0;
    for (size_t p = 0; p < surface->patch_count; p++) {
        fem_surface_patch *patch = &surface->patches[p];
        fem_vec3 own[FEM_TET_NODES], origin = positions[surface->patches->nodes[0]];
        for (int n = 0; n < surface->node_count; n++)
            own[n] = fem_sub(positions[patch->nodes[n]], origin);
        find_areas(patch->areas, surface, patch, own);
        double sum = 0;
        for (int n = 0; n < surface->node_count; n++)
            sum += fem_dot(own[n], patch->areas[n]);
        surface->states[patch->load].volume -= sum / 3;
    }
}

void fem_loaded_surface_linearise(fem_loaded_surface *surface, const fem_vec3 *displacements)
{
    for (size_t l = 0; l < surface->load_count; l++)
        surface->states[l].volume = surface->states[l].rest_volume;
    for (size_t p = 0; p < surface->patch_count; p++) {
        const fem_surface_patch *patch = &surface->patches[p];
        for (int n = 0; n < surface->node_count; n++)
            surface->states[patch->load].volume -=
                fem_dot(displacements[patch->nodes[n]], patch->areas[n]);
    }
}

/* (V0 / V) to this power. */
static double compression(const fem_load_state *state, double exponent)
{
    double ratio = state->rest_volume > 0 ? state->volume / state->rest_volume : 1;
    double lack = fem_max(1 - ratio / LEAST_VOLUME, 0);
    return pow(fem_max(ratio, LEAST_VOLUME), -exponent) * (1 + exponent * lack);
}

void fem_loaded_surface_press(fem_loaded_surface *surface, double time, double share)
{
    for (size_t l = 0; l < surface->load_count; l++) {
        const fem_pressure_load *load = &surface->loads[l];
        fem_load_state *state = &surface->states[l];
        if (load->end > load->start)
            state->pressure =
                load->pressure * fem_clamp((time - load->start) / (load->end - load->start), 0, 1);
        else
            state->pressure = load->pressure * share;
        if (load->exponent > 0)
            state->pressure =
                (state->pressure + FEM_ATMOSPHERE) * compression(state, load->exponent) -
                FEM_ATMOSPHERE;
        if (state->vented || (load->release >= 0 && time >= load->release))
            state->pressure = 0;
    }
}

void fem_loaded_surface_add_forces(fem_vec3 *forces, const fem_loaded_surface *surface)
{
    for (size_t p = 0; p < surface->patch_count; p++) {
        const fem_surface_patch *patch = &surface->patches[p];
        for (int n = 0; n < surface->node_count; n++)
            forces[patch->nodes[n]] = fem_add_scaled(
                forces[patch->nodes[n]], -surface->states[patch->load].pressure, patch->areas[n]);
    }
}
