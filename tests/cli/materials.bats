# Render materials from a model to an export. tests/interop/materials.bats compares pictures.
load common

# expect GLB FILTER: the jq filter is true of it. `near` allows for single precision.
expect() {
    glb_json "$1" | jq -e "def near(\$x): (. - \$x | fabs) < 1e-3; $2" >/dev/null && return
    glb_json "$1" | jq -c '.materials, .textures, .samplers, .nodes, [.meshes[].primitives[].attributes]' >&2
    return 1
}

# view GLB N: the bytes of a buffer view.
view() {
    local start size
    read -r start size < <(glb_json "$1" | jq -r ".bufferViews[$2] | \"\(.byteOffset) \(.byteLength)\"")
    head -c $((28 + $(od -An -tu4 -j12 -N4 "$1") + start + size)) "$1" | tail -c "$size"
}

# attribute GLB NAME WIDTH [MATERIAL]: the rows of a vertex attribute of that material's primitives.
attribute() {
    local number
    for number in $(glb_json "$1" | jq --arg name "$2" --arg material "${4:-paint}" '. as $g | .meshes[].primitives[] |
        select($g.materials[.material].name == $material) | $g.accessors[.attributes[$name]].bufferView'); do
        view "$1" "$number" | od -An -v -tf4 -w$((4 * $3))
    done
}

# picture NAME PIXEL...: a row of pixels, each as RRGGBBAA, in NAME.png, by way of a TGA texture.
picture() {
    local pixel
    {
        printf '\0\0\2\0\0\0\0\0\0\0\0\0%b\0\1\0\40\50' "\\0$(printf %o $(($# - 1)))"
        for pixel in "${@:2}"; do printf %b "\\x${pixel:4:2}\\x${pixel:2:2}\\x${pixel:0:2}\\x${pixel:6:2}"; done
    } >"$1.tga"
    obj "map_Kd $1.tga" | mesh2rigid --fixed | femexport -o "$1.obj"
    mv "$1_texture0.png" "$1.png"
}

# pixels PNG: each as RRGGBBAA.
pixels() {
    ffmpeg -v error -i "$1" -f rawvideo -pix_fmt rgba - | od -An -v -tx1 -w4 | tr -d ' ' | xargs
}

# mapped MTL KEYWORD: the file of a map.
mapped() {
    awk -v keyword="$2" '$1 == keyword { print $NF; exit }' "$1"
}

# obj LINE...: a box whose material, paint, has those lines.
obj() {
    printf '%s\n' 'newmtl paint' "$@" >paint.mtl
    printf 'mtllib paint.mtl\nusemtl paint\n'
    meshgen box --size 1,1,1
}

# floats NUMBER...: each of -1, 0, 0.25, 0.75 or 1, in single precision.
floats() {
    local -A bytes=([-1]='\0\0\200\277' [0]='\0\0\0\0' [0.25]='\0\0\200\76' [0.75]='\0\0\100\77' [1]='\0\0\200\77')
    local number
    # shellcheck disable=SC2059
    for number in "$@"; do printf "${bytes[$number]}"; done
}

# gltf MATERIAL [FILTER]: a tetrahedron with every attribute, and the textures a.png and b.png. Its
# red is its x, its second UV set is (0.75, 0.25), and its first is its x and y.
gltf() {
    {
        floats 0 0 0 1 0 0 0 1 0 0 0 1
        floats 0 0 -1 1 0 0 0 1 0 0 0 1
        floats 0 0 1 0 0 1 0 0
        floats 0.75 0.25 0.75 0.25 0.75 0.25 0.75 0.25
        floats 0 0.25 0 1 0.25 0 0 0.25 0 0 0.25 0
        floats 1 0 0 -1 0 1 0 -1 1 0 0 -1 1 0 0 -1
        printf '\0\2\1\0\1\3\0\3\2\1\2\3'
    } >tet.bin
    jq -n '{asset: {version: "2.0"}, scenes: [{nodes: [0]}], nodes: [{mesh: 0}],
        buffers: [{uri: "tet.bin", byteLength: 284}], bufferViews: [{buffer: 0, byteLength: 284}],
        accessors: ([[0, 3], [48, 3], [96, 2], [128, 2], [160, 3], [208, 4]] |
            map({bufferView: 0, byteOffset: .[0], componentType: 5126, count: 4, type: "VEC\(.[1])"}) +
            [{bufferView: 0, byteOffset: 272, componentType: 5121, count: 12, type: "SCALAR"}]),
        meshes: [{primitives: [{indices: 6, material: 0,
            attributes: {POSITION: 0, NORMAL: 1, TEXCOORD_0: 2, TEXCOORD_1: 3, COLOR_0: 4, TANGENT: 5}}]}],
        images: [{uri: "a.png"}, {uri: "b.png"}], textures: [{source: 0}, {source: 1, sampler: 0}],
        samplers: [{magFilter: 9728, minFilter: 9986, wrapS: 33071, wrapT: 33648}],
        materials: [{name: "paint"} + ('"$1"')]} | '"${2:-.}" >tet.gltf
}

