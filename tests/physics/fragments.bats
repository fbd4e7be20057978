# Fragments that turn rigid, and deformable again.
load common

# halves OPTION...: a bar of 0.2 x 0.1 x 0.1 m that parts in the middle at once. The options go to
# femassemble.
halves() {
    block 8 4 4 0.025 --name bar | femassemble "$@" | crackmark --plane 0.1,0,0,1,0,0 --at 0 2>/dev/null
}

# ball POSITION VELOCITY [START]
ball() {
    mesh2rigid --sphere 0.03 --density 7800 | femplace --translate "$1" --velocity "$2" --start "${3:-0}"
}

# step OPTION...: from scene.fem to run.fem, and the counts to stats.
step() {
    femstep --threads 1 --stats "$@" scene.fem -o run.fem 2>stats
}

# drift COLUMNS [OPTION...]: the largest change of a vector in run.fem, as a share of its size.
drift() {
    femprobe --columns "$@" run.fem | awk 'NR == 2 { for (i = 1; i <= NF; i++) size += (first[i] = $i) ^ 2 }
        NR > 2 { square = 0; for (i = 1; i <= NF; i++) square += ($i - first[i]) ^ 2
                 if (square > most) most = square }
        END { print sqrt(most / size) }'
}

@test "turning rigid and back keeps mass, momentum and angular momentum, with no jump" {
    # The halves spin apart, and never touch again.
    halves --material rubber | femplace --velocity 1,2,3 --spin 0,1,6 >scene.fem
    step --gravity 0,0,0 --frames 2 --checkpoint parted.fem
    femstep --resume parted.fem --frames 20 --fragments deformable -o soft.fem </dev/null
    femstep --resume parted.fem --frames 15 --checkpoint rigid.fem --stats >run.fem </dev/null 2>stats
    [ "$(statistic turned_rigid)" = 2 ]
    for turn in rigid back; do
        holds "$(drift mass) < 1e-9 && $(drift px,py,pz) < 1e-6 && $(drift lx,ly,lz) < 1e-6"
        [ "$turn" = back ] || femstep --resume rigid.fem --frames 5 --fragments deformable --stats \
            >run.fem </dev/null 2>stats
    done
    [ "$(statistic turned_deformable)" = 2 ]
    for column in x y z; do
        within "$(last $column --region near:0,0,0 <run.fem)" "$(last $column --region near:0,0,0 <soft.fem)" 1e-4
    done
}

@test "a rigid fragment of rubber that is hit hard deforms and rebounds as if it had never been rigid" {
    { halves --material rubber && ball 0.05,0.05,2 0,0,-4; } >scene.fem
    step --gravity 0,0,0 --frames 36 --fragments deformable
    soft=$(last vz --body bar <run.fem)
    step --gravity 0,0,0 --frames 36
    holds "$(statistic turned_rigid) >= 2 && $(statistic turned_deformable) >= 1"
    within "$(last vz --body bar <run.fem)" "$soft" 2%
    holds "$(drift px,py,pz) < 1e-6"
}

@test "a touch leaves a rigid fragment rigid" {
    { halves --material rubber && ball 0.05,0.05,0.15 0,0,-0.05; } >scene.fem
    step --gravity 0,0,0 --frames 36
    holds "$(statistic turned_rigid) == 2 && $(statistic turned_deformable) == 0 && $(last vz --body bar <run.fem) < 0"
}

@test "a hard blow opens a threshold crack in a rigid fragment, soft or stiff" {
    for case in rubber,1e-3 concrete,1e-9; do
        {
            halves --material "${case%,*}" | crackmark --plane 0,0.05,0,0,1,0 --within box:-1,-1,-1,0.1,1,1 \
                --threshold "${case#*,}" 2>/dev/null
            ball 0.05,0.05,3 0,0,-6
        } >scene.fem
        step --gravity 0,0,0 --frames 36
        holds "$(femprobe --body bar --columns pieces run.fem | sed -n 25p) == 2"
        holds "$(statistic turned_deformable) >= 1 && $(last pieces --body bar <run.fem) == 3"
    done
}

@test "a rigid fragment of steel takes a dent, and is rigid again with it" {
    { halves --material steel && ball 0.05,0.4,0.05 0,-30,0 0.3; } >scene.fem
    step --floor 0 --frames 60 --fragments deformable
    dent=$(last plastic_max <run.fem)
    step --floor 0 --frames 60
    holds "$dent > 1e-3 && $(statistic turned_deformable) >= 1"
    holds "$(statistic turned_rigid) >= 3"
    within "$(last plastic_max <run.fem)" "$dent" 15%
}

@test "a fragment that turned rigid under a weight springs back when that is gone" {
    {
        halves --material rubber --young 2e5 --damping 1
        mesh2rigid --box 0.3,0.02,0.2 --density 8000 | femplace --translate 0.1,0.11,0.05 --friction 0.02
        mesh2rigid --box 0.01,0.01,0.01 --density 1e7 | femplace --start 1.5 --translate 0.1,0.11,0.3 \
            --velocity 0,0.2,-12
    } >scene.fem
    step --floor 0 --frames 130
    tops=$(femprobe --body bar --region box:-1,0.099,-1,1,1,1 --columns uy run.fem)
    holds "$(sed -n 88p <<<"$tops") < -0.002 && $(tail -n 1 <<<"$tops") > -0.0006"
    holds "$(statistic turned_rigid) >= 4"
}

