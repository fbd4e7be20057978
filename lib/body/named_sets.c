#include "body/named_sets.h"

#include "base/sets.h"
#include "base/text.h"
#include "body/model_regions.h"
#include "body/quadratic.h"
#include "geometry/bvh.h"

#include <string.h>
#include <strings.h>

static fem_status check(const void *view, const fem_body *body, fem_error *err)
{
    const fem_named_sets *sets = view;
    for (size_t s = 0; s < sets->count; s++)
        if (sets->names[s][FEM_SET_NAME_SIZE - 1] != '\0')
            return fem_fail(err, FEM_BAD_INPUT, "the name of set %zu has no end", s);
    FEM_TRY(fem_check_indices("sets of members", sets->member_sets, sets->member_count, sets->count,
                              false, err));
    for (size_t m = 0; m < sets->member_count; m++)
        FEM_TRY(fem_check_indices("nodes of a member", sets->members[m],
                                  (size_t)fem_simplex_size(sets->members[m]), body->node_count,
                                  false, err));
    return FEM_OK;
}

static const fem_field FIELDS[] = {
    FEM_ARRAY(fem_named_sets, "names", names, FEM_U8, count),
    FEM_ARRAY(fem_named_sets, "member_sets", member_sets, FEM_U32, member_count),
    FEM_ARRAY(fem_named_sets, "members", members, FEM_U32, member_count),
};

const fem_chunk_type fem_named_sets_chunk = {FEM_LAYOUT("SETS", 1, fem_named_sets, FIELDS),
                                             "named sets", "mesh2tet", .check = check};

typedef struct {
    const fem_vec3 *nodes;
    FEM_LIST(const uint32_t *) members;
    int largest; /* the most nodes that a member has */
    fem_bvh tree;
    void *owned; /* the members, unless they are in the body */
} bound_set;

/* For a tet, the nearest point of the face opposite to `skipped`. */
static fem_vec3 closest_on(const bound_set *set, const uint32_t *member, int skipped,
                           fem_vec3 point)
{
    int size = fem_simplex_size(member);
    fem_vec3 corners[3];
    for (int c = 0; c < 3; c++)
        corners[c] = set->nodes[member[size == 4 ? FEM_TET_FACES[skipped][c] : c % size]];
    return fem_triangle_closest(corners[0], corners[1], corners[2], point);
}

static fem_vec3 closest_in(const bound_set *set, uint32_t item, fem_vec3 point)
{
    const uint32_t *member = set->members.items[item];
    fem_vec3 best = closest_on(set, member, 0, point);
    if (fem_simplex_size(member) < 4)
        return best;
    double w[4];
    fem_tet_coordinates(w, set->nodes, member, point);
    if (fem_min(fem_min(w[0], w[1]), fem_min(w[2], w[3])) >= 0)
        return point;
    for (int face = 1; face < 4; face++) {
        fem_vec3 found = closest_on(set, member, face, point);
        best = fem_distance(found, point) < fem_distance(best, point) ? found : best;
    }
    return best;
}

static double square_distance(const void *context, uint32_t item, fem_vec3 point)
{
    fem_vec3 gap = fem_sub(closest_in(context, item, point), point);
    return fem_dot(gap, gap);
}

static bool encloses(const void *context, fem_vec3 point, double slack)
{
    const bound_set *set = context;
    return fem_bvh_nearest(&set->tree, point, slack, square_distance, set) != FEM_NONE;
}

static fem_vec3 nearest(const void *context, fem_vec3 point)
{
    const bound_set *set = context;
    uint32_t item = fem_bvh_nearest(&set->tree, point, HUGE_VAL, square_distance, set);
    return item == FEM_NONE ? set->nodes[0] : closest_in(set, item, point);
}

static void release(void *context)
{
    bound_set *set = context;
    fem_bvh_free(&set->tree);
    fem_free(set->members.items);
    fem_free(set->owned);
    fem_free(set);
}

static uint32_t find_name(const fem_named_sets *sets, const char *prefix, const char *name)
{
    uint32_t found = FEM_NONE;
    size_t length = strlen(prefix);
    for (uint32_t s = 0; s < sets->count; s++)
        if (strncmp(sets->names[s], prefix, length) == 0 &&
            (found == FEM_NONE ? strcasecmp : strcmp)(sets->names[s] + length, name) == 0)
            found = s;
    return found;
}

