#include "render/shaders.h"

/* clang-format off */

static const char MESH_VERTEX[] = GLSL(
    layout(location = 0) in vec3 vertex_position;
    layout(location = 1) in vec3 vertex_normal;
    layout(location = 2) in vec3 vertex_paint;
    layout(location = 3) in vec4 vertex_tangent;
    layout(location = 4) in vec4 vertex_colour;
    layout(location = 5) in vec4 vertex_uvs[2];
    uniform mat4 to_clip;
    uniform vec4 section;
    invariant gl_Position;
    centroid out vec3 position, normal; /* on the triangle even at its edge, for the shadows */
    out vec3 on_plane, paint;
    out vec4 tangent, tint, uvs[2];
    void main() {
        position = on_plane = vertex_position;
        normal = vertex_normal;
        paint = vertex_paint;
        tangent = vertex_tangent;
        tint = vertex_colour;
        uvs = vertex_uvs;
        gl_Position = to_clip * vec4(position, 1);
        gl_ClipDistance[0] = dot(section, vec4(position, 1));
    }
);

/* One triangle that covers the picture, as far away as can be. */
static const char SCREEN_VERTEX[] = GLSL(
    out vec2 screen;
    void main() {
        screen = vec2(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1);
        gl_Position = vec4(screen, 1, 1);
    }
);

/* Shadow taps are spread over the surface's own tangent plane, so a slope does not shade itself.
 * The key light's penumbra grows with the distance to what blocks it (Fernando, Percentage-closer
 * soft shadows, 2005). The sky is four directions a pass, each with a small map of its own. */
static const char SHADOWS[] = GLSL(
    uniform sampler2D key_depths;
    uniform sampler2DShadow key_map;
    uniform sampler2DArrayShadow sky_maps;
    uniform mat4 to_key, to_sky[4];
    uniform vec3 key, sky[4], eye, target;
    uniform float reach, key_texel, sky_texel, depth_range, pass;

    vec2 spiral(int i, int count) {
        float angle = 2.39996 * float(i);
        return sqrt((float(i) + 0.5) / float(count)) * vec2(cos(angle), sin(angle));
    }
    /* Turned differently in each pixel and pass. */
    mat2x3 tangents(vec3 n) {
        float noise = fract(52.98 * fract(dot(gl_FragCoord.xy, vec2(0.06711, 0.005837))));
        float angle = 6.28319 * (noise + 0.618034 * pass);
        vec3 u = normalize(cross(n, abs(n.x) < 0.6 ? vec3(1, 0, 0) : vec3(0, 0, 1)));
        u = cos(angle) * u + sin(angle) * cross(n, u);
        return mat2x3(u, cross(n, u));
    }
    float on_map(vec3 at) {
        vec2 edge = abs(at.xy - 0.5);
        return (1.0 - smoothstep(0.42, 0.49, max(edge.x, edge.y))) * step(at.z, 1.0);
    }
    float key_light(vec3 p, vec3 n) {
        vec3 at = (to_key * vec4(p + 2.0 * key_texel * n, 1)).xyz;
        mat2x3 plane = mat3(to_key) * tangents(n);
        float widest = 0.16 * reach, gap = 0.0, blockers = 0.0;
        for (int i = 0; i < 7; i++) {
            vec3 tap = at + plane * (i == 6 ? vec2(0) : widest * spiral(i, 6));
            float above = tap.z - textureLod(key_depths, tap.xy, 0.0).r;
            gap += max(above, 0.0);
            blockers += step(1e-6, above);
        }
        float radius = clamp(0.13 * depth_range * gap / max(blockers, 1.0), 1.5 * key_texel, widest);
        float lit = 0.0;
        for (int i = 0; i < 8; i++)
            lit += texture(key_map, at + plane * (radius * spiral(i, 8)));
        return mix(1.0, lit / 8.0, on_map(at));
    }
    float sky_light(vec3 p, vec3 n, float blur) {
        mat2x3 plane = tangents(n) * blur * reach;
        vec3 a = plane * spiral(0, 2), b = plane * spiral(1, 2);
        float lit = 0.05, total = 0.05;
        p += 1.5 * sky_texel * n;
        for (int i = 0; i < 4; i++) {
            vec3 s = (to_sky[i] * vec4(p + a, 1)).xyz, t = (to_sky[i] * vec4(p + b, 1)).xyz;
            float open = texture(sky_maps, vec4(s.xy, i, s.z)) + texture(sky_maps, vec4(t.xy, i, t.z));
            float weight = max(dot(n, sky[i]), 0.0);
            lit += weight * mix(1.0, open / 2.0, on_map(s));
            total += weight;
        }
        return lit / total;
    }
);

