/* The mesh in an Abaqus or CalculiX .inp file: keyword lines that start with *, each followed by
 * lines of data. A part has labels of its own, and each instance places a copy of one. */
#include "import/volume/input.h"

#include "base/rotation.h"
#include "import/volume/abaqus_sets.h"

#include <ctype.h>
#include <string.h>

enum { MAX_FIELDS = 32, MAX_NODES = 15, MAX_PARTS = 10000 };

/* By how the name of a type starts; the first that fits counts. The number of nodes follows. */
static const struct {
    const char *prefix;
    int dimension; /* 0 for a solid that is never a tet */
} FAMILIES[] = {{"C3D", 3},   {"DC3D", 3},    {"AC3D", 3}, {"FC3D", 3},   {"EMC3D", 3},
                {"Q3D", 3},   {"DCC3D", 0},   {"EC3D", 0}, {"COH3D", 0},  {"GK3D", 0},
                {"CIN3D", 0}, {"SC", 0},      {"CSS", 0},  {"SPRING", 1}, {"DASHPOT", 1},
                {"T3D", 1},   {"T2D", 1},     {"B", 1},    {"CONN", 1},   {"DCOUP", 1},
                {"MASS", 1},  {"ROTARYI", 1}, {"GAP", 1},  {"PIPE", 1},   {"STRI", 2},
                {"SFM3D", 2}, {"M3D", 2},     {"R3D", 2},  {"CPS", 2},    {"CPE", 2},
                {"CAX", 2},   {"DC2D", 2},    {"DS", 2},   {"S", 2}};

/* Keywords that make or move nodes and elements by rule. */
static const char *const GENERATORS[] = {"NGEN", "NFILL", "NCOPY", "NMAP", "ELGEN", "ELCOPY"};

typedef struct {
    char *name;
    fem_elements elements;
} part;

typedef struct {
    fem_input *in;
    fem_elements *all; /* resolved */
    FEM_LIST(part) parts;
    fem_elements top, inner; /* outside any part; in the part or instance that is open */
    enum { TOP, PART, INSTANCE } scope;
    char *name; /* of the open part, or of the open instance's part */
    bool has_instances;
    size_t placement_lines;
    fem_vec3 shift;
    fem_mat3 rotation;

    fem_text keyword; /* the keyword line, with a NUL after each field */
    enum { SKIPPED, NODES, ELEMENTS, PLACEMENT, AXES, SET } data;
    fem_abaqus_sets sets;
    uint32_t owner; /* of the open scope */
    bool fills_set; /* the nodes or elements that are being read go to one */
    fem_shape shape;
    size_t node_count, filled;
    uint64_t row[1 + MAX_NODES]; /* an element may go over several lines */
} abaqus_reader;

static fem_elements *open_elements(abaqus_reader *r)
{
    return r->scope == TOP ? &r->top : &r->inner;
}

/* Adds to `keyword` from a line that still has its comment, because a name may hold a #. Blanks
 * count only within quotes. Returns whether it ends with a comma. */
static bool add_keyword_line(abaqus_reader *r, const char *start)
{
    const char *at = start;
    for (bool quoted = false; *at; at++) {
        if (*at == '"')
            quoted = !quoted;
        else if (!quoted && *at == '#' && at > start && isspace((unsigned char)at[-1]))
            break;
        else if (quoted || !isspace((unsigned char)*at))
            FEM_PUSH(r->keyword, (char)(*at == ',' && !quoted ? '\0' : *at));
    }
    bool goes_on = r->keyword.count > 0 && r->keyword.items[r->keyword.count - 1] == '\0';
    if (!goes_on)
        FEM_PUSH(r->keyword, '\0');
    return goes_on;
}

/* Some writers end a keyword line with a comma, though data follow. */
static bool parameter_follows(const fem_lines *lines)
{
    const char *ahead = lines->text.items + lines->next;
    return isalpha((unsigned char)ahead[strspn(ahead, " \t\r\n")]);
}

/* What follows NAME= on the keyword line, or NULL. */
static const char *parameter(const abaqus_reader *r, const char *name)
{
    for (size_t at = 0; at < r->keyword.count; at += strlen(r->keyword.items + at) + 1) {
        const char *field = r->keyword.items + at;
        if (fem_word_starts(field, name) && field[strlen(name)] == '=')
            return field + strlen(name) + 1;
    }
    return NULL;
}

