#include "recording.h"

#include "body/stiffness.h"
#include "mechanics/recovery.h"

static const double FPS = 60, USUAL_AMPLITUDE = 0.06;

/* The largest displacement of the material, with the sign of its largest component. The far nodes
 * of a cut tet may move much further. */
static double peak_of(const structure *s, const double *shape)
{
    const fem_mesh *mesh = &s->state.topology.mesh;
    fem_vec3 peak = {0};
    for (size_t i = 0; i < (mesh->tet_count ? 4 * mesh->tet_count : mesh->node_count); i++) {
        fem_vec3 moved = mesh->tet_count ? fem_vec(0, 0, 0) : vector_at(shape, 6 * i);
        if (mesh->tet_count && !fem_tet_is_empty(mesh, i / 4)) {
            uint32_t nodes[FEM_TET_NODES];
            double weights[FEM_TET_NODES];
            fem_tet_weights(weights, mesh, fem_tet_extreme(mesh, i / 4, (int)(i % 4)));
            for (int n = 0, count = fem_element_nodes(nodes, mesh, i / 4); n < count; n++)
                moved = fem_add_scaled(moved, weights[n], vector_at(shape, 3 * (size_t)nodes[n]));
        }
        peak = fem_length(moved) > fem_length(peak) ? moved : peak;
    }
    double largest = fabs(peak.x) > fabs(peak.y) ? peak.x : peak.y;
    return copysign(fem_length(peak), fabs(largest) > fabs(peak.z) ? largest : peak.z);
}

typedef struct {
    fem_frame frame;
    size_t width;
    fem_row_counts counts;
    fem_report report;
    uint32_t extra_kind;
} mode_frame;

static void start_frame(mode_frame *made, const structure *s, fem_pool *pool)
{
    const fem_topology *topology = &s->state.topology;
    size_t count = topology->mesh.node_count, width = s->kind->width;
    *made = (mode_frame){.width = width,
                         .counts = {1, (uint32_t)topology->piece_count, (uint32_t)count, 0},
                         .extra_kind = FEM_EXTRA_ROTATIONS};
    fem_frame *frame = &made->frame;
    *frame = (fem_frame){.body_count = 1,
                         .row_counts = &made->counts,
                         .reports = &made->report,
                         .piece_count = topology->piece_count,
                         .poses = FEM_TAKE(pool, fem_pose, topology->piece_count),
                         .node_count = count,
                         .displacements = fem_pool_alloc(pool, count, sizeof(float[3])),
                         .velocities = fem_pool_alloc(pool, count, sizeof(float[3])),
                         .extra_kinds = width == 6 ? &made->extra_kind : NULL,
                         .extra_count = width == 6 ? count : 0,
                         .extras = fem_pool_alloc(pool, count, sizeof(float[3]))};
    frame->extra_rates = frame->velocities;
    for (size_t p = 0; p < frame->piece_count; p++)
        frame->poses[p] = s->state.poses[p];
}

static void pose(mode_frame *made, const double *shape, double scale)
{
    fem_frame *frame = &made->frame;
    fem_mat3 back = fem_mat_scale(fem_mat_transpose(frame->poses->rotation), scale);
    for (size_t n = 0; n < frame->node_count; n++) {
        fem_to_floats(frame->displacements[n],
                      fem_mat_apply(back, vector_at(shape, made->width * n)));
        if (made->width == 6)
            fem_to_floats(frame->extras[n], fem_mat_apply(back, vector_at(shape, 6 * n + 3)));
    }
}

/* The shapes are linear, and another law would show stress that they do not have. */
static void keep_only(fem_scene *scene, size_t number, fem_materials materials)
{
    for (size_t b = 0; b < scene->bodies.count; b++)
        if (b != number)
            fem_body_free(&scene->bodies.items[b]);
    scene->bodies.items[0] = scene->bodies.items[number];
    scene->bodies.count = 1;
    if (!fem_has_law(&materials))
        return;
    fem_body *body = scene->bodies.items;
    materials.model = "linear";
    materials.law_term_count = 0;
    fem_body_put(body, &fem_materials_chunk, &materials);
    fem_body_drop(body, &fem_stiffness_chunk);
}

fem_status recording_write(fem_tool *tool, fem_scene *scene, size_t body, const structure *s,
                           vector_set shapes, recording_settings settings)
{
    const fem_mesh *mesh = &s->state.topology.mesh;
    if (settings.amplitude == 0)
        settings.amplitude =
            USUAL_AMPLITUDE * fem_aabb_diagonal(fem_aabb_of(mesh->nodes, mesh->node_count));
    fem_pool pool = {0};
    mode_frame made;
    start_frame(&made, s, &pool);
    double *scales = FEM_TAKE(&pool, double, shapes.count);
    for (size_t m = 0; m < shapes.count; m++) {
        double peak = peak_of(s, shapes.items[m]);
        scales[m] = peak != 0 ? settings.amplitude / peak : 0;
    }
    keep_only(scene, body, s->state.asset.materials);
    size_t total = shapes.count * settings.frames;
    fem_scene_set_run(scene, &(fem_run){FPS, .planned_frames = total});
    fem_status status = fem_tool_write_scene(tool, scene);
    for (size_t f = 0; f <= total && status == FEM_OK; f++) {
        size_t mode = f > 0 ? (f - 1) / settings.frames : 0;
        double swing =
            settings.frames == 1
                ? f > 0
                : sin(2 * FEM_PI * (double)(f % settings.frames) / (double)settings.frames);
        pose(&made, shapes.items[mode], swing * scales[mode]);
        made.frame.time = (double)f / FPS;
        status = fem_record_write(&tool->out, &fem_frame_layout, &made.frame, &tool->err);
    }
    fem_pool_free(&pool);
    return status;
}
