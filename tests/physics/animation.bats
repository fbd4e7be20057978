# Clips and paths, on the rigs of meshgen and on small files made here.
load common

setup_file() {
    meshgen figure --rigged >"$BATS_FILE_TMPDIR/figure.gltf"
    meshgen bunny --rigged --triangles 3000 >"$BATS_FILE_TMPDIR/bunny.gltf"
}
FIGURE=$BATS_FILE_TMPDIR/figure.gltf
BUNNY=$BATS_FILE_TMPDIR/bunny.gltf

# vertices RECORDING FRAME [OPTION...]: x y z of each corner of each face that is drawn.
vertices() {
    femexport "$1" --frame "$2" --format obj "${@:3}" 2>/dev/null | awk '$1 == "v" { at[++n] = $2 " " $3 " " $4 }
        $1 == "f" { for (i = 2; i <= NF; i++) print at[$i + 0] }'
}

# apart A B FRAME...: the farthest that a vertex of one recording is from the same of the other.
apart() {
    for frame in "${@:3}"; do paste -d ' ' <(vertices "$1" "$frame") <(vertices "$2" "$frame"); done |
        awk 'NF != 6 { most = 1e9 } { d = ($1 - $4) ^ 2 + ($2 - $5) ^ 2 + ($3 - $6) ^ 2; if (d > most) most = d }
            END { print NR ? sqrt(most) : "nan" }'
}