/* A material at one fragment. The maps are numbered as in fem_texture_slot, and the UV set of a
 * missing one is -1. The finish is metallic, roughness and transmission. */
static const char MATERIAL[] = GLSL(
    in vec4 tint, uvs[2];
    uniform sampler2D maps[6];
    uniform int uv_sets[6], alpha_mode, stage;
    uniform mat3x2 uv_matrices[6];
    uniform bool coloured;
    uniform vec4 base;
    uniform vec3 finish;
    uniform float alpha_cutoff;
    const int OPAQUE = 0, NEAREST = 1, DEEPER = 2, SHADOW = 3;

    vec2 uv_of(int slot) {
        vec4 pair = uv_sets[slot] < 2 ? uvs[0] : uvs[1];
        return uv_matrices[slot] * vec3((uv_sets[slot] & 1) == 0 ? pair.xy : pair.zw, 1);
    }
    vec4 texel(sampler2D map, int slot) {
        if (!mapped || uv_sets[slot] < 0)
            return vec4(1);
        vec2 uv = uv_of(slot);
        return texture(map, vec2(uv.x, 1.0 - uv.y));
    }
    struct Surface { vec3 colour; float alpha, metallic, roughness, transmission; };
    Surface surface_here() {
        vec4 colour = base * texel(maps[0], 0) * (mapped && coloured ? max(tint, 0.0) : vec4(1));
        float alpha = alpha_mode == 0 ? 1.0 : alpha_mode == 1 ? step(alpha_cutoff, colour.a) : colour.a;
        vec3 own = clamp(finish * vec3(texel(maps[1], 1).bg, texel(maps[5], 5).r), 0.0, 1.0);
        return Surface(colour.rgb, min(alpha, 1.0), own.x, own.y, own.z * (1.0 - own.x));
    }
    /* The limit is LEAST_TRANSPARENCY. */
    bool is_in_stage(Surface s) {
        bool opaque = s.alpha * (1.0 - s.transmission) > 0.99;
        return stage == OPAQUE ? opaque : !opaque && s.alpha > 0.004;
    }
);

/* Clear glass still throws a faint shadow, as it bends light aside. */
static const char CUTOUT_FRAGMENT[] = GLSL(
    void main() {
        Surface s = surface_here();
        float stopped = s.alpha * (1.0 - 0.6 * s.transmission * dot(s.colour, vec3(1.0 / 3.0)));
        ivec2 cell = ivec2(gl_FragCoord.xy);
        int mixed = cell.x ^ cell.y;
        int rank = 8 * (mixed & 1) + 4 * (cell.y & 1) + (mixed & 2) + (cell.y & 2) / 2; /* Bayer's */
        if (stage == SHADOW ? float(rank) + 0.5 >= 16.0 * stopped : !is_in_stage(s))
            discard;
    }
);

/* A warm key, a cool sky, light off the ground and a rim from behind. Highlights are GGX with
 * Schlick's Fresnel term. */