@test "a box fragment lies on its box, and a true shape on itself" {
    meshgen sphere --radius 0.1 | mesh2tet --res 8 | femassemble --material concrete |
        crackmark --plane 0,0,0,1,0,0 --at 0 2>/dev/null | femplace --translate 0,0.1,0 >scene.fem
    # A box stands on its narrow side. A half ball rolls on to its back, with its centre of mass
    # 3/8 of the radius under the flat face.
    step --floor 0 --frames 60 --fragments box
    within "$(last y <run.fem)" 0.1 3%
    step --floor 0 --frames 60
    holds "$(least y run.fem) < 0.066"
}

@test "rigid fragments need no force evaluations after a shatter" {
    meshgen bunny --triangles 2000 | mesh2tet --res 12 | femassemble --material concrete |
        crackmark --voronoi 12 2>/dev/null | femplace --translate 0,0.1,0 --velocity 0,-8,0 >scene.fem
    for how in rigid box; do
        step --floor 0 --frames 3 --fragments $how --checkpoint broken.fem
        femstep --resume broken.fem --frames 60 --stats >run.fem </dev/null 2>stats
        holds "$(info pieces run.fem) > 5 && $(statistic evaluations_per_frame) == 0"
        holds "$(last ymin <run.fem) > -1e-3"
    done
}

@test "a run goes on bit for bit from any state of its fragments" {
    for case in rubber,rigid,4 steel,box,30; do
        IFS=, read -r material how speed <<<"$case"
        { halves --material "$material" && ball 0.05,0.4,0.05 "0,-$speed,0" 0.3; } >scene.fem
        step --floor 0 --frames 40 --fragments "$how"
        holds "$(statistic turned_deformable) > 0"
        for first in 3 15 24; do
            femstep --floor 0 --frames $first --fragments "$how" --checkpoint state.fem scene.fem >/dev/null
            femstep --resume state.fem --frames $((40 - first)) --threads 2 </dev/null |
                femprobe --columns all | tail -n 1 | cmp - <(femprobe --columns all run.fem | tail -n 1)
        done
    done
}

@test "fragments that jam do not burst apart, and none sinks into the floor" {
    meshgen bunny --triangles 3000 | mesh2tet --tets 2500 | femassemble --material concrete >bunny.fem
    for case in '16 --anywhere --max-cells 40' '17 --voronoi 30 --impact 0,0,0'; do
        read -ra words <<<"$case"
        crackmark --seed "${words[@]}" bunny.fem 2>/dev/null | femplace --translate 0,0.4,0 \
            --rotate "1,$((words[0] % 4)),-1,$((37 * words[0]))" --velocity 0,-7,0 >scene.fem
        step --floor 0 --frames 20
        femprobe --columns energy,ymin run.fem |
            awk 'NR > 2 && ($1 > energy + 0.05 || $2 < -1.5e-3) { print; bad = 1 } { energy = $1 } END { exit bad }'
    done
}

@test "fragments that are wedged in each other keep their angular momentum" {
    meshgen sphere --radius 0.1 --res 10 >plug.obj
    meshgen box --size 0.4 | mesh2tet --res 8 | femassemble --material wood |
        crackmark --cutter plug.obj --at 0.02 2>/dev/null | femplace --spin 3,5,4 |
        femstep --gravity 0,0,0 --frames 30 --threads 1 >take.fem
    [ "$(info pieces take.fem)" = 2 ]
    for column in lx ly lz; do
        within "$(last $column <take.fem)" "$(first $column take.fem)" 0.01%
    done
}

@test "heaps of fragments come to rest without sleeping" {
    meshgen bunny --triangles 3000 | mesh2tet --tets 2500 | femassemble --material concrete >bunny.fem
    for seed in 1 2 3 4 5 6; do
        crackmark --seed $seed --voronoi 30 bunny.fem 2>/dev/null |
            femplace --translate 0,0.1,0 --velocity 0,-6,0 >scene.fem
        step --floor 0 --frames 300 --no-sleep
        holds "$(info pieces run.fem) > 10 && $(last speed_max <run.fem) < 5e-4"
        holds "$(last penetration <run.fem) < 5e-4"
    done
}

@test "a slow press breaks the fragments in its way, and does not shoot them out" {
    meshgen bunny --triangles 3000 | mesh2tet --tets 3000 | femassemble --material concrete >bunny.fem
    for seed in 1 2 3 4 5; do
        {
            crackmark --voronoi 30 --seed $seed bunny.fem 2>/dev/null
            mesh2rigid --box 1,0.1,1 | femplace --translate 0,0.36,0 --move 0,-0.23,0,0,0.8
        } >scene.fem
        step --floor 0 --frames 50
        holds "$(info pieces run.fem) > 10"
        for column in penetration speed_max; do
            most $column --body bunny run.fem >>$column.txt
        done
    done
    # It stops 8 cm from the floor. A cell that stands on end cannot break, and has no room there.
    holds "$(sort -g penetration.txt | sed -n 3p) < 0.012 && $(sort -g penetration.txt | sed -n 5p) < 0.03"
    # A centre may reach 3.6 m/s, and a spinning corner a few times that.
    holds "$(sort -g speed_max.txt | sed -n 4p) < 12"
}
