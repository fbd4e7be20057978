#include "stage/section.h"

#include "stage/overlay.h"

typedef struct {
    fem_vec3 now, rest;
} corner;

double section_side(const scenery *set, fem_vec3 point)
{
    return fem_dot(fem_from_floats(set->section), scenery_local(set, point)) + set->section[3];
}

static void add_polygon(scenery *set, const figure *body, const field *quantity, uint32_t tet,
                        const corner *corners, uint32_t count)
{
    uint32_t first = (uint32_t)set->vertices.count;
    for (uint32_t i = 0; i < count; i++) {
        scenery_vertex vertex = {0};
        fem_to_floats(vertex.position, scenery_local(set, corners[i].now));
        fem_to_floats(vertex.normal, fem_scale(fem_from_floats(set->section), -1));
        figure_paint_point(vertex.paint, body, quantity, tet, corners[i].rest);
        FEM_PUSH(set->vertices, vertex);
    }
    for (uint32_t i = 2; i < count; i++) {
        FEM_PUSH(set->indices, first);
        FEM_PUSH(set->indices, first + i - 1);
        FEM_PUSH(set->indices, first + i);
    }
}

/* Returns 0, 3 or 4 corners, in order around the slice. */
static uint32_t slice(corner corners[4], const scenery *set, const figure *body, uint32_t tet)
{
    const fem_actor *actor = body->actor;
    corner ends[4];
    double sides[4];
    for (int i = 0; i < 4; i++) {
        uint32_t n = actor->mesh.tets[tet][i];
        ends[i] = (corner){fem_add(actor->positions[n], figure_tet_offset(body, tet)),
                           actor->mesh.nodes[n]};
        sides[i] = section_side(set, ends[i].now);
    }
    uint32_t count = 0;
    for (int kept = 0; kept < 4; kept++)
        for (int gone = 0; gone < 4; gone++)
            if (sides[kept] > 0 && sides[gone] <= 0) {
                double share = sides[kept] / (sides[kept] - sides[gone]);
                corner a = ends[kept], b = ends[gone];
                corners[count++] = (corner){fem_add_scaled(a.now, share, fem_sub(b.now, a.now)),
                                            fem_add_scaled(a.rest, share, fem_sub(b.rest, a.rest))};
            }
    if (count == 4) {
        corner third = corners[2];
        corners[2] = corners[3];
        corners[3] = third;
    }
    return count;
}

static void slice_tets(scenery *set, const figure *body, const field *quantity, bool outlined)
{
    for (uint32_t t = 0; t < body->actor->mesh.tet_count; t++) {
        corner corners[4];
        uint32_t count = slice(corners, set, body, t);
        add_polygon(set, body, quantity, t, corners, count);
        for (uint32_t i = 0; outlined && i < count; i++)
            FEM_PUSH(set->strokes, scenery_line(set, corners[i].now, corners[(i + 1) % count].now,
                                                CAGE_COLOUR, CAGE_WIDTH / 2));
    }
}

/* Squares of the plane over the whole body. Speed and displacement are not linear across a
 * turning body, so there are several. */
static void tile_plane(scenery *set, const figure *body, const field *quantity)
{
    enum { TILES = 8 };
    const fem_pose *pose = body->actor->poses;
    fem_box box = fem_box_of(body->drawing.positions, body->drawing.surface.vertex_count);
    fem_vec3 normal = fem_from_floats(set->section), centre = fem_box_centre(box);
    double width = fem_length(fem_box_size(box)), side = section_side(set, centre) * set->unit;
    if (!(fabs(side) < width / 2))
        return;
    centre = fem_add_scaled(centre, -side, normal);
    fem_vec3 u = fem_perpendicular(normal), v = fem_cross(normal, u);
    for (int row = 0; row < TILES; row++)
        for (int column = 0; column < TILES; column++) {
            corner corners[4];
            for (int i = 0; i < 4; i++) {
                double x = column + (i == 1 || i == 2), y = row + (i >= 2);
                fem_vec3 now = fem_add_scaled(centre, width * (x / TILES - 0.5), u);
                corners[i].now = fem_add_scaled(now, width * (y / TILES - 0.5), v);
                corners[i].rest = fem_mat_apply_transposed(
                    pose->rotation, fem_sub(corners[i].now, pose->translation));
            }
            add_polygon(set, body, quantity, FEM_NONE, corners, 4);
        }
}

void section_cap(scenery *set, const figure *body, const field *quantity, bool outlined)
{
    static const fem_look textured_inside = {{0.62F, 0.57F, 0.50F, 1}, 0, 1};
    const fem_actor *actor = body->actor;
    const fem_surface *surface = &body->drawing.surface;
    /* An open surface has no inside. */
    if (surface->triangle_count == 0 || (!actor->mesh.tet_count && !(actor->rigid.volume > 0)))
        return;
    scenery_cap cap = {body->span, figure_batch(body, quantity, surface->triangle_looks[0])};
    if (cap.face.image != FEM_NONE)
        cap.face.look = textured_inside;
    cap.face.image = FEM_NONE;
    cap.face.look.colour[3] = cap.face.look.roughness = 1;
    cap.face.look.metallic = 0;
    cap.face.span.first = set->indices.count;
    if (actor->mesh.tet_count)
        slice_tets(set, body, quantity, outlined);
    else
        tile_plane(set, body, quantity);
    cap.face.span.count = set->indices.count - cap.face.span.first;
    if (cap.face.span.count > 0)
        FEM_PUSH(set->caps, cap);
}
