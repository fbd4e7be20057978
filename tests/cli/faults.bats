# Absurd sizes, long runs, full disks, odd file names and other locales. Signals are in
# femstep-resume.bats, and what every program shares is in contract.bats.
load common

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    box_obj 0 0 0 0.2 0.1 0.1 >model.obj
    mesh2tet --res 2 model.obj | femassemble --order 1 --material jelly >body.fem
    export MODEL=$PWD/model.obj BODY=$PWD/body.fem
}

# capped COMMAND...: with 1 GB of memory and 2 seconds of work.
capped() {
    (ulimit -v 1000000 -t 2 && exec "$@")
}

@test "options past the limits are refused at once, under a cap on memory" {
    refuses 2 'from 1 to 10000' capped mesh2tet --res 100000 "$MODEL"
    refuses 2 'over the limit' capped mesh2tet --res 10000 "$MODEL"
    refuses 2 'over the limit' capped mesh2tet --res 10000 --method tetgen "$MODEL"
    refuses 2 'from 1 to 20000000' capped mesh2tet --tets 1e12 "$MODEL"
    refuses 2 'from 1 to' capped meshgen sphere --res 100000
    refuses 2 'from 500 to' capped meshgen bunny --triangles 1e12
    refuses 2 4096 capped crackmark --voronoi 1000000000 "$BODY"
    refuses 2 'from 1 to' capped femstep --threads 100000 "$BODY"
    refuses 2 'from 1 to' capped femstep --substeps 1e12 "$BODY"
}

@test "a file that claims to be huge is refused at once, under a cap on memory" {
    # The header of a chunk of 2^40 bytes, with a true checksum.
    { head -c 16 "$BODY" && base64 -d <<<Qk9EWQEAAAAAAAAAAAEAAAAAAAAAAAAAuU9pSnFv85A=; } >huge.fem
    for reader in feminfo femassemble femstep femprobe mesh2tet; do
        refuses 1 'more than the 16 GiB' capped "$reader" huge.fem
    done
    printf 'OFF\n2000000000 2000000000 0\n0 0 0\n' >huge.off
    printf '%s\n' ply 'format binary_little_endian 1.0' 'element vertex 2000000000' \
        'property float '{x,y,z} 'element face 2000000000' 'property list uchar int vertex_indices' \
        end_header >huge.ply
    printf '%80s\377\377\377\177%50s' '' '' >huge.stl
    printf '2000000000 3 0 0\n1 0 0 0\n' | tee huge.ele >huge.node
    # shellcheck disable=SC2016 # Gmsh's keywords
    printf '$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$Nodes\n1 2000000000 1 2000000000\n3 1 0 2000000000\n' >huge.msh
    printf '# vtk DataFile Version 2.0\n\nBINARY\nDATASET UNSTRUCTURED_GRID\nPOINTS 2000000000 float\n' >huge.vtk
    for file in huge.{off,ply,stl,node,msh,vtk}; do
        refuses 1 "$file" capped mesh2tet "$file"
    done
}

@test "running out of memory is a message, here and down the pipe" {
    tight() {
        (ulimit -v 150000 && exec "$@")
    }
    refuses 3 'mesh2tet: out of memory' tight mesh2tet --res 200 "$MODEL"
    mv refused.out failed.fem
    refuses 1 'an earlier stage failed: mesh2tet: out of memory' feminfo failed.fem
}

@test "100,000 frames are written and read in the memory of 1,000" {
    block 1 1 1 0.1 | femassemble --material jelly | femplace --spin 1,2,3 >cube.fem
    for frames in 1000 100000; do
        env time -f %M -o "step.$frames" femstep --gravity 0,0,0 --frames $frames --threads 1 cube.fem |
            env time -f %M -o "read.$frames" feminfo >summary
    done
    grep -qx 'frames 100001' summary
    # femstep asks for huge pages of 2 MB, and may or may not get one at each end of its heap.
    holds "$(<step.100000) < $(<step.1000) + 4500 && $(<read.100000) < $(<read.1000) + 1000"
}

