#include "render/gl.h"

#include "base/memory.h"

static fem_status attach(GLuint program, GLenum kind, const char *const *parts, size_t count,
                         fem_error *err)
{
    const char *text[8] = {"#version 330 core\n"};
    GLsizei used = 1;
    for (size_t i = 0; i < count && parts[i]; i++)
        text[used++] = parts[i];
    if (used == 1)
        return FEM_OK;
    GLuint shader = glCreateShader(kind);
    GLint compiled = 0;
    char log[512] = "";
    glShaderSource(shader, used, text, NULL);
    glCompileShader(shader);
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    glGetShaderInfoLog(shader, sizeof log, NULL, log);
    glAttachShader(program, shader);
    glDeleteShader(shader);
    return compiled ? FEM_OK : fem_fail(err, FEM_SYSTEM, "OpenGL refuses a shader: %s", log);
}

fem_status gl_program(GLuint *program, const gl_source *source, fem_error *err)
{
    *program = glCreateProgram();
    FEM_TRY(attach(*program, GL_VERTEX_SHADER, &source->vertex, 1, err));
    FEM_TRY(attach(*program, GL_GEOMETRY_SHADER, &source->geometry, 1, err));
    FEM_TRY(
        attach(*program, GL_FRAGMENT_SHADER, source->fragment, FEM_COUNT(source->fragment), err));
    GLint linked = 0;
    char log[512] = "";
    glLinkProgram(*program);
    glGetProgramiv(*program, GL_LINK_STATUS, &linked);
    glGetProgramInfoLog(*program, sizeof log, NULL, log);
    return linked ? FEM_OK : fem_fail(err, FEM_SYSTEM, "OpenGL refuses a program: %s", log);
}

GLint gl_uniform(const char *name)
{
    GLint program = 0;
    glGetIntegerv(GL_CURRENT_PROGRAM, &program);
    return glGetUniformLocation((GLuint)program, name);
}

void gl_set_int(const char *name, int value)
{
    glUniform1i(gl_uniform(name), value);
}

void gl_set_float(const char *name, double value)
{
    glUniform1f(gl_uniform(name), (float)value);
}

void gl_set_vec3(const char *name, fem_vec3 value)
{
    glUniform3f(gl_uniform(name), (float)value.x, (float)value.y, (float)value.z);
}

gl_vertices gl_vertices_make(const int *sizes)
{
    gl_vertices made;
    glGenVertexArrays(1, &made.array);
    glGenBuffers(1, &made.buffer);
    glBindVertexArray(made.array);
    glBindBuffer(GL_ARRAY_BUFFER, made.buffer);
    size_t stride = 0, offset = 0;
    for (GLuint i = 0; sizes[i]; i++)
        stride += (size_t)sizes[i] * sizeof(float);
    for (GLuint i = 0; sizes[i]; i++) {
        glEnableVertexAttribArray(i);
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes offsets as pointers. */
        glVertexAttribPointer(i, sizes[i], GL_FLOAT, GL_FALSE, (GLsizei)stride, (void *)offset);
        offset += (size_t)sizes[i] * sizeof(float);
    }
    return made;
}

void gl_vertices_fill(const gl_vertices *vertices, const void *rows, size_t bytes)
{
    glBindVertexArray(vertices->array);
    glBindBuffer(GL_ARRAY_BUFFER, vertices->buffer);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)bytes, rows, GL_STREAM_DRAW);
}

GLuint gl_texture_make(GLenum target)
{
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(target, texture);
    glTexParameteri(target, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(target, GL_TEXTURE_MAG_FILTER, GL_LINEAR);
    glTexParameteri(target, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(target, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    return texture;
}

fem_status gl_check(fem_error *err)
{
    GLenum code = glGetError();
    if (code == GL_NO_ERROR)
        return FEM_OK;
    return fem_fail(err, FEM_SYSTEM, "OpenGL cannot draw this (error 0x%x): try a smaller --size",
                    code);
}