static fem_status find_set(uint32_t *found, const fem_named_sets *sets, const char *name,
                           bool wants_volume, fem_error *err)
{
    const char *const prefixes[] = {"", wants_volume ? "volume" : "surface",
                                    wants_volume ? "surface" : "volume", "curve", "point"};
    size_t tries = name[strspn(name, "0123456789")] == '\0' ? FEM_COUNT(prefixes) : 1;
    *found = FEM_NONE;
    for (size_t i = 0; i < tries && *found == FEM_NONE; i++)
        *found = find_name(sets, prefixes[i], name);
    if (*found != FEM_NONE)
        return FEM_OK;
    fem_text names = {0};
    for (size_t s = 0; s < sets->count; s++)
        fem_text_add(&names, "%s%s", s ? ", " : "", sets->names[s]);
    fem_error_set(err, "the set '%.128s' is not one of %.600s", name,
                  names.items ? names.items : "none");
    fem_free(names.items);
    return FEM_BAD_INPUT;
}

static void attach(fem_region *region, const fem_named_sets *sets, uint32_t number,
                   const fem_vec3 *nodes)
{
    bound_set *set = FEM_NEW(bound_set, 1);
    fem_aabb *boxes = FEM_NEW(fem_aabb, sets->member_count);
    set->nodes = nodes;
    region->box = fem_aabb_empty();
    for (size_t m = 0; m < sets->member_count; m++) {
        if (sets->member_sets[m] != number)
            continue;
        fem_aabb box = fem_aabb_empty();
        int size = fem_simplex_size(sets->members[m]);
        for (int c = 0; c < size; c++)
            box = fem_aabb_include(box, nodes[sets->members[m][c]]);
        region->box = fem_aabb_union(region->box, box);
        set->largest = FEM_MAX(set->largest, size);
        boxes[set->members.count] = box;
        FEM_PUSH(set->members, sets->members[m]);
    }
    set->tree = fem_bvh_build(boxes, set->members.count);
    fem_free(boxes);
    region->centre = fem_aabb_centre(region->box);
    region->solid = set;
    region->encloses = encloses;
    region->nearest = nearest;
    region->release = release;
}

static fem_status bind_to_model(fem_region *region, const fem_body *body, bool wants_volume,
                                fem_error *err)
{
    fem_simplices members = {0};
    fem_mesh mesh;
    FEM_TRY(fem_model_region_find(&members, region, body, wants_volume, err));
    if (members.count == 0)
        return FEM_OK;
    fem_status status = fem_body_get(body, &fem_mesh_chunk, &mesh, err);
    fem_named_sets sets = {.member_count = members.count,
                           .member_sets = FEM_NEW(uint32_t, members.count),
                           .members = (uint32_t(*)[4])members.items};
    if (status == FEM_OK)
        attach(region, &sets, 0, mesh.nodes);
    if (status == FEM_OK)
        ((bound_set *)region->solid)->owned = members.items;
    else
        fem_free(members.items);
    fem_free(sets.member_sets);
    return status;
}

fem_status fem_region_bind(fem_region *region, const fem_body *body, bool wants_volume,
                           fem_error *err)
{
    if (region->kind != FEM_REGION_GROUP && !region->of_model)
        return FEM_OK;
    if (region->solid)
        release(region->solid);
    region->solid = NULL;
    if (region->of_model)
        return bind_to_model(region, body, wants_volume, err);
    if (!fem_body_has(body, &fem_named_sets_chunk))
        return fem_fail(err, FEM_BAD_INPUT,
                        "%.200s: the body has no named sets, which come with the elements of a "
                        "Gmsh, Abaqus or Medit file",
                        region->text);
    fem_named_sets sets;
    fem_mesh mesh;
    uint32_t number = 0;
    FEM_TRY(fem_body_get(body, &fem_named_sets_chunk, &sets, err));
    FEM_TRY(fem_body_get(body, &fem_mesh_chunk, &mesh, err));
    FEM_TRY(find_set(&number, &sets, strchr(region->text, ':') + 1, wants_volume, err));
    attach(region, &sets, number, mesh.nodes);
    const bound_set *set = region->solid;
    if (set->largest < (!wants_volume ? 1 : mesh.tet_count > 0 ? 4 : 3))
        return fem_fail(err, FEM_BAD_INPUT, "the set '%s' holds no elements", sets.names[number]);
    return FEM_OK;
}

