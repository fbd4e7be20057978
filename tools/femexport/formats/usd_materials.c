#include "formats/usd_materials.h"

#include <string.h>

typedef struct {
    job *job;
    sink *out;
    name_table *names;
} material_writer;

/* A path that holds '@' goes between three of them, and there only a run of three is escaped. */
static void write_texture_path(material_writer *w, size_t image)
{
    const char *name = w->job->files.base_name, *fence = strchr(name, '@') ? "@@@" : "@";
    sink_print(w->out, "%s./", fence);
    for (const char *run; (run = strstr(name, "@@@")); name = run + 3)
        sink_print(w->out, "%.*s\\@@@", (int)(run - name), name);
    char *suffix = texture_suffix(&w->job->table, image);
    sink_print(w->out, "%s%s%s", name, suffix, fence);
    free(suffix);
}

static void write_texture(material_writer *w, const table_material *material, const char *name)
{
    const float *colour = material->pbr.colour;
    sink_print(
        w->out,
        "    def Shader \"uv\" {\n      uniform token info:id = \"UsdPrimvarReader_float2\"\n"
        "      string inputs:varname = \"st\"\n      float2 outputs:result\n    }\n"
        "    def Shader \"texture\" {\n      uniform token info:id = \"UsdUVTexture\"\n"
        "      asset inputs:file = ");
    write_texture_path(w, material->image);
    sink_print(w->out,
               "\n      float2 inputs:st.connect = </scene/materials/%s/uv.outputs:result>\n"
               "      float4 inputs:scale = (%g, %g, %g, 1)\n"
               "      token inputs:sourceColorSpace = \"sRGB\"\n"
               "      token inputs:wrapS = \"repeat\"\n      token inputs:wrapT = \"repeat\"\n"
               "      float3 outputs:rgb\n    }\n",
               name, colour[0], colour[1], colour[2]);
}

static void write_material(material_writer *w, const table_material *material)
{
    const char *name = name_claim(w->names, material->name);
    const fem_render_material *pbr = &material->pbr;
    bool textured = material->image != FEM_NONE && !w->job->files.is_stream;
    sink_print(w->out,
               "  def Material \"%s\" {\n"
               "    token outputs:surface.connect = </scene/materials/%s/surface.outputs:surface>\n"
               "    def Shader \"surface\" {\n      uniform token info:id = \"UsdPreviewSurface\"\n"
               "      color3f inputs:diffuseColor = (%g, %g, %g)\n",
               name, name, pbr->colour[0], pbr->colour[1], pbr->colour[2]);
    if (textured)
        sink_print(w->out,
                   "      color3f inputs:diffuseColor.connect = "
                   "</scene/materials/%s/texture.outputs:rgb>\n",
                   name);
    sink_print(w->out,
               "      float inputs:opacity = %g\n      float inputs:metallic = %g\n"
               "      float inputs:roughness = %g\n      token outputs:surface\n    }\n",
               pbr->colour[3], pbr->metallic, pbr->roughness);
    if (textured)
        write_texture(w, material, name);
    sink_print(w->out, "  }\n");
}

void usd_write_materials(job *j, sink *out, name_table *names)
{
    material_writer w = {j, out, names};
    for (size_t m = 0; m < j->table.materials.count; m++)
        write_material(&w, &j->table.materials.items[m]);
}

fem_status usd_write_textures(job *j, fem_error *err)
{
    return j->files.is_stream ? FEM_OK : write_textures(&j->table, &j->files, err);
}
