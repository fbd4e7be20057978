#include "common/testing.h"
#include "import/volume/tets.h"
#include "import/volume/volume.h"

#include <zlib.h>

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
    "$NOD\n4\n" NUMBERED_POINTS "$ENDNOD\n$ELM\n1\n1 4 1 1 4 10 20 30 40\n$ENDELM\n",
    "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$ParametricNodes\n4\n1 0 0 0 0 1\n2 1 0 0 1 1 0.5\n"
    "3 0 2 0 2 1 0.5 0.5\n4 0 0 3 3 1\n$EndParametricNodes\n$Elements\n1\n1 4 0 1 2 3 4\n",
    "MeshVersionFormatted 2\nDimension\n3\nVertices 4\n0 0 0 1\n1 0 0 1\n0 2 0 1\n0 0 3 1\n"
    "Edges 1\n1 2 0\nTetrahedra\n1\n1 2 3 4 -1\nTriangles 1\n1 2 3 0\nHexahedra 0\nEnd\n",
    "MeshVersionFormatted 2\nDimension 3\nVertices 4\n0 0 0 1\n1 0 0 1\n0 2 0 1\n0 0 3 1\n"
    "Tetrahedra\n1\n1 2 3 4 5 6 7 8 9 10 1\nEnd\n",
    "# Vega\n*VERTICES\n4 3 0 0\n" NUMBERED_POINTS "*ELEMENTS\nTET\n1 4 0\n1 10 20 30 40\n"
    "*MATERIAL a\nENU, 1000, 1E7, 0.45\n*SET b\n1,\n",
    "** A tet\n*Heading\n1, 2\n*node, nset=a#1\n1, 0., , 0.\n2, 1.D0, 0, 0\n** between\n3,0,2,0\n"
    "4, 0, 0, 3,\n*Element, elset=a#1,\n TYPE = C3D10MH\n1, 1, 2, 3,\n4, 5, 6, 7, 8, 9, 10\n"
    "*Element, type=T3D2\n2, 1, 2\n*Node Print\nU\n",
    "<?xml version='1.0'?>\n<VTKFile type='UnstructuredGrid'><UnstructuredGrid>"
    "<Piece NumberOfPoints='4' NumberOfCells='1'><Points><DataArray format='ascii'>" POINTS
    "<InformationKey><Value>7</Value></InformationKey></DataArray></Points><Cells>"
    "<DataArray Name='connectivity'>0 1 2 3</DataArray><DataArray Name='offsets'>4</DataArray>"
    "<DataArray Name='types'>10</DataArray></Cells></Piece></UnstructuredGrid></VTKFile>",
    VTK_HEAD POINTS "CELLS 2 9\n3 0 1 2\n4 0 1 2 3\nCELL_TYPES 2\n5\n10\nCELL_DATA 2\n",
    VTK_HEAD POINTS
    "CELLS 2 4\nOFFSETS vtktypeint64\n0 4\nCONNECTIVITY vtktypeint64\n0 1 2 3\nCELL_TYPES 1\n10"};

/* Cut short anywhere, it must give the same tet or be refused. */
static void expect_tet(const char *bytes, size_t size)
{
    for (size_t kept = 0; kept <= size; kept++) {
        fem_mesh mesh;
        fem_model model = {0};
        fem_error err;
        fem_status status = fem_volume_file_read(&model, &mesh, bytes, kept, NULL, &err);
        FAIL_UNLESS(status == FEM_OK || kept < size, "%s", err.message);
        EXPECT(status != FEM_OK ||
               (mesh.node_count == 4 && mesh.nodes[2].y == 2 && fem_tets_volume(&mesh) == 1));
        fem_model_free(&model);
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
        "$MeshFormat\n2.2 1 8\n<i 1>\n$EndMeshFormat\n$ParametricNodes\n4\n<i 1><d 0 0 0><i 0 1 2>"
        "<d 1 0 0><i 1 1><d 0.5><i 3><d 0 2 0><i 2 1><d 0.5 0.5><i 4><d 0 0 3><i 3 1>\n"
        "$EndParametricNodes\n$Elements\n1\n<i 4 1 0 1 1 2 3 4>\n",
        "$MeshFormat\n2.2 1 8\n<i 1>\n$EndMeshFormat\n$Nodes\n4\n<i 10><d 0 0 0><i 2><d 1 0 0>"
        "<i 3><d 0 2 0><i 4><d 0 0 3>\n$EndNodes\n$Elements\n1\n<i 4 1 2 1 0 1 10 2 3 4>\n",
        "$MeshFormat\n4.1 1 8\n<i 1>\n$EndMeshFormat\n$Nodes\n<l 1 4 1 4><i 3 1 0><l 4 1 2 3 4>"
        "<d 0 0 0 1 0 0 0 2 0 0 0 3>\n$EndNodes\n$Elements\n<l 1 1 1 1><i 3 1 4><l 1 1 1 2 3 4>\n"};
    for (size_t i = 0; i < FEM_COUNT(layouts); i++) {
        fem_text file = pack(layouts[i], i < 2);
        expect_tet(file.items, file.count);
        free(file.items);
    }
}