fem_named_sets fem_named_sets_on_shell(const fem_named_sets *given, const fem_vec3 *points,
                                       const fem_mesh *shell, fem_pool *pool)
{
    const double slack = 0.01; /* of a face: the middle of a warped quad is off its triangles */
    fem_simplices members = {0};
    fem_indices owners = {0};
    uint32_t *listed = FEM_NEW(uint32_t, shell->node_count); /* the last set, plus 1 */
    for (uint32_t s = 0; s < given->count; s++) {
        fem_region region = {.kind = FEM_REGION_GROUP};
        attach(&region, given, s, points);
        for (size_t f = 0; f < shell->face_count; f++) {
            const uint32_t *face = shell->faces[f];
            double reach = slack * fem_aabb_diagonal(fem_mesh_element_aabb(shell, f));
            int size = fem_simplex_size(face);
            fem_vec3 centre = {0};
            for (int c = 0; c < size; c++) {
                centre = fem_add_scaled(centre, 1.0 / size, shell->nodes[face[c]]);
                if (listed[face[c]] != s + 1 &&
                    encloses(region.solid, shell->nodes[face[c]], reach)) {
                    listed[face[c]] = s + 1;
                    FEM_PUSH(members, (fem_simplex){{face[c], FEM_NONE, FEM_NONE, FEM_NONE}});
                }
            }
            bool covered =
                ((bound_set *)region.solid)->largest == 3 && encloses(region.solid, centre, reach);
            for (int c = 2; c < size && covered; c++)
                FEM_PUSH(members, (fem_simplex){{face[0], face[c - 1], face[c], FEM_NONE}});
        }
        while (owners.count < members.count)
            FEM_PUSH(owners, s);
        release(region.solid);
    }
    fem_free(listed);
    FEM_RESERVE(owners, 1);
    FEM_RESERVE(members, 1);
    return (fem_named_sets){given->count, given->names, members.count,
                            fem_pool_adopt(pool, owners.items),
                            fem_pool_adopt(pool, members.items)};
}

/* A member as a side of a tet: the tet's corner at each of its nodes. */
typedef struct {
    uint32_t tet;
    int size, corners[4];
} side;

typedef FEM_LIST(side) sides;

/* The first tet that has each member, in the order of the tets. */
static sides find_sides(const fem_region *region, const fem_mesh *mesh)
{
    const bound_set *set = region->solid;
    fem_groups around = fem_groups_by_label(mesh->tets[0], 4 * mesh->tet_count, mesh->node_count);
    sides found = {0};
    for (size_t m = 0; m < set->members.count; m++) {
        const uint32_t *member = set->members.items[m];
        for (uint32_t i = around.start[member[0]]; i < around.start[member[0] + 1]; i++) {
            side own = {around.members[i] / 4, .size = fem_simplex_size(member)};
            int matched = 0;
            for (int k = 0; k < 4 * own.size; k++)
                if (matched == k / 4 && mesh->tets[own.tet][k % 4] == member[k / 4])
                    own.corners[matched++] = k % 4;
            if (matched == own.size) {
                FEM_PUSH(found, own);
                break;
            }
        }
    }
    fem_groups_free(&around);
    uint64_t *keys = FEM_NEW(uint64_t, found.count);
    for (size_t i = 0; i < found.count; i++)
        keys[i] = found.items[i].tet;
    uint32_t *order = fem_order_by_key(keys, found.count);
    sides sorted = {0};
    for (size_t i = 0; i < found.count; i++)
        FEM_PUSH(sorted, found.items[order[i]]);
    fem_free(order);
    fem_free(keys);
    fem_free(found.items);
    return sorted;
}

