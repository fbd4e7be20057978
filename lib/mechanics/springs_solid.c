/* Springs in a solid. Under a uniform strain, evenly spread springs of length L store what a volume
 * V of material would if their k L^2 add up to 6 E V. */
#include "base/sets.h"
#include "mechanics/springs.h"

enum { CUBE_TETS = 5, CUBE_CORNERS = 8 };

/* k a^2 / (E V) for a cube of side a: of an edge, a face diagonal and a space diagonal. With these
 * it is equally stiff in every direction. */
static const double CUBE_SHARES[3] = {2.0 / 15, 2.0 / 15, 0.1};

/* The part of the stiffness that goes to springs which reach two edges away, if there are any. */
static const double FAR_SHARE = 1.0 / 3;

/* E V [J] */
static double modulus_volume(const fem_mesh *mesh, const fem_materials *materials, size_t tet)
{
    return fem_element_material(materials, tet)->young * fem_mesh_fill(mesh, tet) *
           fem_tet_volume(mesh->nodes, mesh->tets[tet]);
}

static double square_distance(const fem_mesh *mesh, uint32_t a, uint32_t b)
{
    fem_vec3 span = fem_sub(mesh->nodes[a], mesh->nodes[b]);
    return fem_dot(span, span);
}

/* Returns whether the cube is whole: a crack through it gives it more than eight nodes. */
static bool find_corners(uint32_t corners[CUBE_CORNERS], const fem_mesh *mesh, size_t cube)
{
    size_t count = 0;
    for (size_t i = 0; i < 4 * (size_t)CUBE_TETS; i++) {
        uint32_t node = mesh->tets[CUBE_TETS * cube + i / 4][i % 4];
        size_t known = 0;
        while (known < count && corners[known] != node)
            known++;
        if (known == CUBE_CORNERS)
            return false;
        corners[known] = node;
        count += known == count;
    }
    return count == CUBE_CORNERS;
}

static void add_cube(fem_springs *springs, const fem_mesh *mesh, const fem_materials *materials,
                     uint32_t first_tet, const uint32_t corners[CUBE_CORNERS], double share)
{
    double square = mesh->cell_size * mesh->cell_size, total = 0;
    for (size_t t = first_tet; t < first_tet + CUBE_TETS; t++)
        total += share * modulus_volume(mesh, materials, t) / square;
    for (uint32_t i = 1; i < CUBE_CORNERS; i++)
        for (uint32_t j = 0; j < i; j++) {
            double axes = round(square_distance(mesh, corners[i], corners[j]) / square);
            fem_springs_append(springs, corners[i], corners[j],
                               total * CUBE_SHARES[(int)fem_clamp(axes, 1, 3) - 1],
                               first_tet + (i + j) % CUBE_TETS);
        }
}

static void add_edges(fem_springs *springs, const fem_mesh *mesh, uint32_t tet, double total)
{
    const uint32_t *corners = mesh->tets[tet];
    for (int i = 1; i < 4; i++)
        for (int j = 0; j < i; j++)
            fem_springs_append(springs, corners[i], corners[j],
                               total / square_distance(mesh, corners[i], corners[j]), tet);
}

typedef struct {
    const fem_mesh *mesh;
    const fem_springs *edges;
    fem_groups ends; /* at each node, as 2 * edge + end */
    uint32_t *marks; /* 1 + the last node that each was found to be near */
} graph;

static uint32_t far_end(const graph *near, size_t entry)
{
    uint32_t end = near->ends.members[entry];
    return near->edges->items[end / 2].nodes[1 - end % 2];
}

/* Joins a node to its second ring, the nodes two edges away. They share FAR_SHARE of the stiffness
 * at the node. If there are none, its edges get that too. */
static void add_second_ring(fem_springs *springs, const graph *near, uint32_t node)
{
    const uint32_t *start = near->ends.start;
    double total = 0;
    near->marks[node] = node + 1;
    for (size_t i = start[node]; i < start[node + 1]; i++) {
        near->marks[far_end(near, i)] = node + 1;
        total += near->edges->items[near->ends.members[i] / 2].stiffness *
                 square_distance(near->mesh, node, far_end(near, i));
    }
    fem_indices reached = {0};
    for (size_t i = start[node]; i < start[node + 1]; i++)
        for (size_t j = start[far_end(near, i)]; j < start[far_end(near, i) + 1]; j++) {
            uint32_t other = far_end(near, j);
            /* A node in the same place is its copy, across a crack. */
            if (near->marks[other] != node + 1 && square_distance(near->mesh, node, other) > 0)
                FEM_PUSH(reached, other);
            near->marks[other] = node + 1;
        }
    bool is_alone = reached.count == 0;
    for (size_t i = start[node]; i < start[node + 1] && is_alone; i++)
        FEM_PUSH(reached, far_end(near, i));
    total *= FAR_SHARE / (1 - FAR_SHARE) / 2;
    for (size_t i = 0; i < reached.count; i++)
        fem_springs_append(springs, node, reached.items[i],
                           total / (double)reached.count /
                               square_distance(near->mesh, node, reached.items[i]),
                           near->edges->items[near->ends.members[start[node]] / 2].element);
    fem_free(reached.items);
}

static void add_far_springs(fem_springs *springs, const fem_mesh *mesh)
{
    fem_springs edges = {fem_copy(springs->items, springs->count, sizeof *springs->items),
                         springs->count, springs->count};
    fem_springs_merge(&edges);
    uint32_t *labels = FEM_NEW(uint32_t, 2 * edges.count);
    for (size_t i = 0; i < 2 * edges.count; i++)
        labels[i] = edges.items[i / 2].nodes[i % 2];
    graph near = {mesh, &edges, fem_groups_by_label(labels, 2 * edges.count, mesh->node_count),
                  FEM_NEW(uint32_t, mesh->node_count)};
    for (uint32_t n = 0; n < mesh->node_count; n++)
        add_second_ring(springs, &near, n);
    fem_groups_free(&near.ends);
    fem_free(near.marks);
    fem_free(labels);
    fem_free(edges.items);
}

fem_springs fem_springs_of_tets(const fem_mesh *mesh, const fem_materials *materials,
                                const uint32_t *tets, size_t count)
{
    fem_springs springs = {0};
    double share = materials->neighbours > 1 ? 1 - FAR_SHARE : 1;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t tet = tets ? tets[i] : i, corners[CUBE_CORNERS];
        if (mesh->cell_size == 0 || !find_corners(corners, mesh, tet / CUBE_TETS))
            add_edges(&springs, mesh, tet, share * modulus_volume(mesh, materials, tet));
        else if (tet % CUBE_TETS == 0)
            add_cube(&springs, mesh, materials, tet, corners, share);
    }
    if (materials->neighbours > 1)
        add_far_springs(&springs, mesh);
    return springs;
}
