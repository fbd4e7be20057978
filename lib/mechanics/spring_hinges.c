/* Bending springs. A bend by an angle a, along an edge of length e that stands for the area A of a
 * sheet of rigidity D, stores D a^2 e^2 / (2 A). */
#include "base/map.h"
#include "body/shell.h"
#include "mechanics/spring_network.h"

/* A row is straight, and two triangles are flat, if they turn by less than this [rad]. */
static const double STRAIGHT = 1e-4;

/* One face at a half-edge. */
typedef struct {
    uint32_t element;
    uint32_t ends[2];        /* of the edge, the lower first */
    uint32_t nexts[2];       /* the corner beyond each; in a triangle, the same */
    uint32_t apex;           /* of the triangle that has this edge */
    double area, compliance; /* of that triangle [m^2]; that over D [m/N] */
} hinge_face;

typedef struct {
    fem_spring_network *network;
    const fem_spring_source *source;
    fem_map rows; /* from the ends of a row to its hinge */
} hinge_builder;

static double rigidity(const fem_spring_source *source, uint32_t face)
{
    const fem_materials *materials = source->materials;
    return materials->bending > 0 ? materials->bending
                                  : fem_element_material(materials, face)->young *
                                        pow(fem_face_thickness(source->mesh, face), 3) / 12;
}

static hinge_face face_at(const hinge_builder *work, size_t place, int from, int to, int apex)
{
    uint32_t nodes[4];
    hinge_face made = {.element = fem_spring_source_face(nodes, work->source, place)};
    int size = fem_face_size(nodes), high = nodes[from] < nodes[to];
    made.ends[high] = nodes[to];
    made.ends[!high] = nodes[from];
    made.nexts[high] = nodes[(to + 1) % size];
    made.nexts[!high] = nodes[(from + size - 1) % size];
    made.apex = nodes[apex];
    made.area = fem_length(fem_face_area(
        work->network->rest, (uint32_t[4]){nodes[from], nodes[to], made.apex, FEM_NONE}));
    made.compliance = made.area / rigidity(work->source, made.element);
    return made;
}

static hinge_face face_of_edge(const hinge_builder *work, uint32_t edge)
{
    static const int QUAD_APEXES[4] = {2, 0, 0, 2};
    uint32_t nodes[4];
    fem_spring_source_face(nodes, work->source, edge / 4);
    int size = fem_face_size(nodes), from = (int)(edge % 4);
    return face_at(work, edge / 4, from, (from + 1) % size,
                   size == 3 ? (from + 2) % 3 : QUAD_APEXES[from]);
}

static double stiffness_of(const hinge_builder *work, const hinge_face pair[2])
{
    fem_vec3 axis =
        fem_sub(work->network->rest[pair[0].ends[1]], work->network->rest[pair[0].ends[0]]);
    double square = fem_dot(axis, axis), share = 1;
    /* The angle of a sliver hangs on a tiny distance, so its hinge is made that much weaker. */
    for (int i = 0; i < 2; i++) {
        double reach = fem_max(square, pow(fem_distance(work->network->rest[pair[i].apex],
                                                        work->network->rest[pair[i].ends[0]]),
                                           2));
        share = fem_min(share, pow(2 * pair[i].area / (FEM_SLIVER * reach), 3));
    }
    return share * square / (pair[0].compliance + pair[1].compliance);
}

/* If two quads form straight rows of nodes at both ends of their edge, gives each row half. */
static bool try_rows(hinge_builder *work, const hinge_face pair[2])
{
    const fem_vec3 *rest = work->network->rest;
    fem_hinge rows[2];
    for (int end = 0; end < 2; end++) {
        uint32_t middle = pair[0].ends[end];
        rows[end] = (fem_hinge){{middle, pair[0].nexts[end], pair[1].nexts[end], middle},
                                pair[end].element,
                                .stiffness = (float)(stiffness_of(work, pair) / 2)};
        for (int i = 0; i < 2; i++)
            rows[end].flat[i] = 1 / fem_distance(rest[pair[i].nexts[end]], rest[middle]);
        fem_vec3 bend = fem_add(fem_unit(fem_sub(rest[pair[0].nexts[end]], rest[middle])),
                                fem_unit(fem_sub(rest[pair[1].nexts[end]], rest[middle])));
        if (pair[end].nexts[0] == pair[end].nexts[1] || fem_length(bend) > STRAIGHT)
            return false;
    }
    fem_hinges *hinges = &work->network->hinges;
    for (int end = 0; end < 2; end++) {
        uint32_t *known =
            fem_map_at(&work->rows, fem_edge_key(rows[end].nodes[1], rows[end].nodes[2]));
        if (*known != FEM_NONE && hinges->items[*known].nodes[0] == rows[end].nodes[0]) {
            hinges->items[*known].stiffness += rows[end].stiffness;
            continue;
        }
        *known = (uint32_t)hinges->count;
        FEM_PUSH(*hinges, rows[end]);
    }
    return true;
}

