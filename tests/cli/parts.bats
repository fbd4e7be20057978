# Models made of parts, and placing them without arithmetic.
load common

# An OBJ of 24 bricks of 0.2 x 0.1 x 0.1 in four courses. The top course is glass.
wall() {
    awk 'BEGIN { split("1 3 4 2,5 6 8 7,1 2 6 5,3 7 8 4,1 5 7 3,2 4 8 6", faces, ",")
        for (n = 0; n < 24; n++) {
            row = int(n / 6); print "o", "brick" row "_" n % 6; print "usemtl", row < 3 ? "clay" : "glass"
            for (i = 0; i < 8; i++) print "v", (n % 6 + i % 2) * 0.2 + row % 2 * 0.1, (row + int(i / 2) % 2) * 0.1, int(i / 4) * 0.1
            for (f = 1; f <= 6; f++) { split(faces[f], c, " "); print "f", c[1] + 8 * n, c[2] + 8 * n, c[3] + 8 * n, c[4] + 8 * n }
        } }'
}

# start COLUMN [OPTION...]: that column at the start of the scene on stdin.
start() {
    femstep --frames 0 | last "$@"
}

@test "--split makes 24 bricks 24 bodies, where they lie, and they stand" {
    wall >wall.obj
    mesh2rigid wall.obj --split >rigid.fem
    [ "$(start pieces <rigid.fem)" = 24 ]
    within "$(start x --body brick1_2 <rigid.fem)" 0.6 1e-6
    within "$(femstep --floor 0 rigid.fem | last y --body brick2_2)" 0.25 1e-3
    [ "$(mesh2tet wall.obj --split --res 2 | femassemble | start pieces)" = 24 ]
    [ "$(mesh2shell wall.obj --split | femassemble | start pieces)" = 24 ]
    femexport rigid.fem -o wall.glb
    within "$(mesh2rigid wall.glb --split | start y --body brick3_0)" 0.35 1e-6
}

@test "a region that names a material or a node passes over the parts that lack it" {
    wall >wall.obj
    mesh2tet wall.obj --split --res 2 >parts.fem
    femassemble --density 1000 --density 2500@material:glass parts.fem >made.fem
    within "$(start mass --body brick3_0 <made.fem)" 5 0.01%
    within "$(start mass --body brick2_0 <made.fem)" 2 0.01%
    femplace --pin 'node:brick0_*' made.fem | femstep --frames 6 >run.fem
    within "$(last y --body brick0_0 <run.fem)" 0.05 1e-3
    refuses 1 "no material is named 'oak'" femassemble --density 700@material:oak parts.fem
    refuses 1 "no node is named 'leg'" femplace --pin node:leg made.fem
}

@test "a model of one node is split into its loose parts, under names of their own" {
    boxes_obj 0,0,0,1,1,1 2,0,0,3,1,1 >two.obj
    within "$(mesh2rigid two.obj --split | start x --body part.2)" 2.5 1e-6
}

@test "--node picks by name, list or wildcard, and --size fits the whole model" {
    wall >wall.obj
    within "$(mesh2rigid wall.obj --node brick0_1 | start mass --body brick0_1)" 2 0.01%
    within "$(mesh2rigid wall.obj --node 'brick1_*,brick3_0' --split | start mass)" 14 0.01%
    within "$(mesh2rigid wall.obj --node brick0_1 --size 2.6 | start mass)" 16 0.01%
    within "$(meshgen box | mesh2tet --size 0.1 | femassemble --density 1000 | start mass)" 1 0.1%
    refuses 1 'brick0_0, brick0_1' mesh2shell wall.obj --node roof
    refuses 2 'leave out --scale' mesh2shell wall.obj --size 1 --scale 2
    refuses 2 'for a model' mesh2rigid --sphere 1 --split
}

@test "regions by material and node choose materials, pins and measurements" {
    wall | mesh2tet --res 13 >wall.fem
    within "$(femassemble --density 1000 --material steel@material:glass wall.fem | start mass)" "36 + 12 * 7.85" 2%
    femassemble --material rubber wall.fem | femplace --pin node:brick3_2 | femstep --frames 20 >run.fem
    within "$(last uy --region node:brick3_2 <run.fem)" 0 1e-5
    holds "$(last uy --region node:brick0_5 <run.fem) < -0.003"
    within "$(last mass --region 'node:brick0_*' <run.fem)" "$(last mass <run.fem) / 4" 2%
    refuses 1 'clay, glass' femplace --pin material:wood wall.fem
    refuses 1 'brick0_0, brick0_1' femplace --pin node:roof wall.fem
}

