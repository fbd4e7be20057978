/* Manifold reduction for thin shapes, whose vertices are each near many faces and edges. */
#include "collide/thin.h"

enum { MAX_PER_VERTEX = 6, VERTICES_PER_TASK = 256 };

/* Cosines between normals: of one plane, and of about one direction. */
static const double SAME_PLANE = 0.995, SAME_DIRECTION = 0.9;

/* A border point that rises from a kept contact's plane by less than this sine is redundant. */
static const double SHIELDED = 0.25;

/* The minimum spacing of edge contacts, as a fraction of the edge length. */
static const double APART = 0.3;

/* A proximity, oriented for the vertex under which it is grouped. */
typedef struct {
    const sim_proximity *proximity;
    fem_vec3 normal; /* towards the vertex's side */
    fem_vec3 point;  /* of the other side, at the start */
    bool edges, penetrating;
} vertex_contact;

static int side_of(const sim_proximity *p, int lead)
{
    return p->features.kind == SIM_EDGE_EDGE ? lead : p->features.kind == SIM_FACE_VERTEX;
}

FEM_INLINE vertex_contact vertex_contact_of(const sim_proximity *p, const sim_ccd_search *search,
                                            int lead)
{
    int side = side_of(p, lead);
    vertex_contact c = {.proximity = p,
                        .normal = fem_scale(p->normal, side ? -1 : 1),
                        .edges = p->features.kind == SIM_EDGE_EDGE,
                        .penetrating = p->gap < -p->distance && p->time == 0};
    FEM_UNROLL
    for (int k = 0; k < 3; k++)
        c.point = fem_add_scaled(
            c.point, p->weights[!side].at[k],
            fem_from_float4(search->paths[!side][p->features.corners[!side][k]].at[0]));
    return c;
}

static bool covers(const vertex_contact *kept, const vertex_contact *c, double edge_length,
                   double slack)
{
    double cosine = fem_dot(kept->normal, c->normal);
    fem_vec3 apart = fem_sub(c->point, kept->point);
    if (c->penetrating && cosine < -SAME_DIRECTION)
        return true; /* the far side of a thin part */
    if (c->edges && kept->edges)
        return cosine > SAME_DIRECTION && fem_length(apart) < APART * edge_length;
    if (c->edges)
        return cosine > SAME_DIRECTION && c->proximity->gap > kept->proximity->gap + slack / 2;
    double rise = fem_dot(kept->normal, apart);
    if (!c->proximity->inner)
        return rise <= SHIELDED * fem_length(apart) || cosine > SAME_PLANE;
    return cosine > SAME_PLANE || rise < -SAME_DIRECTION * fem_length(apart);
}

/* Vertices go before edges, and the nearest first. */
static bool precedes(const sim_proximity *a, const sim_proximity *b)
{
    bool a_edges = a->features.kind == SIM_EDGE_EDGE, b_edges = b->features.kind == SIM_EDGE_EDGE;
    if (a_edges != b_edges)
        return b_edges;
    return a->time != b->time ? a->time < b->time : a->distance < b->distance;
}

static void sort_group(uint32_t *members, size_t count, const sim_proximity *proximities)
{
    for (size_t i = 1; i < count; i++) {
        uint32_t index = members[i];
        size_t at = i;
        for (; at > 0 && precedes(&proximities[index], &proximities[members[at - 1]]); at--)
            members[at] = members[at - 1];
        members[at] = index;
    }
}

typedef struct {
    sim_proximities *proximities;
    const sim_ccd_search *search;
    int lead;
    double slack, edge_length;
    sim_ccd_filter *filter;
    size_t group_count;
    fem_groups groups;
} reduction;

/* Sorts a vertex's proximities, and replaces those that are dropped by FEM_NONE. */
static void reduce_group(reduction *job, uint32_t *members, size_t count)
{
    sim_proximity *proximities = job->proximities->items;
    sort_group(members, count, proximities);
    vertex_contact kept[MAX_PER_VERTEX];
    for (size_t i = 0, kept_count = 0; i < count; i++) {
        bool covered = kept_count == MAX_PER_VERTEX;
        if (!covered)
            kept[kept_count] = vertex_contact_of(&proximities[members[i]], job->search, job->lead);
        for (size_t k = 0; k < kept_count && !covered; k++)
            covered = covers(&kept[k], &kept[kept_count], job->edge_length, job->slack);
        if (covered)
            members[i] = FEM_NONE;
        else
            kept_count++;
    }
    for (size_t i = 0; i < count && job->filter; i++)
        if (members[i] != FEM_NONE && !job->filter(job->search, &proximities[members[i]]))
            members[i] = FEM_NONE;
}

static void reduce_task(void *context, size_t index)
{
    reduction *job = context;
    const uint32_t *start = job->groups.start;
    size_t end = FEM_MIN((index + 1) * VERTICES_PER_TASK, job->group_count);
    for (size_t g = index * VERTICES_PER_TASK; g < end; g++)
        if (start[g + 1] > start[g])
            reduce_group(job, job->groups.members + start[g], start[g + 1] - start[g]);
}

fem_indices sim_proximities_reduce(sim_proximities *proximities, const sim_ccd_search *search,
                                   int lead, double slack, sim_ccd_filter *filter,
                                   const fem_threads *threads)
{
    fem_indices needed = {0};
    if (proximities->count == 0)
        return needed;
    const sim_collider *a = search->colliders[0], *b = search->colliders[1];
    uint32_t offset = search->shapes[0] == search->shapes[1] ? 0 : (uint32_t)a->vertex_count;
    uint32_t *labels = FEM_NEW(uint32_t, proximities->count);
    for (size_t i = 0; i < proximities->count; i++) {
        const sim_proximity *p = &proximities->items[i];
        int side = side_of(p, lead);
        labels[i] = p->features.corners[side][p->weights[side].x < 0.5] + (side ? offset : 0);
    }
    reduction job = {proximities,
                     search,
                     lead,
                     slack,
                     fem_min(a->edge_length, b->edge_length),
                     filter,
                     .group_count = offset + b->vertex_count};
    job.groups = fem_groups_by_label(labels, proximities->count, job.group_count);
    fem_free(labels);
    fem_parallel_for(threads, (job.group_count + VERTICES_PER_TASK - 1) / VERTICES_PER_TASK,
                     reduce_task, &job);
    for (size_t i = 0; i < proximities->count; i++)
        if (job.groups.members[i] != FEM_NONE)
            FEM_PUSH(needed, job.groups.members[i]);
    fem_groups_free(&job.groups);
    return needed;
}
