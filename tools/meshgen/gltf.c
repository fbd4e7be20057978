/* A rigged shape as a glTF file, with its one buffer inside it. */
#include "base/rotation.h"
#include "base/text.h"
#include "body/pbr_material.h"
#include "rig.h"

#include <string.h>

enum { KEYS = 33, INFLUENCES = 4, MAX_BONES = 32, FLOAT = 5126, SHORT = 5123 };

/* A bone's weight falls by a factor e over this share of the mean radius of the bones. */
static const double BLEND = 0.3;

typedef FEM_LIST(float) floats;

typedef struct {
    FEM_LIST(uint8_t) buffer;
    fem_text views, accessors;
    size_t count;
} gltf_data;

double bone_distance(const bone *own, fem_vec3 point)
{
    fem_vec3 along = fem_sub(own->tail, own->head), from = fem_sub(point, own->head);
    double share = fem_clamp(fem_dot(from, along) / fem_dot(along, along), 0, 1);
    return fem_length(fem_add_scaled(from, -share, along)) - own->radius;
}

static void add_vector(floats *list, fem_vec3 vector)
{
    for (int i = 0; i < 3; i++)
        FEM_PUSH(*list, (float)vector.at[i]);
}

static void add_bound(fem_text *text, const char *key, const floats *values, size_t width,
                      float sign)
{
    fem_text_add(text, ",\"%s\":[", key);
    for (size_t i = 0; i < width; i++) {
        float most = -HUGE_VALF;
        for (size_t at = i; at < values->count; at += width)
            most = FEM_MAX(most, sign * values->items[at]);
        fem_text_add(text, "%s%.9g", i ? "," : "", sign * most);
    }
    fem_text_add(text, "]");
}

/* Frees and empties the list. Returns the accessor's index. */
static size_t add_accessor(gltf_data *data, floats *values, size_t width, int type)
{
    size_t start = data->buffer.count, size = type == FLOAT ? sizeof(float) : sizeof(uint16_t);
    FEM_RESERVE(data->buffer, start + size * values->count);
    for (size_t i = 0; i < values->count; i++, data->buffer.count += size) {
        uint16_t whole = type == FLOAT ? 0 : (uint16_t)values->items[i];
        memcpy(data->buffer.items + data->buffer.count,
               type == FLOAT ? (void *)&values->items[i] : &whole, size);
    }
    const char *comma = data->count ? "," : "";
    fem_text_add(&data->views, "%s{\"buffer\":0,\"byteOffset\":%zu,\"byteLength\":%zu}", comma,
                 start, data->buffer.count - start);
    fem_text_add(&data->accessors,
                 "%s{\"bufferView\":%zu,\"componentType\":%d,\"count\":%zu,\"type\":\"%s\"", comma,
                 data->count, type, values->count / width,
                 width == 1   ? "SCALAR"
                 : width == 3 ? "VEC3"
                 : width == 4 ? "VEC4"
                              : "MAT4");
    if (width <= 3) {
        add_bound(&data->accessors, "min", values, width, -1);
        add_bound(&data->accessors, "max", values, width, 1);
    }
    fem_text_add(&data->accessors, "}");
    free(values->items);
    *values = (floats){0};
    return data->count++;
}

/* The weight of the next nearest bone is taken off each, so that they are continuous. */
static void add_influences(floats *joints, floats *weights, const rig *skeleton, fem_vec3 point)
{
    double all[MAX_BONES] = {0}, blend = 0, best[INFLUENCES + 1], total = 0;
    size_t picked[INFLUENCES + 1] = {0};
    for (size_t b = 0; b < skeleton->bone_count; b++)
        blend += BLEND * skeleton->bones[b].radius / (double)skeleton->bone_count;
    for (size_t b = 0; b < skeleton->bone_count; b++)
        all[b] = exp(-bone_distance(&skeleton->bones[b], point) / blend);
    for (int i = 0; i <= INFLUENCES; i++) {
        for (size_t b = 0; b < skeleton->bone_count; b++)
            picked[i] = all[b] > all[picked[i]] ? b : picked[i];
        best[i] = all[picked[i]];
        all[picked[i]] = 0;
    }
    for (int i = 0; i < INFLUENCES; i++)
        total += best[i] -= best[INFLUENCES];
    for (int i = 0; i < INFLUENCES; i++) {
        float weight = (float)(best[i] / total);
        FEM_PUSH(*joints, weight > 0 ? (float)picked[i] : 0);
        FEM_PUSH(*weights, weight);
    }
}