/* An empty field between commas is 0, and an exponent may be Fortran's D. */
static fem_status read_fields(abaqus_reader *r, double fields[MAX_FIELDS], size_t *count)
{
    char *rest = r->in->lines.line.items;
    bool has_commas = strchr(rest, ',') && !r->in->lines.decimal_comma && !strchr(rest, ';');
    if (!has_commas)
        return fem_lines_numbers(&r->in->lines, fields, 1, MAX_FIELDS, count, r->in->err);
    for (*count = 0; rest && rest[strspn(rest, " ,")]; (*count)++) {
        if (*count == MAX_FIELDS)
            return fem_input_fail(r->in, "expected at most %d numbers", MAX_FIELDS);
        char *field = strsep(&rest, ","), *exponent = strpbrk(field, "dD"), *end;
        if (exponent && exponent > field && strchr("0123456789.", exponent[-1]))
            *exponent = 'e';
        fields[*count] = strtod(field, &end);
        if (end[strspn(end, " ")] || !isfinite(fields[*count]))
            return fem_input_fail(r->in, "expected a finite number, found '%.40s'",
                                  field + strspn(field, " "));
    }
    return FEM_OK;
}

/* A normal's cosines may follow the coordinates, of which a plane model has only two. */
static fem_status read_node(abaqus_reader *r, const double *fields, size_t count, bool open_ended)
{
    uint64_t label;
    bool has_normal = count == 7 && fem_length(fem_vec(fields[4], fields[5], fields[6])) < 2;
    if (count != 4 && !has_normal && (count != 3 || open_ended))
        return fem_input_fail(r->in, "expected a node's number and coordinates, found %zu numbers",
                              count);
    FEM_TRY(fem_input_to_whole(r->in, &label, fields[0]));
    fem_elements_add_node(open_elements(r), label, fem_vec(fields[1], fields[2], fields[3]));
    if (r->fills_set)
        fem_abaqus_set_add(&r->sets, label);
    return FEM_OK;
}

static fem_status read_element(abaqus_reader *r, const double *fields, size_t count)
{
    if (r->filled + count > 1 + r->node_count)
        return fem_input_fail(r->in, "expected an element's number and %zu nodes", r->node_count);
    for (size_t i = 0; i < count; i++)
        FEM_TRY(fem_input_to_whole(r->in, &r->row[r->filled++], fields[i]));
    if (r->filled == 1 + r->node_count) {
        fem_elements_add(open_elements(r), r->shape, r->row[0], r->row + 1, r->node_count);
        if (r->fills_set)
            fem_abaqus_set_add(&r->sets, r->row[0]);
        r->filled = 0;
    }
    return FEM_OK;
}

/* A translation, and then a rotation: two points on its axis, and the angle in degrees. */
static fem_status read_placement(abaqus_reader *r, const double *fields, size_t count)
{
    fem_vec3 a = fem_vec(fields[0], fields[1], fields[2]),
             axis = fem_sub(fem_vec(fields[3], fields[4], fields[5]), a);
    size_t line = r->placement_lines++;
    if (line == 0 && count <= 3) {
        r->shift = a;
        return FEM_OK;
    }
    if (line > 1 || count != 7 || (fields[6] != 0 && !(fem_length(axis) > 0)))
        return fem_input_fail(r->in, "expected a translation, and then an axis and an angle");
    r->placement_lines = 2;
    r->rotation = fem_rotation_from_vector(fem_scale(fem_unit(axis), fields[6] * M_PI / 180));
    r->shift = fem_add(a, fem_mat_apply(r->rotation, fem_sub(r->shift, a)));
    return FEM_OK;
}

static fem_status read_data(abaqus_reader *r)
{
    if (r->data == SET)
        return fem_abaqus_set_read(&r->sets, r->in);
    const fem_text *line = &r->in->lines.line;
    bool open_ended = line->items[line->count - 1] == ',';
    double fields[MAX_FIELDS] = {0};
    size_t count;
    FEM_TRY(read_fields(r, fields, &count));
    if (r->data == AXES)
        return fem_input_fail(r->in, "cannot apply *SYSTEM: write the nodes in global axes");
    return r->data == NODES      ? read_node(r, fields, count, open_ended)
           : r->data == ELEMENTS ? read_element(r, fields, count)
                                 : read_placement(r, fields, count);
}

