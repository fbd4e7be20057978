#include "common/testing.h"
#include "import/model.h"

#include <stdio.h>
#include <unistd.h>

/* The tet with corners at the origin and at 0.3 on each axis, in several spellings. */
#define CORNERS "0 0 0\n0.3 0 0\n0 0.3 0\n0 0 0.3\n"
#define FACES "3 0 2 1\n3 0 1 3\n3 0 3 2\n3 1 2 3\n"
#define OBJ_FACES "f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
#define FACET(a, b, c)                                                                             \
    "FACET NORMAL 0 0 0\nOUTER LOOP\nVERTEX " a "\nVERTEX " b "\nVERTEX " c "\nENDLOOP\nENDFACET"  \
    "\n"
#define PLY_HEAD(format, type)                                                                     \
    "ply\nformat " format " 1.0\nelement vertex 4\nproperty " type " x\nproperty " type " y\n"     \
    "property " type " z\nelement face 4\nproperty list uchar uchar vertex_indices\nend_header\n"
static const double VOLUME = 0.0045;
static const uint8_t TRIANGLES[4][3] = {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}};

static double volume_of(const fem_model *model)
{
    return fem_triangles_volume(&FEM_TRIANGLES_OF(model->surface));
}

static void expect_tet(const char *bytes, size_t size, const char *path, double tolerance)
{
    for (int named = 0; named < 2; named++) {
        fem_model model = {0};
        fem_error err;
        EXPECT_OK(fem_model_parse(&model, bytes, size, named ? path : NULL, &err));
        EXPECT_OK(fem_surface_check(&model.surface, &err));
        EXPECT(model.surface.triangle_count == 4);
        EXPECT_NEAR(volume_of(&model), VOLUME, tolerance * VOLUME);
        fem_model_free(&model);
    }
}

static void test_text_as_people_save_it(void **state)
{
    (void)state;
    static const char *const files[][2] = {
        {"bom.obj", "\xef\xbb\xbfv 0 0 0\nv .3 0 0\nv 0 .3 0\nv 0 0 .3\nv 9 9 9\n" OBJ_FACES},
        {"colours.OBJ", "v 0 0 0 1 0 0 1\r\n\tv 0,3 0 0 # x\r\nv 0 0,3 0\r\nv 0 0 \\\r\n3e-1\r\n"
                        "  f -4 -2 -3\r\nf 1// 2// 4//\r\nf 1/7 4/7 3/7 # no such UV\r\nf 2 3 4"},
        {"late.obj", "mtllib absent.mtl\nusemtl a b\nl 1 2\n" OBJ_FACES
                     "v 0 0 0\nv 0.3 0 0\nv 0 0.3 0\nv 0 0 0.3\n"},
        {"far.obj", "v 5e6 0 0\nv 5000000.3 0 0\nv 5e6 0.3 0\nv 5e6 0 0.3\n" OBJ_FACES},
        {"remarks.off", "# a tet\nOFF 4 4 0\n" CORNERS "# faces\n\n" FACES},
        {"bom.ply", "\xef\xbb\xbf" PLY_HEAD("ascii", "float") CORNERS FACES},
        {"loud.stl",
         "\n SOLID vertex\n" FACET("0 0 0", "0 .3 0", ".3 0 0") FACET("0 0 0", ".3 0 0", "0 0 .3")
             FACET("0 0 0", "0 0 .3", "0 .3 0") FACET(".3 0 0", "0 .3 0", "0 0 .3") "ENDSOLID"}};
    for (size_t i = 0; i < FEM_COUNT(files); i++)
        expect_tet(files[i][1], strlen(files[i][1]), files[i][0], 1e-8);
}

static void add(fem_text *file, const void *bytes, size_t size, bool reversed)
{
    for (size_t i = 0; i < size; i++)
        FEM_PUSH(*file, ((const char *)bytes)[reversed ? size - 1 - i : i]);
}

