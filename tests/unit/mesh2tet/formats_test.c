#include "common/testing.h"
#include "import/volume/volume.h"

/* Each file holds one tet, with corners at the origin and at 1, 2 and 3 on the axes. */
#define POINTS "0 0 0\n1 0 0\n0 2 0\n0 0 3\n"
#define NUMBERED_POINTS "10 0 0 0\n20 1 0 0\n30 0 2 0\n40 0 0 3\n"
#define VTK_HEAD                                                                                   \
    "# vtk DataFile Version 3.0\nPOINTS of a tet\nASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS 4 "     \
    "float\n"

static const char *const FILES[] = {
    "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n4\n" NUMBERED_POINTS "$EndNodes\n"
    "$Elements\n2\n1 2 2 0 1 10 20 30\n2 4 3 0 1 -1 10 20 30 40\n$EndElements\n",
    "$MeshFormat\n4 0 8\n$EndMeshFormat\n$Nodes\n1 4\n1 3 0 4\n" NUMBERED_POINTS "$EndNodes\n"
    "$Elements\n1 1\n1 3 4 1\n1 10 20 30 40\n$EndElements\n",
    "$MeshFormat\r\n4.1 0 8\r\n$EndMeshFormat\r\n$Entities\n0 0 0 0\n$EndEntities\n"
    "$Nodes\n2 4 1 4\n1 1 1 1\n1\n0 0 0 0.5\n3 1 0 3\n2\n3\n4\n1 0 0\n0 2 0\n0 0 3\n$EndNodes\n"
    "$Elements\n2 2 1 2\n0 1 15 1\n1 1\n3 1 4 1\n2 1 2 3 4\n$EndElements\n",
    VTK_HEAD POINTS "CELLS 2 9\n3 0 1 2\n4 0 1 2 3\nCELL_TYPES 2\n5\n10\nCELL_DATA 2\n",
    VTK_HEAD POINTS
    "CELLS 2 4\nOFFSETS vtktypeint64\n0 4\nCONNECTIVITY vtktypeint64\n0 1 2 3\nCELL_TYPES 1\n10"};

static fem_status read_bytes(fem_mesh *mesh, fem_pool *pool, const char *bytes, size_t size,
                             fem_error *err)
{
    fem_lines lines;
    fem_lines_from(&lines, bytes, size, "file");
    tet_reader *read = find_tet_reader(NULL, &lines.text);
    raw_tets raw = {0};
    fem_text notes = {0};
    fem_status status = read ? read(&raw, &lines, err) : fem_fail(err, FEM_BAD_INPUT, "no tets");
    if (status == FEM_OK)
        status = tets_tidy(mesh, pool, &raw, &notes, err);
    free(notes.items);
    raw_tets_free(&raw);
    fem_lines_close(&lines);
    return status;
}

/* Cut short anywhere, it must give the same tet or be refused. */
static void expect_tet(const char *bytes, size_t size)
{
    for (size_t kept = 0; kept <= size; kept++) {
        fem_mesh mesh;
        fem_pool pool = {0};
        fem_error err;
        fem_status status = read_bytes(&mesh, &pool, bytes, kept, &err);
        FAIL_UNLESS(status == FEM_OK || kept < size, "%s", err.message);
        EXPECT(status != FEM_OK ||
               (mesh.node_count == 4 && mesh.nodes[2].y == 2 && tets_volume(&mesh) == 1));
        fem_pool_free(&pool);
    }
}

static void test_text_files_of_every_version(void **state)
{
    (void)state;
    for (size_t i = 0; i < FEM_COUNT(FILES); i++)
        expect_tet(FILES[i], strlen(FILES[i]));
}

/* Copies `layout`, but writes <i 1 2>, <l 1 2> and <d 1 2> as ints, longs and doubles. */
static fem_text pack(const char *layout, bool big_endian)
{
    fem_text file = {0};
    for (const char *at = layout; *at; at++) {
        if (*at != '<') {
            FEM_PUSH(file, *at);
            continue;
        }
        char kind = at[1], *end;
        for (at += 2; *at != '>'; at = end) {
            double value = strtod(at, &end);
            uint64_t bits = (uint64_t)value;
            if (kind == 'd')
                memcpy(&bits, &value, sizeof bits);
            for (size_t size = kind == 'i' ? 4 : 8, i = 0; i < size; i++)
                FEM_PUSH(file, (char)(bits >> 8 * (big_endian ? size - 1 - i : i)));
        }
    }
    return file;
}

static void test_binary_files(void **state)
{
    (void)state;
    static const char *const layouts[] = {
        "# vtk DataFile Version 2.0\n\nBINARY\nDATASET UNSTRUCTURED_GRID\nPOINTS 4 double\n"
        "<d 0 0 0 1 0 0 0 2 0 0 0 3>\nCELLS 1 5\n<i 4 0 1 2 3>\nCELL_TYPES 1\n<i 10>\n",
        "$MeshFormat\n2.2 1 8\n<i 1>\n$EndMeshFormat\n$Nodes\n4\n<i 10><d 0 0 0><i 2><d 1 0 0>"
        "<i 3><d 0 2 0><i 4><d 0 0 3>\n$EndNodes\n$Elements\n1\n<i 4 1 2 1 0 1 10 2 3 4>\n",
        "$MeshFormat\n4.1 1 8\n<i 1>\n$EndMeshFormat\n$Nodes\n<l 1 4 1 4><i 3 1 0><l 4 1 2 3 4>"
        "<d 0 0 0 1 0 0 0 2 0 0 0 3>\n$EndNodes\n$Elements\n<l 1 1 1 1><i 3 1 4><l 1 1 1 2 3 4>\n"};
    for (size_t i = 0; i < FEM_COUNT(layouts); i++) {
        fem_text file = pack(layouts[i], i == 0);
        expect_tet(file.items, file.count);
        free(file.items);
    }
}

static void test_other_solids_are_refused(void **state)
{
    (void)state;
    const char file[] = VTK_HEAD POINTS "CELLS 1 6\n5 0 1 2 3 3\nCELL_TYPES 1\n14\n";
    fem_mesh mesh;
    fem_error err;
    EXPECT_FAILURE(read_bytes(&mesh, NULL, file, sizeof file - 1, &err), FEM_BAD_INPUT,
                   "cell 0 is of type 14");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_text_files_of_every_version),
        cmocka_unit_test(test_binary_files),
        cmocka_unit_test(test_other_solids_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
