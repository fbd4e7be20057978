#include "import/volume/abaqus_sets.h"

#include "import/volume/sets.h"

#include <string.h>

/* The corners of the faces S1 to S4 of a tet. */
static const uint8_t FACES[4][3] = {{0, 1, 2}, {0, 3, 1}, {1, 3, 2}, {2, 3, 0}};

/* A key is the kind, the scope and the name, in this many bytes before the last. */
enum { KEY_HEAD = 9 };

uint32_t fem_abaqus_owner(fem_abaqus_sets *sets, bool is_part, const char *name)
{
    char *key = name ? fem_format("%c%s", is_part ? 'P' : 'I', name) : fem_format("-");
    uint32_t number = fem_file_set_named(&sets->owners, key);
    free(key);
    return number;
}

static uint32_t key_of(fem_abaqus_sets *sets, fem_abaqus_set_kind kind, uint32_t scope,
                       const char *name)
{
    char *key = fem_format("%d%08x%s", (int)kind, scope, name);
    uint32_t number = fem_file_set_named(&sets->keys, key);
    free(key);
    if (number == sets->lists.count)
        FEM_PUSH(sets->lists, (fem_abaqus_items){0});
    return number;
}

void fem_abaqus_set_open(fem_abaqus_sets *sets, fem_abaqus_set_kind kind, const char *name,
                         uint32_t scope, uint32_t owner)
{
    sets->key = key_of(sets, kind, scope, name);
    sets->kind = kind;
    sets->scope = scope;
    sets->owner = owner;
    sets->generates = false;
    sets->of_nodes = kind == FEM_NODE_SET;
}

static void add_item(fem_abaqus_sets *sets, fem_abaqus_item item)
{
    FEM_PUSH(sets->lists.items[sets->key], item);
    sets->item_count++;
}

void fem_abaqus_set_add(fem_abaqus_sets *sets, uint64_t label)
{
    add_item(sets, (fem_abaqus_item){label, sets->owner, 0, sets->of_nodes});
}

static char *trimmed(char *field)
{
    field += strspn(field, " \t\"");
    for (size_t end = strlen(field); end > 0 && strchr(" \t\"", field[end - 1]); end--)
        field[end - 1] = '\0';
    return field;
}

static bool is_label(const char *field, uint64_t *label)
{
    *label = strtoull(field, NULL, 10);
    return field[0] && field[strspn(field, "0123456789")] == '\0';
}

/* The items of another set. With an owner, only a part's can be meant. */
static void add_set(fem_abaqus_sets *sets, const char *name, uint32_t scope, uint32_t owner,
                    uint32_t face)
{
    uint32_t key = key_of(sets, sets->of_nodes ? FEM_NODE_SET : FEM_ELEMENT_SET, scope, name);
    for (size_t i = 0, count = sets->lists.items[key].count;
         i < count && sets->item_count <= FEM_MAX_ITEMS; i++) {
        fem_abaqus_item item = sets->lists.items[key].items[i];
        item.face = face;
        item.owner = owner == FEM_NONE ? item.owner : owner;
        add_item(sets, item);
    }
}

/* A label or the name of a set, perhaps after that of an instance and a dot. */
static void add_field(fem_abaqus_sets *sets, char *field, uint32_t face)
{
    uint64_t label = 0;
    uint32_t owner = sets->owner;
    char *dot = strchr(field, '.');
    if (!is_label(field, &label))
        add_set(sets, field, sets->scope, FEM_NONE, face);
    if (dot) {
        *dot = '\0';
        owner = fem_abaqus_owner(sets, false, trimmed(field));
        field = trimmed(dot + 1);
    }
    if (is_label(field, &label)) {
        add_item(sets, (fem_abaqus_item){label, owner, face, sets->of_nodes});
        return;
    }
    for (size_t c = 0; c < sets->copies.count && owner != sets->scope; c++)
        if (sets->copies.items[c].instance == owner) {
            add_set(sets, field, sets->copies.items[c].part, owner, face);
            add_set(sets, field, owner, owner, face);
            return;
        }
}

static fem_status generate(fem_abaqus_sets *sets, fem_input *in)
{
    uint64_t range[3] = {0, 0, 1};
    char *rest = in->lines.line.items;
    for (int i = 0; i < 3 && rest; i++) {
        const char *field = trimmed(strsep(&rest, ","));
        if (field[0] && !is_label(field, &range[i]))
            range[2] = 0;
    }
    if (range[2] == 0 || range[1] < range[0] || range[1] > (uint64_t)1 << 53 ||
        (range[1] - range[0]) / range[2] > FEM_MAX_ITEMS)
        return fem_input_fail(in, "expected the first label of a set, the last, and the step");
    for (uint64_t i = 0; i <= (range[1] - range[0]) / range[2]; i++)
        fem_abaqus_set_add(sets, range[0] + i * range[2]);
    return FEM_OK;
}

