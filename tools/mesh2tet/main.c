#include "body/hull.h"
#include "formats/formats.h"
#include "import/source.h"

int main(int argc, char **argv)
{
    fem_source source = FEM_DEFAULT_SOURCE;
    const fem_option options[] = {FEM_SOURCE_OPTIONS(source), {0}};
    fem_tool tool = {.name = "mesh2tet",
                     .synopsis = "[FILE]",
                     .summary = "Makes a solid body of tetrahedra.",
                     .example = "mesh2tet beam.node > beam.fem",
                     .options = options,
                     .own_operands = 1};
    fem_status status = fem_tool_start(&tool, argc, argv);
    const char *path = fem_tool_operand(&tool, 0);
    fem_text bytes = {0};
    fem_model model = {0};
    fem_mesh mesh;
    raw_tets raw = {0};
    if (status == FEM_OK)
        status = fem_model_load(&bytes, path, &tool.err);
    if (status == FEM_OK) {
        tet_reader *read = find_tet_reader(path, &bytes);
        fem_lines lines;
        fem_lines_from(&lines, bytes.items, bytes.count, path ? path : "stdin");
        status = read ? read(&raw, &lines, &tool.err)
                      : fem_fail(&tool.err, FEM_BAD_INPUT, "expected tetrahedra");
    }
    if (status == FEM_OK)
        status = tets_tidy(&mesh, &model.pool, &raw, &model.notes, &tool.err);
    if (status == FEM_OK) {
        uint32_t *face_tets;
        for (size_t n = 0; n < mesh.node_count; n++)
            mesh.nodes[n] =
                fem_convert_point(mesh.nodes[n], source.scale * source.unit, source.z_up);
        fem_triangles outer = tets_boundary(&mesh, &face_tets);
        fem_model_from_triangles(&model, &outer);
        fem_hull hull = {
            outer.vertex_count,   outer.positions, FEM_NEW(uint32_t, outer.vertex_count),
            outer.triangle_count, outer.triangles, NULL};
        for (size_t i = 0; i < 3 * outer.triangle_count; i++)
            hull.vertex_tets[outer.triangles[i / 3][i % 3]] = face_tets[i / 3];
        fem_body body = fem_body_make(fem_source_name(&source, path, "body"), FEM_SOLID,
                                      mesh.node_count, mesh.tet_count);
        fem_body_put(&body, &fem_surface_part, &model.surface);
        fem_body_put(&body, &fem_mesh_part, &mesh);
        fem_body_put(&body, &fem_hull_part, &hull);
        fem_scene scene = {0};
        FEM_PUSH(scene.bodies, body);
        fem_source_tell(&tool, &model.notes);
        status = fem_tool_write_scene(&tool, &scene);
    }
    return fem_tool_finish(&tool, status);
}
