#include "import/tangents.h"

#include "body/vertex_attributes.h"

#include <string.h>

static bool needs_tangents(const fem_pbr_material *material)
{
    return material->extensions && !material->textures[FEM_NORMAL_MAP].bytes &&
           (strstr(material->extensions, "NormalTexture") ||
            strstr(material->extensions, "KHR_materials_anisotropy"));
}

/* Adds the directions in which u and v rise to the sums of the triangle's vertices, weighted by
 * its area. */
static void add_directions(fem_vec3 (*sums)[2], const fem_surface *s, const uint32_t v[3])
{
    fem_uv *uvs = fem_surface_uv_set(s, 0);
    fem_vec3 edges[2];
    double du[2], dv[2];
    for (int i = 0; i < 2; i++) {
        edges[i] = fem_sub(s->positions[v[i + 1]], s->positions[v[0]]);
        du[i] = (double)uvs[v[i + 1]][0] - uvs[v[0]][0];
        dv[i] = (double)uvs[v[i + 1]][1] - uvs[v[0]][1];
    }
    double weight =
        copysign(fem_length(fem_cross(edges[0], edges[1])), du[0] * dv[1] - du[1] * dv[0]);
    fem_vec3 along_u = fem_unit(fem_add_scaled(fem_scale(edges[0], dv[1]), -dv[0], edges[1]));
    fem_vec3 along_v = fem_unit(fem_add_scaled(fem_scale(edges[1], du[0]), -du[1], edges[0]));
    for (int c = 0; c < 3; c++) {
        sums[v[c]][0] = fem_add_scaled(sums[v[c]][0], weight, along_u);
        sums[v[c]][1] = fem_add_scaled(sums[v[c]][1], weight, along_v);
    }
}

static void make_for_material(fem_model *model, size_t material)
{
    fem_surface *s = &model->surface;
    if (!s->tangents)
        s->tangents = fem_pool_alloc(&model->pool, s->vertex_count, sizeof *s->tangents);
    fem_vec3(*sums)[2] = fem_alloc(s->vertex_count, sizeof *sums);
    for (size_t t = 0; t < s->triangle_count; t++)
        if (s->triangle_materials[t] == material)
            add_directions(sums, s, s->triangles[t]);
    for (size_t corner = 0; corner < 3 * s->triangle_count; corner++) {
        uint32_t v = s->triangles[corner / 3][corner % 3];
        if (s->triangle_materials[corner / 3] != material || s->tangents[v][3] != 0)
            continue;
        fem_vec3 normal = fem_from_floats(s->normals[v]);
        fem_vec3 tangent = fem_tangent_along(sums[v][0], normal);
        fem_to_floats(s->tangents[v], tangent);
        s->tangents[v][3] = fem_dot(fem_cross(normal, tangent), sums[v][1]) < 0 ? -1 : 1;
    }
    free(sums);
}

void fem_model_make_tangents(fem_model *model)
{
    for (size_t m = 0; model->surface.uvs && m < model->surface.material_count; m++) {
        fem_pbr_material material = fem_surface_material(&model->surface, m);
        if (needs_tangents(&material))
            make_for_material(model, m);
    }
}
