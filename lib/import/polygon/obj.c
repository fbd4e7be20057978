/* Wavefront OBJ. */
#include "import/polygon/mtl.h"
#include "import/side_file.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { POSITION, UV, NORMAL, KINDS };

typedef struct {
    fem_import *in;
    fem_lines lines;
    FEM_LIST(fem_vec3) vertices[KINDS];
    size_t counts[KINDS]; /* before the current line, for relative indices */
    fem_indices colours;  /* of the positions, as a corner's extras */
    size_t object_count, group_count;
    uint32_t material;
} obj_reader;

static int kind_of(const char *keyword)
{
    static const char *const keywords[KINDS] = {"v", "vt", "vn"};
    int kind = 0;
    while (kind < KINDS && (!keyword || strcasecmp(keyword, keywords[kind]) != 0))
        kind++;
    return kind;
}

static void join_continued_lines(obj_reader *r)
{
    char *text = r->lines.text.items;
    for (char *c = text; (c = strchr(c, '\\')); c++) {
        size_t ending = c[1] == '\r' && c[2] == '\n' ? 2 : c[1] == '\n' || c[1] == '\r';
        const char *start = c;
        while (ending && start > text && !strchr("\r\n#", start[-1]))
            start--;
        if (ending && (start == text || start[-1] != '#'))
            memset(c, ' ', ending + 1);
    }
}

/* A pass of its own, since a face may come before its vertices. */
static fem_status read_vertices(obj_reader *r, fem_error *err)
{
    while (fem_lines_next(&r->lines)) {
        const char *keyword = fem_lines_word(&r->lines);
        int kind = kind_of(keyword);
        r->object_count += keyword && strcasecmp(keyword, "o") == 0;
        r->group_count += keyword && strcasecmp(keyword, "g") == 0;
        if (kind == KINDS)
            continue;
        fem_vec3 v = {0};
        if (kind == POSITION) {
            FEM_TRY(fem_read_position(&v, &r->lines, err));
            FEM_PUSH(r->colours, fem_read_vertex_colour(&r->in->soup, &r->lines));
        }
        /* Exporters write "nan" for the normal of a collapsed face; zero has it made anew. */
        const char *word;
        for (int i = 0; kind != POSITION && i < 3 && (word = fem_lines_word(&r->lines)); i++)
            if (!fem_word_number(word, &v.at[i]))
                v.at[i] = 0;
        FEM_PUSH(r->vertices[kind], v);
    }
    return FEM_OK;
}

/* Clears `has` for each kind that the corner lacks. */
static fem_status read_corner(obj_reader *r, const char *word, bool has[KINDS], fem_error *err)
{
    fem_vec3 values[KINDS] = {0};
    const char *at = word;
    uint32_t colour = 0;
    for (int kind = 0; kind < KINDS; kind++) {
        char *end;
        long long number = strtoll(at, &end, 10);
        if (*end != '\0' && *end != '/')
            return fem_lines_fail(&r->lines, err, "'%.40s' is not a corner of a face", word);
        if (number < 0)
            number += (long long)r->counts[kind] + 1;
        if (number > 0 && (size_t)number <= r->vertices[kind].count)
            values[kind] = r->vertices[kind].items[number - 1];
        else if (kind == POSITION)
            return fem_lines_fail(&r->lines, err,
                                  "a face uses vertex %.40s, but they are numbered 1 to %zu", word,
                                  r->vertices[kind].count);
        else
            has[kind] = false;
        if (kind == POSITION)
            colour = r->colours.items[number - 1];
        at = end + (*end == '/');
    }
    fem_corner corner = fem_corner_make(values[POSITION], values[NORMAL], values[UV]);
    corner.extras = colour;
    FEM_PUSH(r->in->polygon, corner);
    return FEM_OK;
}

static fem_status read_face(obj_reader *r, fem_error *err)
{
    bool has[KINDS] = {true, true, true}; /* a face has UVs or normals at all corners, or none */
    for (const char *word; (word = fem_lines_word(&r->lines));)
        FEM_TRY(read_corner(r, word, has, err));
    for (size_t i = 0; i < r->in->polygon.count; i++) {
        fem_corner *corner = &r->in->polygon.items[i];
        if (!has[UV])
            memset(corner->uv, 0, sizeof corner->uv);
        if (!has[NORMAL])
            memset(corner->normal, 0, sizeof corner->normal);
    }
    r->in->soup.has_uvs |= has[UV] && r->in->polygon.count >= 3;
    return fem_import_end_polygon(r->in, r->material, err);
}

static bool names_a_file(const fem_import *in, const char *name)
{
    char *path;
    fem_error ignored;
    bool exists = fem_side_file_find(&path, name, in->path, in->model->assets, &ignored) != FEM_OK;
    exists |= path != NULL;
    free(path);
    return exists;
}

/* The line is one name, which may have spaces, or else several. */
static void read_libraries(obj_reader *r)
{
    char *whole = fem_mtl_argument(&r->lines);
    bool one_name = names_a_file(r->in, whole), several = false;
    for (const char *word; !one_name && (word = fem_lines_word(&r->lines));)
        if (names_a_file(r->in, word)) {
            fem_mtl_read(r->in, word);
            several = true;
        }
    if (!several && whole[0])
        fem_mtl_read(r->in, whole);
    free(whole);
}

/* The parts are the objects if there are several, or the groups if there is no object. */
static void read_name(obj_reader *r, bool object)
{
    const char *rest = r->lines.line.items + FEM_MIN(r->lines.column, r->lines.line.count);
    if (object && !r->in->model->name[0])
        fem_name_copy(r->in->model->name, rest + strspn(rest, " "));
    if (object ? r->object_count > 1 : r->object_count == 0 && r->group_count > 1) {
        char *name = fem_mtl_argument(&r->lines);
        fem_import_start_part(r->in, name);
        free(name);
    }
}

static fem_status read_statement(obj_reader *r, fem_error *err)
{
    const char *keyword = fem_lines_word(&r->lines);
    if (!keyword)
        return FEM_OK;
    if (strcasecmp(keyword, "f") == 0)
        return read_face(r, err);
    int kind = kind_of(keyword);
    if (kind < KINDS) {
        r->counts[kind]++;
    } else if (strcasecmp(keyword, "mtllib") == 0) {
        read_libraries(r);
    } else if (strcasecmp(keyword, "o") == 0 || strcasecmp(keyword, "g") == 0) {
        read_name(r, strcasecmp(keyword, "o") == 0);
    } else if (strcasecmp(keyword, "usemtl") == 0) {
        char *name = fem_mtl_argument(&r->lines);
        r->material = name[0] ? fem_mtl_named(r->in, name) : r->material;
        free(name);
    }
    return FEM_OK;
}

fem_status fem_read_obj(fem_import *in, const char *bytes, size_t size, fem_error *err)
{
    obj_reader r = {.in = in, .material = FEM_NONE};
    fem_lines_from(&r.lines, bytes, size, in->name);
    join_continued_lines(&r);
    const size_t start = r.lines.next;
    fem_status status = read_vertices(&r, err);
    r.lines.next = start;
    r.lines.number = 0;
    while (status == FEM_OK && fem_lines_next(&r.lines))
        status = read_statement(&r, err);
    fem_lines_close(&r.lines);
    free(r.colours.items);
    for (int kind = 0; kind < KINDS; kind++)
        free(r.vertices[kind].items);
    return status;
}