static const char BODY_FRAGMENT[] = GLSL(
    centroid in vec3 position, normal;
    in vec3 on_plane, paint;
    in vec4 tangent;
    uniform int paint_kind;
    uniform bool unlit;
    uniform vec2 range, map_strengths; /* of the normal map and the occlusion map */
    uniform vec2 optics;               /* the index of refraction, and the thickness */
    uniform vec3 ramp[7], rim, fill, ground_colour, emissive;
    uniform float ground;

    vec3 painted(vec3 own) {
        if (paint_kind == 0)
            return own;
        if (paint_kind == 2)
            return paint;
        float along = 6.0 * clamp((paint.x - range.x) / (range.y - range.x), 0.0, 1.0);
        int stop = min(int(along), 5);
        return paint.y > 0.5 ? vec3(0.5) : mix(ramp[stop], ramp[stop + 1], along - float(stop));
    }
    vec3 unit(vec3 v) {
        return v * inversesqrt(max(dot(v, v), 1e-36));
    }
    /* Without the model's tangents, the frame is that in which u and v grow. */
    vec3 bumped(vec3 n) {
        if (!mapped || uv_sets[2] < 0)
            return n;
        vec2 uv = uv_of(2), along_x = dFdx(uv), along_y = dFdy(uv);
        float turn = sign(along_x.x * along_y.y - along_x.y * along_y.x);
        vec3 u = turn * (along_y.y * dFdx(on_plane) - along_x.y * dFdy(on_plane));
        vec3 v = turn * (along_x.x * dFdy(on_plane) - along_y.x * dFdx(on_plane));
        bool given = dot(tangent.xyz, tangent.xyz) > 1e-6;
        u = given ? tangent.xyz : u;
        u = unit(u - dot(u, n) * n);
        v = cross(n, u) * ((given ? tangent.w : dot(cross(n, u), v)) < 0.0 ? -1.0 : 1.0);
        vec3 bump = 2.0 * texel(maps[2], 2).xyz - 1.0;
        return unit(map_strengths.x * (bump.x * u + bump.y * v) + max(bump.z, 0.01) * n);
    }
    vec3 shade(vec3 l, vec3 n, vec3 v, vec3 diffuse, vec3 mirror, float roughness) {
        vec3 h = normalize(l + v);
        float a = roughness * roughness + 0.04, nl = max(dot(n, l), 0.0), nh = dot(n, h);
        float nv = max(dot(n, v), 0.02), d = nh * nh * (a * a - 1.0) + 1.0;
        float seen = 0.5 / mix(2.0 * nl * nv, nl + nv, min(a, 1.0));
        vec3 fresnel = mix(mirror, vec3(1), pow(1.0 - clamp(dot(h, v), 0.0, 1.0), 5.0));
        return nl * (diffuse + fresnel * min(a * a / (d * d) * seen, 60.0 * nv));
    }
    /* The light that leaves the surface. Also gives the normal, and the share that is mirrored. */
    vec3 lit(Surface s, vec3 v, out vec3 n, out vec3 mirrored) {
        vec3 facet = normalize(cross(dFdx(on_plane), dFdy(on_plane)) / reach);
        vec3 smooth_normal = dot(normal, normal) > 1e-8 ? normalize(normal) : facet;
        float side = dot(smooth_normal, facet) < 0.0 ? -1.0 : 1.0;
        n = side * bumped(smooth_normal);
        smooth_normal *= side;
        vec3 colour = painted(s.colour), diffuse = colour * (1.0 - s.metallic - s.transmission);
        float contrast = (optics.x - 1.0) / (optics.x + 1.0);
        vec3 mirror = mix(vec3(contrast * contrast), colour, s.metallic);

        float open = sky_light(position, smooth_normal, 0.02);
        float clear = mix(0.4, 1.0, smoothstep(0.0, 0.6 * reach, position.y - ground));
        float exposed = mix(1.0, texel(maps[3], 3).r, map_strengths.y);
        vec3 above = vec3(0.34, 0.38, 0.45) * mix(0.12, 1.0, open) * exposed;
        vec3 below = (0.08 + 0.32 * ground_colour) * clear * mix(0.35, 1.0, open) * exposed;
        vec3 light = diffuse * mix(below, above, 0.5 + 0.5 * n.y);

        vec3 r = reflect(-v, n);
        float blur = 0.08 + s.roughness, grazing = pow(1.0 - clamp(dot(n, v), 0.0, 1.0), 5.0);
        mirrored = mix(mirror, max(mirror, vec3(0.8 - 0.7 * s.roughness)), grazing);
        /* Glass mirrors more than one face would: light is reflected inside it, in full at a
         * slant. This gives it the dark rim by which it is seen. */
        float slant = 1.0 - clamp(dot(n, v), 0.0, 1.0);
        mirrored = mix(mirrored, vec3(1), s.transmission * contrast * (0.2 + 2.2 * slant * slant));
        mirrored = min(mirrored, 1.0);
        light += mirrored * mix(below, 1.7 * above, smoothstep(-blur, blur, r.y));

        light += vec3(0.86, 0.80, 0.70) * key_light(position, smooth_normal) *
                 shade(key, n, v, diffuse, mirror, s.roughness);
        light += mix(0.3, 1.0, open) * exposed *
                 (vec3(0.07, 0.08, 0.10) * shade(fill, n, v, diffuse, mirror, s.roughness) +
                  vec3(0.26, 0.28, 0.32) * open * shade(rim, n, v, diffuse, mirror, s.roughness));
        light += emissive * texel(maps[4], 4).rgb;
        return unlit ? colour : light;
    }
);

