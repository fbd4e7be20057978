# The materials that femview draws, on a square card that faces the camera.
load common
load picture

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    # Each has a left and a right pixel: red and clear blue; black and white; normals up and down.
    base64 -d >0.png <<<'iVBORw0KGgoAAAANSUhEUgAAAAIAAAABCAYAAAD0In+KAAAADUlEQVR42mP4z8AARgAO+gL+KkBeuQAAAABJRU5ErkJggg=='
    base64 -d >1.png <<<'iVBORw0KGgoAAAANSUhEUgAAAAIAAAABCAYAAAD0In+KAAAADklEQVR42mNgYGD4DwIADvoE/FjYU/0AAAAASUVORK5CYII='
    base64 -d >2.png <<<'iVBORw0KGgoAAAANSUhEUgAAAAIAAAABCAYAAAD0In+KAAAAEUlEQVR42mNouHXrf4Pqrf8AGTgFsu1u/9kAAAAASUVORK5CYII='
    # The card's floats are all 0, 1 or -1.
    floats() {
        for number in "$@"; do
            case $number in
            0) printf '\0\0\0\0' ;;
            1) printf '\0\0\200\77' ;;
            -1) printf '\0\0\200\277' ;;
            esac
        done
    }
    {
        floats -1 -1 0 1 -1 0 1 1 0 -1 1 0     # positions
        floats 0 0 1 0 0 1 0 0 1 0 0 1         # normals
        floats 0 1 1 1 1 0 0 0 1 1 0 1 0 0 1 0 # UVs, and a mirrored set
        floats 1 0 0 0 0 1 0 0 1 1 0 0         # colours, from red to blue
        floats 1 0 0 -1 1 0 0 -1 1 0 0 -1 1 0 0 -1 # tangents, whose bitangent points down
        printf '\0\1\2\0\2\3'
    } >card.bin
    unset DISPLAY WAYLAND_DISPLAY
}

# card MATERIAL [ATTRIBUTES]: members of the two JSON objects. Textures 0 to 2 are those images and
# repeat, and 3 is image 0 and clamps.
card() {
    cp "$BATS_FILE_TMPDIR"/{?.png,card.bin} .
    accessor() {
        printf '{"bufferView":0,"byteOffset":%s,"componentType":5126,"count":4,"type":"%s"%s},' "$@"
    }
    cat >card.gltf <<END
{"asset":{"version":"2.0"},"scene":0,"scenes":[{"nodes":[0]}],"nodes":[{"mesh":0}],
"meshes":[{"primitives":[{"indices":6,"material":0,
  "attributes":{"POSITION":0,"NORMAL":1,"TEXCOORD_0":2,"TEXCOORD_1":3${2:+,$2}}}]}],
"materials":[{"name":"card",$1}],
"samplers":[{"magFilter":9728},{"magFilter":9728,"wrapS":33071}],
"images":[{"uri":"0.png"},{"uri":"1.png"},{"uri":"2.png"}],
"textures":[{"source":0,"sampler":0},{"source":1,"sampler":0},{"source":2,"sampler":0},
  {"source":0,"sampler":1}],
"buffers":[{"uri":"card.bin","byteLength":278}],"bufferViews":[{"buffer":0,"byteLength":278}],
"accessors":[$(accessor 0 VEC3 ',"min":[-1,-1,0],"max":[1,1,0]')$(accessor 48 VEC3 '')
  $(accessor 96 VEC2 '')$(accessor 128 VEC2 '')$(accessor 160 VEC3 '')$(accessor 208 VEC4 '')
  {"bufferView":0,"byteOffset":272,"componentType":5121,"count":6,"type":"SCALAR"}]}
END
    mesh2rigid --fixed card.gltf
}

# pbr MEMBERS: those of a material that is not metallic.
pbr() {
    echo "\"pbrMetallicRoughness\":{\"metallicFactor\":0${1:+,$1}}"
}

# halves LEFT RIGHT [OPTION...]: draws stdin. The middle of each half meets its condition.
halves() {
    draw a.y4m --camera front "${@:3}"
    [ "$(count a.y4m "x == 36 && y == 32 && $1")$(count a.y4m "x == 58 && y == 32 && $2")" = 11 ] ||
        { pixels a.y4m | grep -E '^(36|58) 32 ' && return 1; }
}

RED='red > 40'
BLUE='blue > 40'
EMPTY="!($COLOURED) && luma > 150"
PAINT='"baseColorTexture":{"index":0}'

@test "colour comes from vertices, or from a texture by its UV set, transform and sampler" {
    card "$(pbr)" '"COLOR_0":4' | halves 'red > blue' 'blue > red + 20'
    card "$(pbr "$PAINT")" | halves "$RED" "$BLUE"
    [ "$(count a.y4m 'red > 15 && blue > 15')" = 0 ] # nearest filtering mixes nothing
    card "$(pbr '"baseColorTexture":{"index":0,"texCoord":1}')" | halves "$BLUE" "$RED"
    shifted='"extensions":{"KHR_texture_transform":{"offset":[0.5,0]}}'
    card "$(pbr "\"baseColorTexture\":{\"index\":0,$shifted}")" | halves "$BLUE" "$RED"
    card "$(pbr "\"baseColorTexture\":{\"index\":3,$shifted}")" | halves "$BLUE" "$BLUE"
}

