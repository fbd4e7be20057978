load common

# A demo is a script that takes no argument and writes a recording. The others exit with status 2,
# for usage, or write something else.
@test "the Khronos validator accepts the GLB of every demo in both modes" {
    demos=0
    for script in "$ROOT"/pipelines/*.sh; do
        name=$(basename "$script" .sh)
        "$script" >"$name.fem" </dev/null || { [ $? = 2 ] && continue; } || return
        [ "$(info frames "$name.fem" 2>/dev/null)" -gt 0 ] 2>/dev/null || continue
        for mode in bones morph; do
            femexport "$name.fem" --mode $mode -o "$name-$mode.glb" 2>notes
            validate "$name-$mode.glb" | sed 's/^/# /' >&3
            sed -n 's/^femexport: \(wrote\|.*miss\)/#     \1/p' notes >&3
            rm "$name-$mode.glb"
        done
        rm "$name.fem"
        demos=$((demos + 1))
    done
    [ $demos -gt 0 ]
}

@test "bake.sh makes a valid GLB of a model file" {
    meshgen bunny --triangles 3000 >bunny.obj
    FRAMES=40 RES=10 "$ROOT/pipelines/bake.sh" bunny.obj
    MATERIAL=concrete PIECES=8 FRAMES=40 RES=10 "$ROOT/pipelines/bake.sh" bunny.obj broken.glb
    validate bunny-baked.glb broken.glb
}