static fem_status start_elements(abaqus_reader *r)
{
    const char *type = parameter(r, "TYPE");
    if (!type)
        return fem_input_fail(r->in, "*ELEMENT has no TYPE");
    size_t f = 0;
    while (f < FEM_COUNT(FAMILIES) && !fem_word_starts(type, FAMILIES[f].prefix))
        f++;
    int dimension = f < FEM_COUNT(FAMILIES) ? FAMILIES[f].dimension : -1;
    if (dimension == 1)
        return FEM_OK;
    const char *digits = dimension < 0 ? "" : type + strlen(FAMILIES[f].prefix);
    long nodes = dimension == 2 ? digits[0] - '0' : strtol(digits, NULL, 10); /* STRI65 has 6 */
    if (dimension == 3 && (nodes == 4 || nodes == 10)) {
        r->shape = FEM_SHAPE_TET;
    } else if (dimension == 2 && (nodes == 3 || nodes == 6)) {
        r->shape = FEM_SHAPE_TRIANGLE;
    } else if (dimension == 2 && (nodes == 4 || nodes == 8 || nodes == 9)) {
        r->shape = FEM_SHAPE_QUAD;
    } else if (dimension == 3 || dimension == 0) {
        return fem_input_fail(r->in, "the elements are of type %.40s: " FEM_TETS_ONLY, type);
    } else {
        fem_text_add(r->in->notes, "left out the elements of type %.40s\n", type);
        return FEM_OK;
    }
    r->node_count = (size_t)nodes;
    r->data = ELEMENTS;
    return FEM_OK;
}

/* `name` is that of their part, or NULL. */
static fem_status place(abaqus_reader *r, const fem_elements *elements, const char *name)
{
    uint32_t owner = fem_abaqus_owner(&r->sets, true, name);
    fem_abaqus_note_copy(&r->sets, owner, r->scope == INSTANCE ? r->owner : owner, r->all,
                         elements);
    if (fem_elements_append(r->all, elements, r->rotation, r->shift, r->in->err) != FEM_OK)
        return fem_fail_within(r->in->err, FEM_BAD_INPUT, "%s", r->in->lines.name);
    return FEM_OK;
}

/* An instance has its part's mesh, or one of its own. */
static fem_status place_instance(abaqus_reader *r)
{
    r->has_instances = true;
    for (size_t p = 0; p < r->parts.count; p++)
        if (fem_word_is(r->parts.items[p].name, r->name)) {
            FEM_TRY(place(r, &r->parts.items[p].elements, r->name));
            return place(r, &r->inner, r->name);
        }
    return fem_input_fail(r->in, "an instance is of part '%.80s', which is not in the file",
                          r->name);
}

static fem_status close_scope(abaqus_reader *r)
{
    if (r->scope != TOP && fem_elements_resolve(&r->inner, r->in->err) != FEM_OK)
        return fem_fail_within(r->in->err, FEM_BAD_INPUT, "%s, part '%.80s'", r->in->lines.name,
                               r->name);
    if (r->scope == PART) {
        if (r->parts.count == MAX_PARTS)
            return fem_input_fail(r->in, "there are more than %d parts", MAX_PARTS);
        FEM_PUSH(r->parts, (part){r->name, r->inner});
    } else {
        if (r->scope == INSTANCE)
            FEM_TRY(place_instance(r));
        fem_elements_free(&r->inner);
        free(r->name);
    }
    r->name = NULL;
    r->inner = (fem_elements){0};
    r->scope = TOP;
    r->owner = fem_abaqus_owner(&r->sets, false, NULL);
    r->shift = (fem_vec3){0};
    r->rotation = fem_mat_identity();
    r->placement_lines = 0;
    return FEM_OK;
}

static fem_status open_scope(abaqus_reader *r, bool is_part)
{
    FEM_TRY(close_scope(r));
    const char *name = parameter(r, is_part ? "NAME" : "PART");
    r->name = fem_format("%s", name ? name : "");
    r->scope = is_part ? PART : INSTANCE;
    const char *own = parameter(r, "NAME");
    r->owner = fem_abaqus_owner(&r->sets, is_part, own ? own : "");
    r->data = is_part ? SKIPPED : PLACEMENT;
    return FEM_OK;
}

static bool has_flag(const abaqus_reader *r, const char *name)
{
    for (size_t at = 0; at < r->keyword.count; at += strlen(r->keyword.items + at) + 1)
        if (fem_word_is(r->keyword.items + at, name))
            return true;
    return false;
}