typedef struct {
    bool big_endian, wide_header, compressed, appended, raw;
} vtu_style;

static void add_encoded(fem_text *out, fem_text bytes, bool raw)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t i = 0; raw && i < bytes.count; i++)
        FEM_PUSH(*out, bytes.items[i]);
    for (size_t i = 0; !raw && i < bytes.count; i += 3) {
        unsigned bits = 0;
        for (size_t k = i; k < i + 3; k++)
            bits = bits << 8 | (k < bytes.count ? (unsigned char)bytes.items[k] : 0u);
        for (size_t k = 0; k < 4; k++)
            FEM_PUSH(*out, (char)(i + k <= bytes.count ? digits[bits >> (18 - 6 * k) & 63] : '='));
    }
    free(bytes.items);
}

/* The header and the data are encoded apart. Blocks are small, so that the points take three. */
static void add_vtu_data(fem_text *out, const char *layout, vtu_style style)
{
    const size_t block = 40;
    fem_text data = pack(layout, style.big_endian), header = {0}, packed = {0};
    fem_text_add(&header, "<%c", style.wide_header ? 'l' : 'i');
    if (style.compressed) {
        fem_text_add(&header, " %zu %zu", (data.count + block - 1) / block, block);
        for (size_t at = 0; at < data.count; at += block) {
            uLongf size = compressBound(block);
            FEM_RESERVE(packed, packed.count + size);
            EXPECT(compress((Bytef *)packed.items + packed.count, &size, (Bytef *)data.items + at,
                            FEM_MIN(block, data.count - at)) == Z_OK);
            packed.count += size;
            if (at == 0)
                fem_text_add(&header, " %zu", data.count % block);
            fem_text_add(&header, " %lu", size);
        }
        free(data.items);
        data = packed;
    } else {
        fem_text_add(&header, " %zu", data.count);
    }
    fem_text_add(&header, ">");
    add_encoded(out, pack(header.items, style.big_endian), style.raw);
    add_encoded(out, data, style.raw);
    free(header.items);
}

static fem_text make_vtu(vtu_style style)
{
    static const char *const arrays[][2] = {
        {"<Points><DataArray type='Float64'", "<d 0 0 0 1 0 0 0 2 0 0 0 3>"},
        {"</Points><Cells><DataArray type='Int64' Name='connectivity'", "<l 0 1 2 3>"},
        {"<DataArray type='Int32' Name='offsets'", "<i 4>"},
        {"<DataArray type='UInt8' Name='types'", "\12"}};
    fem_text file = {0}, tail = {0};
    fem_text_add(&file,
                 "<VTKFile type='UnstructuredGrid' byte_order='%sEndian' header_type='UInt%d'%s>"
                 "<UnstructuredGrid><Piece NumberOfPoints='4' NumberOfCells='1'>",
                 style.big_endian ? "Big" : "Little", style.wide_header ? 64 : 32,
                 style.compressed ? " compressor='vtkZLibDataCompressor'" : "");
    for (size_t a = 0; a < FEM_COUNT(arrays); a++) {
        fem_text_add(&file, "%s format='%s' offset='%zu  '>", arrays[a][0],
                     style.appended ? "appended" : "binary", tail.count);
        add_vtu_data(style.appended ? &tail : &file, arrays[a][1], style);
        fem_text_add(&file, "</DataArray>");
    }
    fem_text_add(&file, "</Cells></Piece></UnstructuredGrid>");
    if (style.appended) {
        fem_text_add(&file, "<AppendedData encoding='%s'>\n _", style.raw ? "raw" : "base64");
        add_encoded(&file, tail, true);
        fem_text_add(&file, "\n</AppendedData>");
    }
    fem_text_add(&file, "</VTKFile>");
    return file;
}

static void test_every_encoding_of_vtu(void **state)
{
    (void)state;
    for (unsigned i = 0; i < 24; i++) {
        fem_text file = make_vtu((vtu_style){i & 1, i & 2, i & 4, i >= 8, i >= 16});
        expect_tet(file.items, file.count);
        free(file.items);
    }
}

static void test_ogre_meshes_are_left_to_assimp(void **state)
{
    (void)state;
    const char file[] = "\0\20[MeshSerializer_v1.8]\n";
    EXPECT(!fem_is_volume_file("a.mesh", file, sizeof file - 1));
}

static void test_other_solids_are_refused(void **state)
{
    (void)state;
    const char file[] = VTK_HEAD POINTS "CELLS 1 6\n5 0 1 2 3 3\nCELL_TYPES 1\n14\n";
    fem_mesh mesh;
    fem_error err;
    EXPECT_FAILURE(fem_volume_file_read(&(fem_model){0}, &mesh, file, sizeof file - 1, NULL, &err),
                   FEM_BAD_INPUT, "cell 0 is of type 14");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_text_files_of_every_version),
        cmocka_unit_test(test_binary_files),
        cmocka_unit_test(test_every_encoding_of_vtu),
        cmocka_unit_test(test_ogre_meshes_are_left_to_assimp),
        cmocka_unit_test(test_other_solids_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