@test "top, bottom and rim are where they say" {
    meshgen box --size 0.1,1,0.1 | mesh2tet --res 10 | femassemble --young 1e7 --poisson 0 >bar.fem
    within "$(femplace --pin bottom --force 0,100,0@top bar.fem | femstep --static --gravity 0,0,0 | last uy --region top)" 1e-3 3%
    for maker in 'meshgen sheet --res 8 | mesh2shell --thickness 0.05' 'meshgen box --size 1,0.05,1 | mesh2tet --res 12'; do
        eval "$maker" | femassemble --material rubber | femplace --pin rim | femstep --static >run.fem
        within "$(last uy --region near:0.5,0,0.1 <run.fem)" 0 1e-5
        within "$(last uy --region near:0.1,0,-0.5 <run.fem)" 0 1e-5
        holds "$(last uy --region near:0,0,0 <run.fem) < -1e-4"
    done
    meshgen sphere --res 8 | mesh2shell >ball.fem
    refuses 1 'no rim' femplace --pin rim ball.fem
}

@test "--on-floor stands a body, or a group, on y = 0 after its turn" {
    within "$(mesh2rigid --box 1,1,1 | femplace --rotate 0,0,1,45 --on-floor | start y)" 0.707107 1e-6
    within "$(mesh2rigid --sphere 0.3 | femplace --translate 0,5,0 | femplace --on-floor --translate 0,1,0 | start y)" 1.3 1e-9
    within "$(meshgen sheet --res 2 | mesh2shell --thickness 0.1 | femassemble | femplace --on-floor | start y)" 0.05 1e-6
    within "$(wall | mesh2rigid --split | femplace --rotate 1,0,0,180 --on-floor | start y)" 0.2 1e-6
}

@test "--instances copies bodies, and keeps each copy's joints its own" {
    printf '1 0 0\n2 0 0\n6 3 0\n' >bare.txt
    within "$(mesh2rigid --sphere 0.1 | femplace --instances bare.txt | start x)" 3 1e-9
    printf 'name,x,vz,degrees,az,note\nleft,-1,2,0,1,a\nright,1,0,90,1,b\n' >named.csv
    mesh2rigid --box 1,0.2,0.2 | femplace --on-floor --instances named.csv >two.fem
    within "$(start vz --body left <two.fem)" 2 1e-9
    within "$(start y --body right <two.fem)" 0.5 1e-9
    {
        mesh2rigid --sphere 0.1 --fixed --name hook
        mesh2rigid --sphere 0.1 --name bob | femplace --translate 0,-1,0 --rope 0,-1,0,0,0,0@hook
    } | femplace --instances bare.txt | femstep --frames 20 >run.fem
    within "$(last y --body bob.3 <run.fem)" 2 1e-4
    printf 'x y\n1 two\n' >bad.txt
    refuses 1 'bad.txt' femplace --instances bad.txt two.fem
}

@test "a table's unused columns are named, and other units or half a rotation refused" {
    mesh2rigid --sphere 0.1 >ball.fem
    printf 'Name,x [m],hieght\nleft,1,2\n' >rows.csv
    femplace --instances rows.csv ball.fem 2>note | start x --body left
    grep -q "not used: 'hieght'$" note
    printf '0 0 0 0 0 1 0 0 7\n1 1 0 0 0 1 0 0 7\n' >keys.txt
    femplace --path keys.txt ball.fem 2>note >moved.fem
    grep -q 'not used: 9$' note
    printf 't,x [mm]\n0,0\n1,5\n' >keys.csv
    refuses 1 'convert it to m' femplace --path keys.csv ball.fem
    for columns in qx,qy ax,ay qw,degrees; do
        printf '%s\n1,1\n' $columns >rows.csv
        refuses 1 'a rotation is either' femplace --instances rows.csv ball.fem
    done
}

