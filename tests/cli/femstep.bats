load common

body() {
    block 3 2 2 0.05 | femassemble "$@"
}

@test "the examples in the man page run" {
    examples femstep
}

@test "it writes frame 0 and then the frames asked for" {
    body | femstep --frames 3 --fps 50 | femprobe --columns time >table
    [ "$(sed 1d table | tr '\n' ' ')" = "0 0.02 0.04 0.06 " ]
    [ "$(body | femstep --frames 0 | info frames)" = 1 ]
    [ "$(body | femplace --pin box:-1,-1,-1,0,1,1 | femstep --static | info frames)" = 2 ]
}

@test "the bytes are the same at 1, 2 and 5 threads" {
    {
        block 14 8 8 0.02 | femassemble --material jelly | femplace --translate 0,0.01,0 --spin 0,2,0
        block 20 7 7 0.02 | femassemble --material rubber |
            femplace --translate 0,1,1 --pin box:-1,-1,-1,0,1,1
        body --material steel | femplace --translate 0.05,0.17,0.03 --velocity 0,-1,0
        for x in 1 2 3; do mesh2rigid --box 0.1,0.1,0.1 | femplace --translate $x,0.06,0; done
    } >scene.fem
    for threads in 1 2 5; do
        femstep --floor 0 --frames 8 --threads $threads scene.fem >$threads.fem
    done
    cmp 1.fem 2.fem
    cmp 1.fem 5.fem
}

@test "a bystander changes nothing" {
    body | femplace --name cube >cube.fem
    femplace --translate 0,0.1,0 --spin 1,2,3 cube.fem >falling.fem
    body --young 2e4 | femplace --name other --translate 9,0.3,0 --velocity 0,-6,0 >other.fem
    femstep --floor 0 --frames 30 falling.fem | femprobe --body cube >alone
    femstep --floor 0 --frames 30 other.fem falling.fem | femprobe --body cube >together
    cmp alone together
}

@test "the portable kernels agree with the default ones" {
    body --material rubber | femplace --pin box:-1,-1,-1,0,1,1 >scene.fem
    within "$(FEM_SIMD=portable femstep --frames 20 --stats scene.fem 2>stats | last uy)" \
        "$(femstep --frames 20 scene.fem | last uy)" 0.5%
    grep -qxE 'simd (portable|neon)' stats
}

@test "--stats gives the time of each stage and the speed, and leaves the recording alone" {
    body >scene.fem
    femstep --frames 5 --stats scene.fem >with.fem 2>stats
    femstep --frames 5 scene.fem | cmp - with.fem
    grep -q '^forces_ms_per_frame [0-9.]*$' stats
    grep -q 'times real time' stats
}

@test "--stats counts each fallback that the man page lists, and a smooth run needs none" {
    body | femstep --frames 5 --stats 2>stats >/dev/null
    sed -n '/^# FALLBACKS/,/^# ENV/s/^\*//p' "$ROOT/tools/femstep/femstep.1.scd" | grep -o '[a-z_]*' | sort >listed
    sed -n '/^operations_per_frame/,/^turned_rigid/p' stats | sed '1d; $d' >counts
    cut -d ' ' -f 1 counts | sort | diff - listed
    [ "$(cut -d ' ' -f 2 counts | sort -u)" = 0 ]
    mesh2rigid --box 0.2,0.03,0.05 | femplace --translate 0,0.3,0 --velocity 0,-7,0 --spin 0,0,60 |
        femstep --floor 0 --frames 30 --stats 2>stats >/dev/null
    grep -q '^gaps_adjusted [1-9]' stats
}

@test "a missing stage is named" {
    block 1 1 1 1 >tets.fem
    refuses 1 "no stiffness in this stream: pipe it through femassemble" femstep tets.fem
}

@test "a recording is not stepped again" {
    body | femstep --frames 1 >take.fem
    refuses 1 "recording" femstep take.fem
}