static const char OPAQUE_MAIN[] = GLSL(
    out vec4 pixel;
    void main() {
        Surface s = surface_here();
        vec3 n, mirrored;
        pixel = vec4(lit(s, normalize(eye - position), n, mirrored), 1);
        if (mapped && !is_in_stage(s))
            discard;
    }
);

/* Refraction is in screen space: the ray is bent once, and followed for the body's thickness. A
 * solid has two faces to tint it, and a sheet one. */
static const char TRANSPARENT_MAIN[] = GLSL(
    layout(location = 0, index = 0) out vec4 added;
    layout(location = 0, index = 1) out vec4 passed;
    uniform sampler2D behind, opaque_depths;
    uniform mat4 to_clip;

    vec3 refracted(vec3 v, vec3 n, float roughness) {
        vec2 size = vec2(textureSize(behind, 0));
        vec4 end = to_clip * vec4(on_plane + optics.y * refract(-v, n, 1.0 / optics.x), 1);
        vec2 at = 0.5 + 0.5 * end.xy / end.w;
        if (textureLod(opaque_depths, at, 0.0).r < gl_FragCoord.z)
            at = gl_FragCoord.xy / size;
        float blur = 0.25 * size.y * roughness * roughness * min(2.0 * (optics.x - 1.0), 1.0);
        return textureLod(behind, at, log2(max(blur, 1.0))).rgb;
    }
    void main() {
        Surface s = surface_here();
        vec3 v = normalize(eye - position), n, mirrored;
        vec3 light = lit(s, v, n, mirrored);
        vec3 through = s.transmission * (1.0 - mirrored) * (optics.y > 0.0 ? sqrt(s.colour) : s.colour);
        if (stage == NEAREST) {
            light += through * refracted(v, n, s.roughness);
            through = vec3(0);
        }
        added = vec4(s.alpha * light, 0);
        passed = vec4(mix(vec3(1), through, s.alpha), 1);
        float opaque_depth = texelFetch(opaque_depths, ivec2(gl_FragCoord.xy), 0).r;
        if (!is_in_stage(s) || (stage == DEEPER && gl_FragCoord.z > opaque_depth))
            discard;
    }
);

