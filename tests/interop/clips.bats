# Clips are played here and in Blender, and other people's animated models are simulated.
load common

MODELS=/usr/share/assimp/models

# as_in_blender MODEL LIMIT [COPY.fbx]
as_in_blender() {
    mesh2rigid "$1" --animation 0 | femstep --frames 40 >clip.fem
    for tenth in 0 1 3 5; do
        femexport clip.fem --frame $((6 * tenth)) -o pose0.$tenth.obj 2>notes
    done
    run_blender clip_in_blender.py "$1" "$2" 0.{0,1,3,5} "${@:3}" |
        tee /dev/stderr | sed -n '/off by/s/^/# /p' >&3
}

@test "our own rigs are valid, and play as in Blender, also from the FBX that it writes" {
    for shape in bunny figure; do
        meshgen $shape --rigged >$shape.gltf
        validate $shape.gltf
        as_in_blender $shape.gltf 1e-4 $shape.fbx
        as_in_blender $shape.fbx 1e-4
    done
}

@test "skins and morph targets from elsewhere play as in Blender" {
    as_in_blender $MODELS/glTF2/simple_skin/simple_skin.gltf 2e-3 # Blender does not turn at a steady rate
    as_in_blender $MODELS/glTF2/glTF-Sample-Models/AnimatedMorphCube-glTF/AnimatedMorphCube.gltf 1e-4
    as_in_blender $MODELS/FBX/huesitos.fbx 1e-4
    as_in_blender $MODELS/FBX/animation_with_skeleton.fbx 1e-4
}

@test "solids that follow other people's clips, and cloth dropped on them, do not blow up" {
    for model in FBX/huesitos.fbx FBX/animation_with_skeleton.fbx X/Testwuson.X X/BCN_Epileptic.X \
        glTF2/glTF-Sample-Models/AnimatedMorphCube-glTF/AnimatedMorphCube.gltf; do
        echo "$model"
        mesh2tet "$MODELS/$model" --size 1 --tets 1500 | femassemble --material flesh >solid.fem
        {
            femplace --follow 0 solid.fem
            femplace --follow 0 --loose 5 --translate 2,0,0 solid.fem
            mesh2rigid "$MODELS/$model" --size 1 --animation 0 | femplace --on-floor --translate 0,0,3
            meshgen sheet --size 1.5,0,1.5 --res 14 | mesh2shell --thickness 0.01 |
                femassemble --material wool | femplace --translate 0,1.3,3
        } | femstep --frames 60 >run.fem 2>notes
        cat notes
        holds "$(last kinetic <run.fem) < 1e4"
    done
}
