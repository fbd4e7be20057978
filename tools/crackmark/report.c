#include "report.h"

#include "body/matter.h"
#include "body/skin.h"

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
                 body->name, cracks->cell_count, least, most, cracks->hull.triangle_count);
    free(sizes);
}

static void report_crack(fem_text *report, const fem_cracks *cracks, size_t crack, const char *kind)
{
    size_t faces = 0;
    double value = cracks->trigger_values[crack];
    for (size_t f = 0; f < cracks->face_count; f++)
        faces += cracks->face_cracks[f] == crack;
    fem_text_add(report, "  crack %zu (%s): %zu faces, which open ", crack + 1, kind, faces);
    if (cracks->triggers[crack] == FEM_TRIGGER_TIME)
        fem_text_add(report, "at %g s\n", value);
    else if (cracks->triggers[crack] == FEM_TRIGGER_THRESHOLD)
        fem_text_add(report, "at a displacement of %g m\n", value);
    else if (value > 0)
        fem_text_add(report, "at a tension of %g Pa\n", value);
    else
        fem_text_add(report, "at the material's strength\n");
}

static bool never_breaks(const fem_body *body)
{
    fem_matter matter;
    fem_error ignored;
    if (fem_body_get(body, &fem_matter_part, &matter, &ignored) != FEM_OK)
        return false;
    for (size_t m = 0; m < matter.material_count; m++)
        if (matter.materials[m].strength > 0 || matter.materials[m].tear_strain > 0)
            return false;
    return true;
}

void fem_report_marks(fem_text *report, const fem_body *body, const fem_ledger *ledger,
                      const fem_request *request)
{
    const fem_cracks *cracks = &ledger->cracks;
    bool needs_strength = false;
    report_cells(report, body, cracks);
    for (size_t crack = 0; crack < cracks->crack_count; crack++) {
        const char *kind = "marked earlier";
        if (crack >= ledger->earlier_count)
            kind = request->wishes.items[ledger->wishes.items[crack - ledger->earlier_count]]
                       .kind->name;
        report_crack(report, cracks, crack, kind);
        needs_strength |=
            cracks->triggers[crack] == FEM_TRIGGER_STRENGTH && cracks->trigger_values[crack] == 0;
    }
    if (needs_strength && never_breaks(body))
        fem_text_add(report, "  its material has no strength, so it will not break there: give "
                             "--strength, --threshold or --at\n");
    if (fem_body_has(body, &fem_skin_part))
        fem_text_add(report, "  its skin is now stale: pipe it through skinbind again\n");
}