FULL='{alphaMode: "MASK", alphaCutoff: 0.25, doubleSided: true, emissiveFactor: [1, 0.5, 0],
    pbrMetallicRoughness: {baseColorFactor: [1, 1, 1, 1], metallicFactor: 0.5, roughnessFactor: 1,
        baseColorTexture: {index: 0}, metallicRoughnessTexture: {index: 1}},
    normalTexture: {index: 1, scale: 0.5}, occlusionTexture: {index: 0, texCoord: 1, strength: 0.25},
    emissiveTexture: {index: 0, extensions: {KHR_texture_transform: {offset: [0.5, 0.25], rotation: 0, scale: [2, 4]}}},
    extensions: {KHR_materials_emissive_strength: {emissiveStrength: 4}, KHR_materials_ior: {ior: 1.25},
        KHR_materials_sheen: {sheenRoughnessFactor: 0.5, sheenColorTexture: {index: 1, texCoord: 1}}}}'

# Materials with their textures spelt out, since an export numbers them anew.
# shellcheck disable=SC2016
RESOLVED='. as $g | .materials[0] | walk(if type == "object" and .index then
    .index |= ($g.textures[.] | [.source, (if .sampler then $g.samplers[.sampler] else null end)]) else . end)'

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
    picture a ff0000ff 00ff0000
    picture b 1040c0ff 2080ffff
}

expect_material_of_tet() {
    diff <(jq -S "$RESOLVED" tet.gltf) <(glb_json "$1" | jq -S "$RESOLVED")
    view "$1" "$(glb_json "$1" | jq '.images[0].bufferView')" | cmp - a.png
    view "$1" "$(glb_json "$1" | jq '.images[1].bufferView')" | cmp - b.png
}

@test "a glTF material comes out as it went in, with its samplers and extensions" {
    gltf "$FULL"
    mesh2tet --res 3 tet.gltf | femassemble --material glass | femstep --frames 1 | femexport -o out.glb
    expect_material_of_tet out.glb
    expect out.glb '(.images | length) == 2 and (.extensionsUsed | sort) == ["KHR_materials_emissive_strength",
        "KHR_materials_ior", "KHR_materials_sheen", "KHR_texture_transform"]'
}

