load common

# A steel cube of 1 m, far from the origin, falling for a tenth of a second.
falling() {
    block 2 2 2 0.5 | femassemble --material steel | femplace --translate 5000.000001,2,0 --velocity 0,0,3 |
        femstep --frames 6
}

@test "the example in the man page runs" {
    examples femprobe
}

@test "a header, then a row for each frame from time 0" {
    falling >run.fem
    femprobe --columns time,mass run.fem >table
    [ "$(head -n 3 table)" = $'# time\tmass\n0\t7850\n0.0166666667\t7850' ]
    [ "$(wc -l <table)" = 8 ]
    [ "$(femprobe run.fem | head -n 1 | tr '\t' ,)" = '# time,x,y,z,vx,vy,vz,kinetic,elastic,potential' ]
}

@test "ymin is the underside of a thick shell, whichever wall is down" {
    meshgen sheet --size 0.3 --res 3 | mesh2shell --thickness 0.02 --extrude vertex >slab.fem
    for model in '--model corotated' '--model springs' '--model springs --layers 2'; do
        for pair in 0:0.08 180:0.1 60:'0.1-0.15*sqrt(0.75)-0.01'; do
            # shellcheck disable=SC2086
            femassemble --material wood $model slab.fem |
                femplace --rotate "1,0,0,${pair%:*}" --translate 0,0.1,0 |
                femstep --gravity 0,0,0 --frames 1 >run.fem
            within "$(last ymin <run.fem)" "${pair#*:}" 1e-6
        done
    done
}

@test "a free fall has its closed forms" {
    falling >run.fem
    for pair in y:2.5-0.04905 z:0.8 vy:-0.981 uy:-0.04905 uz:0.3 ymin:2-0.04905 pz:3*7850 volume:1 pieces:1 \
        'speed_max:sqrt(9+0.981^2)' 'kinetic:3925*(9+0.981^2)' 'potential:7850*9.81*(2.5-0.04905)' \
        'energy:7850*(4.5+9.81*2.5)'; do
        within "$(last "${pair%:*}" <run.fem)" "${pair#*:}" 0.1%
    done
}

@test "micrometres show kilometres from the origin" {
    within "$(falling | last x)" 5000.500001 2e-7
}

@test "a column is the same alone as among all" {
    block 3 1 1 0.1 | femassemble | femplace --pin box:0,0,0,0,1,1 --spin 1,0,0 | femstep --frames 3 >run.fem
    femprobe --columns all run.fem >table
    read -ra names < <(head -n 1 table | cut -c 3-)
    for i in "${!names[@]}"; do
        [ "$(last "${names[i]}" <run.fem)" = "$(tail -n 1 table | cut -f $((i + 1)))" ]
    done
    run ! grep -E 'nan|inf' table
}

@test "a hanging bar stores half the work of its weight, which its pins carry" {
    block 1 8 1 0.125 | femassemble --model linear --young 1e8 --poisson 0 |
        femplace --pin box:0,1,0,1,1,1 | femstep --static >run.fem
    before=$(first potential run.fem)
    work="($before - $(last potential <run.fem))"
    within "$(last elastic <run.fem)" "$work / 2" 0.2%
    within "$(last uy --region box:0,0,0,1,0,1 <run.fem)" "-9810 / 2e8" 1%
    within "$(last pin_y <run.fem)" "9810 / 64" 0.1%
}

@test "fixed bodies count only by name, and late ones only once they come" {
    {
        mesh2rigid --box 1,1,1 --fixed | femplace --name wall --translate 9,0,0
        mesh2rigid --box 1,1,1 --density 2 | femplace --name early
        mesh2rigid --box 1,1,1 --density 5 | femplace --name late --translate 0,0,4 --start 0.04
    } | femstep --frames 4 >run.fem
    [ "$(femprobe --columns mass run.fem | sed -n '2p;$p' | xargs)" = '2 7' ]
    [ "$(last x --body wall <run.fem)" = 9 ]
    [ "$(femprobe --body late --columns z run.fem | sed -n '2p;$p' | xargs)" = '0 4' ]
    refuses 1 "'wall', 'early', 'late'" femprobe --body other run.fem
}

@test "a recording that is cut yields its whole rows, then status 1" {
    falling >run.fem
    head -c -100 run.fem >cut.fem
    refuses 1 "cut short" femprobe cut.fem
    femprobe run.fem | head -n -1 | cmp - refused.out
}

@test "wrong columns, regions and streams are refused" {
    falling >run.fem
    refuses 2 "speed_max" femprobe --columns time,speed run.fem
    refuses 2 "''" femprobe --columns time, run.fem
    refuses 2 "leave out" femprobe --events --about 1,0,0 run.fem
    refuses 1 "box:0,0,0,1,1,1" femprobe --region sphere:5000,2,0,1 run.fem
    block 1 1 1 1 | femassemble >body.fem
    refuses 1 "pipe it through femstep" femprobe body.fem
}
