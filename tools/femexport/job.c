#include "job.h"

fem_status job_open(job *j, fem_reader *reader, const selection_request *request, bool drawn,
                    fem_error *err)
{
    FEM_TRY(selection_open(&j->selection, reader, request, drawn, err));
    j->table = material_table_gather(&j->selection);
    return FEM_OK;
}

void job_close(job *j)
{
    cache_close(&j->cache);
    material_table_free(&j->table);
    selection_close(&j->selection);
    free(j->notes.items);
}

void job_round_point(job *j, float rounded[3], fem_vec3 point, double earlier_error)
{
    fem_to_floats(rounded, point);
    j->error = fem_max(j->error, earlier_error + fem_distance(fem_from_floats(rounded), point));
}

void job_print_point(job *j, sink *out, fem_vec3 point)
{
    char text[96], *at = text;
    int size = snprintf(text, sizeof text, "%.12g %.12g %.12g", point.x + 0.0, point.y + 0.0,
                        point.z + 0.0); /* adding 0 turns -0 into 0 */
    sink_write(out, text, (size_t)size);
    fem_vec3 written;
    for (int i = 0; i < 3; i++)
        written.at[i] = strtod(at, &at);
    j->error = fem_max(j->error, fem_distance(written, point));
}

char *job_frame_suffix(const job *j, const char *extension)
{
    return fem_format("_%04zu.%s", j->selection.frame, extension);
}

const export_mesh *job_mesh(const job *j, size_t index)
{
    const submesh *exposed = &j->exposed[index];
    return exposed->source_points ? &exposed->mesh : &j->selection.meshes.items[index];
}

static fem_status write_frame(job *j, frame_writer *write, sink *out, void *context, fem_error *err)
{
    frame_selection *selection = &j->selection;
    bool hiding = selection->drawn && selection->request.faces == FACES_EXPOSED;
    j->exposed = FEM_NEW(submesh, selection->meshes.count);
    for (size_t i = 0; hiding && i < selection->meshes.count; i++)
        if (mesh_can_break(&selection->meshes.items[i])) {
            j->exposed[i] = exposed_surface(&selection->meshes.items[i]);
            selection->meshes.items[i].seam_gap = j->exposed[i].mesh.seam_gap;
        }
    fem_status status = write(j, out, context, err);
    for (size_t i = 0; i < selection->meshes.count; i++)
        submesh_free(&j->exposed[i]);
    free(j->exposed);
    j->exposed = NULL;
    return status;
}

fem_status job_write_frames(job *j, const char *extension, bool to_path, fem_output_kind kind,
                            frame_writer *write, void *context, fem_error *err)
{
    if (!to_path)
        j->files.sequence = extension;
    for (bool done = false;;) {
        FEM_TRY(selection_next(&j->selection, &done, err));
        if (done)
            return FEM_OK;
        sink out;
        char *suffix = to_path ? NULL : job_frame_suffix(j, extension);
        fem_status status = outputs_open(&j->files, suffix, kind, &out, err);
        free(suffix);
        FEM_TRY(status);
        FEM_TRY(write_frame(j, write, &out, context, err));
        FEM_TRY(outputs_finish(&j->files, &out, err));
    }
}