/* With u the unit vector from the edge towards each apex, u0 + u1 is along the normal of the bend
 * and grows as its sine, and the edge's direction times u1 - u0 as its cosine. Returns how far
 * apart the apexes are when the triangles lie flat. */
static double add_hinge(const hinge_builder *work, const hinge_face pair[2], double share)
{
    const fem_vec3 *rest = work->network->rest;
    fem_vec3 origin = rest[pair[0].ends[0]], axis = fem_sub(rest[pair[0].ends[1]], origin), u[2];
    double length = fem_length(axis), along[2], heights[2];
    for (int i = 0; i < 2; i++) {
        fem_vec3 arm = fem_sub(rest[pair[i].apex], origin);
        along[i] = fem_dot(arm, axis) / (length * length);
        heights[i] = 2 * pair[i].area / length;
        u[i] = fem_scale(fem_add_scaled(arm, -along[i], axis), 1 / heights[i]);
    }
    double half = atan2(fem_dot(axis, fem_cross(u[1], u[0])) / length, -fem_dot(u[0], u[1])) / 2;
    double c = cos(half), s = fabs(half) > STRAIGHT / 2 ? sin(half) / length : 0;
    FEM_PUSH(work->network->hinges,
             (fem_hinge){{pair[0].ends[0], pair[0].ends[1], pair[0].apex, pair[1].apex},
                         pair[0].element,
                         (float)(share * stiffness_of(work, pair)),
                         {-c * (along[0] / heights[0] + along[1] / heights[1]), c / heights[0],
                          c / heights[1]},
                         {s * (along[0] / heights[0] - along[1] / heights[1]), -s / heights[0],
                          s / heights[1]}});
    return hypot(heights[0] + heights[1], (along[0] - along[1]) * length);
}

/* Gives two triangles of fabric a shear spring between their apexes, like a quad's diagonal. */
static void add_shear(const hinge_builder *work, const hinge_face pair[2], double flat_length)
{
    const fem_spring_source *source = work->source;
    double modulus_volume = 0;
    for (int i = 0; i < 2; i++)
        modulus_volume += fem_element_material(source->materials, pair[i].element)->young *
                          fem_face_thickness(source->mesh, pair[i].element) * pair[i].area;
    fem_spring *spring = fem_springs_append(
        &work->network->springs, pair[0].apex, pair[1].apex,
        source->materials->shear * modulus_volume / (flat_length * flat_length), pair[0].element);
    spring->compression_ratio = 0;
    spring->slack = (float)fem_max(flat_length - fem_distance(work->network->rest[pair[0].apex],
                                                              work->network->rest[pair[1].apex]),
                                   0);
}

/* Adds the bending springs at an edge. Returns whether they are a hinge over two triangles. */
static bool add_bending(hinge_builder *work, uint32_t edge, uint32_t other)
{
    hinge_face pair[2] = {face_of_edge(work, edge), face_of_edge(work, other)};
    if (pair[0].apex == pair[1].apex || try_rows(work, pair))
        return false;
    double flat_length = add_hinge(work, pair, 1);
    if (work->source->materials->shear > 0 && pair[0].nexts[0] == pair[0].nexts[1] &&
        pair[1].nexts[0] == pair[1].nexts[1])
        add_shear(work, pair, flat_length);
    return true;
}

/* A quad also resists twisting, by a hinge on its diagonal, unless it is part of a woven grid. */
void fem_spring_network_add_hinges(fem_spring_network *network, const fem_spring_source *source)
{
    hinge_builder work = {.network = network, .source = source};
    fem_map edges = {0};
    bool *hinged = FEM_NEW(bool, source->face_count);
    for (uint32_t f = 0; f < source->face_count; f++) {
        uint32_t nodes[4];
        fem_spring_source_face(nodes, source, f);
        uint32_t size = (uint32_t)fem_face_size(nodes);
        for (uint32_t i = 0; i < size; i++) {
            uint32_t *last = fem_map_at(&edges, fem_edge_key(nodes[i], nodes[(i + 1) % size]));
            if (*last != FEM_NONE && add_bending(&work, *last, 4 * f + i))
                hinged[f] = hinged[*last / 4] = true;
            *last = 4 * f + i;
        }
    }
    for (size_t f = 0; f < source->face_count; f++) {
        uint32_t nodes[4];
        fem_spring_source_face(nodes, source, f);
        if (fem_face_size(nodes) == 4 && (hinged[f] || source->materials->shear == 0))
            add_hinge(&work,
                      (hinge_face[2]){face_at(&work, f, 0, 2, 1), face_at(&work, f, 0, 2, 3)}, 0.5);
    }
    fem_free(hinged);
    fem_map_free(&edges);
    fem_map_free(&work.rows);
}
