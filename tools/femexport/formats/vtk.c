/* VTK's XML: a VTU grid for each frame, and the PVD that lists them by time. A solid is its tets, a
 * shell its faces, and a rigid body the triangles of its collision surface. */
#include "formats/formats.h"

#include "body/rigid_surface.h"
#include "mechanics/stress.h"

#include <string.h>

enum { VTK_TRIANGLE = 5, VTK_QUAD = 9, VTK_TETRA = 10, VTK_QUADRATIC_TETRA = 24 };

typedef struct {
    fem_vec3 position, displacement, velocity;
    uint32_t piece;
} grid_point;

typedef struct {
    fem_stress stress;
    float fill, peak;
    uint32_t piece, body, end; /* `end` counts the corners up to and including this cell's */
    uint8_t type, has_stress;
} grid_cell;

typedef struct {
    FEM_LIST(grid_point) points;
    FEM_LIST(grid_cell) cells;
    fem_indices corners;
    uint32_t piece_count;
} grid;

static void add_point(grid *g, const export_mesh *mesh, fem_vec3 rest, fem_vec3 now,
                      fem_vec3 velocity, uint32_t piece)
{
    const fem_placement *placement = &mesh->state->placement;
    fem_vec3 start = fem_add(placement->translation, fem_mat_apply(placement->rotation, rest));
    FEM_PUSH(g->points, (grid_point){fem_sub(now, mesh->origin), fem_sub(now, start), velocity,
                                     g->piece_count + piece});
}

static void add_cell(grid *g, grid_cell cell, const uint32_t *corners, size_t first_point)
{
    for (int c = 0; c < (cell.type == VTK_TRIANGLE          ? 3
                         : cell.type == VTK_QUADRATIC_TETRA ? FEM_TET_NODES
                                                            : 4);
         c++)
        FEM_PUSH(g->corners, (uint32_t)first_point + corners[c]);
    cell.piece = g->points.items[first_point + corners[0]].piece;
    cell.peak = fem_stress_peak(&cell.stress);
    cell.end = (uint32_t)g->corners.count;
    FEM_PUSH(g->cells, cell);
}

static void add_nodes(grid *g, const export_mesh *mesh)
{
    const fem_body_state *state = mesh->state;
    const fem_mesh *elements = &state->topology.mesh;
    fem_vec3 *rates = FEM_NEW(fem_vec3, elements->node_count);
    for (size_t n = 0; n < elements->node_count; n++)
        rates[n] = fem_node_velocity(state, n);
    fem_vec3 *rest = fem_mesh_node_values(elements, elements->nodes),
             *now = fem_mesh_node_values(elements, state->positions),
             *velocities = fem_mesh_node_values(elements, rates);
    for (size_t n = 0; n < elements->node_count; n++)
        add_point(g, mesh, rest[n], now[n], velocities[n], state->topology.node_pieces[n]);
    free(velocities);
    free(now);
    free(rest);
    free(rates);
}

static fem_status add_mesh(grid *g, const export_mesh *mesh, fem_error *err)
{
    const fem_body_state *state = mesh->state;
    const fem_mesh *elements = &state->topology.mesh;
    size_t first = g->points.count, first_cell = g->cells.count;
    add_nodes(g, mesh);
    uint32_t nodes[FEM_TET_NODES];
    fem_stress *stresses = FEM_NEW(fem_stress, fem_mesh_element_count(elements));
    fem_status status = fem_body_stresses(state, stresses, err);
    for (size_t f = 0; f < elements->face_count; f++)
        add_cell(g,
                 (grid_cell){stresses[f], 1, .body = (uint32_t)mesh->number,
                             .type = elements->faces[f][3] == FEM_NONE ? VTK_TRIANGLE : VTK_QUAD},
                 elements->faces[f], first);
    for (size_t t = 0; t < elements->tet_count; t++) {
        fem_element_nodes(nodes, elements, t);
        add_cell(g,
                 (grid_cell){stresses[t], (float)fem_mesh_fill(elements, t),
                             .body = (uint32_t)mesh->number,
                             .type = elements->edges ? VTK_QUADRATIC_TETRA : VTK_TETRA},
                 nodes, first);
    }
    bool *known = fem_pieces_with_stress(state);
    for (grid_cell *c = g->cells.items + first_cell; c < g->cells.items + g->cells.count; c++)
        c->has_stress = known[c->piece - g->piece_count];
    free(known);
    free(stresses);
    return status;
}