/* The backdrop, brightest near the camera's target. A real floor has grid lines. */
static const char GROUND_FRAGMENT[] = GLSL(
    in vec2 screen;
    out vec4 pixel;
    uniform vec3 right, up, back, ground_colour, backdrop;
    uniform vec4 ruling; /* the offset in x and z, the spacing, and the strength */
    uniform float ground;

    float rules(vec2 at) {
        vec2 width = fwidth(at), near = abs(fract(at + 0.5) - 0.5) / max(width, 1e-6);
        float crowded = smoothstep(0.04, 0.22, max(width.x, width.y));
        return (1.0 - min(min(near.x, near.y), 1.0)) * (1.0 - crowded);
    }
    void main() {
        vec3 ray = right * screen.x + up * screen.y - back;
        float t = (ground - eye.y) / min(ray.y, -1e-4);
        float met = step(ground, eye.y) * smoothstep(0.0, 0.08, -ray.y);
        vec3 p = eye + t * ray, n = vec3(0, 1, 0);
        float away = length(p.xz - target.xz) / reach;
        vec3 shade = vec3(1);
        if (shadowed)
            shade = vec3(0.57, 0.59, 0.63) * mix(0.1, 1.0, sky_light(p, n, 0.09)) +
                    vec3(0.43, 0.41, 0.37) * key_light(p, n);
        vec2 cell = (p.xz + ruling.xy) / ruling.z;
        float ruled = ruling.w * max(0.5 * rules(cell), rules(cell / 5.0)) * exp(-0.12 * away * away);
        vec3 colour = mix(backdrop, ground_colour, met / (1.0 + 0.06 * away * away));
        colour *= mix(vec3(1), shade * (1.0 + ruled), met);
        pixel = vec4(colour * (1.0 - 0.05 * dot(screen, screen)), 1);
    }
);

static const char STROKE_VERTEX[] = GLSL(
    layout(location = 0) in vec3 from;
    layout(location = 1) in vec3 to;
    layout(location = 2) in vec4 colour;
    layout(location = 3) in float width;
    out Stroke { vec3 from, to; vec4 colour; float width; } stroke;
    void main() {
        stroke.from = from;
        stroke.to = to;
        stroke.colour = colour;
        stroke.width = width;
    }
);

/* Lines are biased toward the eye, so that those on a surface pass the depth test. */
static const char STROKE_GEOMETRY[] = GLSL(
    layout(points) in;
    layout(triangle_strip, max_vertices = 4) out;
    in Stroke { vec3 from, to; vec4 colour; float width; } stroke[];
    noperspective out vec2 at;
    flat out vec2 shape;
    flat out vec4 colour;
    uniform mat4 to_clip;
    uniform vec3 eye;
    uniform vec2 half_size;
    uniform float near, pixel_scale;
    void main() {
        vec4 a = to_clip * vec4(mix(stroke[0].from, eye, 0.003), 1);
        vec4 b = to_clip * vec4(mix(stroke[0].to, eye, 0.003), 1);
        if (max(a.w, b.w) <= near)
            return;
        if (a.w < near) a = mix(a, b, (near - a.w) / (b.w - a.w));
        if (b.w < near) b = mix(b, a, (near - b.w) / (a.w - b.w));
        vec2 along = (b.xy / b.w - a.xy / a.w) * half_size;
        float span = length(along), radius = 0.5 * stroke[0].width * pixel_scale, pad = radius + 1.0;
        along = span > 1e-3 ? along / span : vec2(1, 0);
        for (int i = 0; i < 4; i++) {
            vec4 end = i < 2 ? a : b;
            vec2 corner = pad * vec2(i < 2 ? -1 : 1, i % 2 == 0 ? -1 : 1);
            vec2 shift = corner.x * along + corner.y * vec2(-along.y, along.x);
            gl_Position = vec4(end.xyz / end.w + vec3(shift / half_size, 0), 1);
            at = corner + vec2(i < 2 ? 0.0 : span, 0);
            shape = vec2(span, radius);
            colour = stroke[0].colour;
            EmitVertex();
        }
    }
);

