/* Stanford PLY, text or binary. */
#include "import/materials.h"
#include "import/polygon/mtl.h"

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
enum { X = 0, NX = 3, U = 6, V, RED, ALPHA = RED + 3, CORNERS, CORNER_UVS, TEXTURE, OTHER };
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
             {"red", RED},
             {"green", RED + 1},
             {"blue", RED + 2},
             {"alpha", ALPHA},
             {"vertex_index", CORNERS},
             {"vertex_indices", CORNERS},
             {"texcoord", CORNER_UVS},
             {"texnumber", TEXTURE}};

typedef struct {
    const value_type *type, *count_type; /* the second only for a list */
    int role;
} property;

typedef struct {
    enum { VERTICES, FACES, SKIPPED } kind;
    size_t row_count, first_property, end_property;
    bool has[OTHER + 1];
} element;

typedef FEM_LIST(double) number_list;

typedef struct {
    fem_import *in;
    fem_lines lines;
    bool binary, big_endian;
    FEM_LIST(element) elements;
    FEM_LIST(property) properties;
    FEM_LIST(fem_corner) vertices;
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
    for (size_t i = 0; i < FEM_COUNT(ROLES); i++) /* both vertices and faces may have a colour */
        if (strcasecmp(word, ROLES[i].name) == 0 &&
            (owner->kind == VERTICES ? ROLES[i].role < CORNERS
                                     : owner->kind == FACES && ROLES[i].role >= RED))
            p.role = ROLES[i].role;
    owner->has[p.role] = true;
    FEM_PUSH(r->properties, p);
    owner->end_property = r->properties.count;
    return FEM_OK;
}

static fem_status read_element(ply_reader *r, fem_error *err)
{
    const char *name = word_of(r);
    element e = {SKIPPED, 0, r->properties.count, r->properties.count, {0}};
    if (strcasecmp(name, "vertex") == 0)
        e.kind = VERTICES;
    else if (strcasecmp(name, "face") == 0)
        e.kind = FACES;
    double count;
    FEM_TRY(fem_lines_numbers(&r->lines, &count, 1, 1, NULL, err));
    if (count < 0 || count > (double)r->lines.text.count)
        return fem_lines_fail(&r->lines, err, "the file is too short for %.0f rows", count);
    e.row_count = (size_t)count;
    FEM_PUSH(r->elements, e);
    return FEM_OK;
}

/* "comment TextureFile NAME", as scanners and MeshLab write it. Each makes a material. */
static void read_comment(ply_reader *r)
{
    if (strcasecmp(word_of(r), "TextureFile") != 0)
        return;
    fem_import *in = r->in;
    const char *text = fem_pool_adopt(&in->pool, fem_mtl_argument(&r->lines));
    const char *file = text + strcspn(text, " \t");
    char *name = fem_format("texture%zu", in->materials.count);
    fem_import_material material = fem_import_material_make(in, name);
    fem_import_set_texture(&material, FEM_COLOUR_MAP, file + strspn(file, " \t"),
                           fem_texture_make(NULL, 0));
    FEM_PUSH(in->materials, material);
    free(name);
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
        } else if (strcasecmp(keyword, "comment") == 0) {
            read_comment(r);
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
        if (type->kind == 'f' && type->size == sizeof(float) && role < NX)
            *value = fem_float_to_decimal((float)*value);
    } else if (role < NX || role == CORNERS) {
        return fem_lines_number(lines, value, err);
    } else if (!fem_word_number(word_of(r), value)) {
        *value = 0;
    }
    if (!isfinite(*value) && role >= NX && role != CORNERS)
        *value = 0;
    if (role >= RED && role <= ALPHA && type->kind != 'f')
        *value /= type->size == 2 ? UINT16_MAX : UINT8_MAX;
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

/* A corner's `extras`. */
static uint32_t colour_of_row(ply_reader *r, const element *e)
{
    return e->has[RED] ? fem_soup_colour(&r->in->soup, vector_at(r, RED, 3),
                                         e->has[ALPHA] ? vector_at(r, ALPHA, 1).x : 1)
                       : 0;
}

