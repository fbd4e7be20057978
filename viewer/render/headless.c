#include "render/headless.h"

#include <dlfcn.h>
#include <epoxy/egl.h>

static fem_status no_opengl(const char *cause, fem_error *err)
{
    return fem_fail(err, FEM_SYSTEM,
                    "no OpenGL 3.3 here (%s): install Mesa (on Debian: libegl1 libgl1 "
                    "libgl1-mesa-dri)",
                    cause);
}

fem_status headless_start(headless *egl, fem_error *err)
{
    /* libepoxy aborts on whatever it cannot find, so each thing is looked for first. */
    if (!epoxy_has_egl())
        return no_opengl("no EGL library", err);
    if (!dlopen("libGL.so.1", RTLD_LAZY) && !dlopen("libOpenGL.so.0", RTLD_LAZY))
        return no_opengl("no GL library", err);
    if (!epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_EXT_platform_base") ||
        !epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_MESA_platform_surfaceless"))
        return no_opengl("no driver that draws without a display", err);

    EGLDisplay display = eglGetPlatformDisplayEXT(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    if (display == EGL_NO_DISPLAY || !eglInitialize(display, NULL, NULL))
        return no_opengl("the driver does not start", err);
    egl->display = display;
    const EGLint wanted[] = {EGL_CONTEXT_MAJOR_VERSION,
                             3,
                             EGL_CONTEXT_MINOR_VERSION,
                             3,
                             EGL_CONTEXT_OPENGL_PROFILE_MASK,
                             EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                             EGL_NONE};
    if (eglBindAPI(EGL_OPENGL_API))
        egl->context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, wanted);
    if (!egl->context || !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, egl->context))
        return no_opengl("the driver is too old", err);
    return FEM_OK;
}

void headless_stop(headless *egl)
{
    if (egl->context) {
        eglMakeCurrent(egl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        eglDestroyContext(egl->display, egl->context);
    }
    /* The display is left open: unloading Mesa only turns its static memory into leaks. */
    *egl = (headless){0};
}
