/* The materials of a CalculiX deck. */
#include "formats/inp.h"

#include "mechanics/fibre.h"
#include "mechanics/law.h"

#include <string.h>

static const double FACTOR_STEP = 1e-3;

enum { PER_LINE = 8, MOST_OGDEN_TERMS = 3 };

static const fem_fibre *fibre_of(const fem_body_state *state, size_t element)
{
    static const fem_fibre none = {0};
    return state->asset.materials.fibres ? &state->asset.materials.fibres[element] : &none;
}

static bool is_alike(const inp_section *a, const inp_section *b)
{
    return a->state == b->state && a->factor == b->factor &&
           fem_fibres_match(fibre_of(a->state, a->element), fibre_of(b->state, b->element)) &&
           fem_element_material(&a->state->asset.materials, a->element) ==
               fem_element_material(&b->state->asset.materials, b->element);
}

void inp_sections_add(inp_sections *sections, const fem_body_state *state, size_t element,
                      double factor, size_t number)
{
    double unit = state->topology.mesh.face_count ? state->topology.mesh.thickness[0] : 1;
    double steps = rint(log(factor / unit) / FACTOR_STEP);
    inp_section own = {state, element, .factor = unit * exp(steps * FACTOR_STEP)};
    for (uint64_t key = (uint64_t)(int64_t)steps << 32;; key++) {
        uint32_t *row = fem_map_at(&sections->numbers, key);
        if (*row == FEM_NONE) {
            *row = (uint32_t)sections->list.count;
            FEM_PUSH(sections->list, own);
        }
        if (is_alike(&sections->list.items[*row], &own)) {
            FEM_PUSH(sections->list.items[*row].members, (uint32_t)number);
            return;
        }
    }
}

static void write_numbers(sink *out, const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sink_print(out, INP_REAL "%s", numbers[i],
                   i + 1 == count || i % PER_LINE == PER_LINE - 1 ? "\n" : ",");
    if (count % PER_LINE == 0) /* the temperature is then on a line of its own */
        sink_print(out, "0.\n");
}

/* The 21 constants, by columns of the upper triangle in the order 11, 22, 33, 12, 13, 23. */
static void write_anisotropic(sink *out, double mu, double lambda, double modulus, fem_vec3 along)
{
    static const int PAIRS[6][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}};
    double constants[21];
    for (int column = 0, at = 0; column < 6; column++)
        for (int row = 0; row <= column; row++)
            constants[at++] = (column < 3 ? lambda : 0) +
                              (row != column ? 0
                               : row < 3     ? 2 * mu
                                             : mu) +
                              modulus * along.at[PAIRS[row][0]] * along.at[PAIRS[row][1]] *
                                  along.at[PAIRS[column][0]] * along.at[PAIRS[column][1]];
    sink_print(out, "*ELASTIC,TYPE=ANISO\n");
    write_numbers(out, constants, FEM_COUNT(constants));
}

static void write_rubber(sink *out, const fem_law *law, double mu, double bulk)
{
    double constants[3 * MOST_OGDEN_TERMS] = {mu / 2, 2 / bulk};
    size_t count = 2;
    if (strcmp(law->name, "mooney-rivlin") == 0) {
        sink_print(out, "*HYPERELASTIC,MOONEY-RIVLIN\n");
        memcpy(constants, (double[]){law->shares[0] * mu / 2, law->shares[1] * mu / 2, 2 / bulk},
               (count = 3) * sizeof(double));
    } else if (strcmp(law->name, "ogden") == 0 && law->term_count <= MOST_OGDEN_TERMS) {
        const double negligible = 1e20; /* the compliance of a higher power of J - 1 */
        sink_print(out, "*HYPERELASTIC,OGDEN,N=%zu\n", law->term_count);
        count = 3 * law->term_count;
        for (size_t p = 0; p < law->term_count; p++) {
            constants[2 * p] = law->shares[p] * mu;
            constants[2 * p + 1] = law->exponents[p];
            constants[2 * law->term_count + p] = p ? negligible / bulk : 2 / bulk;
        }
    } else {
        sink_print(out, "*HYPERELASTIC,NEO HOOKE\n");
    }
    write_numbers(out, constants, count);
}

/* Returns whether the law is exactly ours. What can relax has done so, as in femstep --static. */
static bool write_law(sink *out, const inp_section *section, double scale)
{
    const fem_materials *materials = &section->state->asset.materials;
    const fem_material *material = fem_element_material(materials, section->element);
    const fem_fibre *fibre = fibre_of(section->state, section->element);
    fem_law law = {.name = "linear"};
    fem_error unused; /* a law that is not known is written as linear */
    fem_law_of(&law, materials, &unused);
    double mu = scale * fem_material_mu(material),
           bulk = scale * fem_material_lambda(material) + 2 * mu / 3, lasting = 1;
    for (size_t i = 0; i < materials->prony_count; i++)
        lasting -= materials->prony[i][0];
    mu *= lasting;
    if (fibre->modulus > 0) {
        write_anisotropic(
            out, mu, bulk - 2 * mu / 3, scale * fibre->modulus,
            fem_mat_apply(section->state->placement.rotation, fem_from_floats(fibre->direction)));
        return !law.objective && fibre->stiffening < 0;
    }
    if (material->yield == 0 && (law.term_count > 0 || fem_has_model(materials, "neohookean"))) {
        write_rubber(out, &law, mu, bulk);
        return law.term_count > 0 && law.term_count <= MOST_OGDEN_TERMS;
    }
    sink_print(out, "*ELASTIC\n");
    write_numbers(
        out, (double[]){9 * bulk * mu / (3 * bulk + mu), (3 * bulk - 2 * mu) / (6 * bulk + 2 * mu)},
        2);
    if (material->yield > 0) {
        const double far = 100; /* a plastic strain */
        sink_print(out, "*PLASTIC\n");
        write_numbers(out, (double[]){scale * material->yield, 0}, 2);
        write_numbers(out, (double[]){scale * (material->yield + far * material->hardening), far},
                      2);
    }
    return !law.objective || fem_has_model(materials, "stvk");
}

void inp_sections_write(inp_sections *sections, sink *out)
{
    for (size_t s = 0; s < sections->list.count; s++) {
        const inp_section *section = &sections->list.items[s];
        bool is_shell = section->state->topology.mesh.face_count > 0;
        double scale = is_shell ? 1 : section->factor;
        sink_print(out, "*ELSET,ELSET=E%zu\n", s + 1);
        for (size_t i = 0; i < section->members.count; i++)
            sink_print(out, "%u%s", section->members.items[i],
                       i + 1 == section->members.count || i % PER_LINE == PER_LINE - 1 ? "\n"
                                                                                       : ",");
        sink_print(out, "*MATERIAL,NAME=M%zu\n", s + 1);
        sections->approximates |= !write_law(out, section, scale);
        sink_print(
            out, "*DENSITY\n" INP_REAL "\n",
            scale *
                fem_element_material(&section->state->asset.materials, section->element)->density);
        sink_print(out, "*%s SECTION,ELSET=E%zu,MATERIAL=M%zu\n", is_shell ? "SHELL" : "SOLID",
                   s + 1, s + 1);
        if (is_shell)
            write_numbers(out, &section->factor, 1);
        free(section->members.items);
    }
    free(sections->list.items);
    fem_map_free(&sections->numbers);
}
