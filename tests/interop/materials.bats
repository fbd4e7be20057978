# Models are rendered in Blender before and after a round trip at rest.
load common

MODELS=/usr/share/assimp/models
LIMIT=0.01

# alike BEFORE AFTER...: the figures go to the report.
alike() {
    run_blender compare_renders.py $LIMIT "$@" | tee blender.log | sed -n '/differs from/s/^/# /p' >&3
}

# round_trip MODEL OUT [OPTION...]: as an obstacle, which need not be closed.
round_trip() {
    mesh2rigid --fixed "$1" | femexport -o "$2" "${@:3}"
}

# A model's own warnings, such as for a normal map without tangents, come out with it.
has_no_errors() {
    run validate "$1"
    [[ $output == *': 0 errors'* ]]
}

# survives MODEL: through a GLB, in which the validator finds no error.
survives() {
    round_trip "$1" after.glb
    has_no_errors after.glb
    alike "$1" after.glb
}

# variant FOLDER FILE FILTER: a copy of a glTF model, changed by jq, as variant.gltf.
variant() {
    cp "$MODELS/glTF2/$1"/* .
    jq "$3" "$2" >variant.gltf
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    run_blender material_model.py >blender.log
}

@test "a textured box survives, whether its image is a file, embedded or in a GLB" {
    survives $MODELS/glTF2/BoxTextured-glTF/BoxTextured.gltf
    survives $MODELS/glTF2/BoxTextured-glTF-Binary/BoxTextured.glb
    survives $MODELS/glTF2/BoxTexcoords-glTF/boxTexcoords.gltf
}

@test "texture transforms and samplers survive" {
    survives $MODELS/glTF2/textureTransform/TextureTransformTest.gltf
}

@test "clear coats with their maps, normal maps and blended labels survive" {
    survives $MODELS/glTF2/ClearCoat-glTF/ClearCoatTest.gltf
}

@test "specular-glossiness survives" {
    survives $MODELS/glTF2/BoxTextured-glTF-pbrSpecularGlossiness/BoxTextured.gltf
}

# No sample has a mask, or is transparent all over, so two are made so.
@test "a masked model survives, and the comparison sees a lost mask" {
    cp $MODELS/glTF2/ClearCoat-glTF/PartialCoating_Alpha.png .
    variant BoxTextured-glTF BoxTextured.gltf '.images[0].uri = "PartialCoating_Alpha.png" |
        .materials[0] += {alphaMode: "MASK", alphaCutoff: 0.4, doubleSided: true}'
    survives variant.gltf
    jq 'del(.materials[].alphaMode)' variant.gltf >opaque.gltf
    run ! run_blender compare_renders.py $LIMIT variant.gltf opaque.gltf
    [[ $output == *'the pictures differ'* ]]
}

@test "a blended model and one of glass survive" {
    variant BoxTextured-glTF BoxTextured.gltf \
        '.materials[0] |= (.alphaMode = "BLEND" | .pbrMetallicRoughness.baseColorFactor = [1, 0.8, 0.6, 0.5])'
    survives variant.gltf
    variant BoxTextured-glTF BoxTextured.gltf '.materials[0] |= (.pbrMetallicRoughness.roughnessFactor = 0 |
        .extensions = {KHR_materials_transmission: {transmissionFactor: 1}, KHR_materials_ior: {ior: 1.33}})'
    survives variant.gltf
}

@test "a textured OBJ survives as a GLB and as an OBJ" {
    round_trip $MODELS/OBJ/spider.obj after.glb
    round_trip $MODELS/OBJ/spider.obj after.obj
    alike $MODELS/OBJ/spider.obj after.glb after.obj
}

@test "every kind of map survives as a solid that is cut along cracks" {
    balls=$BATS_FILE_TMPDIR/balls
    mesh2tet --res 8 "$balls.glb" | femassemble | crackmark --voronoi 6 | skinbind >cut.fem
    femexport cut.fem -o cut.glb
    validate cut.glb
    alike "$balls.glb" cut.glb
}

@test "every kind of map survives in an OBJ" {
    round_trip "$BATS_FILE_TMPDIR/balls.glb" after.obj
    alike "$BATS_FILE_TMPDIR/balls.glb" after.obj
}

@test "Blender's OBJ and FBX of a scene come out as its GLB of that scene" {
    balls=$BATS_FILE_TMPDIR/balls
    round_trip "$balls.obj" from-obj.glb
    round_trip "$balls.fbx" from-fbx.glb
    alike "$balls.glb" from-obj.glb from-fbx.glb
}

@test "a Draco model has the materials of its uncompressed twin" {
    round_trip $MODELS/glTF2/draco/2CylinderEngine.gltf draco.glb
    alike $MODELS/glTF2/2CylinderEngine-glTF-Binary/2CylinderEngine.glb draco.glb
}

@test "OpenUSD's checker has no complaint of any material" {
    [ -x "$FEM_INTEROP/usd/bin/usdchecker" ] || skip "OpenUSD needs micromamba"
    for model in "$BATS_FILE_TMPDIR/balls.glb" "$MODELS"/glTF2/{ClearCoat-glTF,textureTransform}/*.gltf \
        $MODELS/OBJ/cube_with_vertexcolors.obj; do
        round_trip "$model" stage.usda
        "$FEM_INTEROP/usd/bin/usdchecker" stage.usda
    done
}

@test "the validator accepts a model of several nodes that bends and breaks, in every mode" {
    mesh2tet --res 8 "$BATS_FILE_TMPDIR/balls.glb" | femassemble --material rubber |
        crackmark --plane 0.3,0,0,1,0,0 --at 0.1 | femplace --spin 0,9,0 | femstep --frames 10 >run.fem
    for mode in pieces bones morph; do
        femexport run.fem --mode $mode -o $mode.glb
        has_no_errors $mode.glb
    done
}
