/* PLY is written again as OBJ. Assimp can lose the first byte of binary data, and trusts counts and
 * indices that only a walk through every value can check. */
#include "import/clean.h"

#include <string.h>
#include <strings.h>

typedef struct {
    const char *name, *alias;
    size_t size;
    char kind; /* signed, unsigned or float */
} value_type;

static const value_type TYPES[] = {{"char", "int8", 1, 's'},     {"uchar", "uint8", 1, 'u'},
                                   {"short", "int16", 2, 's'},   {"ushort", "uint16", 2, 'u'},
                                   {"int", "int32", 4, 's'},     {"uint", "uint32", 4, 'u'},
                                   {"float", "float32", 4, 'f'}, {"double", "float64", 8, 'f'}};

/* What a property means to us: a place in a vertex's row of numbers, or a list. */
enum { X = 0, NX = 3, U = 6, V, CORNERS, CORNER_UVS, OTHER };
static const struct {
    const char *name;
    int role;
} ROLES[] = {{"x", X},
             {"y", X + 1},
             {"z", X + 2},
             {"nx", NX},
             {"ny", NX + 1},
             {"nz", NX + 2},
             {"u", U},
             {"s", U},
             {"texture_u", U},
             {"v", V},
             {"t", V},
             {"texture_v", V},
             {"vertex_index", CORNERS},
             {"vertex_indices", CORNERS},
             {"texcoord", CORNER_UVS}};

typedef struct {
    const value_type *type, *count_type; /* the second only for a list */
    int role;
} property;

typedef struct {
    enum { VERTICES, FACES, SKIPPED } kind;
    size_t row_count, first_property, end_property;
} element;

typedef FEM_LIST(double) number_list;

typedef struct {
    fem_cleaned *out;
    fem_lines lines;
    bool binary, big_endian, has[OTHER + 1];
    FEM_LIST(element) elements;
    FEM_LIST(property) properties;
    size_t vertex_count, uv_count;
    number_list values[OTHER + 1]; /* of the current row, by role */
} ply_reader;

static const char *word_of(ply_reader *r)
{
    const char *word = fem_lines_word(&r->lines);
    return word ? word : "";
}

static fem_status find_type(const value_type **type, const char *name, ply_reader *r,
                            fem_error *err)
{
    for (*type = TYPES; *type < TYPES + FEM_COUNT(TYPES); ++*type)
        if (strcasecmp(name, (*type)->name) == 0 || strcasecmp(name, (*type)->alias) == 0)
            return FEM_OK;
    return fem_lines_fail(&r->lines, err, "'%.40s' is not a PLY type", name);
}

static fem_status read_property(ply_reader *r, fem_error *err)
{
    if (r->elements.count == 0)
        return fem_lines_fail(&r->lines, err, "a property comes before any element");
    element *owner = &r->elements.items[r->elements.count - 1];
    property p = {.role = OTHER};
    const char *word = word_of(r);
    if (strcasecmp(word, "list") == 0) {
        FEM_TRY(find_type(&p.count_type, word_of(r), r, err));
        word = word_of(r);
    }
    FEM_TRY(find_type(&p.type, word, r, err));
    word = word_of(r);
    for (size_t i = 0; i < FEM_COUNT(ROLES); i++)
        if (strcasecmp(word, ROLES[i].name) == 0 &&
            owner->kind == (ROLES[i].role < CORNERS ? VERTICES : FACES))
            p.role = ROLES[i].role;
    r->has[p.role] = true;
    FEM_PUSH(r->properties, p);
    owner->end_property = r->properties.count;
    return FEM_OK;
}

static fem_status read_element(ply_reader *r, fem_error *err)
{
    const char *name = word_of(r);
    element e = {SKIPPED, 0, r->properties.count, r->properties.count};
    if (strcasecmp(name, "vertex") == 0)
        e.kind = VERTICES;
    else if (strcasecmp(name, "face") == 0)
        e.kind = FACES;
    double count;
    FEM_TRY(fem_lines_numbers(&r->lines, &count, 1, 1, NULL, err));
    if (count < 0 || count > (double)r->lines.text.count)
        return fem_lines_fail(&r->lines, err, "the file is too short for %.0f rows", count);
    e.row_count = (size_t)count;
    r->vertex_count += e.kind == VERTICES ? e.row_count : 0;
    FEM_PUSH(r->elements, e);
    return FEM_OK;
}

static fem_status read_header(ply_reader *r, fem_error *err)
{
    while (fem_lines_next(&r->lines)) {
        const char *keyword = word_of(r);
        if (strcasecmp(keyword, "end_header") == 0)
            return FEM_OK;
        if (strcasecmp(keyword, "format") == 0) {
            const char *format = word_of(r);
            r->binary = strcasecmp(format, "ascii") != 0;
            r->big_endian = strcasecmp(format, "binary_big_endian") == 0;
        } else if (strcasecmp(keyword, "element") == 0) {
            FEM_TRY(read_element(r, err));
        } else if (strcasecmp(keyword, "property") == 0) {
            FEM_TRY(read_property(r, err));
        }
    }
    return fem_lines_fail(&r->lines, err, "the PLY header has no end_header");
}