fem_indices fem_group_nodes(const fem_region *region, const fem_mesh *mesh)
{
    const bound_set *set = region->solid;
    bool *chosen = FEM_NEW(bool, mesh->node_count);
    for (size_t m = 0; m < set->members.count; m++)
        for (int c = 0; c < fem_simplex_size(set->members.items[m]); c++)
            chosen[set->members.items[m][c]] = true;
    sides found = mesh->edges ? find_sides(region, mesh) : (sides){0};
    for (size_t i = 0; i < found.count; i++) {
        const side *own = &found.items[i];
        for (int a = 0; a < own->size; a++)
            for (int b = 0; b < a; b++)
                chosen[mesh->edges[own->tet]
                                  [FEM_NODE_BETWEEN[own->corners[a]][own->corners[b]] - 4]] = true;
    }
    fem_indices nodes = {0};
    for (uint32_t n = 0; n < mesh->node_count; n++)
        if (chosen[n])
            FEM_PUSH(nodes, n);
    fem_free(found.items);
    fem_free(chosen);
    return nodes;
}

static void add_triangle(fem_measure *sum, const fem_mesh *mesh, uint32_t tet,
                         const fem_barycentric corners[3])
{
    fem_vec3 origin = fem_tet_rest_point(mesh, tet, corners[0]);
    fem_vec3 area = fem_cross(fem_sub(fem_tet_rest_point(mesh, tet, corners[1]), origin),
                              fem_sub(fem_tet_rest_point(mesh, tet, corners[2]), origin));
    fem_measure_add(sum, fem_length(area) / 2, corners, 3);
}

/* A face, which may be curved, is taken as four triangles. */
static fem_measure measure_of(const side *own, const fem_mesh *mesh)
{
    if (own->size == 4)
        return fem_tet_node_volumes(mesh, own->tet);
    fem_barycentric corners[3] = {{{0}}}, middles[3];
    fem_measure sum = {{0}};
    for (int c = 0; c < own->size; c++)
        corners[c].at[own->corners[c]] = 1;
    if (own->size < 3) {
        double length = fem_distance(fem_tet_rest_point(mesh, own->tet, corners[0]),
                                     fem_tet_rest_point(mesh, own->tet, corners[own->size - 1]));
        fem_measure_add(&sum, own->size == 2 ? length : 1, corners, own->size);
        return sum;
    }
    for (int c = 0; c < 3; c++)
        middles[c] = fem_barycentric_mix(corners[c], 0.5, corners[(c + 1) % 3]);
    add_triangle(&sum, mesh, own->tet, middles);
    for (int c = 0; c < 3; c++)
        add_triangle(&sum, mesh, own->tet,
                     (fem_barycentric[]){corners[c], middles[c], middles[(c + 2) % 3]});
    return sum;
}

fem_coverage fem_group_cover(const fem_region *region, const fem_mesh *mesh)
{
    const bound_set *set = region->solid;
    fem_coverage coverage = {.bounds = region->box};
    bool solid = set->largest == 4;
    fem_tet_parts *parts = solid ? &coverage.volume : &coverage.face;
    sides found = find_sides(region, mesh);
    for (size_t i = 0; i < found.count; i++)
        if (found.items[i].size == set->largest)
            FEM_PUSH(*parts,
                     (fem_tet_part){found.items[i].tet, solid, measure_of(&found.items[i], mesh)});
    fem_free(found.items);
    if (parts->count > 0)
        coverage.kind = solid ? FEM_COVERS_VOLUME : FEM_COVERS_FACE;
    return coverage;
}

fem_indices fem_group_faces(const fem_region *region, const fem_mesh *mesh)
{
    uint32_t *neighbours = fem_mesh_neighbours(mesh);
    sides found = find_sides(region, mesh);
    fem_indices faces = {0};
    for (size_t i = 0; i < 4 * found.count; i++) {
        const side *own = &found.items[i / 4];
        uint32_t face = 4 * own->tet + (uint32_t)i % 4;
        int opposite = 6 - own->corners[0] - own->corners[1] - own->corners[2];
        if (neighbours[face] == FEM_NONE &&
            (own->size == 4 || (own->size == 3 && opposite == (int)(i % 4)))) {
            neighbours[face] = face;
            FEM_PUSH(faces, face);
        }
    }
    fem_free(found.items);
    fem_free(neighbours);
    return faces;
}
