/* A vertex near a sheet meets many faces, and a crossing of two sheets many edges. Few matter. */
#include "collide/thin/thin.h"

enum { MOST_PER_VERTEX = 6 };

/* Cosines between normals: of one plane, and of about one direction. */
static const double SAME_PLANE = 0.995, SAME_WAY = 0.9;

/* A border that rises less steeply than this from a kept plane is shielded by it. */
static const double SHIELDED = 0.25;

/* Contacts of edges are worth keeping apart by this share of the spacing. */
static const double APART = 0.3;

/* A meeting as one vertex sees it. */
typedef struct {
    const fem_meeting *meeting;
    fem_vec3 normal; /* towards the vertex's side */
    fem_vec3 point;  /* of the other side, at the start */
    bool edges, sunk;
} sight;

static int side_of(const fem_meeting *m, int lead)
{
    return m->couple.kind == FEM_EDGE_EDGE ? lead : m->couple.kind == FEM_FACE_VERTEX;
}

static sight sight_of(const fem_meeting *m, const fem_search *search, int lead)
{
    int side = side_of(m, lead);
    sight s = {.meeting = m,
               .normal = fem_scale(m->normal, side ? -1 : 1),
               .edges = m->couple.kind == FEM_EDGE_EDGE,
               .sunk = m->gap < -m->distance && m->time == 0};
    for (int k = 0; k < 3; k++)
        s.point =
            fem_add_scaled(s.point, m->weights[!side].at[k],
                           fem_from_quad(search->paths[!side][m->couple.corners[!side][k]].at[0]));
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
static bool precedes(const fem_meeting *a, const fem_meeting *b)
{
    bool a_edges = a->couple.kind == FEM_EDGE_EDGE, b_edges = b->couple.kind == FEM_EDGE_EDGE;
    if (a_edges != b_edges)
        return b_edges;
    return a->time != b->time ? a->time < b->time : a->distance < b->distance;
}

static void sort_members(uint32_t *members, size_t count, const fem_meeting *meetings)
{
    for (size_t i = 1; i < count; i++) {
        uint32_t member = members[i];
        size_t at = i;
        for (; at > 0 && precedes(&meetings[member], &meetings[members[at - 1]]); at--)
            members[at] = members[at - 1];
        members[at] = member;
    }
}

static fem_groups group_by_vertex(const fem_meetings *meetings, const fem_search *search, int lead,
                                  size_t *group_count)
{
    size_t offset = search->shapes[0] == search->shapes[1] ? 0 : search->colliders[0]->vertex_count;
    uint32_t *labels = FEM_NEW(uint32_t, meetings->count);
    for (size_t i = 0; i < meetings->count; i++) {
        const fem_meeting *m = &meetings->items[i];
        int side = side_of(m, lead);
        labels[i] =
            m->couple.corners[side][m->weights[side].x < 0.5] + (side ? (uint32_t)offset : 0);
    }
    *group_count = offset + search->colliders[1]->vertex_count;
    fem_groups groups = fem_groups_by_label(labels, meetings->count, *group_count);
    free(labels);
    return groups;
}

void fem_meetings_reduce(fem_meetings *meetings, const fem_search *search, int lead, double slack)
{
    if (meetings->count < 2)
        return;
    size_t group_count = 0;
    fem_groups groups = group_by_vertex(meetings, search, lead, &group_count);
    double spacing = fem_min(search->colliders[0]->spacing, search->colliders[1]->spacing);
    fem_meetings needed = {0};
    for (size_t g = 0; g < group_count; g++) {
        uint32_t *members = groups.members + groups.start[g];
        size_t count = groups.start[g + 1] - groups.start[g], kept_count = 0;
        sort_members(members, count, meetings->items);
        sight kept[MOST_PER_VERTEX];
        for (size_t i = 0; i < count && kept_count < MOST_PER_VERTEX; i++) {
            sight s = sight_of(&meetings->items[members[i]], search, lead);
            bool covered = false;
            for (size_t k = 0; k < kept_count && !covered; k++)
                covered = covers(&kept[k], &s, spacing, slack);
            if (covered)
                continue;
            kept[kept_count++] = s;
            FEM_PUSH(needed, *s.meeting);
        }
    }
    fem_groups_free(&groups);
    free(meetings->items);
    *meetings = needed;
}