@test "bad options are refused with the reason" {
    body >scene.fem
    refuses 2 "--fps" femstep --fps 0 scene.fem
    refuses 2 "whole number" femstep --frames -1 scene.fem
    refuses 2 "three numbers" femstep --gravity 0,1 scene.fem
    refuses 2 "not one of" femstep --solver magic scene.fem
    refuses 2 "not one of" femstep --integrator magic scene.fem
    refuses 2 "--threads" femstep --threads 0 scene.fem
}

@test "a body that nothing holds has no equilibrium" {
    body >scene.fem
    refuses 4 "no equilibrium" femstep --static scene.fem
}

@test "--static stands a body on the floor" {
    body --material rubber | femplace --translate 0,0.02,0 | femstep --static --floor 0 >stood.fem
    within "$(last ymin <stood.fem)" 0 1e-4
    within "$(last floor_y <stood.fem)" "$(info mass stood.fem) * 9.81" 1%
}

@test "an absurd load ends in a report, and the whole frames are kept" {
    body --young 1e4 | femplace --pin box:-1,-1,-1,0,1,1 --force 1e15,0,0@near:1,1,1 >scene.fem
    refuses 4 "no solution for body" femstep scene.fem -o take.fem
    [ ! -e take.fem ]
    refuses 1 "no solution" femprobe take.fem.part
    [ "$(wc -l <refused.out)" -ge 2 ]
}

@test "a blow-up is never a success, and none of its frames is written" {
    { mesh2rigid --box 0.1,0.02,0.1 --name a | femplace --translate 0,0.02,0 --velocity 0,-2.6,0
      meshgen box --size 0.22,0.02,0.22 | mesh2tet --tets 1000 | femassemble --material steel |
          femplace --translate 0,0.04,0 --velocity 0,-2.6,0 --glue a@box:-9,-9,-9,9,-0.0099,9
    } >glued.fem
    femstep --floor 0 --frames 6 glued.fem >take.fem || (($? == 4))
    femprobe --columns energy take.fem >energy.tsv || true
    holds "$(sort -g energy.tsv | tail -n 1) < 100 * $(sed -n 2p energy.tsv)"

    body --young 1e6 --damping 0 | femplace --pin box:-1,-1,-1,0,1,1 >bar.fem
    refuses 4 "blew up" femstep --integrator euler --substeps 200 --frames 600 bar.fem -o bar-take.fem
    femprobe --columns kinetic bar-take.fem.part >kinetic.tsv || true
    holds "$(wc -l <kinetic.tsv) > 2"
    holds "$(sort -g kinetic.tsv | tail -n 1) < 100 * $(info mass bar.fem)"
}

@test "a run that cannot start leaves an earlier partial recording alone" {
    echo precious >take.fem.part
    refuses 1 "empty" femstep -o take.fem </dev/null
    [ "$(cat take.fem.part)" = precious ]
}

@test "a body appears at its start time, as it was placed" {
    mesh2rigid --sphere 0.1 | femplace --start 0.5 --translate 0,2,0 | femstep --frames 60 >late.fem
    within "$(last y <late.fem)" "2 - 9.81 / 8" 1e-6
}

@test "glue needs exactly one body of that name" {
    body | femplace --glue nobody@box:-1,-1,-1,0,1,1 >scene.fem
    refuses 1 "glued to 'nobody'" femstep scene.fem
}

@test "an option that has nothing to act on gets a note" {
    block 2 2 2 0.1 | femassemble --material rubber | femplace --pin box:-1,-1,-1,1,0.001,1 >held.fem
    femstep --friction 0.2 --frames 1 held.fem 2>&1 >/dev/null | grep -F -- '--friction does nothing'
    femstep --static --frames 5 held.fem 2>&1 >/dev/null | grep -F -- '--frames does nothing'
    meshgen sheet --res 2 | mesh2shell | femassemble --order 2 2>&1 >/dev/null | grep 'is a shell'
}
