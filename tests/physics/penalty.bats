# The floor of springs, against closed forms.
load common

sprung() {
    femstep --floor 0 --contact penalty "$@"
}

@test "a body sinks into stated springs by its weight over their stiffness" {
    block 1 1 1 0.2 | femassemble --young 1e9 --density 500 >block.fem
    mesh2rigid --box 0.2,0.1,0.2 --density 1000 | femplace --translate 0,0.05,0 >box.fem
    meshgen sheet --res 2 --size 0.2 | mesh2shell --thickness 0.02 |
        femassemble --young 1e9 --density 5000 | femplace --translate 0,0.01,0 >plate.fem
    for row in block:4 box:4 plate:9; do
        sprung --penalty spring=1000 --penalty threshold=0.002 --integrator backward-euler \
            --no-sleep "${row%:*}.fem" >take.fem
        within "$(last ymin <take.fem)" "0.002 - 4 * 9.81 / (${row#*:} * 1000)" 1e-5
    done
}

@test "a ball bounces on its spring at the natural frequency, under any integrator" {
    mesh2rigid --sphere 0.1 --density 238.7324146 | femplace --translate 0,0.1,0 >ball.fem
    for options in "sdirk2 --substeps 4" "verlet --substeps 100" "backward-euler --substeps 400"; do
        # shellcheck disable=SC2086 # the options are separate words
        sprung --penalty threshold=0 --penalty spring=100 --frames 24 --integrator $options ball.fem |
            last ymin >depth
        within "$(cat depth)" "-0.0981 * (1 - cos(4))" 0.5%
    done
}

@test "the default spring is a tenth of the largest force over the length" {
    mesh2rigid --box 0.2,0.2,0.2 | femplace --translate 0,0.15,0 >box.fem
    within "$(sprung box.fem | last ymin)" "0.001 - 10 * 0.0001 / 4" 1e-6
    sprung --penalty length=0.002 --integrator backward-euler --frames 240 box.fem >take.fem
    within "$(last ymin <take.fem)" "0.001 - 10 * 0.002 / 4" 2e-5
}

@test "friction is 0.3 times the push" {
    block 2 1 2 0.1 | femassemble --young 1e7 | femplace --velocity 3,0,0 --friction 2 |
        sprung --frames 40 | femprobe --columns vx >speeds
    within "($(sed -n 22p speeds) - $(tail -n 1 speeds)) * 3" "0.3 * 9.81" 2%
}

@test "a dropped solid, shell and cloth rest within the threshold, explicitly too" {
    block 2 2 2 0.1 | femassemble --young 1e5 --damping 0.3 >solid.fem
    meshgen cylinder --radius 0.1 --height 0.3 --res 10 --quads | mesh2shell --thickness 0.004 |
        femassemble --young 2e6 --damping 0.3 | femplace --rotate 0,0,1,80 >shell.fem
    meshgen sheet --res 5 --size 0.3 | mesh2shell --thickness 0.001 |
        femassemble --model springs --material cotton | femplace --rotate 0,0,1,10 >cloth.fem
    for name in solid shell cloth; do
        for integrator in sdirk2 adaptive; do
            femplace --translate 0,0.2,0 $name.fem |
                sprung --integrator $integrator --frames 210 >take.fem
            within "$(last ymin <take.fem)" 0.0005 0.0006
            within "$(last floor_y <take.fem)" "9.81 * $(last mass <take.fem)" 10%
        done
    done
}

@test "a checkpoint keeps the springs" {
    block 2 2 2 0.1 | femassemble | femplace --rotate 1,0,1,15 --translate 0,0.1,0 >cube.fem
    sprung --frames 30 cube.fem >whole.fem
    sprung --frames 15 --checkpoint saved cube.fem >/dev/null
    femstep --resume saved --frames 15 </dev/null >rest.fem
    [ "$(last y,vy <rest.fem)" = "$(last y,vy <whole.fem)" ]
    refuses 2 "not that of the checkpoint" femstep --resume saved --contact impulse
}

@test "the penalty options refuse what makes no sense" {
    refuses 2 "give --floor" femstep --contact penalty
    refuses 2 "needs --contact penalty" femstep --floor 0 --penalty spring=1
    refuses 2 "expected threshold=" sprung --penalty stiffness=1
    refuses 2 "length=0" sprung --penalty length=0
}