/* The first byte of the first corner is that of a line feed. */
static void add_corner(fem_text *file, int corner, bool big_endian)
{
    for (int axis = 0; axis < 3; axis++)
        add(file,
            &(float){corner == axis + 1   ? 0.3F
                     : corner + axis == 0 ? 0x1.000014p-40F
                                          : 0},
            sizeof(float), big_endian);
}

static void test_binary_ply_of_either_order_and_cut_anywhere(void **state)
{
    (void)state;
    for (int big = 0; big < 2; big++) {
        fem_text file = {0};
        fem_text_add(&file, "%s",
                     big ? PLY_HEAD("binary_big_endian", "float")
                         : PLY_HEAD("binary_little_endian", "float"));
        for (int corner = 0; corner < 4; corner++)
            add_corner(&file, corner, big);
        for (int t = 0; t < 4; t++) {
            add(&file, "\3", 1, false);
            add(&file, TRIANGLES[t], 3, false);
        }
        expect_tet(file.items, file.count, "a.ply", 1e-8);
        for (size_t size = 0; size < file.count; size++) {
            fem_model model = {0};
            fem_error err;
            EXPECT_FAILURE(fem_model_parse(&model, file.items, size, "a.ply", &err), FEM_BAD_INPUT,
                           "a.ply");
            fem_model_free(&model);
        }
        free(file.items);
    }
}

static void test_binary_stl_that_says_solid_and_has_a_tail(void **state)
{
    (void)state;
    fem_text file = {0};
    fem_text_add(&file, "%-80s", "solid tet");
    add(&file, &(uint32_t){4}, 4, false);
    for (int t = 0; t < 4; t++) {
        add(&file, (char[12]){0}, 12, false);
        for (int c = 0; c < 3; c++)
            add_corner(&file, TRIANGLES[t][c], false);
        add(&file, (char[2]){0}, 2, false);
    }
    add(&file, "end\n", 4, false);
    expect_tet(file.items, file.count, "a.STL", 1e-8);
    free(file.items);
}

static void test_a_mirrored_node_stays_outward(void **state)
{
    (void)state;
    const char gltf[] =
        "{\"asset\":{\"version\":\"2.0\"},\"scene\":0,\"scenes\":[{\"nodes\":[0]}],"
        "\"nodes\":[{\"mesh\":0,\"scale\":[-0.3,0.3,0.3],\"translation\":[1,2,3]}],"
        "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0},\"indices\":1}]}],"
        "\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"count\":4,\"type\":\"VEC3\"},"
        "{\"bufferView\":1,\"componentType\":5121,\"count\":12,\"type\":\"SCALAR\"}],"
        "\"bufferViews\":[{\"buffer\":0,\"byteLength\":48},{\"buffer\":0,\"byteOffset\":48,"
        "\"byteLength\":12}],"
        "\"buffers\":[{\"byteLength\":60,\"uri\":\"data:application/octet-stream;base64,"
        "AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAAAAAAAAAAAAAAAIA/AAIBAAEDAAMCAQID\"}]}";
    expect_tet(gltf, sizeof gltf - 1, NULL, 1e-8);
}

static void test_faces_of_many_corners_are_kept(void **state)
{
    (void)state;
    fem_text file = {0};
    fem_text_add(&file, "OFF\n12 1 0\n");
    for (int i = 0; i < 12; i++)
        fem_text_add(&file, "%.9f %.9f 0\n", cos(FEM_PI * i / 6), sin(FEM_PI * i / 6));
    fem_text_add(&file, "12 0 1 2 3 4 5 6 7 8 9 10 11\n");
    fem_model model = {0};
    fem_error err;
    EXPECT_OK(fem_model_parse(&model, file.items, file.count, NULL, &err));
    EXPECT_NEAR(fem_triangles_area(&FEM_TRIANGLES_OF(model.surface)), 3, 1e-6);
    fem_model_free(&model);
    free(file.items);
}

