#include "render/pass.h"

void pass_use(const render_pass *pass, GLuint program)
{
    glUseProgram(program);
    glUniformMatrix4fv(gl_uniform("to_clip"), 1, GL_TRUE, &pass->to_clip[0][0]);
    glUniform4fv(gl_uniform("section"), 1, pass->list->section);
}

void pass_use_lit(const render_pass *pass, GLuint program)
{
    pass_use(pass, program);
    lights_apply(pass->lighting);
    gl_set_float("ground", (pass->list->ground - pass->list->origin.y) / pass->list->unit);
    gl_set_vec3("ground_colour", pass->ground_colour);
}
