/* The element matrices of a shell's faces at rest. */
#include "mechanics/plate.h"

#include "body/shell.h"

/* The drilling spring at a corner, over the plate's bending stiffness. It is negligible beside the
 * membrane's; much less would let a curved shell kink at its nodes. On a small face it is bounded
 * by this share of the stiffness in shear. */
static const double DRILLING = 0.5, MAX_DRILLING = 0.01;

/* The stiffness in transverse shear, over shear modulus times thickness. At ten times a real
 * wall's, it leaves the answers those of a thin plate. */
static const double SHEAR_FACTOR = 8;

/* A triangle is weakened if a corner is within this of a straight angle [rad]. */
static const double FLATTEST = 0.3;

/* Of a quad's corners: the two natural coordinates, and their product. */
static const double SIGNS[3][4] = {{-1, 1, 1, -1}, {-1, -1, 1, 1}, {1, -1, 1, -1}};

typedef struct {
    size_t size, bending_count;
    fem_mat3 axes;
    fem_vec3 corners[4]; /* in those axes */
    double area;
} flat_element;

static flat_element flatten(const fem_mesh *mesh, const uint32_t face[4])
{
    flat_element flat = {.size = (size_t)fem_face_size(face)};
    flat.bending_count = flat.size == 4 ? 9 : 6;
    fem_vec3 area = fem_face_area(mesh->nodes, face), normal = fem_unit(area);
    fem_vec3 origin = mesh->nodes[face[0]];
    fem_vec3 across = fem_unit(fem_cross(normal, fem_sub(mesh->nodes[face[1]], origin)));
    flat.axes = fem_mat_rows(fem_cross(across, normal), across, normal);
    flat.area = fem_length(area);
    for (size_t i = 0; i < flat.size; i++)
        flat.corners[i] = fem_mat_apply(flat.axes, fem_sub(mesh->nodes[face[i]], origin));
    return flat;
}

/* The gradients at one point of the corners' shape functions, and of the edge bubbles. */
typedef struct {
    fem_vec3 corners[4], sides[4];
    fem_vec3 shears[4];   /* the field that goes with a shear along each side */
    fem_vec3 tangents[2]; /* of the natural coordinates */
    double jacobian;
} shape_gradients;

static shape_gradients natural_gradients(size_t size, double a, double b)
{
    if (size == 3) {
        shape_gradients at = {.corners = {fem_vec(-1, -1, 0), fem_vec(1, 0, 0), fem_vec(0, 1, 0)}};
        const double share[3] = {1 - a - b, a, b};
        for (size_t i = 0; i < 3; i++) {
            fem_vec3 back = fem_scale(at.corners[i], 2 * share[(i + 1) % 3]);
            fem_vec3 forth = fem_scale(at.corners[(i + 1) % 3], 2 * share[i]);
            at.sides[i] = fem_scale(fem_add(forth, back), 2);
            at.shears[i] = fem_sub(forth, back);
        }
        return at;
    }
    shape_gradients at = {.sides = {fem_vec(-a * (1 - b), (a * a - 1) / 2, 0),
                                    fem_vec((1 - b * b) / 2, -b * (1 + a), 0),
                                    fem_vec(-a * (1 + b), (1 - a * a) / 2, 0),
                                    fem_vec((b * b - 1) / 2, -b * (1 - a), 0)},
                          .shears = {fem_vec((1 - b) / 2, 0, 0), fem_vec(0, (1 + a) / 2, 0),
                                     fem_vec(-(1 + b) / 2, 0, 0), fem_vec(0, (a - 1) / 2, 0)}};
    for (size_t i = 0; i < 4; i++)
        at.corners[i] =
            fem_vec((SIGNS[0][i] + SIGNS[2][i] * b) / 4, (SIGNS[1][i] + SIGNS[2][i] * a) / 4, 0);
    return at;
}

static shape_gradients gradients_at(const flat_element *flat, double a, double b)
{
    shape_gradients at = natural_gradients(flat->size, a, b);
    fem_mat3 map = {.row[2].z = 1};
    for (size_t i = 0; i < flat->size; i++)
        map = fem_mat_add_scaled(
            map, 1,
            fem_mat_outer(at.corners[i], fem_vec(flat->corners[i].x, flat->corners[i].y, 0)));
    at.tangents[0] = map.row[0];
    at.tangents[1] = map.row[1];
    at.jacobian = fem_mat_det(map);
    map = fem_mat_inverse(map);
    for (size_t i = 0; i < flat->size; i++) {
        at.corners[i] = fem_mat_apply(map, at.corners[i]);
        at.sides[i] = fem_mat_apply(map, at.sides[i]);
        at.shears[i] = fem_mat_apply(map, at.shears[i]);
    }
    return at;
}

