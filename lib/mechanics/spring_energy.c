/* A spring network's energy and stiffness, in plain double precision. */
#include "mechanics/spring_network.h"

static fem_vec3 span(const fem_vec3 *rest, const fem_vec3 *u, uint32_t from, uint32_t to)
{
    fem_vec3 before = fem_sub(rest[to], rest[from]);
    return u ? fem_add(before, fem_sub(u[to], u[from])) : before;
}

static fem_vec3 hinge_sum(fem_vec3 *curled, const fem_hinge *hinge, const fem_vec3 *rest,
                          const fem_vec3 *u)
{
    fem_vec3 flat = *curled = fem_vec(0, 0, 0);
    for (int i = 0; i < 3; i++) {
        fem_vec3 d = span(rest, u, hinge->nodes[0], hinge->nodes[i + 1]);
        flat = fem_add_scaled(flat, hinge->flat[i], d);
        *curled = fem_add_scaled(*curled, hinge->curl[i], d);
    }
    return fem_sub(flat, fem_cross(span(rest, u, hinge->nodes[0], hinge->nodes[1]), *curled));
}

fem_vec3 fem_hinge_at(fem_mat3 jacobians[4], const fem_hinge *hinge, const fem_vec3 *rest,
                      const fem_vec3 *u)
{
    fem_vec3 curled, before = hinge_sum(&curled, hinge, rest, NULL);
    fem_vec3 now = hinge_sum(&curled, hinge, rest, u);
    fem_mat3 edge = fem_mat_skew(span(rest, u, hinge->nodes[0], hinge->nodes[1])), sum = {0};
    for (int i = 0; i < 3 && jacobians; i++) {
        jacobians[i + 1] =
            fem_mat_add_scaled(fem_mat_diagonal(hinge->flat[i]), -hinge->curl[i], edge);
        if (i == 0)
            jacobians[1] = fem_mat_add_scaled(jacobians[1], 1, fem_mat_skew(curled));
        jacobians[0] = sum = fem_mat_add_scaled(sum, -1, jacobians[i + 1]);
    }
    return fem_sub(now, before);
}

fem_prism_state fem_prism_at(const fem_prism *prism, const fem_vec3 *rest, const fem_vec3 *u)
{
    const uint32_t *nodes = prism->nodes;
    fem_vec3 sides[3][3], rise = {0}; /* opposite each corner: outer, inner and halfway */
    for (int i = 0; i < 3; i++) {
        for (int wall = 0; wall < 2; wall++)
            sides[wall][i] =
                span(rest, u, nodes[3 * wall + (i + 1) % 3], nodes[3 * wall + (i + 2) % 3]);
        sides[2][i] = fem_scale(fem_add(sides[0][i], sides[1][i]), 0.5);
        rise = fem_add_scaled(rise, 1.0 / 3, span(rest, u, nodes[3 + i], nodes[i]));
    }
    fem_prism_state state = {0};
    for (int wall = 0; wall < 2; wall++) {
        fem_vec3 area = fem_scale(fem_cross(sides[wall][1], sides[wall][2]), 0.5);
        state.sizes[wall] = fem_length(area);
        for (int i = 0; i < 3; i++)
            state.gradients[wall][3 * wall + i] =
                fem_scale(fem_cross(fem_unit(area), sides[wall][i]), 0.5);
    }
    fem_vec3 area = fem_scale(fem_cross(sides[2][1], sides[2][2]), 0.5);
    state.sizes[2] = fem_dot(area, rise);
    for (int i = 0; i < 6; i++)
        state.gradients[2][i] = fem_add_scaled(fem_scale(area, i < 3 ? 1.0 / 3 : -1.0 / 3), 0.25,
                                               fem_cross(rise, sides[2][i % 3]));
    return state;
}

static double prism_stiffness(const fem_prism *prism, int size)
{
    return size < 2 ? prism->area_stiffness : prism->volume_stiffness;
}

void fem_spring_network_energies(double *energies, const fem_spring_network *network,
                                 const fem_vec3 *u)
{
    for (size_t s = 0; s < network->springs.count; s++)
        energies[network->springs.items[s].element] +=
            fem_spring_at(&network->springs.items[s], network->rest, u).energy;
    for (size_t h = 0; h < network->hinges.count; h++) {
        const fem_hinge *hinge = &network->hinges.items[h];
        fem_vec3 r = fem_hinge_at(NULL, hinge, network->rest, u);
        energies[hinge->element] += hinge->stiffness * fem_dot(r, r) / 2;
    }
    for (size_t p = 0; p < network->prisms.count; p++) {
        const fem_prism *prism = &network->prisms.items[p];
        fem_prism_state before = fem_prism_at(prism, network->rest, NULL),
                        now = fem_prism_at(prism, network->rest, u);
        for (int i = 0; i < 3; i++)
            energies[prism->element] +=
                prism_stiffness(prism, i) * pow(now.sizes[i] - before.sizes[i], 2) / 2;
    }
}

static void add_prism(const fem_prism *prism, const fem_prism_state *state, fem_block_function *add,
                      void *context)
{
    for (int a = 0; a < 6; a++)
        for (int b = 0; b <= a; b++) {
            fem_mat3 block = {0};
            for (int i = 0; i < 3; i++)
                block = fem_mat_add_scaled(
                    block, prism_stiffness(prism, i),
                    fem_mat_outer(state->gradients[i][a], state->gradients[i][b]));
            add(context, prism->nodes[a], prism->nodes[b], block);
        }
}

void fem_spring_network_stiffness(const fem_spring_network *network, const fem_vec3 *u,
                                  fem_block_function *add, void *context)
{
    for (size_t s = 0; s < network->springs.count; s++) {
        const uint32_t *ends = network->springs.items[s].nodes;
        fem_spring_state state = fem_spring_at(&network->springs.items[s], network->rest, u);
        double across = state.tension > 0 ? state.tension / state.length : 0;
        fem_mat3 block = fem_mat_add_scaled(fem_mat_diagonal(across), state.stiffness - across,
                                            fem_mat_outer(state.axis, state.axis));
        add(context, ends[0], ends[0], block);
        add(context, ends[1], ends[1], block);
        add(context, ends[0], ends[1], fem_mat_scale(block, -1));
    }
    for (size_t h = 0; h < network->hinges.count; h++) {
        const fem_hinge *hinge = &network->hinges.items[h];
        fem_mat3 jacobians[4];
        fem_hinge_at(jacobians, hinge, network->rest, u);
        for (int a = 0; a < (hinge->nodes[3] == hinge->nodes[0] ? 3 : 4); a++)
            for (int b = 0; b <= a; b++)
                add(context, hinge->nodes[a], hinge->nodes[b],
                    fem_mat_scale(fem_mat_mul(fem_mat_transpose(jacobians[a]), jacobians[b]),
                                  hinge->stiffness));
    }
    for (size_t p = 0; p < network->prisms.count; p++) {
        fem_prism_state state = fem_prism_at(&network->prisms.items[p], network->rest, u);
        add_prism(&network->prisms.items[p], &state, add, context);
    }
}
