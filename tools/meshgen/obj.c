#include "geometry/weld.h"
#include "shape.h"

enum { POSITION, UV, NORMAL, KINDS };

/* Rounding keeps the likes of 6e-17 out of the file, and lets equal normals share a line. */
static fem_vec3 rounded(fem_vec3 v)
{
    for (int i = 0; i < 3; i++)
        v.at[i] = round(v.at[i] * 1e6) / 1e6;
    return v;
}

/* Writes each distinct value once. Returns the number of the value at each corner; free() it. */
static uint32_t *write_values(FILE *file, const faces *shape, int kind)
{
    FEM_LIST(fem_vec3) values = {0};
    for (size_t f = 0; f < shape->count; f++)
        for (size_t i = 0; i < shape->items[f].count; i++) {
            const face_corner *c = &shape->items[f].corners[i];
            FEM_PUSH(values, kind == POSITION
                                 ? c->position
                                 : rounded(kind == UV ? fem_vec(c->u, c->v, 0) : c->normal));
        }
    size_t distinct, written = 0;
    uint32_t *numbers = fem_weld(values.items, values.count, 0, &distinct);
    for (size_t i = 0; i < values.count; i++) {
        if (numbers[i] < written)
            continue;
        fem_vec3 v = fem_add(values.items[i], fem_vec(0, 0, 0)); /* no -0 */
        if (kind == UV)
            fprintf(file, "vt %.9g %.9g\n", v.x, v.y);
        else
            fprintf(file, "%s %.9g %.9g %.9g\n", kind == POSITION ? "v" : "vn", v.x, v.y, v.z);
        written++;
    }
    free(values.items);
    return numbers;
}

/* A face of corner `first` and of `count` more, from corner `second` on. */
static void write_face(FILE *file, uint32_t *const numbers[KINDS], size_t first, size_t second,
                       size_t count)
{
    fputc('f', file);
    for (size_t i = 0; i <= count; i++) {
        size_t c = i == 0 ? first : second + i - 1;
        fprintf(file, " %u/%u/%u", numbers[POSITION][c] + 1, numbers[UV][c] + 1,
                numbers[NORMAL][c] + 1);
    }
    fputc('\n', file);
}

void write_obj(FILE *file, const faces *shape, const char *name, bool keep_quads)
{
    fprintf(file, "o %s\n", name);
    uint32_t *numbers[KINDS];
    for (int kind = 0; kind < KINDS; kind++)
        numbers[kind] = write_values(file, shape, kind);
    const char *material = NULL;
    for (size_t f = 0, first = 0; f < shape->count; first += shape->items[f++].count) {
        const face *this = &shape->items[f];
        if (this->material != material)
            fprintf(file, "usemtl %s\n", this->material ? this->material : "default");
        material = this->material;
        write_face(file, numbers, first, first + 1, keep_quads ? this->count - 1 : 2);
        if (this->count == 4 && !keep_quads)
            write_face(file, numbers, first, first + 2, 2);
    }
    for (int kind = 0; kind < KINDS; kind++)
        free(numbers[kind]);
}