fem_status fem_abaqus_set_read(fem_abaqus_sets *sets, fem_input *in)
{
    char *rest = in->lines.line.items;
    if (sets->generates) {
        FEM_TRY(generate(sets, in));
    } else if (sets->kind == FEM_SURFACE_SET) {
        char *field = trimmed(strsep(&rest, ","));
        const char *side = rest ? trimmed(rest) : "";
        bool numbered = fem_word_starts(side, "S") && side[1] >= '1' && side[1] <= '4';
        add_field(sets, field, numbered ? (uint32_t)(side[1] - '0') : 0);
    } else {
        while (rest)
            add_field(sets, trimmed(strsep(&rest, ",")), 0);
    }
    if (sets->item_count > FEM_MAX_ITEMS)
        return fem_input_fail(in, "the sets have more than %d members", FEM_MAX_ITEMS);
    return FEM_OK;
}

void fem_abaqus_note_copy(fem_abaqus_sets *sets, uint32_t part_owner, uint32_t instance_owner,
                          const fem_elements *all, const fem_elements *part)
{
    size_t nodes = all->nodes.count, tets = all->tet_labels.count, faces = all->face_sizes.count;
    if (part->nodes.count > 0)
        FEM_PUSH(sets->copies, (fem_abaqus_copy){part_owner,
                                                 instance_owner,
                                                 {nodes, nodes + part->nodes.count},
                                                 {tets, tets + part->tet_labels.count},
                                                 {faces, faces + part->face_sizes.count}});
}

/* From the labels of one copy to the indices of the whole. */
typedef struct {
    fem_map nodes, tets, faces;
    size_t *face_starts;
} lookup;

static fem_map index_labels(const fem_file_labels *labels, const size_t range[2])
{
    fem_map indices = {0};
    for (size_t i = range[0]; i < range[1]; i++)
        *fem_map_at(&indices, labels->items[i]) = (uint32_t)i;
    return indices;
}

static void add_member(fem_elements *all, const lookup *labels, uint32_t set, fem_abaqus_item item)
{
    uint32_t node = item.is_node ? fem_map_get(&labels->nodes, item.label) : FEM_NONE,
             tet = item.is_node ? FEM_NONE : fem_map_get(&labels->tets, item.label),
             face = item.is_node ? FEM_NONE : fem_map_get(&labels->faces, item.label);
    if (node != FEM_NONE) {
        fem_file_set_add_node(&all->sets, set, node);
    } else if (tet != FEM_NONE) {
        uint64_t corners[4] = {0};
        for (size_t c = 0; c < (item.face ? 3 : 4); c++)
            corners[c] =
                all->corners.items[4 * (size_t)tet + (item.face ? FACES[item.face - 1][c] : c)];
        fem_file_set_add(&all->sets, set, FEM_SHAPE_TET, corners, item.face ? 3 : 4);
    } else if (face != FEM_NONE) {
        size_t size = all->face_sizes.items[face];
        fem_file_set_add(&all->sets, set, size == 4 ? FEM_SHAPE_QUAD : FEM_SHAPE_TRIANGLE,
                         all->face_corners.items + labels->face_starts[face], size);
    }
}

/* A part's set is known by its name, and among several instances as INSTANCE.NAME too. */
static void add_lists(fem_abaqus_sets *sets, fem_elements *all, const fem_abaqus_copy *copy,
                      const lookup *labels)
{
    const char *instance = sets->owners.names.items[copy->instance];
    for (size_t key = 0; key < sets->lists.count; key++) {
        const fem_abaqus_items *list = &sets->lists.items[key];
        const char *name = sets->keys.names.items[key] + KEY_HEAD;
        uint32_t plain = FEM_NONE, qualified = FEM_NONE;
        for (size_t i = 0; i < list->count; i++) {
            fem_abaqus_item item = list->items[i];
            if (item.owner != copy->part && item.owner != copy->instance)
                continue;
            plain = plain == FEM_NONE ? fem_file_set_named(&all->sets, name) : plain;
            add_member(all, labels, plain, item);
            if (item.owner != copy->part || sets->copies.count == 1 || instance[0] != 'I')
                continue;
            if (qualified == FEM_NONE) {
                char *both = fem_format("%s.%s", instance + 1, name);
                qualified = fem_file_set_named(&all->sets, both);
                free(both);
            }
            add_member(all, labels, qualified, item);
        }
    }
}

void fem_abaqus_sets_finish(fem_abaqus_sets *sets, fem_elements *all)
{
    lookup labels = {.face_starts = FEM_NEW(size_t, all->face_sizes.count + 1)};
    for (size_t f = 0; f < all->face_sizes.count; f++)
        labels.face_starts[f + 1] = labels.face_starts[f] + all->face_sizes.items[f];
    for (size_t c = 0; c < sets->copies.count && sets->item_count > 0; c++) {
        const fem_abaqus_copy *copy = &sets->copies.items[c];
        labels.nodes = index_labels(&all->node_labels, copy->nodes);
        labels.tets = index_labels(&all->tet_labels, copy->tets);
        labels.faces = index_labels(&all->face_labels, copy->faces);
        add_lists(sets, all, copy, &labels);
        fem_map_free(&labels.nodes);
        fem_map_free(&labels.tets);
        fem_map_free(&labels.faces);
    }
    free(labels.face_starts);
}

void fem_abaqus_sets_free(fem_abaqus_sets *sets)
{
    for (size_t key = 0; key < sets->lists.count; key++)
        free(sets->lists.items[key].items);
    free(sets->lists.items);
    free(sets->copies.items);
    fem_file_sets_free(&sets->owners);
    fem_file_sets_free(&sets->keys);
}
