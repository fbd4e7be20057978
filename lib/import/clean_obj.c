#include "import/clean.h"
#include "import/looks.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { POSITION, UV, NORMAL, KINDS };

typedef struct {
    fem_cleaned *out;
    fem_lines lines;
    size_t counts[KINDS];
    size_t totals[KINDS];     /* in the whole file, since a face may come before its vertices */
    FEM_LIST(size_t) corners; /* of one face: KINDS numbers each, from 1, or 0 for none */
} obj_reader;

static int kind_of(const char *keyword)
{
    static const char *const keywords[KINDS] = {"v", "vt", "vn"};
    int kind = 0;
    while (kind < KINDS && (!keyword || strcasecmp(keyword, keywords[kind]) != 0))
        kind++;
    return kind;
}

/* Joins the lines that end in a backslash, and counts the vertices. */
static void survey(obj_reader *r)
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
    while (fem_lines_next(&r->lines)) {
        int kind = kind_of(fem_lines_word(&r->lines));
        if (kind < KINDS)
            r->totals[kind]++;
    }
    r->lines.next = r->lines.number = 0;
}

static fem_status copy_vertex(obj_reader *r, int kind, fem_error *err)
{
    fem_vec3 v = {0};
    r->counts[kind]++;
    if (kind == POSITION) {
        FEM_TRY(fem_clean_read_vector(&v, &r->lines, err));
        fem_clean_add_vector(r->out, "v", fem_clean_vertex(r->out, v));
        return FEM_OK;
    }
    /* Exporters write "nan" for the normal of a collapsed face; zero has it made anew. */
    const char *word;
    for (int i = 0; i < 3 && (word = fem_lines_word(&r->lines)); i++)
        if (!fem_word_number(word, &v.at[i]))
            v.at[i] = 0;
    fem_clean_add_vector(r->out, kind == UV ? "vt" : "vn", v);
    return FEM_OK;
}

static fem_status read_corner(obj_reader *r, const char *word, fem_error *err)
{
    const char *at = word;
    for (int kind = 0; kind < KINDS; kind++) {
        char *end;
        long long number = strtoll(at, &end, 10);
        if (*end != '\0' && *end != '/')
            return fem_lines_fail(&r->lines, err, "'%.40s' is not a corner of a face", word);
        if (number < 0)
            number += (long long)r->counts[kind] + 1;
        bool exists = number > 0 && (size_t)number <= r->totals[kind];
        if (!exists && kind == POSITION)
            return fem_lines_fail(&r->lines, err,
                                  "a face uses vertex %.40s, but they are numbered 1 to %zu", word,
                                  r->totals[kind]);
        FEM_PUSH(r->corners, exists ? (size_t)number : 0);
        at = end + (*end == '/');
    }
    return FEM_OK;
}

static fem_status copy_face(obj_reader *r, fem_error *err)
{
    r->corners.count = 0;
    for (const char *word; (word = fem_lines_word(&r->lines));)
        FEM_TRY(read_corner(r, word, err));
    if (r->corners.count / KINDS < 3)
        return FEM_OK;
    bool has[KINDS] = {true, true, true}; /* a face has UVs or normals at all corners, or none */
    for (size_t i = 0; i < r->corners.count; i++)
        has[i % KINDS] &= r->corners.items[i] > 0;
    fem_clean_add_text(r->out, "f");
    for (size_t i = 0; i < r->corners.count; i++) {
        size_t kind = i % KINDS, space = r->out->bytes.count;
        if (has[kind])
            fem_clean_add_whole(r->out, r->corners.items[i]);
        else if (kind == UV && has[NORMAL])
            fem_clean_add_text(r->out, " ");
        if (kind != POSITION && r->out->bytes.count > space)
            r->out->bytes.items[space] = '/';
    }
    fem_clean_add_text(r->out, "\n");
    r->out->face_count++;
    return FEM_OK;
}

static const char *rest_of_line(const fem_lines *lines)
{
    const char *rest = lines->line.items + FEM_MIN(lines->column, lines->line.count);
    return rest + strspn(rest, " ");
}

static bool add_library(fem_cleaned *out, const char *name)
{
    char *path = fem_find_side_file(out->folder, name);
    bool found = path && !strpbrk(path, "\r\n");
    if (found)
        fem_text_add(&out->bytes, "mtllib %s\n", path);
    out->has_materials |= found;
    free(path);
    return found;
}

/* The line is one name, which may have spaces, or else several. */
static void copy_libraries(obj_reader *r)
{
    char *names = fem_format("%s", rest_of_line(&r->lines));
    if (!add_library(r->out, names)) {
        bool found = false;
        for (const char *word; (word = fem_lines_word(&r->lines));)
            found |= add_library(r->out, word);
        if (!found && names[0])
            fem_text_add(r->out->notes, "the material file %s is missing: going on without it\n",
                         names);
    }
    free(names);
}

/* In "Material #25" the mark is part of the name: only "# " starts a comment here. */
static void copy_material(obj_reader *r)
{
    const char *text = r->lines.text.items, *end = text + r->lines.next;
    while (end > text && (end[-1] == '\n' || end[-1] == '\r'))
        end--;
    const char *name = end;
    for (; name > text && name[-1] != '\n' && name[-1] != '\r'; name--)
        if (name[-1] == '#' && (name == end || name[0] == ' '))
            end = name - 1;
    name += strspn(name, " \t");
    name += strcspn(name, " \t\r\n");
    if (name + strspn(name, " \t") < end)
        fem_text_add(&r->out->bytes, "usemtl%.*s\n", (int)(end - name), name);
}

static fem_status copy_line(obj_reader *r, fem_error *err)
{
    const char *keyword = fem_lines_word(&r->lines);
    if (!keyword)
        return FEM_OK;
    int kind = kind_of(keyword);
    if (kind < KINDS)
        return copy_vertex(r, kind, err);
    if (strcasecmp(keyword, "f") == 0)
        return copy_face(r, err);
    if (strcasecmp(keyword, "mtllib") == 0)
        copy_libraries(r);
    else if (strcasecmp(keyword, "o") == 0 && !r->out->object[0])
        snprintf(r->out->object, sizeof r->out->object, "%s", rest_of_line(&r->lines));
    else if (strcasecmp(keyword, "usemtl") == 0)
        copy_material(r);
    return FEM_OK;
}

fem_status fem_clean_obj(fem_cleaned *out, const char *bytes, size_t size, fem_error *err)
{
    obj_reader r = {.out = out};
    fem_lines_from(&r.lines, bytes, size, out->name);
    survey(&r);
    out->format = "obj";
    fem_clean_add_text(out, "o model\n");
    fem_status status = FEM_OK;
    while (status == FEM_OK && fem_lines_next(&r.lines))
        status = copy_line(&r, err);
    fem_lines_close(&r.lines);
    free(r.corners.items);
    return status;
}
