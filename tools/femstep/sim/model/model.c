#include "model/model.h"

#include "mechanics/spring_network.h"

/* Entry i of the nodes, followed by their copies if there are two layers. Returns its mass. */
static double mass_point(fem_vec3 *point, const fem_topology *topology, fem_indices nodes, size_t i,
                         size_t layers)
{
    uint32_t node = nodes.items[i < nodes.count ? i : i - nodes.count];
    *point = i < nodes.count ? topology->mesh.nodes[node]
                             : fem_inner_layer_position(&topology->mesh, node);
    return topology->node_masses[node] / (double)layers;
}

sim_mass_properties sim_mass_of_nodes(const sim_model *model, const fem_topology *topology,
                                      fem_indices nodes)
{
    sim_mass_properties found = {0};
    size_t layers = fem_has_two_layers(&topology->mesh, &model->asset.materials) ? 2 : 1;
    fem_vec3 origin = topology->mesh.nodes[nodes.items[0]], sum = {0}, point;
    for (size_t i = 0; i < layers * nodes.count; i++) {
        double mass = mass_point(&point, topology, nodes, i, layers);
        found.mass += mass;
        sum = fem_add_scaled(sum, mass, fem_sub(point, origin));
    }
    found.rest_centre = fem_add_scaled(origin, 1 / found.mass, sum);
    fem_mat3 second_moment = {0};
    for (size_t i = 0; i < layers * nodes.count; i++) {
        double mass = mass_point(&point, topology, nodes, i, layers);
        fem_vec3 arm = fem_sub(point, found.rest_centre);
        second_moment = fem_mat_add_scaled(second_moment, mass, fem_mat_outer(arm, arm));
        found.bounding_radius = fem_max(found.bounding_radius, fem_length(arm));
    }
    found.inertia = sim_inertia_of(second_moment);
    found.gyration_radius = sqrt(fem_mat_trace(second_moment) / found.mass);
    return found;
}

static sim_mass_properties mass_of_rigid(const fem_rigid *rigid, const fem_collision_mesh *surface)
{
    fem_vec3 centre = rigid->shape == FEM_RIGID_MESH ? rigid->centre : fem_vec(0, 0, 0);
    double farthest = 0;
    for (size_t v = 0; v < surface->vertex_count; v++)
        farthest = fem_max(farthest, fem_distance(surface->positions[v], centre));
    double radius =
        rigid->mass > 0 ? sqrt(fem_mat_trace(rigid->inertia) / (2 * rigid->mass)) : farthest;
    return (sim_mass_properties){rigid->mass, radius, farthest, centre, rigid->inertia};
}

sim_flex_source sim_flex_source_of(const sim_model *model, const fem_topology *topology,
                                   const sim_partition *partition, size_t number)
{
    return (sim_flex_source){model->element_type,
                             model->law,
                             &topology->mesh,
                             &model->asset.materials,
                             &model->coarse_grid,
                             topology->node_masses,
                             sim_group(&partition->nodes, number),
                             .elements = sim_group(&partition->elements, number)};
}

/* The table of elements. */
static fem_status choose_elements(sim_model *model, fem_error *err)
{
    const fem_materials *materials = &model->asset.materials;
    FEM_TRY(fem_law_of(&model->own_law, materials, err));
    model->law = &model->own_law;
    if (model->asset.kind == FEM_SOLID)
        model->element_type = materials->order == 2 ? &SIM_QUADRATIC_ELEMENTS : &SIM_TET_ELEMENTS;
    else if (fem_has_model(materials, "springs"))
        model->element_type =
            fem_is_woven(materials) ? &SIM_FABRIC_ELEMENTS : &SIM_SPRING_WALL_ELEMENTS;
    else if (fem_has_model(materials, "corotated") || fem_has_model(materials, "linear"))
        model->element_type = &SIM_SHELL_ELEMENTS;
    else
        return fem_fail(err, FEM_BAD_INPUT, "a shell cannot have the model '%s'", materials->model);
    return FEM_OK;
}

typedef struct {
    sim_model *model;
    const fem_threads *threads;
} builder;

static void build_piece(void *context, size_t number)
{
    const builder *work = context;
    sim_model *model = work->model;
    if (!model->element_type) {
        model->properties[number] =
            mass_of_rigid(&model->asset.rigid, &model->asset.collision_mesh);
        return;
    }
    sim_flex_source source = sim_flex_source_of(model, &model->unbroken, &model->partition, number);
    model->properties[number] = sim_mass_of_nodes(model, &model->unbroken, source.nodes);
    source.rest_centre = model->properties[number].rest_centre;
    source.numbers = model->node_numbers;
    source.threads = work->threads;
    model->flexes[number] = sim_flex_model_new(&source);
}

fem_status sim_model_build(sim_model *model, const fem_threads *threads, fem_error *err)
{
    if (model->asset.kind == FEM_SOLID || model->asset.kind == FEM_SHELL)
        FEM_TRY(choose_elements(model, err));
    model->unbroken = fem_topology_new(&model->asset, &model->pool);
    model->partition = sim_partition_new(model, &model->unbroken);
    model->piece_count = model->asset.kind == FEM_SURFACE ? 0 : model->unbroken.piece_count;
    model->properties = FEM_TAKE(&model->pool, sim_mass_properties, model->piece_count);
    model->flexes = FEM_TAKE(&model->pool, sim_flex_model *, model->piece_count);
    model->node_numbers = FEM_TAKE(&model->pool, uint32_t, model->unbroken.mesh.node_count);
    fem_parallel_for(threads, model->piece_count, build_piece, &(builder){model, threads});
    double heaviest = 0;
    for (size_t p = 0; p < model->piece_count; p++) {
        model->mass += model->properties[p].mass;
        if (model->properties[p].mass >= heaviest) {
            heaviest = model->properties[p].mass;
            model->gyration_radius = model->properties[p].gyration_radius;
        }
    }
    return FEM_OK;
}

void sim_model_release(sim_model *model)
{
    for (size_t p = 0; p < model->piece_count; p++)
        sim_flex_model_free(model->flexes[p]);
    sim_partition_free(&model->partition);
    fem_pool_free(&model->pool);
}
