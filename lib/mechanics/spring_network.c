/* The springs of a shell's faces. A face of area A and thickness t stores, under a uniform strain,
 * what a sheet of the material would if k L^2 / (E t A) of its springs has the shares below. */
#include "mechanics/spring_network.h"

#include "body/shell.h"

typedef struct {
    double side, diagonal;
} shares;

/* A triangle's sides each have 1. These make a plain square as stiff in every direction. All give
 * a Poisson's ratio of 1/3. */
static const shares PLAIN_QUAD = {3.0 / 8, 3.0 / 4};

/* Threads lock when they have sheared so far that a diagonal has this many times their limit. */
static const float SHEAR_LIMIT = 2.5F;

/* A thread buckles in compression, by wrinkles too fine for the mesh (Choi and Ko, 2002). It keeps
 * this share of its stiffness, and a diagonal keeps none. */
static const float COMPRESSION_RATIO = 0.15F;

/* Of a wall's springs, each of two layers has this share, and the two diagonals that cross between
 * them have the rest. By Simpson's rule, that is right for both stretching and bending. */
static const double LAYER_SHARE = 1.0 / 6;

/* Of E t for the area of each layer, and of E for the volume. */
static const double AREA_SHARE = 1.0 / 48, VOLUME_SHARE = 1.0 / 4;

/* Across a wall, a spring is at most this many times as stiff as one along it. More would only slow
 * the solver. */
static const double MAX_ACROSS = 16;

typedef struct {
    fem_spring_network *network;
    const fem_materials *materials;
    uint32_t inner; /* what to add to a node for its copy, or 0 */
    uint32_t element;
    double modulus_volume; /* E t A [J] */
    double longest;        /* of the face's sides [m] */
} network_builder;

static void add_spring(const network_builder *work, uint32_t a, uint32_t b, double share,
                       bool shears)
{
    fem_vec3 span = fem_sub(work->network->rest[a], work->network->rest[b]);
    double square = fem_dot(span, span), least = pow(FEM_SLIVER * work->longest, 2);
    double stiffness = share * work->modulus_volume / fem_max(square, least);
    uint32_t layers = work->inner ? 2 : 1;
    for (uint32_t i = 0; i < layers * layers; i++) {
        double part = layers == 1 ? 1 : i % 3 ? 0.5 - LAYER_SHARE : LAYER_SHARE;
        fem_spring *spring =
            fem_springs_append(&work->network->springs, a + i / 2 * work->inner,
                               b + i % 2 * work->inner, part * stiffness, work->element);
        spring->limit = (float)(work->materials->stretch_limit * (shears ? SHEAR_LIMIT : 1) *
                                sqrt(fem_max(least / square, 1)));
        if (work->materials->shear > 0)
            spring->compression_ratio = shears ? 0 : COMPRESSION_RATIO;
    }
}

/* In a fabric whose shear modulus is g E, one diagonal is taut in shear, and both in tension. */
static void add_face_springs(const network_builder *work, const uint32_t nodes[4])
{
    double g = work->materials->shear;
    int size = fem_face_size(nodes);
    shares of = size == 3 ? (shares){1 - g, 0} : g > 0 ? (shares){0.5 - g / 2, 4 * g} : PLAIN_QUAD;
    for (int i = 0; i < size; i++)
        add_spring(work, nodes[i], nodes[(i + 1) % size], of.side, false);
    for (int i = 0; i < 2 && size == 4; i++)
        add_spring(work, nodes[i], nodes[i + 2], of.diagonal, true);
}

static void add_through_springs(const network_builder *work, const uint32_t nodes[4], double area,
                                double thickness)
{
    fem_spring_network *network = work->network;
    int size = fem_face_size(nodes);
    double across = work->modulus_volume / fem_max(thickness * thickness, area / MAX_ACROSS);
    for (int i = 0; i < size; i++)
        fem_springs_append(&network->springs, nodes[i], nodes[i] + work->inner,
                           (1 - VOLUME_SHARE) * across / size, work->element);
    for (int i = 2; i < size; i++) {
        uint32_t corners[4] = {nodes[0], nodes[i - 1], nodes[i], FEM_NONE};
        double per_square = 1 / (area * fem_length(fem_face_area(network->rest, corners)));
        fem_prism prism = {.element = work->element,
                           .area_stiffness =
                               (float)(AREA_SHARE * work->modulus_volume * per_square),
                           .volume_stiffness = (float)(VOLUME_SHARE * across * per_square)};
        for (uint32_t k = 0; k < 6; k++)
            prism.nodes[k] = corners[k % 3] + k / 3 * work->inner;
        FEM_PUSH(network->prisms, prism);
    }
}

fem_vec3 fem_inner_layer_position(const fem_mesh *mesh, size_t node)
{
    fem_vec3 inward = fem_sub(mesh->inner[node], mesh->nodes[node]);
    if (fem_length(inward) > mesh->thickness[node] / 2)
        return mesh->inner[node];
    return fem_add_scaled(mesh->nodes[node], mesh->thickness[node] / 2,
                          fem_length(inward) > 0 ? fem_unit(inward) : fem_vec(0, -1, 0));
}

static void place_nodes(fem_spring_network *network, const fem_spring_source *source)
{
    const fem_mesh *mesh = source->mesh;
    for (size_t f = 0; f < source->face_count; f++) {
        uint32_t nodes[4];
        const uint32_t *face = mesh->faces[fem_spring_source_face(nodes, source, f)];
        for (int i = 0; i < fem_face_size(face); i++) {
            network->rest[nodes[i]] = mesh->nodes[face[i]];
            if (network->node_count > source->node_count)
                network->rest[source->node_count + nodes[i]] =
                    fem_inner_layer_position(mesh, face[i]);
        }
    }
}

fem_spring_network fem_spring_network_new(const fem_spring_source *source)
{
    const fem_mesh *mesh = source->mesh;
    bool two_layers = fem_has_two_layers(mesh, source->materials);
    fem_spring_network network = {.node_count = (two_layers ? 2 : 1) * source->node_count};
    network.rest = FEM_NEW(fem_vec3, network.node_count);
    place_nodes(&network, source);
    network_builder work = {&network, source->materials,
                            .inner = two_layers ? (uint32_t)source->node_count : 0};
    for (size_t f = 0; f < source->face_count; f++) {
        uint32_t nodes[4];
        work.element = fem_spring_source_face(nodes, source, f);
        double area = fem_length(fem_face_area(network.rest, nodes)),
               thickness = fem_face_thickness(mesh, work.element);
        work.modulus_volume =
            fem_element_material(source->materials, work.element)->young * thickness * area;
        work.longest = 0;
        for (int i = 0, size = fem_face_size(nodes); i < size; i++)
            work.longest = fem_max(work.longest, fem_distance(network.rest[nodes[i]],
                                                              network.rest[nodes[(i + 1) % size]]));
        /* A sliver still holds its two sides together. */
        work.modulus_volume *= fem_max(1, FEM_SLIVER * work.longest * work.longest / (2 * area));
        add_face_springs(&work, nodes);
        if (two_layers)
            add_through_springs(&work, nodes, area, thickness);
    }
    if (!two_layers)
        fem_spring_network_add_hinges(&network, source);
    return network;
}

void fem_spring_network_free(fem_spring_network *network)
{
    fem_free(network->rest);
    fem_free(network->springs.items);
    fem_free(network->hinges.items);
    fem_free(network->prisms.items);
    *network = (fem_spring_network){0};
}