static void add_rigid(grid *g, const export_mesh *mesh, const fem_playback *playback)
{
    const fem_collision_mesh *collision_mesh = &mesh->state->topology.collision_mesh;
    size_t first = g->points.count;
    fem_moving_point *now = fem_rigid_surface_now(playback, mesh->state);
    for (size_t v = 0; v < collision_mesh->vertex_count; v++)
        add_point(g, mesh, collision_mesh->positions[v], now[v].position, now[v].velocity, 0);
    free(now);
    for (size_t t = 0; t < collision_mesh->triangle_count; t++)
        add_cell(g, (grid_cell){.fill = 1, .body = (uint32_t)mesh->number, .type = VTK_TRIANGLE},
                 collision_mesh->triangles[t], first);
}

static void write_base64(sink *out, const uint8_t *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char *text = fem_alloc((size + 2) / 3, 4), *at = text;
    for (size_t i = 0; i < size; i += 3) {
        uint32_t bits = 0;
        for (size_t k = 0; k < 3; k++)
            bits = bits << 8 | (i + k < size ? bytes[i + k] : 0);
        for (size_t k = 0; k < 4; k++)
            *at++ = (char)(i + k <= size ? digits[bits >> (18 - 6 * k) & 63] : '=');
    }
    sink_write(out, text, (size_t)(at - text));
    free(text);
}

typedef struct {
    const char *name, *type;
    size_t components, offset, size; /* of the member, in a row */
} grid_field;

#define FIELD(row, name, type, components, member)                                                 \
    {                                                                                              \
        name, type, components, offsetof(row, member), sizeof(((row *)0)->member)                  \
    }

static const grid_field POSITION = FIELD(grid_point, "position", "Float64", 3, position);
static const grid_field POINT_DATA[] = {
    FIELD(grid_point, "displacement", "Float64", 3, displacement),
    FIELD(grid_point, "velocity", "Float64", 3, velocity),
};
static const grid_field CELL_DATA[] = {
    FIELD(grid_cell, "stress", "Float32", 6, stress.cauchy),
    FIELD(grid_cell, "von_mises", "Float32", 1, stress.von_mises),
    FIELD(grid_cell, "von_mises_peak", "Float32", 1, peak),
    FIELD(grid_cell, "plastic_strain", "Float32", 1, stress.plastic_strain),
    FIELD(grid_cell, "has_stress", "UInt8", 1, has_stress),
    FIELD(grid_cell, "piece", "Int32", 1, piece),
    FIELD(grid_cell, "body", "Int32", 1, body),
    FIELD(grid_cell, "fill", "Float32", 1, fill),
};
static const grid_field CELL_SHAPES[] = {
    FIELD(grid_cell, "offsets", "Int32", 1, end),
    FIELD(grid_cell, "types", "UInt8", 1, type),
};
static const grid_field CONNECTIVITY = {"connectivity", "Int32", 1, 0, sizeof(uint32_t)};

static void write_array(sink *out, const grid_field *field, const void *rows, size_t row_count,
                        size_t stride)
{
    uint64_t size = row_count * field->size;
    uint8_t *bytes = fem_alloc(sizeof size + size, 1);
    memcpy(bytes, &size, sizeof size);
    for (size_t i = 0; i < row_count; i++)
        memcpy(bytes + sizeof size + i * field->size,
               (const uint8_t *)rows + i * stride + field->offset, field->size);
    sink_print(out, "<DataArray Name=\"%s\" type=\"%s\"", field->name, field->type);
    if (field->components > 1)
        sink_print(out, " NumberOfComponents=\"%zu\"", field->components);
    sink_print(out, " format=\"binary\">");
    write_base64(out, bytes, sizeof size + size);
    sink_print(out, "</DataArray>\n");
    free(bytes);
}
#define WRITE_ARRAY(out, field, list)                                                              \
    write_array((out), (field), (list).items, (list).count, sizeof *(list).items)

