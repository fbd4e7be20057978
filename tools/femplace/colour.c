#include "colour.h"

#include "base/text.h"
#include "skin/material_edit.h"

#include <cjson/cJSON.h>
#include <string.h>

fem_status option_colour(const fem_option *option, const char *text, fem_error *err)
{
    body_colour *colour = option->target;
    double numbers[4] = {0};
    colour->given = true;
    colour->has_opacity = false;
    if (fem_parse_hex_colour(colour->rgba, text + (text[0] == '#')))
        return FEM_OK;
    colour->has_opacity = fem_parse_numbers(numbers, 4, text, strlen(text));
    bool valid = colour->has_opacity || fem_parse_numbers(numbers, 3, text, strlen(text));
    for (int i = 0; i < 4 && valid; i++) {
        valid = numbers[i] >= 0 && numbers[i] <= 1;
        colour->rgba[i] = !valid ? 0 : i < 3 ? fem_linear_from_srgb(numbers[i]) : (float)numbers[i];
    }
    return valid ? FEM_OK
                 : fem_fail(err, FEM_USAGE,
                            "expected three or four numbers from 0 to 1, as in 1,0.5,0, or six "
                            "hexadecimal digits, as in ff8000");
}

/* Where a renderer knows specular-glossiness, that has the colour. */
static const char *with_diffuse_factor(const char *extensions, const float rgba[4], fem_pool *pool)
{
    cJSON *json = cJSON_Parse(extensions);
    cJSON *glossy = cJSON_GetObjectItemCaseSensitive(json, "KHR_materials_pbrSpecularGlossiness");
    if (cJSON_IsObject(glossy)) {
        cJSON_DeleteItemFromObjectCaseSensitive(glossy, "diffuseFactor");
        cJSON_AddItemToObject(glossy, "diffuseFactor", cJSON_CreateFloatArray(rgba, 4));
        extensions = fem_pool_adopt(pool, cJSON_PrintUnformatted(json));
    }
    cJSON_Delete(json);
    return extensions;
}

static bool set_colour(fem_pbr_material *material, const fem_surface *surface, fem_pool *pool,
                       const void *context)
{
    (void)surface;
    const body_colour *colour = context;
    memcpy(material->base.colour, colour->rgba, (colour->has_opacity ? 4 : 3) * sizeof(float));
    if (colour->has_opacity && colour->rgba[3] < 1)
        material->alpha_mode = FEM_ALPHA_BLEND;
    else if (colour->has_opacity && !material->textures[FEM_COLOUR_MAP].bytes)
        material->alpha_mode = FEM_ALPHA_OPAQUE;
    material->flags &= ~(uint32_t)FEM_DEFAULT_COLOUR;
    material->extensions = with_diffuse_factor(material->extensions, material->base.colour, pool);
    return true;
}

fem_status colour_body(fem_body *body, const body_colour *colour, fem_error *err)
{
    return colour->given ? fem_body_edit_materials(body, NULL, set_colour, colour, err) : FEM_OK;
}