static void write_primitive(FILE *file, gltf_data *data, const face *first, const face *end,
                            const rig *skeleton, size_t material)
{
    floats positions = {0}, normals = {0}, joints = {0}, weights = {0}, offsets = {0};
    for (const face *f = first; f < end; f++)
        for (size_t i = 0; i < 3 * (f->count - 2); i++) {
            const face_corner *corner = &f->corners[i % 3 ? i % 3 + i / 3 : 0];
            add_vector(&positions, corner->position);
            add_vector(&normals, corner->normal);
            add_influences(&joints, &weights, skeleton, corner->position);
            if (skeleton->morph)
                add_vector(&offsets, skeleton->morph(corner->position));
        }
    size_t at = add_accessor(data, &positions, 3, FLOAT);
    add_accessor(data, &normals, 3, FLOAT);
    add_accessor(data, &joints, INFLUENCES, SHORT);
    add_accessor(data, &weights, INFLUENCES, FLOAT);
    fprintf(file,
            "%s{\"material\":%zu,\"attributes\":{\"POSITION\":%zu,\"NORMAL\":%zu,\"JOINTS_0\":%zu,"
            "\"WEIGHTS_0\":%zu}",
            material ? "," : "", material, at, at + 1, at + 2, at + 3);
    if (skeleton->morph)
        fprintf(file, ",\"targets\":[{\"POSITION\":%zu}]", add_accessor(data, &offsets, 3, FLOAT));
    fputc('}', file);
}

/* A material's name ends with its colour, as in fur-d9b48f. */
static void add_material(fem_text *materials, const char *name)
{
    unsigned long rgb = strtoul(strrchr(name, '-') + 1, NULL, 16);
    fem_text_add(materials, "%s{\"name\":\"%s\",\"pbrMetallicRoughness\":{\"baseColorFactor\":[",
                 materials->count ? "," : "", name);
    for (int shift = 16; shift >= 0; shift -= 8)
        fem_text_add(materials, "%.4g,", fem_linear_from_srgb((double)(rgb >> shift & 255) / 255));
    fem_text_add(materials, "1],\"metallicFactor\":0,\"roughnessFactor\":0.7}}");
}

static void write_mesh(FILE *file, gltf_data *data, const faces *shape, const rig *skeleton)
{
    fem_text materials = {0};
    fputs("\"meshes\":[{\"primitives\":[", file);
    for (size_t first = 0, end = 0, count = 0; first < shape->count; first = end, count++) {
        while (end < shape->count && shape->items[end].material == shape->items[first].material)
            end++;
        write_primitive(file, data, shape->items + first, shape->items + end, skeleton, count);
        add_material(&materials, shape->items[first].material);
    }
    fprintf(file, "]}],\n\"materials\":[%s],\n", materials.items);
    free(materials.items);
}

static fem_vec3 rest_shift(const rig *skeleton, size_t b)
{
    const bone *own = &skeleton->bones[b];
    return own->parent < 0 ? own->head : fem_sub(own->head, skeleton->bones[own->parent].head);
}

/* The bones come first, then the node that scales them, and then the mesh. */
static void write_nodes(FILE *file, gltf_data *data, const char *name, const rig *skeleton,
                        fem_vec3 scale)
{
    size_t count = skeleton->bone_count;
    floats binds = {0};
    fputs("\"nodes\":[", file);
    for (size_t b = 0; b < count; b++) {
        fem_vec3 shift = rest_shift(skeleton, b), head = skeleton->bones[b].head;
        fprintf(file, "{\"name\":\"%s\",\"translation\":[%.9g,%.9g,%.9g]", skeleton->bones[b].name,
                shift.x, shift.y, shift.z);
        size_t children = 0;
        for (size_t c = b; c < count; c++)
            if (skeleton->bones[c].parent == (int)b)
                fprintf(file, "%s%zu", children++ ? "," : ",\"children\":[", c);
        fputs(children ? "]},\n" : "},\n", file);
        for (int i = 0; i < 16; i++)
            FEM_PUSH(binds, i >= 12 && i < 15 ? (float)-head.at[i - 12] : (float)(i % 5 == 0));
    }
    fprintf(file,
            "{\"name\":\"skeleton\",\"scale\":[%.9g,%.9g,%.9g],\"children\":[0]},\n"
            "{\"name\":\"%s\",\"mesh\":0,\"skin\":0}],\n\"scene\":0,\"scenes\":[{\"nodes\":[%zu,%"
            "zu]}],\n"
            "\"skins\":[{\"inverseBindMatrices\":%zu,\"joints\":[0",
            scale.x, scale.y, scale.z, name, count, count + 1,
            add_accessor(data, &binds, 16, FLOAT));
    for (size_t b = 1; b < count; b++)
        fprintf(file, ",%zu", b);
    fputs("]}],\n", file);
}

