/* A vertex near a sheet meets many faces, and a crossing of two sheets many edges. Few matter. */
#include "collide/thin.h"

enum { MOST_PER_VERTEX = 6, VERTICES_PER_TASK = 256 };

/* Cosines between normals: of one plane, and of about one direction. */
static const double SAME_PLANE = 0.995, SAME_WAY = 0.9;

/* A border that rises less steeply than this from a kept plane is shielded by it. */
static const double SHIELDED = 0.25;

/* Contacts of edges are worth keeping apart by this share of the spacing. */
static const double APART = 0.3;

/* A meeting as one vertex sees it. */
typedef struct {
    const sim_impact_point *meeting;
    fem_vec3 normal; /* towards the vertex's side */
    fem_vec3 point;  /* of the other side, at the start */
    bool edges, sunk;
} sight;

static int side_of(const sim_impact_point *m, int lead)
{
    return m->couple.kind == SIM_EDGE_EDGE ? lead : m->couple.kind == SIM_FACE_VERTEX;
}

FEM_INLINE sight sight_of(const sim_impact_point *m, const sim_ccd_search *search, int lead)
{
    int side = side_of(m, lead);
    sight s = {.meeting = m,
               .normal = fem_scale(m->normal, side ? -1 : 1),
               .edges = m->couple.kind == SIM_EDGE_EDGE,
               .sunk = m->gap < -m->distance && m->time == 0};
    FEM_UNROLL
    for (int k = 0; k < 3; k++)
        s.point = fem_add_scaled(
            s.point, m->weights[!side].at[k],
            fem_from_float4(search->paths[!side][m->couple.corners[!side][k]].at[0]));
    return s;
}

static bool covers(const sight *kept, const sight *s, double spacing, double slack)
{
    double cosine = fem_dot(kept->normal, s->normal);
    fem_vec3 apart = fem_sub(s->point, kept->point);
    if (s->sunk && cosine < -SAME_WAY)
        return true; /* the far way out of a thin part */
    if (s->edges && kept->edges)
        return cosine > SAME_WAY && fem_length(apart) < APART * spacing;
    if (s->edges)
        return cosine > SAME_WAY && s->meeting->gap > kept->meeting->gap + slack / 2;
    double rise = fem_dot(kept->normal, apart);
    if (!s->meeting->inner)
        return rise <= SHIELDED * fem_length(apart) || cosine > SAME_PLANE;
    return cosine > SAME_PLANE || rise < -SAME_WAY * fem_length(apart);
}

/* Vertices go before edges, and the nearest first. */
static bool precedes(const sim_impact_point *a, const sim_impact_point *b)
{
    bool a_edges = a->couple.kind == SIM_EDGE_EDGE, b_edges = b->couple.kind == SIM_EDGE_EDGE;
    if (a_edges != b_edges)
        return b_edges;
    return a->time != b->time ? a->time < b->time : a->distance < b->distance;
}

static void sort_members(uint32_t *members, size_t count, const sim_impact_point *meetings)
{
    for (size_t i = 1; i < count; i++) {
        uint32_t member = members[i];
        size_t at = i;
        for (; at > 0 && precedes(&meetings[member], &meetings[members[at - 1]]); at--)
            members[at] = members[at - 1];
        members[at] = member;
    }
}

static fem_groups group_by_vertex(const sim_impact_points *meetings, const sim_ccd_search *search,
                                  int lead, size_t *group_count)
{
    size_t offset = search->shapes[0] == search->shapes[1] ? 0 : search->colliders[0]->vertex_count;
    uint32_t *labels = FEM_NEW(uint32_t, meetings->count);
    for (size_t i = 0; i < meetings->count; i++) {
        const sim_impact_point *m = &meetings->items[i];
        int side = side_of(m, lead);
        labels[i] =
            m->couple.corners[side][m->weights[side].x < 0.5] + (side ? (uint32_t)offset : 0);
    }
    *group_count = offset + search->colliders[1]->vertex_count;
    fem_groups groups = fem_groups_by_label(labels, meetings->count, *group_count);
    fem_free(labels);
    return groups;
}

typedef struct {
    sim_impact_points *meetings;
    const sim_ccd_search *search;
    int lead;
    double slack, spacing;
    sim_ccd_judge *judge;
    size_t group_count;
    fem_groups groups;
} thinning;

/* Sorts a vertex's members, and puts FEM_NONE for those that are dropped. */
static void thin_group(const thinning *job, uint32_t *members, size_t count)
{
    sim_impact_point *meetings = job->meetings->items;
    sort_members(members, count, meetings);
    sight kept[MOST_PER_VERTEX];
    for (size_t i = 0, kept_count = 0; i < count; i++) {
        bool covered = kept_count == MOST_PER_VERTEX;
        if (!covered)
            kept[kept_count] = sight_of(&meetings[members[i]], job->search, job->lead);
        for (size_t k = 0; k < kept_count && !covered; k++)
            covered = covers(&kept[k], &kept[kept_count], job->spacing, job->slack);
        if (covered)
            members[i] = FEM_NONE;
        else
            kept_count++;
    }
    for (size_t i = 0; i < count && job->judge; i++)
        if (members[i] != FEM_NONE && !job->judge(job->search, &meetings[members[i]]))
            members[i] = FEM_NONE;
}

static void thin_task(void *context, size_t index)
{
    const thinning *job = context;
    const uint32_t *start = job->groups.start;
    size_t end = FEM_MIN((index + 1) * VERTICES_PER_TASK, job->group_count);
    for (size_t g = index * VERTICES_PER_TASK; g < end; g++)
        if (start[g + 1] > start[g])
            thin_group(job, job->groups.members + start[g], start[g + 1] - start[g]);
}

fem_indices sim_impact_points_reduce(sim_impact_points *meetings, const sim_ccd_search *search,
                                     int lead, double slack, sim_ccd_judge *judge,
                                     const fem_threads *threads)
{
    fem_indices needed = {0};
    if (meetings->count == 0)
        return needed;
    double spacing = fem_min(search->colliders[0]->spacing, search->colliders[1]->spacing);
    thinning job = {meetings, search, lead, slack, spacing, .judge = judge};
    job.groups = group_by_vertex(meetings, search, lead, &job.group_count);
    fem_parallel_for(threads, (job.group_count + VERTICES_PER_TASK - 1) / VERTICES_PER_TASK,
                     thin_task, &job);
    for (size_t i = 0; i < meetings->count; i++)
        if (job.groups.members[i] != FEM_NONE)
            FEM_PUSH(needed, job.groups.members[i]);
    fem_groups_free(&job.groups);
    return needed;
}
