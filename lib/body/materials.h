/* What a deformable body is made of: the MATL chunk. */
#ifndef FEM_BODY_MATERIALS_H
#define FEM_BODY_MATERIALS_H

#include "body/mesh.h"

/* 0 means none for everything from `yield` on. */
typedef struct {
    double young;       /* [Pa] */
    double poisson;     /* in (-1, 0.5) */
    double density;     /* [kg/m^3] */
    double yield;       /* von Mises stress at which it starts to flow [Pa] */
    double hardening;   /* rise of that stress per unit of plastic strain [Pa] */
    double creep;       /* rate at which shear stress relaxes, below yield too [1/s] */
    double tear_strain; /* plastic strain past which it tears */
    double strength;    /* tension at which a crack opens [Pa] */
} fem_material;

enum { FEM_MAX_LAW_TERMS = 6, FEM_MAX_PRONY_TERMS = 8 };

/* The fibres in a tet: see mechanics/fibre.h. */
typedef struct {
    float direction[3]; /* a unit vector at rest */
    float modulus;      /* that they add along it; 0 for none [Pa] */
    float stiffening;   /* their exponent k, or negative if they also bear compression */
} fem_fibre;

typedef struct {
    const char *model; /* the constitutive law, such as "neohookean" */
    uint32_t order;    /* 2 for quadratic tets */
    size_t count;
    fem_material *table;
    double *toughness;           /* K_Ic of each, or NULL; 0 if ideally brittle [Pa m^1/2] */
    size_t element_count;        /* 0 when there is one material */
    uint32_t *element_materials; /* or NULL */

    /* Of a solid, or none. A law's terms are a share of the shear modulus and an exponent. Those of
     * a Prony series are the share of it that relaxes, and the time in which it does [s]. */
    size_t law_term_count, prony_count, fibre_count;
    double (*law_terms)[2], (*prony)[2];
    fem_fibre *fibres; /* by tet, or NULL */

    /* Rayleigh damping C = mass_damping M + stiffness_damping K, of deformation only. */
    double mass_damping;      /* [1/s] */
    double stiffness_damping; /* [s] */
    double frequency;         /* of the slowest free vibration of its bulk [rad/s] */

    /* Of a solid, or 0: the slowest free vibration, if only of an appendage [rad/s], and the share
     * by which the mesh is estimated to be too stiff in it. */
    double lowest_frequency, stiffness_error;

    double drag;     /* slows all motion, rigid too [1/s] */
    uint32_t in_air; /* a shell that is so light that still air slows it, with no wind asked for */
    double impact_loss; /* an impact loses at least this share of its speed */

    /* Or NULL: for each tet, a tet that identifies its pressure cell, or FEM_NONE. See
     * mechanics/pressure.h. */
    size_t celled_count;
    uint32_t *pressure_cells;

    double ratio;        /* of the model "influence", in [0, 1) */
    uint32_t neighbours; /* of springs in a solid: 2 if they also reach two edges away */

    /* Of springs in a shell. 0 gives the value of a plain sheet of the material. */
    uint32_t layers;      /* 2 if the inner wall has nodes of its own */
    double shear;         /* the shear modulus over Young's */
    double bending;       /* the flexural rigidity [N m] */
    double stretch_limit; /* the strain that no thread is to pass; 0 for none */
} fem_materials;

#define FEM_MAX_DRAG 1e3

extern const fem_chunk_type fem_materials_chunk;

/* Fails, naming the value, if no real material could have these numbers. */
fem_status fem_material_check(const fem_material *material, fem_error *err);
fem_status fem_toughness_check(double toughness, fem_error *err);

/* Likewise for the Prony series, and for that with the law's terms and the fibres. */
fem_status fem_prony_check(const fem_materials *materials, fem_error *err);
fem_status fem_terms_check(const fem_materials *materials, fem_error *err);

bool fem_has_model(const fem_materials *materials, const char *model);

/* Whether its model is a constitutive law, as all are but "springs" and "influence". */
bool fem_has_law(const fem_materials *materials);

/* Whether it is one layer of springs that shears and bends as threads do, not as a plain sheet. */
bool fem_is_woven(const fem_materials *materials);

/* Whether every force comes from the constitutive law of a single tet. */
bool fem_is_per_element(const fem_materials *materials);

/* The Lame parameters [Pa]. */
static inline double fem_material_mu(const fem_material *material)
{
    return material->young / (2 * (1 + material->poisson));
}

static inline double fem_material_lambda(const fem_material *material)
{
    return 2 * fem_material_mu(material) * material->poisson / (1 - 2 * material->poisson);
}

static inline const fem_material *fem_element_material(const fem_materials *materials,
                                                       size_t element)
{
    return &materials
                ->table[materials->element_materials ? materials->element_materials[element] : 0];
}

static inline double fem_element_toughness(const fem_materials *materials, size_t element)
{
    return materials->toughness
               ? materials->toughness[fem_element_material(materials, element) - materials->table]
               : 0;
}

/* The lumped mass of each node [kg]; fem_free() it. The mesh may be one whose nodes have been
 * split. */
double *fem_node_masses(const fem_materials *materials, const fem_mesh *mesh);

/* The mass [kg] that each tet lumps at each of its 4 or 10 nodes; fem_free() it. */
double *fem_tet_masses(const fem_materials *materials, const fem_mesh *mesh);

/* Adds those up by node; fem_free() it. */
double *fem_sum_at_nodes(const fem_mesh *mesh, const double *tet_masses);

/* A blow crushes the slivers in the cut quadratic tets of a soft body, and the solver then stalls.
 * So those on its bulk act as if they also held this share of the rest of their volume. */
double fem_materials_ballast(const fem_materials *materials);

#endif