# cut_off_as_whole: take.fem.part has the first frames of an unbroken run, and c resumes.
cut_off_as_whole() {
    local frames
    [ "$(cat take.fem)" = earlier ]
    refuses 1 'cut short' femprobe take.fem.part
    frames=$(($(wc -l <refused.out) - 2))
    holds "$frames >= 60 * $(last time <c) - 0.5 && $frames > 5"
    femstep --floor 0 --no-sleep --frames $frames "$BODY" | femprobe | cmp - refused.out
    femstep --resume c --frames 1 </dev/null | feminfo --check
}

@test "a full disk leaves every whole frame, a checkpoint and the earlier output" {
    echo earlier >take.fem
    (ulimit -f 40 && refuses 3 'cannot write take.fem' femstep --floor 0 --no-sleep --checkpoint c \
        --checkpoint-every 5 -o take.fem "$BODY")
    cut_off_as_whole
}

@test "SIGKILL leaves every whole frame, a checkpoint and the earlier output" {
    echo earlier >take.fem
    mkfifo commands
    exec 4<>commands
    femstep --floor 0 --no-sleep --control commands --checkpoint c --checkpoint-every 10 -o take.fem \
        "$BODY" 3>&- &
    echo 'step 13' >&4
    await test -e c
    kill -KILL $!
    wait $! || true
    cut_off_as_whole
}

@test "every option that names a file takes spaces, quotes and a leading dash" {
    odd="-it's \"a\" \$(b),c@d"
    cp "$MODEL" "./$odd.obj"
    printf '0.1 0 0\n0.1 0.1 0\n0.1 0 0.1\n' >"./$odd.txt"
    echo step 2 >"./$odd.commands"
    mkdir "./$odd"
    TMPDIR=$PWD/$odd mesh2tet --method tetgen --res 2 -- "$odd.obj" | feminfo
    mesh2rigid -- "$odd.obj" | feminfo
    mesh2shell -- "$odd.obj" | feminfo
    mesh2tet --res 4 -- "$odd.obj" | femassemble | crackmark --points "$odd.txt" |
        skinbind -- "$odd.obj" | femplace --force "0,1,0@mesh:$odd.obj" |
        femstep --control "$odd.commands" --checkpoint "$odd.state" -o "$odd.first"
    femstep --resume "$odd.state" --frames 2 -o "$odd.fem" </dev/null
    femprobe --region "mesh:$odd.obj" -o "$odd.tsv" -- "$odd.fem"
    femplot -o "$odd.svg" -- "$odd.tsv"
    for format in glb pc2 mdd obj ply usda pvd; do
        femexport -o "$odd/$odd.$format" -- "$odd.fem"
        [ -n "$(find "./$odd" -name "*.$format" -size +0)" ]
    done
    femexport --frame 0 -o "$odd.node" -- "$odd.fem"
    [ "$(mesh2tet -- "$odd.node" | info tets)" = "$(info tets "./$odd.fem")" ]
    RES=2 FRAMES=2 "$ROOT/pipelines/bake.sh" "$odd.obj"
    [ -s "./$odd-baked.glb" ]
}

@test "a locale with a decimal comma changes no byte" {
    localedef -i de_DE -f ISO-8859-1 "$PWD/de_DE"
    [ "$(LOCPATH=$PWD LC_ALL=de_DE env printf %.1f 1)" = 1,0 ]
    for locale in C de_DE; do
        mkdir "in-$locale"
        (cd "in-$locale" && LOCPATH=$BATS_TEST_TMPDIR LC_ALL=$locale sh -e) <<'END'
meshgen box --size 0.25 -o box.obj
mesh2tet --method tetgen --res 2 box.obj | femassemble --poisson 0.35 |
    femplace --translate 0,0.5,0 | femstep --floor 0.25 --frames 3 >run.fem
feminfo --json run.fem >run.json
femprobe run.fem | tee run.tsv | femplot -o run.svg
for format in glb obj ply usda pvd; do femexport run.fem -o run.$format; done
END
        LOCPATH=$PWD LC_ALL=$locale RES=2 FRAMES=2 SIZE=0.35 "$ROOT/pipelines/bake.sh" "$MODEL" \
            "in-$locale/baked.glb"
    done
    diff -r in-C in-de_DE
}

@test "every script that runs awk sets the locale for it" {
    cd "$ROOT/pipelines"
    grep -lw awk ./*.sh | xargs grep -L LC_ALL=C | cmp - /dev/null
}