/* The strains at a point for a unit value of one bending DOF. */
typedef struct {
    fem_vec3 curvature; /* xx, yy and 2 xy */
    fem_vec3 shear;
} bending_strain;

/* The discrete Kirchhoff constraint: along each side the normal's rotation is quadratic, and its
 * mean cancels the slope of the side, less the shear. `shear_ratio` is the bending stiffness over
 * the shear stiffness [m^2]. */
static bending_strain unit_bending(const flat_element *flat, const shape_gradients *at, size_t dof,
                                   double shear_ratio)
{
    fem_vec3 slopes[4] = {0}, shear = {0};
    bool warps = dof == 8;
    if (!warps)
        slopes[dof / 2] = dof % 2 ? fem_vec(1, 0, 0) : fem_vec(0, -1, 0);
    fem_mat3 gradient = {0};
    for (size_t i = 0; i < flat->size; i++) {
        size_t next = (i + 1) % flat->size;
        fem_vec3 side = fem_sub(flat->corners[next], flat->corners[i]);
        side.z = 0;
        double rise = warps ? SIGNS[2][next] - SIGNS[2][i] : 0;
        double bubble = -(1.5 * rise + 0.75 * fem_dot(side, fem_add(slopes[i], slopes[next]))) /
                        (fem_dot(side, side) + 12 * shear_ratio);
        gradient = fem_mat_add_scaled(gradient, 1, fem_mat_outer(slopes[i], at->corners[i]));
        gradient = fem_mat_add_scaled(gradient, bubble, fem_mat_outer(side, at->sides[i]));
        shear = fem_add_scaled(shear, 4 * shear_ratio * bubble, at->shears[i]);
    }
    return (bending_strain){
        fem_vec(gradient.row[0].x, gradient.row[1].y, gradient.row[0].y + gradient.row[1].x),
        shear};
}

static void fill_bending(fem_plate_batch *batch, size_t lane, const flat_element *flat,
                         double thickness)
{
    static const double TRIANGLE_POINTS[4][2] = {{0.5, 0}, {0.5, 0.5}, {0, 0.5}};
    double nu = batch->poisson[lane], rigidity = batch->young[lane] * pow(thickness, 3) / 12;
    double shear = SHEAR_FACTOR * batch->young[lane] * (1 - nu) / 2 * thickness;
    for (size_t p = 0; p < flat->size; p++) {
        shape_gradients at = flat->size == 3
                                 ? gradients_at(flat, TRIANGLE_POINTS[p][0], TRIANGLE_POINTS[p][1])
                                 : gradients_at(flat, SIGNS[0][p] / sqrt(3), SIGNS[1][p] / sqrt(3));
        double area = flat->size == 3 ? at.jacobian / 6 : at.jacobian;
        bending_strain units[FEM_PLATE_BENDING_DOFS];
        for (size_t i = 0; i < flat->bending_count; i++) {
            units[i] = unit_bending(flat, &at, i, rigidity / shear);
            fem_vec3 k = units[i].curvature;
            fem_vec3 moment = fem_vec(k.x + nu * k.y, k.y + nu * k.x, (1 - nu) / 2 * k.z);
            for (size_t j = 0; j <= i; j++)
                batch->bending[i * (i + 1) / 2 + j][lane] +=
                    area * (rigidity * fem_dot(moment, units[j].curvature) +
                            shear * fem_dot(units[i].shear, units[j].shear));
            for (int c = 0; c < 3; c++)
                batch->flexure[c][i][lane] += thickness / 4 * area / flat->area * k.at[c];
        }
    }
    batch->drilling[lane] =
        1 / (1 / (DRILLING * rigidity) + 1 / (MAX_DRILLING * shear * flat->area));
}

/* A quad's hourglass bends it in its plane, which stresses it along one of its two directions. */
static void fill_membrane(fem_plate_batch *batch, size_t lane, const flat_element *flat,
                          double young)
{
    shape_gradients at = gradients_at(flat, 0, 0);
    fem_vec3 skew = {0};
    for (size_t i = 0; i < flat->size; i++) {
        batch->weights[0][i][lane] = at.corners[i].x;
        batch->weights[1][i][lane] = at.corners[i].y;
        skew = fem_add_scaled(skew, SIGNS[2][i], flat->corners[i]);
    }
    if (flat->size == 3)
        return;
    for (size_t i = 0; i < 4; i++)
        batch->weights[2][i][lane] = (SIGNS[2][i] - fem_dot(skew, at.corners[i])) / 4;
    batch->warp[lane] = skew.z / 4;
    for (int t = 0; t < 2; t++) {
        fem_vec3 a = at.tangents[t];
        double stiffness = young * batch->volume[lane] / (3 * pow(fem_dot(a, a), 2));
        batch->hourglass[0][lane] += stiffness * a.x * a.x;
        batch->hourglass[1][lane] += stiffness * a.y * a.y;
        batch->hourglass[2][lane] += stiffness * a.x * a.y;
    }
}