/* Channel 3 b + i is of bone b, and the last is the morph target's. */
static void write_clip(FILE *file, gltf_data *data, const rig *skeleton, const clip *own)
{
    static const char *const paths[] = {"translation", "rotation", "scale"};
    size_t last = 3 * skeleton->bone_count, count = last + (skeleton->morph != NULL);
    floats times = {0}, values[3 * MAX_BONES + 1] = {0};
    for (int k = 0; k < KEYS; k++) {
        bone_pose poses[MAX_BONES] = {0};
        double weight = own->pose(poses, (double)(k % (KEYS - 1)) / (KEYS - 1)), q[4];
        FEM_PUSH(times, (float)(own->duration * k / (KEYS - 1)));
        if (skeleton->morph)
            FEM_PUSH(values[last], (float)weight);
        for (size_t b = 0; b < skeleton->bone_count; b++) {
            add_vector(&values[3 * b], fem_add(rest_shift(skeleton, b), poses[b].shift));
            fem_rotation_to_quaternion(q, fem_rotation_from_vector(poses[b].turn));
            for (int i = 0; i < 4; i++)
                FEM_PUSH(values[3 * b + 1], (float)q[i]);
            add_vector(&values[3 * b + 2], fem_add(fem_vec(1, 1, 1), poses[b].growth));
        }
    }
    size_t input = add_accessor(data, &times, 1, FLOAT);
    fprintf(file, "{\"name\":\"%s\",\"samplers\":[", own->name);
    for (size_t c = 0; c < count; c++)
        fprintf(file, "%s{\"input\":%zu,\"output\":%zu}", c ? "," : "", input,
                add_accessor(data, &values[c], values[c].count / KEYS, FLOAT));
    fputs("],\"channels\":[", file);
    for (size_t c = 0; c < count; c++)
        fprintf(file, "%s{\"sampler\":%zu,\"target\":{\"node\":%zu,\"path\":\"%s\"}}", c ? "," : "",
                c, c / 3 + (c == last), c == last ? "weights" : paths[c % 3]);
    fputs("]}", file);
}

static void write_base64(FILE *file, const uint8_t *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < size; at += 3) {
        uint32_t bits = 0;
        for (size_t i = 0; i < 3; i++)
            bits = bits << 8 | (at + i < size ? bytes[at + i] : 0);
        for (size_t i = 0; i < 4; i++)
            fputc(at + i <= size ? digits[bits >> (18 - 6 * i) & 63] : '=', file);
    }
}

void write_gltf(FILE *file, const faces *shape, const char *name, const rig *skeleton,
                fem_vec3 scale)
{
    gltf_data data = {0};
    fputs("{\"asset\":{\"version\":\"2.0\",\"generator\":\"meshgen\"},\n", file);
    write_mesh(file, &data, shape, skeleton);
    write_nodes(file, &data, name, skeleton, scale);
    for (size_t c = 0; c < skeleton->clip_count; c++) {
        fputs(c ? ",\n" : "\"animations\":[", file);
        write_clip(file, &data, skeleton, &skeleton->clips[c]);
    }
    fprintf(file,
            "],\n\"accessors\":[%s],\n\"bufferViews\":[%s],\n\"buffers\":[{\"byteLength\":%zu,"
            "\"uri\":\"data:application/octet-stream;base64,",
            data.accessors.items, data.views.items, data.buffer.count);
    write_base64(file, data.buffer.items, data.buffer.count);
    fputs("\"}]}\n", file);
    free(data.buffer.items);
    free(data.views.items);
    free(data.accessors.items);
}
