load common

# take SHAPE MAKER MATERIAL CRACKS: whole.fem and cracked.fem, each thrown at the floor.
take() {
    local made
    # shellcheck disable=SC2086 # each is several words
    for made in whole cracked; do
        meshgen $1 | $2 | femassemble --material "$3" |
            if [ $made = cracked ]; then crackmark $4; else cat; fi |
            femplace --rotate 1,2,-1,30 --translate 0,0.45,0 --velocity 0,-6,0 --spin 0,3,0 |
            femstep --floor 0 --frames 10 | skinbind >$made.fem
    done
    [ "$(info pieces cracked.fem)" -gt 1 ]
    femexport whole.fem --frame 0 -o whole.glb
}

# same_at_first_frame FILE...: as whole.glb in Blender. With --all-faces, it must not be.
same_at_first_frame() {
    femexport cracked.fem --all-faces -o cells.glb
    run_blender unbroken.py whole.glb cells.glb "$@" | sed -n '/RMS/s/^/# /p' >&3
}

@test "Blender shows nothing of a glass bunny's cracks at frame 0" {
    take "bunny --triangles 4000" "mesh2tet --res 12" glass "--voronoi 15 --at 0.08"
    for mode in pieces bones morph; do
        femexport cracked.fem --mode $mode -o $mode.glb
    done
    femexport cracked.fem -o cache.pc2
    femexport cracked.fem --frame 0 -o first.obj
    same_at_first_frame {pieces,bones,morph}.glb cache.pc2 first.obj
}

@test "Blender shows no cracks at frame 0 in a concrete slab that may break anywhere" {
    take "box --size 0.5,0.3,0.05" "mesh2tet --res 16" concrete --anywhere
    femexport cracked.fem -o slab.glb
    same_at_first_frame slab.glb
}

@test "Blender shows nothing of a glass vase's cracks at frame 0" {
    take "vase --res 32" "mesh2shell --thickness 0.005 --extrude vertex" glass "--style coarse"
    femexport cracked.fem -o vase.glb
    same_at_first_frame vase.glb
}
