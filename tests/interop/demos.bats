load common

in_three() {
    node "$HERE/in_three.js" "$@" | sed 's/^/#     /' >&3
}

# check_demo NAME: of NAME.fem.
check_demo() {
    femexport "$1.fem" --frame 0 -o still.glb 2>notes
    for mode in bones morph auto; do
        femexport "$1.fem" --mode $mode -o "$1-$mode.glb" 2>notes
        validate "$1-$mode.glb" | sed 's/^/# /' >&3
        sed -n 's/^femexport: \(wrote\|.*miss\)/#     \1/p' notes >&3
    done
    in_three still.glb "$1"-{auto,bones,morph}.glb
    if grep -q 'rigid pieces' notes && ! grep -q 'bone\|target' notes; then
        femexport "$1.fem" -o "$1-auto.usda" 2>notes
        expect_usd_size "$1-auto"
    fi
    rm "$1.fem" "$1"-{auto,bones,morph}.*
}

# A demo is a script that takes no argument and writes a recording. The others exit with status 2,
# for usage, or write something else.
@test "every demo's GLB is valid and is drawn by three.js, and its debris is small as USD" {
    demos=0
    for script in "$ROOT"/pipelines/*.sh; do
        name=$(basename "$script" .sh)
        "$script" >"$name.fem" </dev/null || { [ $? = 2 ] && continue; } || return
        [ "$(info frames "$name.fem" 2>/dev/null)" -gt 0 ] 2>/dev/null || continue
        check_demo "$name"
        demos=$((demos + 1))
    done
    [ $demos -gt 0 ]
}

@test "three.js draws a skinned body that has fallen far, or that starts late" {
    meshgen bunny --triangles 3000 | mesh2tet --res 8 | femassemble --material jelly >bunny.fem
    {
        femplace --translate 0,5,0 --spin 1,2,3 bunny.fem
        femplace --translate 1,2,0 --start 0.2 bunny.fem
    } | femstep --frames 60 >fall.fem
    check_demo fall
}

@test "the check for seams in three.js finds those of --all-faces" {
    meshgen box | mesh2tet --res 6 | femassemble --material concrete | crackmark --voronoi 8 |
        femstep --frames 2 >box.fem
    femexport box.fem --frame 0 -o still.glb
    femexport box.fem --all-faces -o cells.glb
    refuses 1 "inner faces" node "$HERE/in_three.js" still.glb cells.glb
}

@test "bake.sh makes a valid GLB of a model file" {
    meshgen bunny --triangles 3000 >bunny.obj
    FRAMES=40 RES=10 "$ROOT/pipelines/bake.sh" bunny.obj
    MATERIAL=concrete PIECES=8 FRAMES=40 RES=10 "$ROOT/pipelines/bake.sh" bunny.obj broken.glb
    validate bunny-baked.glb broken.glb
}