/* Opens the set that the keyword line names, if any. */
static void start_set(abaqus_reader *r, const char *keyword)
{
    bool is_surface = fem_word_is(keyword, "SURFACE"),
         of_nodes = fem_word_is(keyword, "NODE") || fem_word_is(keyword, "NSET"),
         is_list = is_surface || fem_word_is(keyword, "NSET") || fem_word_is(keyword, "ELSET");
    const char *name = parameter(r, is_surface ? "NAME"
                                    : of_nodes ? "NSET"
                                               : "ELSET"),
               *instance = parameter(r, "INSTANCE");
    r->fills_set = name && name[0] && (r->data == NODES || r->data == ELEMENTS);
    if (!r->fills_set && !(name && name[0] && is_list))
        return;
    fem_abaqus_set_open(&r->sets,
                        is_surface ? FEM_SURFACE_SET
                        : of_nodes ? FEM_NODE_SET
                                   : FEM_ELEMENT_SET,
                        name, r->owner,
                        instance ? fem_abaqus_owner(&r->sets, false, instance) : r->owner);
    r->sets.generates = has_flag(r, "GENERATE");
    r->sets.of_nodes |= is_surface && fem_word_is(parameter(r, "TYPE"), "NODE");
    r->data = is_list ? SET : r->data;
}

static fem_status end_data(abaqus_reader *r)
{
    if (r->filled > 0)
        return fem_input_fail(r->in, "an element ends after %zu of its %zu nodes", r->filled - 1,
                              r->node_count);
    r->data = SKIPPED;
    return FEM_OK;
}

static fem_status read_keyword(abaqus_reader *r, const char *line)
{
    r->keyword.count = 0;
    fem_lines *lines = &r->in->lines;
    while (add_keyword_line(r, line) && parameter_follows(lines) && fem_lines_next(lines))
        line = lines->line.items;
    const char *keyword = r->keyword.items, *file = parameter(r, "INPUT"),
               *system = parameter(r, "SYSTEM");
    if (fem_word_is(keyword, "INCLUDE"))
        return fem_input_include(r->in, file);
    FEM_TRY(end_data(r));
    for (size_t i = 0; i < FEM_COUNT(GENERATORS); i++)
        if (fem_word_is(keyword, GENERATORS[i]))
            return fem_input_fail(r->in, "cannot apply *%s: write out every node and element",
                                  GENERATORS[i]);
    if (fem_word_is(keyword, "PART") || fem_word_is(keyword, "INSTANCE"))
        return open_scope(r, fem_word_is(keyword, "PART"));
    if (fem_word_is(keyword, "ENDPART") || fem_word_is(keyword, "ENDINSTANCE"))
        return close_scope(r);
    if (fem_word_is(keyword, "SYSTEM")) {
        r->data = AXES;
    } else if (fem_word_is(keyword, "ELEMENT")) {
        FEM_TRY(start_elements(r));
    } else if (fem_word_is(keyword, "NODE")) {
        if (system && !fem_word_is(system, "R"))
            return fem_input_fail(r->in, "cannot apply SYSTEM=%.9s: write x, y and z", system);
        r->data = NODES;
    }
    start_set(r, keyword);
    return file && r->data != SKIPPED ? fem_input_include(r->in, file) : FEM_OK;
}

static fem_status read_all(abaqus_reader *r)
{
    while (fem_input_next_raw(r->in)) {
        const char *line = r->in->lines.line.items;
        line += strspn(line, " \t");
        if (line[0] == '*' && line[1] != '*')
            FEM_TRY(read_keyword(r, line + 1));
        else if (line[0] != '*' && r->data != SKIPPED && fem_lines_trim(&r->in->lines))
            FEM_TRY(read_data(r));
    }
    FEM_TRY(end_data(r));
    if (r->scope != TOP)
        return fem_input_fail(r->in, "the file ends before *END %s",
                              r->scope == PART ? "PART" : "INSTANCE");
    for (size_t p = 0; p < r->parts.count && !r->has_instances; p++)
        FEM_TRY(place(r, &r->parts.items[p].elements, r->parts.items[p].name));
    FEM_TRY(fem_input_resolve(r->in, &r->top));
    FEM_TRY(place(r, &r->top, NULL));
    fem_abaqus_sets_finish(&r->sets, r->all);
    return FEM_OK;
}

fem_status fem_read_abaqus(fem_elements *elements, fem_input *in)
{
    abaqus_reader r = {.in = in, .all = elements, .rotation = fem_mat_identity()};
    r.owner = fem_abaqus_owner(&r.sets, false, NULL);
    fem_status status = read_all(&r);
    fem_abaqus_sets_free(&r.sets);
    for (size_t p = 0; p < r.parts.count; p++) {
        free(r.parts.items[p].name);
        fem_elements_free(&r.parts.items[p].elements);
    }
    free(r.parts.items);
    fem_elements_free(&r.top);
    fem_elements_free(&r.inner);
    free(r.name);
    free(r.keyword.items);
    return status;
}
