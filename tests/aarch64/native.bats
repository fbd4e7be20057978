# A few frames of each kind of body come out under emulation as they do natively. NEON rounds as AVX2
# does, so the two differ only where their C libraries do.
load ../cli/common

# agrees OPTION...: for the scene on standard input.
agrees() {
    cat >scene.fem
    femstep --floor 0 --threads 2 --stats "$@" scene.fem 2>stats >emulated.fem
    grep -qx 'simd neon' stats
    "$FEM_NATIVE_BIN/femstep" --floor 0 "$@" scene.fem >native.fem
    cmp -s emulated.fem native.fem && return
    echo "# not the same bytes: $BATS_TEST_DESCRIPTION" >&3
    for column in y ymin kinetic elastic; do
        within "$(last $column <emulated.fem)" "$(last $column <native.fem)" 1%
    done
}

dropped() {
    femplace --rotate 1,0,-1,30 --on-floor --velocity "0,-$1,0"
}

cube() {
    meshgen box --size 0.2 | mesh2tet --res 3 | femassemble "$@" 2>/dev/null
}

@test "linear tets of each law" {
    for model in linear corotated stvk neohookean mooney-rivlin ogden springs; do
        cube --material rubber --model $model --order 1 | dropped 1 | agrees --frames 3
    done
}

@test "quadratic tets, and tets that yield" {
    cube --material jelly --order 2 | dropped 1 | agrees --frames 2
    cube --material clay --order 1 | dropped 3 | agrees --frames 3
}

@test "a solid that breaks" {
    cube --material concrete --order 1 | crackmark --voronoi 6 2>/dev/null | dropped 15 | agrees --frames 3
    holds "$(info pieces emulated.fem) > 1"
}

@test "curved shells, stiff and soft" {
    for material in glass rubber; do
        meshgen vase --res 8 | mesh2shell --thickness 0.002 --extrude vertex 2>/dev/null |
            femassemble --material $material | dropped 0.2 | agrees --frames 1
    done
}

@test "cloth" {
    meshgen sheet --res 8 | mesh2shell --thickness 0.002 | femassemble --material cotton | dropped 1 |
        agrees --frames 10
}

@test "a stack of rigid bodies" {
    for i in 0 1 2 3; do
        mesh2rigid --box 0.2,0.2,0.2 | femplace --rotate 0,1,0,$((20 * i)) --translate "0.0$i,0.$((2 * i + 1))$i,0"
    done | agrees --frames 20
}