@test "colours, tangents and UV sets are interpolated where a solid or a shell is cut" {
    gltf "$FULL"
    for body in 'mesh2tet --res 4' 'mesh2shell --thickness 0.02'; do
        $body tet.gltf | femassemble --young 1e8 | crackmark --plane 0.3,0,0,1,0,0 --at 0 | skinbind |
            femstep --frames 2 --gravity 0,0,0 | femexport --mode morph -o out.glb
        expect_material_of_tet out.glb
        paste <(attribute out.glb TEXCOORD_0 2) <(attribute out.glb TEXCOORD_1 2) <(attribute out.glb COLOR_0 4) \
            <(attribute out.glb TANGENT 4) <(attribute out.glb NORMAL 3) | awk '
            function off(x) { return x * x > 1e-8 }
            off($1 - $5) || off($3 - 0.75) || off($4 - 0.25) || off($6 - 0.25) || off($12 * $12 - 1) ||
                off($9 * $13 + $10 * $14 + $11 * $15) || off($9 ^ 2 + $10 ^ 2 + $11 ^ 2 - 1) { print; bad = 1 }
            END { exit bad || NR <= 4 }'
    done
}

@test "a mirrored node turns the bitangent, and --up z the tangent" {
    gltf '{}' '.nodes[0].scale = [1, 1, -1]'
    mesh2rigid --up z tet.gltf | femexport -o out.glb
    [ "$(attribute out.glb TANGENT 4 | awk '{ print $1 + 0, $2 + 0, $3 + 0, $4 }' | sort -u | xargs)" = '0 0 -1 1 1 0 0 1' ]
}

@test "OBJ has the UVs at which the colour is sampled, and GLB the sets and the transform" {
    gltf '{pbrMetallicRoughness: {baseColorTexture: {index: 0,
        extensions: {KHR_texture_transform: {texCoord: 1, offset: [0, 1], rotation: 1.5707963, scale: [1, 2]}}}}}'
    mesh2rigid tet.gltf >tet.fem
    femexport tet.fem -o out.obj
    awk '$1 == "vt" { n++; bad += ($2 - 0.5) ^ 2 + ($3 - 0.75) ^ 2 > 1e-10 } END { exit bad || !n }' out.obj
    femexport tet.fem -o out.glb
    expect out.glb '.materials[0].pbrMetallicRoughness.baseColorTexture |
        .texCoord == 1 and .extensions.KHR_texture_transform.scale == [1, 2]'
    [ "$(attribute out.glb TEXCOORD_0 2 | sort -u | xargs)" = '0 0 0 1 1 0' ]
    femexport tet.fem -o out.vat
    expect out_mesh.glb '.materials[0].pbrMetallicRoughness.baseColorTexture.texCoord == 2'
    [ "$(attribute out_mesh.glb TEXCOORD_2 2 | sort -u | xargs)" = '0.75 0.25' ]
}

@test "an opaque material ignores its alpha in every format" {
    gltf '{pbrMetallicRoughness: {baseColorFactor: [1, 0, 0, 0.25]}}'
    mesh2rigid tet.gltf >tet.fem
    for format in glb obj usda; do femexport tet.fem -o out.$format; done
    expect out.glb '.materials[0].alphaMode == null'
    grep -qx 'd 1' out.mtl
    grep -q 'inputs:opacity = 1$' out.usda
}

@test "specular-glossiness is kept, and converted for renderers without it" {
    needs_ffmpeg
    gltf '{extensions: {KHR_materials_pbrSpecularGlossiness: {diffuseFactor: [0, 0, 0, 1],
        specularFactor: [1, 0.75, 0.25], glossinessFactor: 0.75}}}'
    mesh2rigid tet.gltf | femexport -o gold.glb
    expect gold.glb '.materials[0] | .extensions.KHR_materials_pbrSpecularGlossiness.glossinessFactor == 0.75 and
        (.pbrMetallicRoughness | (.metallicFactor | near(1)) and .roughnessFactor == 0.25 and (.baseColorFactor[1] | near(0.75)))'
    picture diffuse 000000ff 800000ff
    picture specular ffffffff 38383840
    gltf '{extensions: {KHR_materials_pbrSpecularGlossiness: {diffuseTexture: {index: 0},
        specularGlossinessTexture: {index: 1}}}}' '.images = [{uri: "diffuse.png"}, {uri: "specular.png"}]'
    mesh2rigid tet.gltf | femexport -o out.obj
    [ "$(pixels "$(mapped out.mtl map_Kd)")" = 'ffffffff 800000ff' ]
    [ "$(pixels "$(mapped out.mtl map_Pm)")" = 'ffffffff 000000ff' ]
    [ "$(pixels "$(mapped out.mtl map_Pr)")" = '000000ff bfbfbfff' ]
}

