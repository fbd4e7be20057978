load common

record() {
    "$HERE/shatter.sh" "$1" >shatter.fem
    for frame in 5 20 45; do
        femexport shatter.fem --frame $frame -o frame$frame.ply
        femexport shatter.fem --frame $frame -o frame$frame.obj
    done
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    record rubber
    mkdir glass && cd glass && record glass
}

setup() {
    set -o pipefail
    cd "$BATS_FILE_TMPDIR" || return
}

# in_blender FILE ERROR: the figures go to the report.
in_blender() {
    run_blender in_blender.py "$@" | sed -n '/off by/s/^/# /p' >&3
}

@test "the globe is whole at the first frame that is compared, in pieces at the second, and in more at the third" {
    [ "$(grep ^g frame5.obj | sort -u | grep -c globe)" = 1 ]
    holds "$(grep ^g frame20.obj | sort -u | grep -c globe) >= 10"
    holds "$(grep ^g frame45.obj | sort -u | wc -l) > $(grep ^g frame20.obj | sort -u | wc -l)"
}

@test "Blender plays a GLB of bones within the printed error" {
    error=$(exported shatter.fem --mode bones -o bones.glb)
    holds "$error < 0.001"
    validate bones.glb
    in_blender bones.glb "$error"
}

@test "Blender plays a GLB of morph targets within the printed error" {
    error=$(exported shatter.fem --mode morph -o morph.glb)
    holds "$error < 0.001"
    validate morph.glb
    in_blender morph.glb "$error"
}

@test "the printed error holds in Blender when it is little more than rounding" {
    cd glass
    in_blender bones.glb "$(exported shatter.fem --mode bones -o bones.glb)"
    error=$(exported shatter.fem --mode morph --tolerance 1e-7 -o morph.glb)
    holds "$error < 1e-5"
    in_blender morph.glb "$error"
}

@test "Blender plays rigid debris as an object for each piece" {
    cd glass
    in_blender pieces.glb "$(exported shatter.fem -o pieces.glb)"
    grep -qa globe_piece9 pieces.glb
    validate pieces.glb
}

@test "Blender plays a PC2 within the printed error" {
    in_blender cache.pc2 "$(exported shatter.fem -o cache.pc2)"
}

@test "Blender plays an MDD within the printed error" {
    in_blender cache.mdd "$(exported shatter.fem -o cache.mdd)"
}

@test "Blender reads OBJ and PLY to its own single precision" {
    in_blender frame45.obj 5e-7
    in_blender frame45.ply 5e-7
}

@test "Blender finds each vertex in soft and rigid animation textures, and their shaders compile" {
    for kind in soft rigid; do
        in_blender baked.vat "$(exported shatter.fem -o baked.vat)"
        grep -q "\"$kind\"" baked.vat
        validate baked_mesh.glb
        glslangValidator baked_shader.vert
        cd "$BATS_FILE_TMPDIR/glass"
    done
}

@test "OpenUSD plays soft and rigid pieces within the printed error, and its checker has no complaint" {
    [ -x "$FEM_INTEROP/usd/bin/usdchecker" ] || skip "OpenUSD needs micromamba"
    for folder in . glass; do
        cd "$BATS_FILE_TMPDIR/$folder"
        error=$(exported shatter.fem -o 'a "stage" @@@.usda')
        "$FEM_INTEROP/usd/bin/python" "$HERE/in_usd.py" 'a "stage" @@@.usda' "$error" | sed 's/^/# /' >&3
        femexport shatter.fem -o stage.usda
        "$FEM_INTEROP/usd/bin/usdchecker" stage.usda
    done
}

@test "the USD of textured rigid debris is within 3 times its GLB" {
    cd glass
    femexport shatter.fem -o size.glb
    femexport shatter.fem -o size.usda
    expect_usd_size size
}

@test "ParaView plays the PVD" {
    femexport shatter.fem -o 'R&D <2>.pvd'
    PATH=/usr/bin:$PATH pvpython "$HERE/in_paraview.py" 'R&D <2>.pvd' 46 \
        "$(info tets shatter.fem)" "$(last pieces --body globe <shatter.fem)"
}

@test "meshio reads every VTU of a PVD, with the pieces" {
    femexport shatter.fem -o 'R&D <1>.pvd'
    debian_python "$HERE/in_meshio.py" series 'R&D <1>.pvd' 46 "$(last pieces --body globe <shatter.fem)"
}

@test "meshio finds the stress of a stretched bar in its VTU" {
    meshgen box --size 1,0.2,0.2 | mesh2tet --res 10 |
        femassemble --model linear --young 1e9 --poisson 0 --density 1000 |
        femplace --pin box:-1,-1,-1,-0.49,1,1 --move 0.001,0,0,0,1@box:0.49,-1,-1,1,1,1 |
        femstep --static --gravity 0,0,0 | femexport --frame last -o bar.vtu
    debian_python "$HERE/in_meshio.py" tension bar.vtu 1e6 1e9
}

@test "meshio reads msh and node, and SciPy the matrices that go with them" {
    meshgen sphere | mesh2tet --res 6 >ball.fem
    femexport ball.fem -o ball.msh
    debian_python "$HERE/in_meshio.py" tets ball.msh "$(info tets ball.fem)" "$(info volume ball.fem)"
    meshgen box --size 1,0.4,0.2 | mesh2tet --res 5 |
        femassemble --young 2e6 --poisson 0.3 --density 500 | femplace --rotate 1,2,3,40 >box.fem
    femexport box.fem -o box.node
    femexport box.fem -o box.mtx
    debian_python "$HERE/in_meshio.py" tets box.node 50 0.08
    debian_python "$HERE/in_meshio.py" matrices box.mtx 40 2e6 0.3
}
