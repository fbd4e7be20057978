/* Accessors: any component type, normalised or not, strided or sparse. */
#include "import/gltf/document.h"

#include <string.h>

typedef struct {
    int code;
    char kind; /* signed, unsigned or float */
    size_t size;
} component;

static const component COMPONENTS[] = {{5120, 's', 1}, {5121, 'u', 1}, {5122, 's', 2},
                                       {5123, 'u', 2}, {5125, 'u', 4}, {5126, 'f', 4}};
static const char *const TYPES[] = {
    [1] = "SCALAR", [2] = "VEC2", [3] = "VEC3", [4] = "VEC4", [16] = "MAT4"};

static double decode(const char *bytes, const component *type, bool normalised)
{
    if (type->kind == 'f') {
        float number;
        memcpy(&number, bytes, sizeof number);
        return fem_float_to_decimal(number);
    }
    uint32_t bits = 0;
    memcpy(&bits, bytes, type->size);
    double range = (double)(UINT64_C(1) << 8 * type->size), number = bits;
    if (type->kind == 's' && number >= range / 2)
        number -= range;
    return normalised ? fem_max(number / ((type->kind == 's' ? range / 2 : range) - 1), -1)
                      : number;
}

/* Fills an array whose count and width are set. `place` has the view and the offset in it, and
 * `format` the type of the components. */
static fem_status read_elements(fem_gltf_array *array, fem_gltf *g, const cJSON *place,
                                const cJSON *format, fem_error *err)
{
    const component *type = NULL;
    for (size_t i = 0; i < FEM_COUNT(COMPONENTS); i++)
        if (COMPONENTS[i].code == fem_json_number(format, "componentType", 0))
            type = &COMPONENTS[i];
    if (!type)
        return fem_fail(err, FEM_BAD_INPUT, "its componentType is not one of glTF's");
    const cJSON *reference = fem_json_get(place, "bufferView"), *view;
    fem_gltf_span span;
    size_t offset, stride, size = type->size * array->width;
    FEM_TRY(fem_gltf_view(&span, g, reference, err));
    FEM_TRY(fem_gltf_find(&view, g, FEM_GLTF_BUFFER_VIEWS, reference, err));
    FEM_TRY(fem_gltf_count(&offset, place, "byteOffset", err));
    FEM_TRY(fem_gltf_count(&stride, view, "byteStride", err));
    stride = stride ? stride : size;
    if (array->count > 0 &&
        (offset + size > span.size || array->count - 1 > (span.size - offset - size) / stride))
        return fem_fail(err, FEM_BAD_INPUT, "its %zu elements run past the end of their view",
                        array->count);
    bool normalised = cJSON_IsTrue(fem_json_get(format, "normalized"));
    array->values = fem_alloc(array->count, array->width * sizeof(double));
    for (size_t i = 0; i < array->count; i++)
        for (size_t c = 0; c < array->width; c++)
            array->values[i * array->width + c] =
                decode(span.bytes + offset + i * stride + c * type->size, type, normalised);
    return FEM_OK;
}

static fem_status apply_sparse(fem_gltf_array *array, fem_gltf *g, const cJSON *accessor,
                               fem_error *err)
{
    const cJSON *sparse = fem_json_get(accessor, "sparse");
    size_t count;
    FEM_TRY(fem_gltf_count(&count, sparse, "count", err));
    if (count == 0)
        return FEM_OK;
    const cJSON *index_place = fem_json_get(sparse, "indices");
    fem_gltf_array indices = {NULL, count, 1}, changes = {NULL, count, array->width};
    fem_status status = read_elements(&indices, g, index_place, index_place, err);
    if (status == FEM_OK)
        status = read_elements(&changes, g, fem_json_get(sparse, "values"), accessor, err);
    for (size_t i = 0; i < count && status == FEM_OK; i++)
        if (indices.values[i] >= 0 && indices.values[i] < (double)array->count)
            memcpy(array->values + (size_t)indices.values[i] * array->width,
                   changes.values + i * array->width, array->width * sizeof(double));
        else
            status = fem_fail(err, FEM_BAD_INPUT, "it changes element %g of %zu", indices.values[i],
                              array->count);
    free(indices.values);
    free(changes.values);
    return status;
}

static fem_status read_accessor(fem_gltf_array *array, fem_gltf *g, const cJSON *accessor,
                                size_t count, fem_error *err)
{
    const char *type = fem_json_string(accessor, "type");
    if (!type || strcmp(type, TYPES[array->width]) != 0)
        return fem_fail(err, FEM_BAD_INPUT, "its type is %.40s, expected %s",
                        type ? type : "missing", TYPES[array->width]);
    FEM_TRY(fem_gltf_count(&array->count, accessor, "count", err));
    if (array->count < count)
        return fem_fail(err, FEM_BAD_INPUT, "it has %zu elements, expected %zu", array->count,
                        count);
    if (fem_json_get(accessor, "bufferView"))
        FEM_TRY(read_elements(array, g, accessor, accessor, err));
    else if (array->count <= g->size)
        array->values = fem_alloc(array->count, array->width * sizeof(double));
    else
        return fem_fail(err, FEM_BAD_INPUT, "it has no data for its %zu elements", array->count);
    return apply_sparse(array, g, accessor, err);
}

fem_status fem_gltf_accessor(fem_gltf_array *array, fem_gltf *g, const cJSON *reference,
                             size_t width, size_t count, fem_error *err)
{
    *array = (fem_gltf_array){.width = width};
    if (!reference)
        return FEM_OK;
    uint32_t index;
    FEM_TRY(fem_gltf_index(&index, g, FEM_GLTF_ACCESSORS, reference, err));
    fem_status status =
        read_accessor(array, g, g->tables[FEM_GLTF_ACCESSORS].items[index], count, err);
    return status == FEM_OK ? FEM_OK : fem_fail_within(err, status, "accessor %u", index);
}

fem_vec3 fem_gltf_vector(const fem_gltf_array *array, size_t element)
{
    fem_vec3 vector = {0};
    for (size_t c = 0; array->values && c < FEM_MIN(array->width, 3U); c++)
        vector.at[c] = array->values[element * array->width + c];
    return vector;
}