static fem_status read_value(double *value, ply_reader *r, const value_type *type, int role,
                             fem_error *err)
{
    fem_lines *lines = &r->lines;
    if (r->binary) {
        if (!fem_lines_binary(lines, value, type->kind, type->size, r->big_endian))
            return fem_fail(err, FEM_BAD_INPUT, "%s ends before all its rows", lines->name);
    } else if (role < NX || role == CORNERS) {
        return fem_lines_number(lines, value, err);
    } else if (!fem_word_number(word_of(r), value)) {
        *value = 0;
    }
    if (!isfinite(*value) && role >= NX && role != CORNERS)
        *value = 0;
    return FEM_OK;
}

static fem_status read_row(ply_reader *r, const element *e, fem_error *err)
{
    if (!r->binary && !fem_lines_next(&r->lines))
        return fem_lines_fail(&r->lines, err, "the file ends before all its rows");
    for (size_t i = e->first_property; i < e->end_property; i++) {
        const property *p = &r->properties.items[i];
        double count = 1, value;
        if (p->count_type)
            FEM_TRY(read_value(&count, r, p->count_type, p->role, err));
        if (!(count >= 0 && count <= (double)(r->binary ? r->lines.text : r->lines.line).count))
            return fem_fail(err, FEM_BAD_INPUT, "%s: a list cannot have %g values", r->lines.name,
                            count);
        r->values[p->role].count = 0;
        for (size_t k = 0; k < (size_t)count; k++) {
            FEM_TRY(read_value(&value, r, p->type, p->role, err));
            FEM_PUSH(r->values[p->role], value);
        }
    }
    return FEM_OK;
}

static fem_vec3 vector_at(const ply_reader *r, int role, int count)
{
    fem_vec3 v = {0};
    for (int i = 0; i < count; i++)
        if (r->values[role + i].count > 0)
            v.at[i] = r->values[role + i].items[0];
    return v;
}

static fem_status write_vertex(ply_reader *r, fem_error *err)
{
    if (!isfinite(fem_length(vector_at(r, X, 3))))
        return fem_fail(err, FEM_BAD_INPUT, "%s: a vertex is not at a finite place", r->lines.name);
    fem_clean_add_vector(r->out, "v", fem_clean_vertex(r->out, vector_at(r, X, 3)));
    if (r->has[NX])
        fem_clean_add_vector(r->out, "vn", vector_at(r, NX, 3));
    if (r->has[U] && !r->has[CORNER_UVS])
        fem_clean_add_vector(r->out, "vt", vector_at(r, U, 2));
    return FEM_OK;
}

static fem_status write_face(ply_reader *r, fem_error *err)
{
    const number_list *corners = &r->values[CORNERS], *uvs = &r->values[CORNER_UVS];
    if (corners->count < 3)
        return FEM_OK;
    bool own_uvs = uvs->count == 2 * corners->count, vertex_uvs = r->has[U] && !r->has[CORNER_UVS];
    for (size_t i = 0; own_uvs && i < uvs->count; i += 2)
        fem_clean_add_vector(r->out, "vt", fem_vec(uvs->items[i], uvs->items[i + 1], 0));
    fem_clean_add_text(r->out, "f");
    for (size_t i = 0; i < corners->count; i++) {
        if (!(corners->items[i] >= 0 && corners->items[i] < (double)r->vertex_count))
            return fem_fail(err, FEM_BAD_INPUT, "%s: a face uses vertex %g of %zu", r->lines.name,
                            corners->items[i], r->vertex_count);
        size_t vertex = (size_t)corners->items[i] + 1;
        fem_clean_add_whole(r->out, vertex);
        if (own_uvs || vertex_uvs)
            fem_text_add(&r->out->bytes, "/%zu", own_uvs ? ++r->uv_count : vertex);
        if (r->has[NX])
            fem_text_add(&r->out->bytes, "%s/%zu", own_uvs || vertex_uvs ? "" : "/", vertex);
    }
    fem_clean_add_text(r->out, "\n");
    r->out->face_count++;
    return FEM_OK;
}

static fem_status copy(ply_reader *r, fem_error *err)
{
    FEM_TRY(read_header(r, err));
    for (size_t i = 0; i < r->elements.count; i++) {
        const element *e = &r->elements.items[i];
        for (size_t row = 0; row < e->row_count && e->end_property > e->first_property; row++) {
            FEM_TRY(read_row(r, e, err));
            if (e->kind != SKIPPED)
                FEM_TRY(e->kind == VERTICES ? write_vertex(r, err) : write_face(r, err));
        }
    }
    return FEM_OK;
}

fem_status fem_clean_ply(fem_cleaned *out, const char *bytes, size_t size, fem_error *err)
{
    ply_reader r = {.out = out};
    fem_lines_from(&r.lines, bytes, size, out->name);
    out->format = "obj";
    fem_status status = copy(&r, err);
    fem_lines_close(&r.lines);
    free(r.elements.items);
    free(r.properties.items);
    for (size_t role = 0; role < FEM_COUNT(r.values); role++)
        free(r.values[role].items);
    return status;
}