@test "what a model loses on the way in is noted, and the rest is kept" {
    gltf '{normalTexture: {index: 1}, extensions: {MSFT_lod: {ids: [1]},
        KHR_materials_sheen: {sheenRoughnessFactor: 1, sheenColorTexture: {index: 0}}}}' \
        '.images[0].uri = "gone.png" | .textures[1] = {extensions: {EXT_texture_webp: {source: 1}}} |
        .extensionsRequired = ["EXT_texture_webp"] | .accessors[4].count = 2'
    mesh2rigid tet.gltf 2>err | femexport -o out.glb
    for word in MSFT_lod gone.png 'normalTexture.*no PNG or JPEG' COLOR_0; do grep -q "$word" err; done
    expect out.glb '.materials[0].extensions == {KHR_materials_sheen: {sheenRoughnessFactor: 1}} and .images == null'
    obj 'disp a.png' | mesh2rigid 2>&1 >/dev/null | grep 'disp texture'
}

@test "a volume's thickness follows its node and --scale" {
    gltf '{extensions: {KHR_materials_volume: {thicknessFactor: 1, attenuationDistance: 1}}}' '.nodes[0].scale = [2, 2, 2]'
    mesh2rigid --scale 3 tet.gltf | femexport -o out.glb
    expect out.glb '.materials[0].extensions.KHR_materials_volume | (.thicknessFactor | near(6)) and .attenuationDistance == 3'
}

@test "an MTL gets factors multiplied in and channels split, and a note of what it lacks" {
    needs_ffmpeg
    gltf "$FULL" '.materials[0].pbrMetallicRoughness.baseColorFactor = [0.2158605, 1, 1, 1]'
    mesh2rigid tet.gltf | femexport -o out.obj 2>err
    grep -q 'OBJ cannot hold.*KHR_materials_sheen.*occlusion maps' err
    grep -q '^map_Ke -o 0.5 -3.25 0 -s 2 4 1 ' out.mtl
    grep -q '^map_Bump -bm 0.5 ' out.mtl
    grep -q '^v [^ ]* [^ ]* [^ ]* 1.0000 0.5371 0.0000$' out.obj
    cmp "$(mapped out.mtl norm)" b.png
    [ "$(pixels "$(mapped out.mtl map_Kd)")" = '800000ff 00ff00ff' ]
    [ "$(pixels "$(mapped out.mtl map_d)")" = 'ffffffff 00000000' ]
    [ "$(pixels "$(mapped out.mtl map_Pr)")" = '404040ff 808080ff' ]
    [ "$(pixels "$(mapped out.mtl map_Pm)")" = '606060ff 808080ff' ]
}

@test "a USD has each map on its channel, with its wrapping and UV set" {
    gltf "$FULL"
    mesh2rigid tet.gltf | femexport -o out.usda 2>err
    grep -q 'USD cannot hold.*KHR_materials_sheen' err
    for line in 'metallic.connect.*outputs:b>' 'roughness.connect.*outputs:g>' 'opacity.connect.*outputs:a>' \
        'normal.connect.*outputs:rgb>' 'opacityThreshold = 0.25' 'ior = 1.25' 'emissiveColor = (4, 2, 0)' \
        'wrapT = "mirror"' 'varname = "st1"' 'translation = (0.5, -3.25)' 'bias = (0.75, 0.75, 0.75, 0)' \
        'primvars:st1 = ' 'primvars:displayColor = ' 'doubleSided = 1'; do
        grep -q "$line" out.usda
    done
    sed -n 's/.*file = @\(.*\)@/\1/p' out.usda | xargs ls
}