static char *write_beside(const char *folder, const char *name, const char *bytes, size_t size)
{
    char *path = fem_format("%s/%s", folder, name);
    FILE *file = fopen(path, "wb");
    EXPECT(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
    return path;
}

static void test_quads_uvs_materials_and_textures_survive(void **state)
{
    (void)state;
    const char obj[] =
        "mtllib my looks.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0 0 -1\nvt 0 0\nvt 1 0.25\n"
        "usemtl wood\nf 1/1 2/2 3/2 4/1\nusemtl red #2 # remark\nf 1/1 5/1 2/2\n";
    const char mtl[] =
        "newmtl wood\nmap_Kd C:\\old\\place\\wood.ppm\nnewmtl red #2\nKd 1 0 0\nmap_Kd gone.png\n";
    const char ppm[] = "P6 1 1 255 abc";
    char folder[] = "/tmp/import-XXXXXX";
    EXPECT(mkdtemp(folder));
    char *paths[] = {write_beside(folder, "a.obj", obj, sizeof obj - 1),
                     write_beside(folder, "my looks.mtl", mtl, sizeof mtl - 1),
                     write_beside(folder, "wood.ppm", ppm, sizeof ppm - 1)};
    fem_model model = {0};
    fem_error err;
    fem_status status = fem_model_read(&model, paths[0], &err);
    for (size_t i = 0; i < FEM_COUNT(paths); i++) {
        unlink(paths[i]);
        free(paths[i]);
    }
    rmdir(folder);
    EXPECT_OK(status);
    const fem_surface *s = &model.surface;
    EXPECT(s->triangle_count == 3 && s->vertex_count == 7 && s->starts_quad[0] &&
           !s->starts_quad[1]);
    EXPECT(s->uvs[s->triangles[0][1]][1] == 0.25F && s->normals[s->triangles[0][0]][2] == 1);
    EXPECT(s->material_count == 2 &&
           strcmp(s->material_names[s->triangle_materials[2]], "red #2") == 0);
    EXPECT(s->image_count == 1 && s->material_images[0] == 0 &&
           memcmp(s->image_bytes, "\x89PNG", 4) == 0);
    EXPECT(s->material_images[1] == FEM_NONE && s->materials[1].colour[0] == 1 &&
           s->materials[1].colour[1] == 0);
    EXPECT(strstr(model.notes.items, "gone.png"));
    fem_model_free(&model);
}

static void test_broken_files_are_refused_with_the_reason(void **state)
{
    (void)state;
    static const char *const files[][2] = {
        {"v 0 0 0\nv 1 0 0\nf 1 2 3\n", "line 3: a face uses vertex 3"},
        {"v 0 0 0\nv 1 nan 0\n", "line 2: expected a finite number"},
        {"v 0 0 0\nv 1 0\n", "line 2: expected 3 coordinates"},
        {"v 0 0 0\nv 1 0 0\nl 1 2\n", "no faces"},
        {"OFF\n4 5 0\n" CORNERS FACES, "after 4 of its 5 faces"},
        {"Dear reader,\n", "is not OBJ"}};
    for (size_t i = 0; i < FEM_COUNT(files); i++) {
        fem_model model = {0};
        fem_error err;
        EXPECT_FAILURE(fem_model_parse(&model, files[i][0], strlen(files[i][0]), NULL, &err),
                       FEM_BAD_INPUT, files[i][1]);
        fem_model_free(&model);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_text_as_people_save_it),
        cmocka_unit_test(test_binary_ply_of_either_order_and_cut_anywhere),
        cmocka_unit_test(test_binary_stl_that_says_solid_and_has_a_tail),
        cmocka_unit_test(test_a_mirrored_node_stays_outward),
        cmocka_unit_test(test_faces_of_many_corners_are_kept),
        cmocka_unit_test(test_quads_uvs_materials_and_textures_survive),
        cmocka_unit_test(test_broken_files_are_refused_with_the_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
