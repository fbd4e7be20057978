#include "skin/skin.h"

static fem_status check_cut(const fem_skin *skin, const fem_body *body, fem_error *err)
{
    const fem_surface *surface = &skin->surface;
    if ((body->kind != FEM_SHELL && !skin->vertex_sites != !skin->vertex_hosts) ||
        !skin->vertex_hosts != !skin->triangle_twins)
        return fem_fail(err, FEM_BAD_INPUT, "the skin has only part of what describes its cuts");
    FEM_TRY(fem_check_indices("skin sites", skin->vertex_sites, surface->vertex_count,
                              surface->vertex_count, false, err));
    FEM_TRY(fem_check_indices("skin hosts", skin->vertex_hosts, surface->vertex_count,
                              body->element_count, false, err));
    return fem_check_indices("skin twins", skin->triangle_twins, surface->triangle_count,
                             surface->triangle_count, true, err);
}

static fem_status check(const void *view, const fem_body *body, fem_error *err)
{
    const fem_skin *skin = view;
    size_t count = skin->surface.vertex_count;
    FEM_TRY(fem_surface_check(&skin->surface, err));
    if (skin->method > FEM_SKIN_NEAREST)
        return fem_fail(err, FEM_BAD_INPUT,
                        "the skin is bound by an unknown method (%u): upgrade fempipe",
                        skin->method);
    if (skin->method == FEM_SKIN_NEAREST && (!skin->vertex_nodes || !skin->vertex_factors))
        return fem_fail(err, FEM_BAD_INPUT, "the skin follows nearest nodes, but names none");
    FEM_TRY(
        fem_check_indices("skin tets", skin->vertex_tets, count, body->element_count, false, err));
    FEM_TRY(
        fem_check_indices("skin nodes", skin->vertex_nodes, count, body->node_count, false, err));
    return check_cut(skin, body, err);
}

static const fem_field FIELDS[] = {
    FEM_SURFACE_FIELDS(fem_skin, surface),
    FEM_VALUE(fem_skin, "method", method, FEM_U32),
    FEM_ARRAY(fem_skin, "vertex_tets", vertex_tets, FEM_U32, surface.vertex_count),
    FEM_OPTIONAL(fem_skin, "vertex_nodes", vertex_nodes, FEM_U32, surface.vertex_count),
    FEM_OPTIONAL(fem_skin, "vertex_factors", vertex_factors, FEM_F32, surface.vertex_count),
    FEM_OPTIONAL(fem_skin, "vertex_sites", vertex_sites, FEM_U32, surface.vertex_count),
    FEM_OPTIONAL(fem_skin, "vertex_hosts", vertex_hosts, FEM_U32, surface.vertex_count),
    FEM_OPTIONAL(fem_skin, "triangle_twins", triangle_twins, FEM_U32, surface.triangle_count),
    FEM_VALUE(fem_skin, "walled", walled, FEM_U32),
    FEM_OPTIONAL(fem_skin, "vertex_weights", vertex_weights, FEM_F32, surface.vertex_count),
    FEM_OPTIONAL(fem_skin, "vertex_depths", vertex_depths, FEM_U8, surface.vertex_count),
};

const fem_chunk_type fem_skin_chunk = {FEM_LAYOUT("SKIN", 1, fem_skin, FIELDS),
                                       "skin",
                                       "skinbind",
                                       {"MESH", "CRCK", "TEAR"},
                                       .check = check};