@test "the maps and terms of an MTL become glTF's" {
    needs_ffmpeg
    picture grey 404040ff c0c0c0ff
    picture holes 000000ff ffffffff
    picture flat 8080ffff
    obj 'Kd 0.5 0.5 0.5' 'map_Kd -s 2 4 -o 0.5 0.25 -clamp on b.png' 'map_d -s 2 4 -o 0.5 0.25 -clamp on holes.png' \
        'Ke 0 2 4' 'Ks 0.25 0.25 0.25' 'map_Pm grey.png' 'Pr 0.25' 'Tf 1 1 1' 'Ni 1.25' 'Pc 0.5' \
        'map_Bump -bm 2 flat.png' | mesh2rigid | femexport -o out.glb
    expect out.glb '.samplers[0].wrapS == 33071 and (.materials[0] | .alphaMode == "MASK" and
        .emissiveFactor == [0, 0.5, 1] and .normalTexture.scale == 2 and
        (.pbrMetallicRoughness | .baseColorFactor == [1, 1, 1, 1] and .metallicFactor == 1 and .roughnessFactor == 0.25 and
            .baseColorTexture.extensions.KHR_texture_transform == {offset: [0.5, -3.25], rotation: 0, scale: [2, 4]}) and
        (.extensions | .KHR_materials_emissive_strength.emissiveStrength == 4 and .KHR_materials_ior.ior == 1.25 and
            .KHR_materials_transmission.transmissionFactor == 1 and .KHR_materials_clearcoat.clearcoatFactor == 0.5 and
            .KHR_materials_specular.specularColorFactor == [0.5, 0.5, 0.5]))'
    for image in 0 1 2; do view out.glb "$(glb_json out.glb | jq ".images[$image].bufferView")" >$image.png; done
    cmp 2.png flat.png
    [ "$(pixels 0.png)" = '1040c000 2080ffff' ]
    [ "$(pixels 1.png)" = '00ff40ff 00ffc0ff' ]
}

@test "a height map becomes a normal map that leans downhill" {
    needs_ffmpeg
    picture ramp 000000ff 808080ff ffffffff 808080ff
    obj 'bump ramp.png' | mesh2rigid | femexport -o out.obj
    [ "$(pixels "$(mapped out.mtl norm)")" = '8080ffff 7d80ffff 8080ffff 8280ffff' ]
}

@test "the vertex colours of OBJ and PLY are sRGB, and take the place of the default grey" {
    meshgen box | sed '/^v /s/$/ 1 0.5 0/' >painted.obj
    printf '%s\n' ply 'format ascii 1.0' 'element vertex 3' 'property float '{x,y,z} 'property uchar '{red,green,blue} \
        'element face 1' 'property list uchar int vertex_indices' end_header {'0 0','1 0','0 1'}' 0 255 128 0' '3 0 1 2' >painted.ply
    mesh2rigid painted.obj | femexport -o again.ply
    for model in painted.obj painted.ply again.ply; do
        mesh2rigid --fixed $model | femexport -o out.glb
        expect out.glb '.materials[0].pbrMetallicRoughness.baseColorFactor == [1, 1, 1, 1]'
        within "$(attribute out.glb COLOR_0 4 default | awk 'END { print $2 }')" 0.215 0.002
    done
}