static void write_grid(const grid *g, sink *out)
{
    sink_print(out,
               "<?xml version=\"1.0\"?>\n<VTKFile type=\"UnstructuredGrid\" version=\"1.0\" "
               "byte_order=\"LittleEndian\" header_type=\"UInt64\">\n<UnstructuredGrid>\n"
               "<Piece NumberOfPoints=\"%zu\" NumberOfCells=\"%zu\">\n<Points>\n",
               g->points.count, g->cells.count);
    WRITE_ARRAY(out, &POSITION, g->points);
    sink_print(out, "</Points>\n<Cells>\n");
    WRITE_ARRAY(out, &CONNECTIVITY, g->corners);
    for (size_t i = 0; i < FEM_COUNT(CELL_SHAPES); i++)
        WRITE_ARRAY(out, &CELL_SHAPES[i], g->cells);
    sink_print(out, "</Cells>\n<PointData Vectors=\"displacement\">\n");
    for (size_t i = 0; i < FEM_COUNT(POINT_DATA); i++)
        WRITE_ARRAY(out, &POINT_DATA[i], g->points);
    sink_print(out, "</PointData>\n<CellData Scalars=\"von_mises\" Tensors=\"stress\">\n");
    for (size_t i = 0; i < FEM_COUNT(CELL_DATA); i++)
        WRITE_ARRAY(out, &CELL_DATA[i], g->cells);
    sink_print(out, "</CellData>\n</Piece>\n</UnstructuredGrid>\n</VTKFile>\n");
}

static void write_attribute_text(sink *out, const char *text)
{
    for (const char *c = text; *c; c++)
        sink_print(out, strchr("&<>\"'", *c) ? "&#%d;" : "%c", *c);
}

static void list_frame(const job *j, sink *index)
{
    const frame_selection *selection = &j->selection;
    char *suffix = job_frame_suffix(j, "vtu");
    sink_print(index, "<DataSet timestep=\"%.12g\" file=\"",
               selection->scene.run.is_static ? (double)selection->frame
                                              : selection->playback.frame.time);
    write_attribute_text(index, j->files.base_name);
    sink_print(index, "%s\"/>\n", suffix);
    free(suffix);
}

/* The context is the PVD, or NULL. */
static fem_status write_frame(job *j, sink *out, void *context, fem_error *err)
{
    grid g = {0};
    fem_status status = FEM_OK;
    for (size_t i = 0; i < j->selection.meshes.count && status == FEM_OK; i++) {
        const export_mesh *mesh = &j->selection.meshes.items[i];
        if (mesh->state->body->kind == FEM_SURFACE && mesh->state->recorded && i > 0)
            continue; /* a rope, which comes after the bodies and is only drawn */
        if (mesh->state->body->kind == FEM_SURFACE)
            status = fem_fail(err, FEM_BAD_INPUT,
                              "body '%s' is only a surface: pipe it through mesh2tet, or leave it "
                              "out with --body",
                              mesh->state->body->name);
        else if (mesh->state->present && mesh->state->body->kind == FEM_RIGID)
            add_rigid(&g, mesh, &j->selection.playback);
        else if (mesh->state->present)
            status = add_mesh(&g, mesh, err);
        g.piece_count += (uint32_t)mesh->state->topology.piece_count;
    }
    if (status == FEM_OK)
        write_grid(&g, out);
    if (context)
        list_frame(j, context);
    free(g.points.items);
    free(g.cells.items);
    free(g.corners.items);
    return status;
}

fem_status vtu_write(job *j, fem_error *err)
{
    return job_write_frames(j, "vtu", j->selection.single, FEM_OUTPUT_TEXT, write_frame, NULL, err);
}

fem_status pvd_write(job *j, fem_error *err)
{
    sink index;
    FEM_TRY(outputs_need_folder(&j->files, err));
    FEM_TRY(outputs_open(&j->files, NULL, FEM_OUTPUT_TEXT, &index, err));
    sink_print(&index, "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"1.0\">\n"
                       "<Collection>\n");
    FEM_TRY(job_write_frames(j, "vtu", false, FEM_OUTPUT_TEXT, write_frame, &index, err));
    sink_print(&index, "</Collection>\n</VTKFile>\n");
    return outputs_finish(&j->files, &index, err);
}