static const char STROKE_FRAGMENT[] = GLSL(
    noperspective in vec2 at;
    flat in vec2 shape;
    flat in vec4 colour;
    out vec4 pixel;
    void main() {
        float off = length(at - vec2(clamp(at.x, 0.0, shape.x), 0));
        pixel = vec4(colour.rgb, colour.a * clamp(shape.y + 0.5 - off, 0.0, 1.0));
    }
);

static const char COPY_FRAGMENT[] = GLSL(
    uniform sampler2D image;
    out vec4 pixel;
    void main() {
        vec4 light = texelFetch(image, ivec2(gl_FragCoord.xy), 0);
        pixel = any(isnan(light)) ? vec4(0) : clamp(light, 0.0, 4.0);
    }
);

/* Colours are left alone up to a knee, so that they match a legend or a texture; brighter ones
 * roll off toward white. A little dither hides the bands in the backdrop. */
static const char TONE_MAP_FRAGMENT[] = GLSL(
    uniform sampler2D image;
    uniform float dither;
    in vec2 screen;
    out vec4 pixel;
    void main() {
        vec3 light = textureLod(image, 0.5 + 0.5 * screen, 0.0).rgb;
        float knee = 0.75, peak = max(light.r, max(light.g, light.b));
        if (peak > knee) {
            float rolled = 1.0 - (1.0 - knee) * exp((knee - peak) / (1.0 - knee));
            light = mix(light * rolled / peak, vec3(rolled), 1.0 - exp(0.45 * (rolled - peak)));
        }
        vec3 coded = mix(12.92 * light, 1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055,
                         step(0.0031308, light));
        ivec2 cell = ivec2(gl_FragCoord.xy) & 1;
        pixel = vec4(coded + dither * (float(2 * (cell.x ^ cell.y) + cell.y) - 1.5) / 1020.0, 1);
    }
);

/* clang-format on */

static const char PLAIN[] = "const bool mapped = false;", MAPPED[] = "const bool mapped = true;";

const gl_source SHADER_BODY[SHADING_VARIANTS] = {
    {MESH_VERTEX, NULL, {PLAIN, SHADOWS, MATERIAL, BODY_FRAGMENT, OPAQUE_MAIN}},
    {MESH_VERTEX, NULL, {MAPPED, SHADOWS, MATERIAL, BODY_FRAGMENT, OPAQUE_MAIN}},
    {MESH_VERTEX, NULL, {PLAIN, SHADOWS, MATERIAL, BODY_FRAGMENT, TRANSPARENT_MAIN}},
    {MESH_VERTEX, NULL, {MAPPED, SHADOWS, MATERIAL, BODY_FRAGMENT, TRANSPARENT_MAIN}}};
const gl_source SHADER_DEPTH = {MESH_VERTEX, NULL, {"void main() {}"}};
const gl_source SHADER_CUTOUT = {MESH_VERTEX, NULL, {MAPPED, MATERIAL, CUTOUT_FRAGMENT}};
const gl_source SHADER_BACKDROP = {
    SCREEN_VERTEX, NULL, {"const bool shadowed = false;", SHADOWS, GROUND_FRAGMENT}};
const gl_source SHADER_GROUND = {
    SCREEN_VERTEX, NULL, {"const bool shadowed = true;", SHADOWS, GROUND_FRAGMENT}};
const gl_source SHADER_STROKE = {STROKE_VERTEX, STROKE_GEOMETRY, {STROKE_FRAGMENT}};
const gl_source SHADER_COPY = {SCREEN_VERTEX, NULL, {COPY_FRAGMENT}};
const gl_source SHADER_TONE_MAP = {SCREEN_VERTEX, NULL, {TONE_MAP_FRAGMENT}};