@test "a pin that stops a grip, and a grip that overrules a joint, get a note" {
    notes() { { femplace "$@" >placed.fem; } 2>&1; }
    mesh2rigid --sphere 0.1 >ball.fem
    block 2 1 1 0.1 >bar.fem
    printf '0 0 0 0\n1 3 0 0\n2 0 0 0\n' >keys.txt
    [[ $(notes --path keys.txt --pin all ball.fem) == *'along x,'* ]]
    [[ $(notes --path keys.txt --pin box:-1,-1,-1,0,1,1 bar.fem) == *'along x,'* ]]
    [ -z "$(notes --path keys.txt --pin yz ball.fem)" ]
    [ -z "$(notes --path keys.txt@box:0.1,-1,-1,1,1,1 --pin box:-1,-1,-1,0.1,1,1 bar.fem)" ]
    [[ $(notes --path keys.txt --rope 0,0,0,0,4,0 ball.fem) == *' 1 m further than its rope'* ]]
    [ -z "$(notes --path keys.txt --rope 0,0,0,0,4,0,5 ball.fem)" ]
    [[ $(notes --path keys.txt --slider 0,1,0 ball.fem) == *'its slider'* ]]
    [ -z "$(notes --path keys.txt --slider 1,0,0 ball.fem)" ]
    [ -z "$(notes --turn 0,0,1,90,0,1 --pivot 0,1,0 --hinge 0,1,0,0,0,1 ball.fem)" ]
}

@test "a joint's points are in the world, before or after a path that shifts the body" {
    mesh2rigid --sphere 0.1 >ball.fem
    printf '0 2 0 0\n1 2 1 0\n' >keys.txt
    drawn() { femplace "$@" ball.fem | femstep --frames 0 | femexport --frame 0 --format obj; }
    drawn --rope 2,0,0,2,3,0 --path keys.txt >before.obj
    drawn --path keys.txt --rope 2,0,0,2,3,0 | cmp - before.obj
}

@test "an option for the one before it says so, and a joint's numbers are checked" {
    mesh2rigid --sphere 0.1 >ball.fem
    refuses 2 'just after a joint or --glue' femplace --breaks-at 5 ball.fem
    refuses 2 'just after --hinge or --slider' femplace --ball 0,0,0 --motor 1,1 ball.fem
    refuses 2 'LOW <= 0 <= HIGH' femplace --hinge 0,0,0,1,0,0 --limits 10,20 ball.fem
    refuses 2 'no direction' femplace --slider 0,0,0 ball.fem
    refuses 2 'between its ends' femplace --rope 0,0,0,0,2,0,1 ball.fem
    refuses 2 't0 < t1' femplace --force 1,0,0,2,1 ball.fem
    printf '1 0 0 0\n0 1 0 0\n' >keys.txt
    refuses 1 'must rise' femplace --path keys.txt ball.fem
    femplace --ball 0,0,0@nobody ball.fem ball.fem >scene.fem
    refuses 1 'The others are: sphere' femstep scene.fem
}

@test "crackmark --parts and --bricks part a wall into its bricks" {
    wall | mesh2tet | femassemble --density 1000 | crackmark --parts --at 0 | femstep --frames 1 --gravity 0,0,0 >run.fem
    [ "$(last pieces <run.fem)" = 24 ]
    within "$(femprobe --events run.fem | awk '$2 == "break" { sum += $6 } END { print sum }')" "20 * 0.01 + 3 * 0.11" 2%
    meshgen box --size 1.2,0.4,0.1 | mesh2tet | femassemble >slab.fem
    [ "$(crackmark --bricks 0.2,0.1,0.1 --at 0 slab.fem | femstep --frames 1 | last pieces)" = 26 ]
    refuses 1 'larger bricks' crackmark --bricks 0.002,0.001,0.001 slab.fem
    refuses 1 'has 1 nodes or loose parts' crackmark --parts slab.fem
}

@test "with --grain, cracks run along the fibres" {
    across() { # the share of the cracks' area that faces along x
        meshgen box --size 0.6,0.2,0.2 | mesh2tet --res 18 | femassemble | crackmark --voronoi 30 --at 0 "$@" |
            femstep --frames 1 | femprobe --events | awk '$2 == "break" { sum += $6 * $8 ^ 2; all += $6 } END { print sum / all }'
    }
    holds "$(across) > 0.2 && $(across --grain 1,0,0,6) < 0.08"
    refuses 2 'a ratio from 1' crackmark --grain 1,0,0,0.5
}
