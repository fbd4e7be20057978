/* Surfaces and scenes for testing collision detection, and plain ways to judge its contacts. */
#ifndef TESTS_FEMSTEP_COLLIDE_FIXTURES_H
#define TESTS_FEMSTEP_COLLIDE_FIXTURES_H

#include "collide/collide.h"
#include "common/random.h"

#define SCENE_STEP (1.0 / 60)
#define ZERO fem_vec(0, 0, 0)

/* Three points to a triangle, none shared: the collider has to weld them. */
typedef FEM_LIST(fem_vec3) test_soup;

test_soup soup_block(fem_vec3 half_size, int cells);
test_soup soup_ball(double radius, int cells);
test_soup soup_lumpy_ball(double radius, int cells); /* concave, with thin lobes */
test_soup soup_sheet(double half_size, int cells);   /* open, in the plane y = 0 */
test_soup soup_bowl(double radius, int cells);       /* open, below y = 0 */
/* The Voronoi cell of one seed within the cube of this half size. */
test_soup soup_fragment(const fem_vec3 *seeds, size_t seed_count, size_t seed, double half_size);

typedef struct {
    fem_vec3 *vertices, *velocities; /* a deforming shape's, to be changed at will */
    size_t vertex_count;
} test_surface;

enum { SCENE_MAX_SHAPES = 2000 };

/* Starts as {0}. Pointers to its shapes stay valid. */
typedef struct {
    sim_shape *shapes;
    test_surface *surfaces;
    size_t count;
    sim_contact_points contacts;
    sim_collision *collision;
} test_scene;

sim_shape *scene_floor(test_scene *scene);
sim_shape *scene_sphere(test_scene *scene, double radius, fem_vec3 origin);
/* Takes the soup over. */
sim_shape *scene_mesh(test_scene *scene, test_soup soup, fem_vec3 origin, bool deforming);

/* The same block in each of the forms that take different paths. */
typedef enum { AS_BOX, AS_PLAIN_MESH, AS_FINE_MESH, AS_SOFT_MESH, BLOCK_FORMS } test_block_form;
sim_shape *scene_block(test_scene *scene, int form, fem_vec3 half_size, fem_vec3 origin);

/* Finds the contacts, checks that each is well formed, and returns how many there are. */
size_t scene_find(test_scene *scene);
void scene_free(test_scene *scene);

/* Turns and moves everything but a floor, velocities too. */
void scene_transform(test_scene *scene, fem_mat3 rotation, fem_vec3 offset);

/* The least gap that the contacts foresee after a step at the shapes' present velocities. */
double scene_min_gap(const test_scene *scene, double step);

/* A contact's normal as it pushes on this shape. */
fem_vec3 contact_push(const sim_contact_point *contact, uint32_t shape);

/* Steps the shapes that are not passive as frictionless rigid bodies of 1 kg, under `gravity`. */
void scene_simulate(test_scene *scene, int steps, double gravity);

/* By brute force: how far a point is from a shape; negative inside. */
double scene_distance(const test_scene *scene, size_t index, fem_vec3 point);

/* By brute force: how deep the surface of any one shape is inside another. */
double scene_overlap(const test_scene *scene);

fem_mat3 random_rotation(fem_random *random);

#endif