/* The factor on a face's stiffness. A triangle whose corners are nearly collinear has almost no
 * material, but it would lock that line against bending, and flip when it bent. */
static double stiffness_scale(const flat_element *flat)
{
    double cosine = 0;
    for (size_t i = 0; i < 3 && flat->size == 3; i++) {
        fem_vec3 corner = flat->corners[i];
        cosine = fem_min(cosine, fem_dot(fem_unit(fem_sub(flat->corners[(i + 1) % 3], corner)),
                                         fem_unit(fem_sub(flat->corners[(i + 2) % 3], corner))));
    }
    return fem_clamp(pow(2 * (1 + cosine) / (FLATTEST * FLATTEST), 2), 1e-10, 1);
}

static void fill_lane(fem_plate_batch *batch, size_t lane, const fem_mesh *mesh,
                      const fem_materials *materials, uint32_t face, const uint32_t *numbers)
{
    const fem_material *material = fem_element_material(materials, face);
    const uint32_t *nodes = mesh->faces[face];
    flat_element flat = flatten(mesh, nodes);
    double thickness = lane < batch->count ? fem_face_thickness(mesh, face) : 0;
    for (size_t i = 0; i < flat.size; i++)
        batch->slots[i][lane] = batch->nodes[i][lane] = numbers ? numbers[nodes[i]] : nodes[i];
    for (int a = 0; a < 3; a++) {
        batch->axes[a].x[lane] = flat.axes.row[a].x;
        batch->axes[a].y[lane] = flat.axes.row[a].y;
        batch->axes[a].z[lane] = flat.axes.row[a].z;
    }
    batch->volume[lane] = flat.area * thickness;
    double scale = stiffness_scale(&flat), young = scale * material->young;
    batch->young[lane] = young / (1 - material->poisson * material->poisson);
    batch->poisson[lane] = material->poisson;
    batch->yield[lane] = material->yield > 0 ? material->yield : 1e30;
    batch->hardening[lane] = scale * material->hardening;
    batch->creep[lane] = material->creep;
    batch->ductile |= material->yield > 0 || material->creep > 0;
    fill_membrane(batch, lane, &flat, young);
    if (thickness > 0)
        fill_bending(batch, lane, &flat, thickness);
}

fem_plates fem_plates_build(const fem_mesh *mesh, const fem_materials *materials,
                            const uint32_t *faces, size_t face_count, const uint32_t *numbers,
                            fem_pool *pool)
{
    fem_plates plates = {0, FEM_TAKE(pool, fem_plate_batch, face_count / FEM_PLATE_LANES + 2)};
    fem_plate_batch *open[2] = {0}; /* of triangles, and of quads */
    for (uint32_t f = 0; f < face_count; f++) {
        uint32_t size = (uint32_t)fem_face_size(mesh->faces[faces[f]]);
        fem_plate_batch **batch = &open[size == 4];
        if (!*batch || (*batch)->count == FEM_PLATE_LANES)
            *batch = &plates.batches[plates.count++];
        (*batch)->size = size;
        (*batch)->faces[(*batch)->count++] = f;
    }
    for (fem_plate_batch *batch = plates.batches; batch < plates.batches + plates.count; batch++)
        for (size_t lane = 0; lane < FEM_PLATE_LANES; lane++) {
            batch->faces[lane] = batch->faces[lane < batch->count ? lane : 0];
            fill_lane(batch, lane, mesh, materials, faces[batch->faces[lane]], numbers);
        }
    return plates;
}

void fem_plates_analyse(fem_cholesky *matrix, const fem_mesh *mesh, fem_indices faces,
                        const uint32_t *numbers, size_t node_count, fem_pool *pool)
{
    uint32_t *corners = FEM_NEW(uint32_t, 4 * faces.count);
    fem_vec3 *places = FEM_NEW(fem_vec3, node_count);
    for (size_t i = 0; i < 4 * faces.count; i++) {
        uint32_t node = mesh->faces[faces.items[i / 4]][i % 4];
        corners[i] = node == FEM_NONE ? node : numbers[node];
        if (node != FEM_NONE)
            places[corners[i]] = mesh->nodes[node];
    }
    fem_groups graph = fem_graph_of_groups(corners, 4, faces.count, node_count);
    fem_cholesky_analyse(matrix, &graph, places, node_count, 6, pool);
    fem_groups_free(&graph);
    fem_free(places);
    fem_free(corners);
}