static void add_vertex(ply_reader *r, const element *e)
{
    fem_corner corner =
        fem_corner_make(vector_at(r, X, 3), vector_at(r, NX, 3), vector_at(r, U, 2));
    corner.extras = colour_of_row(r, e);
    r->in->soup.has_uvs |= e->has[U];
    FEM_PUSH(r->vertices, corner);
}

static fem_status add_face(ply_reader *r, const element *e, fem_error *err)
{
    const number_list *corners = &r->values[CORNERS], *uvs = &r->values[CORNER_UVS];
    if (corners->count < 3)
        return FEM_OK;
    bool own_uvs = uvs->count == 2 * corners->count;
    r->in->soup.has_uvs |= own_uvs;
    uint32_t colour = colour_of_row(r, e);
    for (size_t i = 0; i < corners->count; i++) {
        if (!(corners->items[i] >= 0 && corners->items[i] < (double)r->vertices.count))
            return fem_fail(err, FEM_BAD_INPUT, "%s: a face uses vertex %g of %zu", r->lines.name,
                            corners->items[i], r->vertices.count);
        fem_corner corner = r->vertices.items[(size_t)corners->items[i]];
        if (own_uvs)
            corner = fem_corner_make(corner.position, fem_from_floats(corner.normal),
                                     fem_vec(uvs->items[2 * i], uvs->items[2 * i + 1], 0));
        corner.extras = r->vertices.items[(size_t)corners->items[i]].extras;
        corner.extras = corner.extras ? corner.extras : colour;
        FEM_PUSH(r->in->polygon, corner);
    }
    double texture = vector_at(r, TEXTURE, 1).x;
    bool textured = texture >= 0 && texture < (double)r->in->materials.count;
    return fem_import_end_polygon(r->in, textured ? (uint32_t)texture : FEM_NONE, err);
}

static fem_status read_rows(ply_reader *r, bool take_vertices, bool take_faces, fem_error *err)
{
    for (size_t i = 0; i < r->elements.count; i++) {
        const element *e = &r->elements.items[i];
        for (size_t row = 0; row < e->row_count && e->end_property > e->first_property; row++) {
            FEM_TRY(read_row(r, e, err));
            if (e->kind == VERTICES && take_vertices)
                add_vertex(r, e);
            else if (e->kind == FACES && take_faces)
                FEM_TRY(add_face(r, e, err));
        }
    }
    return FEM_OK;
}

static fem_status read_mesh(ply_reader *r, fem_error *err)
{
    FEM_TRY(read_header(r, err));
    bool faces_first = false, numbered = false;
    for (size_t i = 0, faces = 0; i < r->elements.count; i++) {
        faces += r->elements.items[i].kind == FACES;
        faces_first |= faces > 0 && r->elements.items[i].kind == VERTICES;
        numbered |= r->elements.items[i].has[TEXTURE];
    }
    if (r->in->materials.count > 1 && !numbered)
        fem_text_add(&r->in->model->notes,
                     "the faces have no texnumber, so all take the first of the %zu textures\n",
                     r->in->materials.count);
    size_t next = r->lines.next, number = r->lines.number;
    FEM_TRY(read_rows(r, true, !faces_first, err));
    r->lines.next = next;
    r->lines.number = number;
    return faces_first ? read_rows(r, false, true, err) : FEM_OK;
}

fem_status fem_read_ply(fem_import *in, const char *bytes, size_t size, fem_error *err)
{
    ply_reader r = {.in = in};
    fem_lines_from(&r.lines, bytes, size, in->name);
    fem_status status = read_mesh(&r, err);
    fem_lines_close(&r.lines);
    free(r.elements.items);
    free(r.properties.items);
    free(r.vertices.items);
    for (size_t role = 0; role < FEM_COUNT(r.values); role++)
        free(r.values[role].items);
    return status;
}
