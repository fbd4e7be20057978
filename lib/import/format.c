#include "import/format.h"

#include "import/reader.h"

#include <string.h>
#include <strings.h>

enum { SNIFFED_BYTES = 1 << 18, LONGEST_BINARY_STL_TAIL = 1024 };

typedef struct {
    const char *mark, *format;
} sign;

static const sign MAGICS[] = {{"glTF", "glb"},
                              {"Kaydara FBX", "fbx"},
                              {"; FBX", "fbx"},
                              {"BLENDER", "blend"},
                              {"PK\3\4", "3mf"}};

/* The first word of a line. */
static const sign KEYWORDS[] = {
    {"ply", "ply"},   {"off", "off"},   {"coff", "off"},  {"noff", "off"}, {"cnoff", "off"},
    {"stoff", "off"}, {"solid", "stl"}, {"facet", "stl"}, {"v", "obj"},    {"mtllib", "obj"}};

const char *fem_path_extension(const char *path)
{
    const char *dot = path ? strrchr(path, '.') : NULL;
    return dot && !strchr(dot, '/') ? dot + 1 : "";
}

static const char *by_keyword(const char *bytes, size_t size)
{
    fem_lines lines;
    const char *format = NULL;
    fem_lines_from(&lines, bytes, FEM_MIN(size, (size_t)SNIFFED_BYTES), "");
    while (!format && fem_lines_next(&lines)) {
        const char *word = fem_lines_word(&lines);
        if (word && word[0] == '<')
            format = strstr(lines.text.items, "<COLLADA") ? "dae" : "";
        else if (word && word[0] == '{' && lines.number == 1)
            format = "gltf";
        for (size_t i = 0; word && i < FEM_COUNT(KEYWORDS); i++)
            if (strcasecmp(word, KEYWORDS[i].mark) == 0)
                format = KEYWORDS[i].format;
    }
    fem_lines_close(&lines);
    return format ? format : "";
}

const char *fem_sniff_format(const char *bytes, size_t size)
{
    for (size_t i = 0; i < FEM_COUNT(MAGICS); i++)
        if (size >= strlen(MAGICS[i].mark) &&
            !memcmp(bytes, MAGICS[i].mark, strlen(MAGICS[i].mark)))
            return MAGICS[i].format;
    if (fem_fits_binary_stl(bytes, size))
        return "stl";
    const char *format = by_keyword(bytes, size);
    for (size_t tail = 1; !format[0] && tail < size && tail <= LONGEST_BINARY_STL_TAIL; tail++)
        if (fem_fits_binary_stl(bytes, size - tail))
            format = "stl";
    return format;
}
