/* Glue: a joint with a pair of points for each node of a region. */
#include "body/shell.h"
#include "constraint/joints.h"

typedef struct {
    sim_joint joint;
    sim_body *body, *other;
    fem_embedder embedder; /* of the other */
} glue_job;

static bool starts_posed(const sim_body *body)
{
    return body->animation && body->animation->frequencies;
}

/* A point of one body's rest shape in the other's, with both as they were placed. */
static fem_vec3 carry_over(const sim_body *from, const sim_body *to, fem_vec3 point)
{
    const fem_placement *a = &from->placement, *b = &to->placement;
    fem_vec3 placed =
        fem_add(fem_sub(a->translation, b->translation), fem_mat_apply(a->rotation, point));
    return fem_mat_apply_transposed(b->rotation, placed);
}

/* Glue joins the rest shapes, but a body that follows a clip as it is posed. */
static void glue_point(glue_job *job, sim_anchor own)
{
    sim_anchor end = {job->other, 0, carry_over(own.body, job->other, own.point)};
    if (starts_posed(job->body) || starts_posed(job->other))
        end = sim_anchor_at(job->other, sim_anchor_position(&own));
    else
        end.element = sim_element_at(&job->other->topology.mesh, &job->embedder, end.point);
    FEM_PUSH(job->joint.points, (sim_joint_point){.ends = {own, end}});
}

/* Two rigid bodies are welded by exactly six constraints: three at a point, two at a second and one
 * at a third. More would be redundant, and their forces could grow against each other. */
static void weld(glue_job *job)
{
    const sim_piece *piece = job->body->pieces.items[0];
    for (int i = 0; i < 3; i++) {
        sim_anchor own = {job->body, 0, piece->rest_centre};
        if (i > 0)
            own.point.at[i - 1] += piece->gyration_radius;
        sim_joint_point point = {
            .ends = {own, {job->other, 0, carry_over(job->body, job->other, own.point)}}};
        for (int axis = i; axis < 3; axis++)
            point.axes.row[axis].at[axis] = 1;
        FEM_PUSH(job->joint.points, point);
    }
}

/* A rigid body is glued to a deformable one by the corners of a tetrahedron. It lies where the two
 * bodies are nearest, and is about as large as the smaller of them allows. */
static void glue_rigid(glue_job *job)
{
    static const double corners[4][3] = {{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}};
    sim_body *body = job->body, *other = job->other;
    const sim_piece *piece = body->pieces.items[0];
    const fem_mesh *mesh = &other->topology.mesh;
    const uint32_t *element = fem_mesh_element(
        mesh, sim_element_at(mesh, &job->embedder, carry_over(body, other, piece->rest_centre)));
    fem_vec3 sum = {0};
    for (int i = 0; i < fem_face_size(element); i++)
        sum = fem_add(sum, mesh->nodes[element[i]]);
    fem_vec3 centre = carry_over(other, body, fem_scale(sum, 1.0 / fem_face_size(element)));
    double size = fem_min(piece->gyration_radius, other->model->gyration_radius) / 2;
    for (int i = 0; i < 4; i++)
        glue_point(job, (sim_anchor){
                            body, 0,
                            fem_add_scaled(centre, size,
                                           fem_vec(corners[i][0], corners[i][1], corners[i][2]))});
}

static void glue_nodes(glue_job *job, uint32_t glue)
{
    sim_body *body = job->body;
    const fem_mesh *mesh = &body->topology.mesh;
    const fem_placement *place = &body->placement;
    uint32_t *node_tets = FEM_NEW(uint32_t, mesh->node_count);
    for (uint32_t e = 0; e < fem_mesh_element_count(mesh); e++)
        for (int i = 0; i < fem_face_size(fem_mesh_element(mesh, e)); i++)
            node_tets[fem_mesh_element(mesh, e)[i]] = e;
    for (size_t i = 0; i < place->glued_count; i++) {
        uint32_t node = place->glued[i][0];
        size_t tie = node - (size_t)place->quadratic_nodes;
        sim_anchor own =
            mesh->edges && node >= place->quadratic_nodes
                ? (sim_anchor){body, place->tie_tets[tie], fem_tie_centre(place, mesh, tie)}
                : (sim_anchor){body, node_tets[node], mesh->nodes[node]};
        if (place->glued[i][1] == glue)
            glue_point(job, own);
    }
    fem_free(node_tets);
}

sim_joint sim_joint_glue(sim_body *body, uint32_t glue, sim_body *other, uint32_t bone)
{
    const double *breaks = body->placement.glue_breaks;
    glue_job job = {
        {FEM_GLUE_JOINT, {.break_force = breaks ? breaks[glue] : 0}, .max_force = HUGE_VAL},
        body,
        .other = other};
    if (other->topology.mesh.tet_count > 0)
        job.embedder = fem_embedder_build(&other->topology.mesh);
    if (body->topology.mesh.node_count > 0)
        glue_nodes(&job, glue);
    else if (other->topology.mesh.node_count > 0)
        glue_rigid(&job);
    else
        weld(&job);
    fem_embedder_free(&job.embedder);
    sim_joint_mount(&job.joint, bone);
    return job.joint;
}
