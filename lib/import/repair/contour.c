#include "import/repair/contour.h"

#include "base/map.h"
#include "geometry/half_edge.h"

/* The grid starts this many steps outside the bounds: no round number, so that its points miss
 * flat faces at round coordinates. */
static const double MARGIN = 1.4142;
enum { SMALLEST_BLOCK = 2 };

typedef struct {
    const fem_implicit_surface *field;
    fem_vec3 origin;
    double step;
    size_t size[3], stride[3];
    uint8_t *inside;
    fem_map vertices; /* by edge of the grid */
    fem_builder out;
} marching_cubes;

typedef struct {
    size_t low[3], width;
} block;

static fem_vec3 point_at(const marching_cubes *c, size_t node)
{
    size_t x = node % c->stride[1], y = node % c->stride[2] / c->stride[1], z = node / c->stride[2];
    return fem_add_scaled(c->origin, c->step, fem_vec((double)x, (double)y, (double)z));
}

/* The outermost points are left outside, which closes the surface. */
static void fill_block(marching_cubes *c, block b, fem_containment containment)
{
    for (size_t z = b.low[2]; z < FEM_MIN(b.low[2] + b.width, c->size[2] - 1); z++)
        for (size_t y = b.low[1]; y < FEM_MIN(b.low[1] + b.width, c->size[1] - 1); y++)
            for (size_t x = b.low[0]; x < FEM_MIN(b.low[0] + b.width, c->size[0] - 1); x++) {
                size_t node = x + y * c->stride[1] + z * c->stride[2];
                c->inside[node] =
                    FEM_ALL_IN == (containment == FEM_MIXED
                                       ? c->field->classify(c->field->context, point_at(c, node), 0)
                                       : containment);
            }
}

static void sample(marching_cubes *c)
{
    FEM_LIST(block) stack = {0};
    block whole = {{1, 1, 1}, SMALLEST_BLOCK};
    while (whole.width < FEM_MAX(c->size[0], FEM_MAX(c->size[1], c->size[2])))
        whole.width *= 2;
    FEM_PUSH(stack, whole);
    while (stack.count > 0) {
        block b = stack.items[--stack.count];
        if (b.low[0] >= c->size[0] || b.low[1] >= c->size[1] || b.low[2] >= c->size[2])
            continue;
        double half = c->step * (double)(b.width - 1) / 2;
        fem_vec3 low = point_at(c, b.low[0] + b.low[1] * c->stride[1] + b.low[2] * c->stride[2]);
        fem_containment containment = c->field->classify(
            c->field->context, fem_add(low, fem_vec(half, half, half)), sqrt(3) * half);
        if (containment != FEM_MIXED || b.width == SMALLEST_BLOCK) {
            if (containment != FEM_ALL_OUT)
                fill_block(c, b, containment);
            continue;
        }
        for (size_t child = 0, w = b.width / 2; child < 8; child++)
            FEM_PUSH(stack, (block){{b.low[0] + (child & 1) * w, b.low[1] + (child >> 1 & 1) * w,
                                     b.low[2] + (child >> 2) * w},
                                    w});
    }
    fem_free(stack.items);
}

static size_t corner_node(const marching_cubes *c, size_t cell, unsigned corner)
{
    return cell + (corner & 1) + (corner >> 1 & 1) * c->stride[1] + (corner >> 2) * c->stride[2];
}

/* An edge of a cell is 8 times its inside corner, plus its outside corner. */
static uint32_t vertex_on(marching_cubes *c, size_t cell, unsigned edge)
{
    size_t in = corner_node(c, cell, edge / 8), out = corner_node(c, cell, edge % 8);
    uint32_t *vertex = fem_map_at(&c->vertices, fem_pair_key((uint32_t)in, (uint32_t)out));
    if (*vertex == FEM_NONE) {
        *vertex = (uint32_t)c->out.positions.count;
        FEM_PUSH(c->out.positions,
                 c->field->crossing(c->field->context, point_at(c, in), point_at(c, out)));
    }
    return *vertex;
}

/* On each face, joins the edges on either side of each run of outside corners. The two cells at a
 * face agree on that, so the surface has no gaps. Returns whether some face has two such runs. */
static bool link_edges(uint8_t next[64], unsigned inside)
{
    bool ambiguous = false;
    static const uint8_t faces[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                        {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    for (int f = 0; f < 6; f++)
        for (int i = 0; i < 4; i++) {
            const uint8_t *ring = faces[f];
            if (!(inside >> ring[i] & 1) || inside >> ring[(i + 1) % 4] & 1)
                continue;
            int last = i + 1;
            ambiguous |= inside >> ring[(i + 2) % 4] & 1 && !(inside >> ring[(i + 3) % 4] & 1);
            while (!(inside >> ring[(last + 1) % 4] & 1))
                last++;
            next[8 * ring[(last + 1) % 4] + ring[last % 4]] =
                (uint8_t)(8 * ring[i] + ring[(i + 1) % 4]);
        }
    return ambiguous;
}

static void triangulate_loop(fem_builder *out, const uint32_t *loop, size_t count, bool ambiguous)
{
    if (count <= 5 || !ambiguous) { /* then no diagonal lies in a face of the cell */
        for (size_t i = 1; i + 1 < count; i++)
            fem_builder_add(out, loop[0], loop[i], loop[i + 1]);
        return;
    }
    fem_vec3 centre = {0};
    for (size_t i = 0; i < count; i++) {
        centre = fem_add_scaled(centre, 1 / (double)count, out->positions.items[loop[i]]);
        fem_builder_add(out, (uint32_t)out->positions.count, loop[i], loop[(i + 1) % count]);
    }
    FEM_PUSH(out->positions, centre);
}

static void march_cell(marching_cubes *c, size_t cell)
{
    unsigned inside = 0;
    for (unsigned corner = 0; corner < 8; corner++)
        inside |= (unsigned)c->inside[corner_node(c, cell, corner)] << corner;
    if (inside == 0 || inside == 255)
        return;
    uint8_t next[64] = {0};
    bool ambiguous = link_edges(next, inside);
    for (unsigned first = 0; first < 64; first++) {
        uint32_t loop[12];
        size_t count = 0;
        for (unsigned edge = first, after; (after = next[edge]); edge = after) {
            loop[count++] = vertex_on(c, cell, edge);
            next[edge] = 0;
        }
        triangulate_loop(&c->out, loop, count, ambiguous);
    }
}

fem_triangles fem_contour(const fem_implicit_surface *field, fem_aabb bounds, double step)
{
    marching_cubes c = {.field = field, .step = step};
    size_t count = 1;
    for (int i = 0; i < 3; i++) {
        c.origin.at[i] = bounds.low.at[i] - MARGIN * step;
        c.size[i] = (size_t)(fem_aabb_size(bounds).at[i] / step + 2 * MARGIN) + 2;
        c.stride[i] = count;
        count *= c.size[i];
    }
    c.inside = FEM_NEW(uint8_t, count);
    sample(&c);
    /* A cell that wraps round the end of a row has only outside corners. */
    for (size_t cell = 0; corner_node(&c, cell, 7) < count; cell++)
        march_cell(&c, cell);
    fem_free(c.inside);
    fem_map_free(&c.vertices);
    return fem_builder_mesh(&c.out);
}