@test "a Collada material keeps its texture, wrapping, emission, opacity and sides" {
    cat >lamp.dae <<'END'
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<library_images><image id="i"><init_from>b.png</init_from></image></library_images>
<library_effects><effect id="e"><profile_COMMON><technique sid="t"><phong>
<emission><color>0.25 0 0 1</color></emission>
<diffuse><texture texture="i" texcoord="uv"><extra><technique profile="MAYA"><wrapU>0</wrapU><repeatV>2</repeatV></technique></extra></texture></diffuse>
<transparent opaque="A_ONE"><color>1 1 1 1</color></transparent><transparency><float>0.5</float></transparency>
</phong></technique><extra><technique profile="GOOGLEEARTH"><double_sided>1</double_sided></technique></extra></profile_COMMON></effect></library_effects>
<library_materials><material id="m" name="shade"><instance_effect url="#e"/></material></library_materials>
<library_geometries><geometry id="g"><mesh>
<source id="p"><float_array id="a" count="9">0 0 0 1 0 0 0 1 0</float_array><technique_common>
<accessor source="#a" count="3" stride="3"><param name="X"/><param name="Y"/><param name="Z"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="1" material="s"><input semantic="VERTEX" source="#v" offset="0"/><input semantic="TEXCOORD" source="#p" offset="0" set="0"/><p>0 1 2</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="w"><node id="bulb" name="bulb"><instance_geometry url="#g"><bind_material><technique_common>
<instance_material symbol="s" target="#m"/></technique_common></bind_material></instance_geometry></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#w"/></scene></COLLADA>
END
    mesh2rigid --fixed lamp.dae | femexport -o out.glb
    expect out.glb '.samplers == [{wrapS: 33071, wrapT: 10497}] and (.materials[0] | .name == "shade" and .doubleSided and
        .alphaMode == "BLEND" and .emissiveFactor == [0.25, 0, 0] and (.pbrMetallicRoughness |
        .baseColorFactor == [1, 1, 1, 0.5] and .baseColorTexture.extensions.KHR_texture_transform.scale == [1, 2]))'
}

@test "a body with no material takes its preset's look, and one with a material keeps it" {
    meshgen box | mesh2tet --res 2 >box.fem
    femassemble --material glass box.fem | tee glass.fem | femexport -o glass.glb
    expect glass.glb '.materials[0] | .name == "glass" and .doubleSided == null and .pbrMetallicRoughness.roughnessFactor < 0.1 and
        .extensions.KHR_materials_transmission.transmissionFactor == 1 and .extensions.KHR_materials_volume.thicknessFactor > 0'
    femassemble --material concrete glass.fem | femexport -o concrete.glb
    expect concrete.glb '.materials[0] | .name == "concrete" and .extensions == null and (.pbrMetallicRoughness |
        .roughnessFactor > 0.9 and (.baseColorFactor[:3] | max - min < 0.02 and max < 0.5))'
    obj 'Kd 0 0 1' | mesh2tet --res 2 | femassemble --material glass | femexport -o own.glb
    expect own.glb '.materials[0] | .extensions == null and .pbrMetallicRoughness.baseColorFactor == [0, 0, 1, 1]'
}

@test "every preset has a look" {
    meshgen box | mesh2shell --thickness 0.01 >sheet.fem
    names=$(awk '/^    \{"[a-z]*", \{/ { split($0, words, "\""); print words[2] }' "$ROOT/tools/femassemble/presets.c")
    holds "$(wc -w <<<"$names") >= 17"
    for name in $names; do
        femassemble --material "$name" sheet.fem | femexport --format obj | grep -x "usemtl $name"
    done
}

# broken OPTION...: a box in two pieces, bound by skinbind with those options.
broken() {
    femassemble --young 1e8 box.fem | crackmark --plane 0,0,0,1,0,0 --at 0 | skinbind "$@"
}

@test "--colour paints the model and its skin, in any order with a preset, and inner faces follow" {
    meshgen box | mesh2tet --res 4 >box.fem
    broken | femassemble --material glass | femplace --colour 1,0.5,0 | femstep --frames 2 | femexport -o out.glb
    expect out.glb '.materials | length == 2 and all(.extensions.KHR_materials_transmission and
        (.pbrMetallicRoughness.baseColorFactor | .[0] == 1 and (.[1] | near(0.214)) and .[2] == 0))'
    femplace --colour '#0000ff' box.fem | femassemble --material steel | femexport -o out.glb
    expect out.glb '.materials[0].pbrMetallicRoughness | .baseColorFactor == [0, 0, 1, 1] and .metallicFactor == 1'
    mesh2rigid --sphere 1 | femplace --colour 1,1,1,0.5 | femexport -o out.glb
    expect out.glb '.materials[0] | .alphaMode == "BLEND" and .pbrMetallicRoughness.baseColorFactor[3] == 0.5'
    for bad in 255,0,0 1,0 red; do refuses 2 'from 0 to 1' femplace --colour $bad box.fem; done
}

