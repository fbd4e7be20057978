#include "report.h"

#include "body/materials.h"
#include "skin/skin.h"

static void report_cells(fem_text *report, const fem_body *body, const fem_cracks *cracks)
{
    size_t *sizes = FEM_NEW(size_t, cracks->cell_count), least = cracks->tet_count, most = 0;
    for (size_t t = 0; t < cracks->tet_count; t++)
        sizes[cracks->tet_cells[t]]++;
    for (size_t c = 0; c < cracks->cell_count; c++) {
        least = FEM_MIN(least, sizes[c]);
        most = FEM_MAX(most, sizes[c]);
    }
    fem_text_add(report, "body '%s': %u cells of %zu to %zu tets, %zu collision triangles\n",
                 body->name, cracks->cell_count, least, most,
                 cracks->collision_mesh.triangle_count);
    free(sizes);
}

static void report_trigger(fem_text *report, uint32_t trigger, double value)
{
    if (trigger == FEM_TRIGGER_TIME)
        fem_text_add(report, "at %g s\n", value);
    else if (trigger == FEM_TRIGGER_THRESHOLD)
        fem_text_add(report, "at a displacement of %g m\n", value);
    else if (value > 0)
        fem_text_add(report, "at a tension of %g Pa\n", value);
    else
        fem_text_add(report, "at the material's strength\n");
}

static void report_crack(fem_text *report, const fem_cracks *cracks, size_t crack, const char *kind)
{
    size_t faces = 0;
    for (size_t f = 0; f < cracks->face_count; f++)
        faces += cracks->face_cracks[f] == crack;
    fem_text_add(report, "  crack %zu (%s): %zu faces, which open ", crack + 1, kind, faces);
    report_trigger(report, cracks->triggers[crack], cracks->trigger_values[crack]);
}

static bool never_breaks(const fem_body *body)
{
    fem_materials materials;
    fem_error ignored;
    if (fem_body_get(body, &fem_materials_chunk, &materials, &ignored) != FEM_OK)
        return false;
    for (size_t m = 0; m < materials.count; m++)
        if (materials.table[m].strength > 0 || materials.table[m].tear_strain > 0)
            return false;
    return true;
}

static void report_warnings(fem_text *report, const fem_body *body, bool needs_strength)
{
    if (needs_strength && never_breaks(body))
        fem_text_add(report, "  its material has no strength, so it will not break there: give "
                             "--strength, --threshold or --at\n");
    if (fem_body_has(body, &fem_skin_chunk))
        fem_text_add(report, "  its skin is now stale: pipe it through skinbind again\n");
}

void report_marks(fem_text *report, const fem_body *body, const crack_list *list,
                  const mark_request *request)
{
    const fem_cracks *cracks = &list->cracks;
    bool needs_strength = false;
    report_cells(report, body, cracks);
    for (size_t crack = 0; crack < cracks->crack_count; crack++) {
        const char *kind = "marked earlier";
        if (crack >= list->earlier_count)
            kind = request->specs.items[list->specs.items[crack - list->earlier_count]].kind->name;
        report_crack(report, cracks, crack, kind);
        needs_strength |=
            cracks->triggers[crack] == FEM_TRIGGER_STRENGTH && cracks->trigger_values[crack] == 0;
    }
    report_warnings(report, body, needs_strength);
}

void report_tears(fem_text *report, const fem_body *body, const fem_tears *tears,
                  const uint32_t *rings)
{
    bool needs_strength = false;
    fem_text_add(report, "body '%s': a shell of %zu faces\n", body->name, tears->face_count);
    for (size_t crack = 0; crack < tears->crack_count; crack++) {
        size_t edges = 0;
        double value = tears->trigger_values[crack];
        for (size_t side = 0; side < 4 * tears->face_count; side++)
            edges += rings[side] > side && tears->side_cracks[side / 4][side % 4] == crack;
        fem_text_add(report, "  crack %zu (%s): %zu edges, which open ", crack + 1,
                     tears->roaming[crack] ? "anywhere" : "a pattern", edges);
        if (tears->roaming[crack] && tears->triggers[crack] == FEM_TRIGGER_THRESHOLD)
            fem_text_add(report, "where the wall is %g m an edge too long\n", value);
        else
            report_trigger(report, tears->triggers[crack], value);
        needs_strength |= tears->triggers[crack] == FEM_TRIGGER_STRENGTH && value == 0;
    }
    report_warnings(report, body, needs_strength && !(tears->ductility > 0));
}
