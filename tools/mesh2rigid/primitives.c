#include "geometry/primitives.h"
#include "rigid.h"

enum { SURFACE_STEPS = 16, COLLISION_STEPS = 8 }; /* along a quarter of the sphere's equator */

void rigid_make_sphere(rigid_parts *parts, double radius)
{
    fem_triangles drawn = fem_sphere_mesh(radius, SURFACE_STEPS);
    fem_model_from_triangles(parts->model, &drawn);
    fem_triangles_free(&drawn);
    fem_surface *s = &parts->model->surface;
    for (size_t v = 0; v < s->vertex_count; v++)
        fem_to_floats(s->normals[v], fem_unit(s->positions[v]));
    parts->collision_mesh = fem_sphere_mesh(radius, COLLISION_STEPS);
    double volume = 4 * FEM_PI / 3 * radius * radius * radius;
    parts->rigid = (fem_rigid){.shape = FEM_RIGID_SPHERE,
                               .half_size = fem_vec(radius, radius, radius),
                               .volume = volume,
                               .mass = volume,
                               .inertia = fem_mat_diagonal(0.4 * volume * radius * radius)};
}

void rigid_make_box(rigid_parts *parts, fem_vec3 size)
{
    parts->collision_mesh = fem_box_mesh(size);
    fem_model_from_triangles(parts->model, &parts->collision_mesh);
    double volume = size.x * size.y * size.z;
    parts->rigid = (fem_rigid){.shape = FEM_RIGID_BOX,
                               .half_size = fem_scale(size, 0.5),
                               .volume = volume,
                               .mass = volume};
    for (int axis = 0; axis < 3; axis++) {
        double a = size.at[(axis + 1) % 3], b = size.at[(axis + 2) % 3];
        parts->rigid.inertia.row[axis].at[axis] = volume * (a * a + b * b) / 12;
    }
}