@test "a normal map tilts the shading, in the frame of the model's tangents if it has any" {
    grey=$(pbr '"baseColorFactor":[0.5,0.5,0.5,1]')
    card "$grey"',"normalTexture":{"index":2}' | halves 'luma > 150' 'luma < 135'
    card "$grey"',"normalTexture":{"index":2}' '"TANGENT":5' | halves 'luma < 135' 'luma > 150'
    card "$grey"',"normalTexture":{"index":2}' '"TANGENT":5' | femplace --rotate 0,0,1,180 |
        halves 'luma < 135' 'luma > 150' # the halves change places, and up becomes down
    card "$grey"',"normalTexture":{"index":2,"scale":0}' | draw flat.y4m
    card "$grey" | draw plain.y4m
    holds "$(difference flat.y4m plain.y4m) < 0.1"
}

@test "metal, occlusion and emission follow their maps, and an unlit colour is exact" {
    card '"pbrMetallicRoughness":{"roughnessFactor":0,"metallicRoughnessTexture":{"index":1}}' |
        halves 'luma > 190' 'luma < 170' --camera 0,20 # the metal mirrors the ground
    card "$(pbr)"',"occlusionTexture":{"index":1}' | halves 'luma < 160' 'luma > 195'
    card "$(pbr '"baseColorFactor":[0,0,0,1]')"',"emissiveFactor":[1,0,0],"emissiveTexture":{"index":1}' |
        halves 'luma < 70 && red < 5' "$RED"
    card "$(pbr '"baseColorFactor":[0.216,0.216,0.216,1]')"',"extensions":{"KHR_materials_unlit":{}}' |
        halves 'luma == 126' 'luma == 126'
}

@test "a mask cuts holes in a card and in its shadow, and only a double-sided one has a back" {
    masked="$(pbr "$PAINT")"',"alphaMode":"MASK"'
    card "$masked" | halves "$RED" "$EMPTY"
    card "$masked" | halves "$EMPTY" "$EMPTY" --camera back
    card "$masked"',"doubleSided":true' | halves "$EMPTY" "$RED" --camera back
    card "$masked" | draw half.y4m --camera top --zoom 0.6
    card "$(pbr "$PAINT")" | draw whole.y4m --camera top --zoom 0.6
    within "$(count half.y4m 'luma < 175') / $(count whole.y4m 'luma < 175')" 0.5 0.2
}

@test "every layer of blended cards and of glass shows, in any order, but none behind a solid" {
    veil() {
        card "$(pbr "\"baseColorFactor\":[$1,0.5]")"',"alphaMode":"BLEND"' | femplace --translate "$2"
    }
    veil 1,0,0 0,0,0.01 >near.fem
    veil 0,0,1 0,0,0 >far.fem
    halves 'red > 15 && blue < 0' 'red > 15' <near.fem
    cat near.fem far.fem | halves 'red > blue && blue > 3' 'red > blue && blue > 3'
    cat far.fem near.fem | draw b.y4m --camera front
    holds "$(difference a.y4m b.y4m) < 0.1"
    card "$(pbr "$PAINT")"',"alphaMode":"MASK"' | femplace --translate 0,0,0.005 >solid.fem
    cat near.fem solid.fem far.fem | halves "$RED && blue < 0" 'blue > 3'
    card "$(pbr '"roughnessFactor":0')"',"extensions":{"KHR_materials_transmission":
        {"transmissionFactor":1,"transmissionTexture":{"index":1}}}' |
        femplace --translate 0,0,0.01 | cat - far.fem | halves "$EMPTY" 'blue > 15'
}

@test "a glass body shows what is behind it, and no inner face until it breaks" {
    meshgen box --size 0.4,0.3,0.2 | mesh2tet --res 6 | femassemble --material glass >whole.fem
    crackmark --voronoi 8 --at 0.02 whole.fem >marked.fem
    for body in whole marked; do
        { cat "$body.fem" && mesh2rigid --sphere 0.08 | femplace --translate 0,0,-0.2; } |
            femstep --gravity 0,0,0 --frames 3 >take.fem
        draw "$body-first.y4m" --camera 10,10 --fit frame --frame 0 take.fem
        draw "$body-last.y4m" --camera 10,10 --frame 3 take.fem
    done
    holds "$(count whole-first.y4m "$COLOURED") > 20"
    holds "$(difference whole-first.y4m marked-first.y4m) < 0.25"
    holds "$(difference whole-last.y4m marked-last.y4m) > 1"
}