@test "--inner-material takes a preset, a material of the model, or a model file" {
    obj 'map_Kd a.png' | mesh2tet --res 4 >box.fem
    inner() { broken "$@" | femplace --colour 1,1,0 | femstep --frames 2 | femexport -o out.glb; }
    inner --inner-material steel --inner-colour 0,0,1
    expect out.glb '.materials[1] | .name == "inner" and (.pbrMetallicRoughness | .metallicFactor == 1 and .baseColorFactor == [0, 0, 1, 1])'
    inner --inner-material paint
    expect out.glb '(.images | length) == 1 and .materials[1].pbrMetallicRoughness.baseColorTexture.index == 0'
    gltf "$FULL"
    inner --inner-material tet.gltf
    expect out.glb '(.images | length) == 2 and (.materials[1] | .normalTexture.scale == 0.5 and .occlusionTexture.texCoord == null)'
    refuses 1 "such as 'paint'" skinbind --inner-material marble box.fem
}

@test "the names of a model's nodes survive in every mode and format" {
    gltf '{}' '.nodes = [{name: "left hand", mesh: 0}, {name: "right", mesh: 0, translation: [0.5, 0, 0]}] |
        .scenes[0].nodes = [0, 1]'
    mesh2tet --res 12 tet.gltf | femassemble --young 1e5 | tee tet.fem | femplace --pin near:0,0,0 |
        femstep --frames 3 >run.fem
    for mode in pieces bones morph; do
        femexport run.fem --mode $mode -o out.glb
        expect out.glb '[.nodes[] | select(.mesh) | .name] == ["left hand", "right"] and any(.nodes[]; .name == "tet")'
    done
    femexport tet.fem -o out.obj
    [ "$(awk '$1 == "g" { g = $3 } $1 == "v" { x[++n] = $2 } $1 == "f" && x[$2 + 0] > far[g] { far[g] = x[$2 + 0] }
        END { print far["left_hand"], far["right"] }' out.obj)" = '1 1.5' ]
    femexport tet.fem -o out.usda
    grep -A3 'GeomSubset "right"' out.usda | grep -F 'indices = [4,5,6,7]'
    crackmark --plane 1.1,0,0,1,0,0 --at 0 tet.fem | femstep --frames 2 | femexport --mode pieces -o out.glb
    expect out.glb '[.nodes[].extras.parts // empty] | sort == ["left hand, right", "right"]'
    { echo 'o a' && box_obj 0 0 0 1 1 1 && printf '%s\n' 'o b' 'f 1 2 3'; } | mesh2rigid --fixed | femexport -o out.glb
    expect out.glb '[.nodes[] | select(.mesh) | .name] | length == 2 and .[1] == "b"'
}

@test "a material shows from both sides unless its file says otherwise" {
    obj 'Kd 1 0 0' >painted.obj
    meshgen box >plain.obj
    for model in painted.obj plain.obj "$ROOT/tests/fuzz/mesh2tet/3mf/inch"; do
        mesh2rigid <"$model" | femexport -o out.glb
        expect out.glb '.materials[0].doubleSided'
    done
    gltf '{}'
    mesh2rigid tet.gltf | femexport -o out.glb
    expect out.glb '.materials[0].doubleSided == null'
}

# areas: each material of the stream's OBJ, with its area.
areas() {
    femexport --frame last --format obj | awk '$1 == "v" { n++; for (i = 0; i < 3; i++) p[n, i] = $(i + 2) }
        $1 == "usemtl" { name = $2 }
        $1 == "f" { for (i = 0; i < 3; i++) { a[i] = p[$3 + 0, i] - p[$2 + 0, i]; b[i] = p[$4 + 0, i] - p[$2 + 0, i] }
            s = 0; for (i = 0; i < 3; i++) s += (a[i] * b[(i + 1) % 3] - b[i] * a[(i + 1) % 3]) ^ 2
            area[name] += sqrt(s) / 2 }
        END { for (name in area) printf "%s %.2f\n", name, area[name] }' | sort | xargs
}

@test "a region's preset shows within its border, on a solid or a shell" {
    box_obj 0 0 0 1 1 1 | mesh2tet --res 8 >box.fem
    base=wood@box:-9,-9,-9,9,0.3,9
    femassemble --material $base --material jelly --material steel@sphere:0.5,1,0.5,0.3 box.fem >body.fem
    [ "$(areas <body.fem)" = 'jelly 3.52 steel 0.28 wood 2.20' ]
    within "$(femexport --format obj body.fem | mesh2rigid | info volume)" 1 1e-6
    [ "$(femassemble --material glass body.fem | areas)" = 'glass 6.00' ]
    [ "$(box_obj 0 0 0 1 1 1 | mesh2shell | femassemble --material wood@box:-9,-9,-9,9,0.6,9 | areas)" = 'default 2.60 wood 3.40' ]
    crackmark --plane 0.5,0,0,1,0,0 --at 0 box.fem | skinbind | femassemble --material concrete --material $base |
        femstep --frames 2 | areas | grep -E '^concrete 3\.[0-9]+ inner 2\.[0-9]+ wood 2\.'
    obj 'Kd 0 0 1' | mesh2tet --res 4 | femassemble --material $base | areas | grep -x 'paint 6.00'
}

@test "a PLY keeps its textures, each on its own faces" {
    obj 'map_Kd b.png' | mesh2rigid | femexport -o 'old wall.ply'
    mesh2rigid 'old wall.ply' | femexport -o out.glb
    view out.glb "$(glb_json out.glb | jq '.images[0].bufferView')" | cmp - b.png
    printf '%s\n' ply 'format ascii 1.0' 'comment TextureFile '{a,b}.png 'element vertex 4' \
        'property float '{x,y,z,s,t} 'element face 2' 'property list uchar int vertex_indices' \
        'property int texnumber' end_header {'0 0','2 0','2 2','0 1'}' 0 0 0' '3 0 1 2 1' '3 0 2 3 0' >two.ply
    [ "$(mesh2rigid --fixed two.ply | areas)" = 'texture0 1.00 texture1 2.00' ]
    sed s/texnumber/other/ two.ply | mesh2rigid --fixed 2>&1 >/dev/null | grep 'no texnumber'
    mkdir download && mv two.ply download && sed -i 's,File ,File ../,' download/two.ply
    mesh2rigid --fixed download/two.ply 2>&1 >/dev/null | grep 'a.png lies outside'
}

@test "the colours of faces in PLY, and of faces or vertices in OFF, are kept" {
    printf '%s\n' ply 'format ascii 1.0' 'element vertex 3' 'property float '{x,y,z} 'element face 1' \
        'property list uchar int vertex_indices' 'property uchar '{red,green,blue} end_header \
        {'0 0','1 0','0 1'}' 0' '3 0 1 2 255 128 0' >faces.ply
    printf '%s\n' OFF '3 1 0' {'0 0','1 0','0 1'}' 0' '3 0 1 2 1 0.502 0' >faces.off
    printf '%s\n' CNOFF '3 1 0' {'0 0','1 0','0 1'}' 0 0 0 1 255 128 0 255' '3 0 1 2' >vertices.off
    for model in faces.ply faces.off vertices.off; do
        mesh2rigid --fixed $model | femexport -o out.glb
        within "$(attribute out.glb COLOR_0 4 default | awk 'END { print $2 }')" 0.215 0.002
    done
}