# belt PATH INTERPOLATION VALUES...: a glTF of a slab 4 m wide, whose top is y = 0. Its clip "go" has
# a key each second for that property. Its morph target shifts it by 1 m along x.
belt() {
    local path=$1 kind=$2 width=3 type=VEC3 corner numbers=
    shift 2
    [[ $path != weights ]] || width=1 type=SCALAR
    [[ $path != rotation ]] || width=4 type=VEC4
    local keys=$(($# / width))
    [[ $kind != CUBICSPLINE ]] || keys=$((keys / 3))
    for corner in 0 2 3 0 3 1 4 5 7 4 7 6 0 1 5 0 5 4 2 6 7 2 7 3 0 4 6 0 6 2 1 3 7 1 7 5; do
        numbers+="$((corner % 2 * 4 - 2)) $((corner / 2 % 2 - 1)) $((corner / 4 * 4 - 2)) "
    done
    for corner in {1..36}; do numbers+='1 0 0 '; done
    cat <<END
{"asset":{"version":"2.0"},"nodes":[{"name":"belt","mesh":0}],
"meshes":[{"primitives":[{"attributes":{"POSITION":0},"targets":[{"POSITION":1}]}]}],
"animations":[{"name":"go","samplers":[{"input":2,"output":3,"interpolation":"$kind"}],
  "channels":[{"sampler":0,"target":{"node":0,"path":"$path"}}]}],
"accessors":[{"bufferView":0,"componentType":5126,"count":36,"type":"VEC3"},
  {"bufferView":0,"byteOffset":432,"componentType":5126,"count":36,"type":"VEC3"},
  {"bufferView":0,"byteOffset":864,"componentType":5126,"count":$keys,"type":"SCALAR"},
  {"bufferView":0,"byteOffset":$((864 + 4 * keys)),"componentType":5126,"count":$(($# / width)),"type":"$type"}],
"bufferViews":[{"buffer":0,"byteLength":$((864 + 4 * (keys + $#)))}],
"buffers":[{"byteLength":$((864 + 4 * (keys + $#))),"uri":"data:application/octet-stream;base64,$(
        perl -e 'print pack "f<*", split " ", shift' -- "$numbers $(seq 0 $((keys - 1))) $*" | base64 -w 0)"}]}
END
}

@test "keys are linear, steps or cubic, and only a clip that leads back to its start repeats" {
    left() { mesh2rigid --animation go | femstep --frames "$1" >run.fem && vertices run.fem "$1" | sort -g | awk 'NR == 1 { print $1 + 2 }'; }
    within "$(belt translation LINEAR 0 0 0 2 0 0 | left 15)" 0.5 1e-5
    within "$(belt translation LINEAR 0 0 0 2 0 0 | left 90)" 2 1e-5
    within "$(belt translation STEP 0 0 0 2 0 0 | left 59)" 0 1e-5
    within "$(belt weights CUBICSPLINE 0 0 4 0 2 0 | left 30)" 1.5 1e-5
    within "$(belt rotation LINEAR 0 0 0 1 0 0.70710678 0 0.70710678 | left 20)" "2 - 2 * (cos(0.5235988) + 0.5)" 1e-5
    within "$(belt weights LINEAR 0 3 2 0 | left 200)" 1 1e-5
    within "$(belt weights LINEAR 0 3 2 1 | left 210)" 0.5 1e-5
    within "$(belt weights LINEAR 0 3 2 1 | left 260)" 1 1e-5
    within "$(belt weights LINEAR 0 3 2 2 | left 260)" 2 1e-5
}

@test "friction goes by the surface's own velocity, whether a node or a morph target moves it" {
    for clip in 'translation LINEAR 0 0 0 1 0 0' 'weights LINEAR 0 1'; do
        read -ra words <<<"$clip"
        for load in 'mesh2rigid --box 0.2,0.1,0.2' 'eval meshgen box --size 0.2,0.1,0.2 | mesh2tet --res 3 | femassemble --material plastic'; do
            { belt "${words[@]}" | mesh2rigid --animation go && $load | femplace --on-floor; } >scene.fem
            within "$(femstep --frames 6 scene.fem | last vx)" "0.5 * 9.81 * 0.1" 3%
            within "$(femstep --frames 50 scene.fem | last vx)" 1 0.5%
        done
    done
}

@test "a tight follow reproduces the clip within 0.5% of the model's size" {
    check() { # MODEL CLIP SIZE MAKER...
        mesh2rigid "$1" --animation "$2" | femstep --frames 50 >clip.fem
        "${@:4}" "$1" | femassemble --material flesh | skinbind --refine off | femplace --follow "$2" |
            femstep --frames 50 --floor 0.01 >follow.fem
        echo "# $2 by $4: $(apart clip.fem follow.fem 0 5 11 16 21 32 50) of $3" >&3
        holds "$(apart clip.fem follow.fem 0 5 11 16 21 32 50) < 0.005 * $3"
    }
    check "$BUNNY" hop 0.3 mesh2tet
    check "$FIGURE" breathe 1.75 mesh2tet
    check "$FIGURE" run 1.75 mesh2shell
    check "$FIGURE" run 1.75 mesh2tet
}

@test "a loose follow swings at its frequency, and the last region counts" {
    belt translation LINEAR 0 0 0 0 0 0 >still.gltf
    for maker in 'mesh2tet --res 3' 'mesh2tet --tets 200' mesh2shell; do
        $maker still.gltf --size 0.4 | femassemble --material jelly >body.fem
        femplace --follow go --follow go --loose 2 body.fem | femstep --frames 240 >run.fem
        within "$(last uy <run.fem)" "-9.81 / (4 * 3.14159265) ^ 2" 2%
        within "$(femprobe --columns time,uy run.fem | sed 1d | sort -gk 2 | awk 'NR == 1 { print $1 }')" 0.25 0.02
    done
    within "$(femplace --follow go --loose 0 body.fem | femstep --frames 30 | last uy)" "-9.81 / 8" 1%
    within "$(femplace --follow go --loose 2 --follow go body.fem | femstep --frames 30 | last uy)" 0 1e-6
}

@test "ears that are free lag behind a hop, and a move carries the clip" {
    mesh2tet "$BUNNY" --res 12 | femassemble --material jelly >bunny.fem
    tip() { femplace bunny.fem "$@" | femstep --frames 40 | last x --region near:0.03,0.27,0.04; }
    holds "($(tip --follow hop) - $(tip --follow hop@box:-1,-1,-1,1,0.17,1)) ^ 2 > 0.005 ^ 2"
    within "$(tip --follow hop --move 1,0,0,0,0.5)" "$(tip --follow hop) + 1" 1e-4
}

@test "a cape on a running figure never passes through it" {
    for bone in '' '--bone chest'; do
        read -ra words <<<"$bone"
        {
            mesh2rigid "$FIGURE" --animation run --name runner
            meshgen sheet --size 1.1,0,0.6 --res 20 | mesh2shell --thickness 0.006 | femassemble --material wool |
                femplace --rotate 0,0,1,60 --translate -0.38,0.97,0 --glue runner@box:0.54,-1,-0.1,1,1,0.1 "${words[@]}"
        } | femstep --frames 150 >run.fem
        holds "$(femprobe --events run.fem | grep -c impact) > 10"
        within "$(last y --region near:0.55,0,0 <run.fem)" 1.45 0.08
        for frame in {20..150..10}; do
            echo "frame $frame"
            [ "$(crossings run.fem "$frame" cell=0.08 between=1)" = 0 ]
        done
    done
}

@test "a joint rides on a bone" {
    {
        belt translation LINEAR 0 0 0 2 0 0 | mesh2rigid --animation go --name belt
        mesh2rigid --sphere 0.1 | femplace --translate 0,1,0 --velocity 2,0,0 --ball 0,1,0@belt --bone belt
    } | femstep --frames 45 >run.fem
    within "$(last x <run.fem)" 1.5 1e-4
    within "$(last y <run.fem)" 1 1e-4
}

@test "femprobe and VTU follow an obstacle through its clip" {
    belt translation LINEAR 0 0 0 2 -1 0 | mesh2rigid --animation go --name belt | femplace --rotate 0,1,0,90 --wake 0.1 |
        femstep --frames 36 >run.fem
    read -r z uz vz ymin speed < <(last z,uz,vz,ymin,speed_max --body belt <run.fem)
    within "$z" -1 1e-6
    within "$uz" -1 1e-6
    within "$vz" -2 1e-3
    within "$ymin" -1.5 1e-6
    within "$speed" "sqrt(5)" 1e-3
    within "$(last y --body belt --region box:-9,-0.1,-9,9,9,9 <run.fem)" -0.5 1e-6
    [ "$(femprobe --body belt --columns speed_max run.fem | sed -n 4p)" = 0 ]
    femexport run.fem --frame last --format vtu | sed -n 's/.*"displacement".*">\(.*\)<.*/\1/p' | base64 -d >moved
    within "$(od -A n -t f8 -j 24 -N 8 moved)" -1 1e-6
}

@test "as bones, a figure keeps its own skeleton, and is bound in its first pose" {
    mesh2rigid "$FIGURE" --animation run | femstep --frames 20 >run.fem
    femexport run.fem --mode bones --bones 64 -o run.glb 2>notes
    grep -q 'bones, within the tolerance' notes
    femexport run.fem --frame 0 -o still.glb
    extent() { grep -ao '"min":[^]]*,[^]]*]' "$1" | head -n 1; }
    [ "$(extent run.glb)" = "$(extent still.glb)" ]
}

@test "a path passes smoothly through its keys, without overshoot" {
    printf '%s\n' 'time x y z degrees' '0 0 1 0 0' '1 1 1 0 0' '2 4 1 0 0' '3 9 1 0 0' '4 9 1 0 720' >keys.txt
    mesh2rigid --box 1,1,1 | femplace --path keys.txt | femstep --frames 260 >run.fem
    femprobe --columns x,y run.fem | sed 1d >rows
    within "$(sed -n 91p rows | cut -f 1)" 2.25 1e-6
    within "$(sort -g rows | tail -n 1 | cut -f 1)" 9 1e-6
    within "$(sed -n 1p rows | cut -f 2)" 1 1e-9
    within "$(femprobe --columns ly run.fem | awk 'NR > 182 { sum += $1 } END { print sum / 60 }')" "1000 / 6 * 4 * 3.14159265" 0.1%
    printf '0 0 0 0\n0.25 0 0.2 0\n0.5 0.3 0.2 0\n' >keys.txt
    meshgen box --size 0.1,0.3,0.1 | mesh2tet --res 4 | femassemble --material rubber | femplace --path keys.txt@top |
        femstep --frames 40 >run.fem
    within "$(last ux --region near:0,0.15,0 <run.fem)" 0.3 1e-3
    within "$(last uy --region near:0,0.15,0 <run.fem)" 0.2 1e-3
}

@test "a path from a node, and a turn about a pivot, swing a body round that point" {
    belt rotation LINEAR 0 0 0 1 0 0.70710678 0 0.70710678 >turn.gltf
    meshgen sphere --radius 0.1 | awk '$1 == "v" { $2 += 1 } 1' | mesh2rigid >ball.fem
    for motion in '--path turn.gltf' '--path turn.gltf --node belt --clip go' '--turn 0,1,0,90,0,1 --pivot 0,0,0'; do
        read -ra words <<<"$motion"
        femplace "${words[@]}" ball.fem | femstep --frames 20 >run.fem
        within "$(last x <run.fem)" 0.866025 1e-4
        within "$(last z <run.fem)" -0.5 1e-4
    done
}

@test "a missing clip, bone or node is told with those there are" {
    refuses 1 'run, breathe' mesh2rigid "$FIGURE" --animation walk
    mesh2shell "$FIGURE" >body.fem 2>note
    grep -q 'clips: run, breathe' note
    refuses 1 'run, breathe' femplace --follow walk body.fem
    refuses 1 'another clip' femplace --follow run --follow breathe body.fem
    refuses 1 'hips, chest' femplace --path "$FIGURE" --node tail body.fem
    refuses 1 'hips, chest' femplace --path "$FIGURE" body.fem
    refuses 1 'run, breathe' femplace --path "$FIGURE" --clip walk body.fem
    refuses 1 'hips, chest' mesh2tet "$FIGURE" --node tail
    mesh2rigid "$FIGURE" --animation 0 >scene.fem
    mesh2rigid --sphere 0.1 | femplace --glue figure --bone tail >>scene.fem
    refuses 1 'hips, chest' femstep scene.fem
    meshgen box >box.obj
    refuses 1 'the model has none' mesh2rigid box.obj --animation run
}

@test "resuming and threads change no byte of a directed scene" {
    printf '0 0 0 0\n0.4 0.3 0.1 0\n0.8 0 0 0\n' >keys.txt
    {
        mesh2rigid "$FIGURE" --animation run --name runner
        meshgen sheet --size 0.8,0,0.5 --res 10 | mesh2shell | femassemble --material wool |
            femplace --rotate 0,0,1,60 --translate -0.32,1.1,0 --glue runner@box:0.39,-1,-0.1,1,1,0.1 --bone chest
        mesh2tet "$BUNNY" --res 7 | femassemble --material jelly | femplace --translate 2,0,0 --wake 0.05 \
            --follow hop@box:-1,-1,-1,1,0.1,1 --follow hop@box:-1,0.1,-1,1,0.2,1 --loose 5 --path keys.txt
        mesh2rigid --sphere 0.1 --name a | femplace --translate 3,1,0 --rope 3,1,0,3.5,2,0 --breaks-at 90 --force 0,-99,0,0.1,1
        mesh2rigid --box 0.4,0.1,0.1 --name b | femplace --translate 4,1,0 --hinge 3.8,1,0,0,0,1 --motor 90,50 --limits -9,30
        mesh2rigid --box 0.4,0.1,0.1 --mass 300 | femplace --translate 4.4,1,0 --ball 4.2,1,0@b --torque 9,0,0 --wake 0.4
        meshgen box --size 0.3,0.3,0.1 | mesh2tet --res 6 | femassemble --material concrete | crackmark --voronoi 5 |
            femplace --on-floor --translate 0,0,3
    } >scene.fem
    blasts=(--blast '0,0.1,3.2,3e3,0.2495' --blast '0,0.1,2.5,300,0.45')
    femstep --floor 0 --frames 36 --threads 1 "${blasts[@]}" --checkpoint whole.ck scene.fem >whole.fem
    femstep --floor 0 --frames 36 --threads 3 "${blasts[@]}" scene.fem | cmp - whole.fem
    femstep --floor 0 --frames 2 "${blasts[@]:0:2}" --checkpoint part.ck scene.fem >/dev/null
    femstep --resume part.ck --checkpoint part.ck --frames 13 scene.fem >/dev/null
    femstep --resume part.ck --checkpoint part.ck --frames 21 "${blasts[@]}" </dev/null >rest.fem
    cmp <(femprobe --columns all whole.fem | tail -n 22) <(femprobe --columns all rest.fem | sed 1d)
    cmp <(tail -c 20000 whole.fem) <(tail -c 20000 rest.fem)
    cmp <(tail -c 20000 whole.ck) <(tail -c 20000 part.ck)
    refuses 2 'after the --blast' femstep --resume part.ck --blast 0,0,0,1,0.1 </dev/null
}
