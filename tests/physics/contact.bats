# Contact and friction against closed forms, at default settings.
load common
load contact

squat_blocks() {
    mesh2rigid --box 0.2,0.05,0.2 | femplace --translate 0,0.025,0 >rigid.fem
    meshgen box --size 0.2,0.05,0.2 --res 3 | mesh2rigid | femplace --translate 0,0.025,0 >mesh.fem
    soft 0.2,0.05,0.2 8 --material rubber | femplace --translate 0,0.025,0 >soft.fem
}

@test "a block on a 20 degree slope slips under 0.1 mm in 10 s" {
    squat_blocks
    for body in rigid mesh soft; do
        echo $body
        simulate --floor 0 --gravity "$(slope 20)" --no-sleep --frames 660 $body.fem >run.fem
        within "$(at 660 x <run.fem)" "$(at 60 x <run.fem)" 1e-4
    done
}

@test "a block on a 35 degree slope accelerates at g (sin - mu cos)" {
    squat_blocks
    for body in rigid mesh soft; do
        echo $body
        simulate --floor 0 --gravity "$(slope 35)" --frames 90 $body.fem >run.fem
        within "$(at 90 vx <run.fem) - $(at 30 vx <run.fem)" 1.6088 3%
    done
}

@test "a block slides the same way down a slope made of triangles" {
    squat_blocks
    meshgen box --size 6,0.1,1 --res 25 | mesh2rigid --fixed | femplace --translate 2,-0.05,0 >slope.fem
    for body in rigid mesh soft; do
        echo $body
        simulate --gravity "$(slope 35)" --frames 90 $body.fem slope.fem >run.fem
        within "$(at 90 vx <run.fem) - $(at 30 vx <run.fem)" 1.6088 3%
    done
}

@test "a ball rolls at 5/7 g sin(angle)" {
    mesh2rigid --sphere 0.05 | femplace --translate 0,0.05,0 >ball.fem
    meshgen box --size 6,0.1,1 --res 25 | mesh2rigid --fixed | femplace --translate 2,-0.05,0 >slope.fem
    for ground in --floor=0 slope.fem; do
        simulate --gravity "$(slope 20)" --frames 90 ball.fem $ground >run.fem
        within "$(at 90 vx <run.fem) - $(at 30 vx <run.fem)" 2.3966 2%
    done
}

# drop CELLS YOUNG: a 0.2 m cube falls 1 m.
drop() {
    echo "$1 cells, E = $2"
    soft 0.2,0.2,0.2 "$1" --young "$2" | femplace --translate 0,1.1,0 |
        simulate --floor 0 --frames 240 >run.fem
    holds "$(most y <run.fem) <= 1.1 + 1e-9"
    holds "$(most energy <run.fem) <= $(first energy <run.fem) * (1 + 1e-4)"
    holds "$(last ymin <run.fem) > -1e-3"
}

@test "a dropped cube of 4 cells a side gains no energy and does not sink, jelly to steel" {
    for young in 1e4 1e6 1e8 2e11; do
        drop 4 $young
    done
}

@test "a dropped cube of 12 cells a side gains no energy and does not sink, jelly to steel" {
    for young in 1e4 2e11; do
        drop 12 $young
    done
}

@test "a dropped cube of a preset material comes to rest without sleeping" {
    for material in jelly foam rubber steel; do
        echo $material
        soft 0.2,0.2,0.2 4 --material $material | femplace --translate 0,1.1,0 |
            simulate --floor 0 --no-sleep --frames 600 >run.fem
        holds "$(femprobe --columns speed_max run.fem | tail -n 120 | sort -g | tail -n 1) < 5e-4"
        within "$(last ymin <run.fem)" 0 1e-3
    done
}

@test "a resting solid falls asleep, and wakes when it is hit" {
    for cube in '4 --material jelly' '3 --material foam' '5 --material rubber'; do
        echo "$cube"
        {
            # shellcheck disable=SC2086
            soft 0.2,0.2,0.2 $cube | femplace --name cube --rotate 1,2,3,2 --translate 0,0.11,0
            mesh2rigid --sphere 0.05 | femplace --start 7 --translate -0.2,0.15,0 --velocity 3,0,0
        } | simulate --floor 0 --frames 426 | femprobe --body cube --columns speed_max >speeds
        holds "$(sed -n 420p speeds) == 0 && $(tail -n 1 speeds) > 0.05"
    done
}

@test "a cube and a ball at 50 m/s do not pass a 1 cm plate" {
    mesh2rigid --box 4,0.01,4 --fixed >box-plate.fem
    meshgen box --size 4,0.01,4 --res 9 | mesh2rigid --fixed >mesh-plate.fem
    mesh2rigid --sphere 0.05 >ball.fem
    mesh2rigid --box 0.1,0.1,0.1 >cube.fem
    soft 0.1,0.1,0.1 4 --material steel >steel.fem
    soft 0.1,0.1,0.1 4 --material rubber >rubber.fem
    for shot in {ball,cube,steel,rubber}/{box,mesh}/{0,35}; do
        IFS=/ read -r body plate angle <<<"$shot"
        echo "$shot"
        femplace --rotate "1,0,2,$angle" --translate 0,1.3,0 --velocity 0,-50,0 "$body.fem" |
            cat - "$plate-plate.fem" | simulate --gravity 0,0,0 --frames 6 >run.fem
        holds "$(least y <run.fem) > 0.005"
    done
}

@test "a solid that is crushed faster than its own sound does not fold through a plate" {
    mesh2rigid --box 4,0.01,4 --fixed >plate.fem
    soft 0.1,0.1,0.1 4 --material jelly >jelly.fem
    soft 0.2,0.2,0.2 3 --young 1e4 >mush.fem
    for shot in {jelly,mush}/{0,35}; do
        femplace --rotate "1,0,2,${shot#*/}" --translate 0,1.3,0 --velocity 0,-50,0 "${shot%/*}.fem" |
            cat - plate.fem | simulate --gravity 0,0,0 --frames 5 >run.fem
        holds "$(last vy <run.fem) > 0"
        holds "$(least ymin <run.fem) > -0.005"
    done
    femplace --translate 0,-1,0 --move 0,50,0,0,1 plate.fem | cat - jelly.fem |
        simulate --gravity 0,0,0 --frames 4 >run.fem
    holds "$(last vy <run.fem) > 50"
}

@test "a 1 kg ball rests on a 10 g pad, and does not wander off" {
    {
        soft 0.05,0.01,0.05 10 --young 1e6 --density 400 | femplace --translate 0,0.005,0
        mesh2rigid --sphere 0.03 --mass 1 --name ball | femplace --translate 0,0.04,0
    } | simulate --floor 0 --no-sleep --frames 300 >run.fem
    # Hertz gives 1.1 mm for a deep pad, and a thin one is stiffer.
    within "$(last y --body ball <run.fem)" 0.039 5e-4
    holds "$(last penetration <run.fem) < 3e-4"
    within "$(last x --body ball <run.fem)" 0 3e-3
    within "$(last z --body ball <run.fem)" 0 3e-3
}

@test "a rolling jelly ball comes to rest" {
    meshgen sphere --radius 0.1 | mesh2tet --res 8 | femassemble --material jelly |
        femplace --translate 0,0.1,0 --velocity 0.2,0,0 --spin 0,0,-2 |
        simulate --floor 0 --no-sleep --frames 1080 >run.fem
    holds "$(last speed_max <run.fem) < 5e-3"
}

@test "a collision in free space keeps momentum" {
    mesh2rigid --sphere 0.05 >ball.fem
    mesh2rigid --box 0.1,0.1,0.1 >cube.fem
    soft 0.1,0.1,0.1 5 >soft.fem
    for pair in ball/cube cube/cube ball/soft cube/soft soft/soft; do
        echo "$pair"
        {
            femplace --name shot --translate -0.3,0.02,0.01 --velocity 3,0,0 "${pair%/*}.fem"
            femplace --name target --rotate 1,2,3,25 "${pair#*/}.fem"
        } | simulate --gravity 0,0,0 --frames 30 >run.fem
        momentum=$(first px <run.fem)
        holds "$(last vx --body target <run.fem) > 0.5"
        within "$(last px <run.fem)" "$momentum" 0.1%
        within "$(last py <run.fem)" 0 "0.001 * $momentum"
    done
}

@test "glued bodies that spin together keep their angular momentum and their energy" {
    mesh2rigid --box 0.1,0.1,0.1 >rigid.fem
    for material in jelly rubber steel; do
        soft 0.1,0.1,0.1 2 --material $material >$material.fem
    done
    for case in {rigid/rigid,rubber/rigid,jelly/jelly,rigid/steel}/6 rigid/{rigid,steel}/{30,60}; do
        IFS=/ read -r left right spin <<<"$case"
        echo "$case"
        speed=$(awk "BEGIN { print 0.05 * $spin }")
        {
            femplace --name left --spin "1,0,$spin" --velocity "0,-$speed,0" "$left.fem"
            femplace --translate 0.1,0,0 --spin "1,0,$spin" --velocity "0,$speed,0" \
                --glue left@box:-1,-1,-1,-0.049,1,1 "$right.fem"
        } | simulate --gravity 0,0,0 --frames 90 >run.fem
        for column in lz energy; do
            within "$(last $column <run.fem)" "$(first $column run.fem)" 1%
        done
    done
}

@test "glue carries the weight that hangs from it" {
    {
        soft 0.1,0.1,0.1 2 --material rubber | femplace --name top --pin box:-1,0.049,-1,1,1,1
        mesh2rigid --box 0.1,0.1,0.1 --name weight | femplace --translate 0,-0.1,0 --glue top
    } | simulate --frames 60 >run.fem
    within "$(last y --body weight <run.fem)" -0.1 2e-4
    within "$(last pin_y --body weight <run.fem)" 9.81 1%
}

@test "ten stacked boxes stand for 20 s" {
    mesh2rigid --box 0.2,0.2,0.2 >box.fem
    meshgen box --size 0.2 --res 2 | mesh2rigid >mesh.fem
    for body in box mesh; do
        for i in 0 1 2 3 4 5 6 7 8 9; do
            femplace --name "box$i" --translate "0,$((2 * i + 1))e-1,0" $body.fem
        done | simulate --floor 0 --no-sleep --frames 1200 >run.fem
        within "$(last y --body box9 <run.fem)" 1.9 0.002
        within "$(last x --body box9 <run.fem)" 0 0.002
        within "$(last z --body box9 <run.fem)" 0 0.002
    done
}

pile() {
    mesh2rigid --box 0.4,0.1,0.4 | femplace --translate 0,0.05,0
    soft 0.3,0.1,0.3 6 --material rubber | femplace --rotate 0,1,0,20 --translate 0,0.16,0
    soft 0.2,0.1,0.2 4 --material rubber | femplace --translate 0.02,0.27,0
    meshgen cylinder --radius 0.05 --res 12 | mesh2rigid | femplace --translate 0,0.38,0.02
    mesh2rigid --sphere 0.05 | femplace --translate 0.5,0.06,0
}

@test "the floor carries a resting pile's weight" {
    pile | simulate --floor 0 --no-sleep --frames 240 >run.fem
    within "$(last floor_y <run.fem)" "9.81 * $(last mass <run.fem)" 1%
    holds "$(last speed_max <run.fem) < 1e-3"
}

# lift FRICTION: two pads squeeze a soft cylinder by 2 mm each, then rise 0.1 m.
lift() {
    {
        meshgen cylinder --radius 0.05 --height 0.1 --res 24 | mesh2tet --res 8 --name load |
            femassemble --young 1e6 | femplace --translate 0,0.05,0 --friction "$1"
        for side in -1 1; do
            mesh2rigid --box 0.02,0.09,0.12 --fixed --name "pad$side" |
                femplace --translate "$((6 * side))e-2,0.055,0" --friction "$1" \
                    --move "$((-2 * side))e-3,0,0,0,0.3" --move 0,0.1,0,0.5,1.5
        done
    } | simulate --floor 0 --frames 120
}

@test "two pads lift a soft cylinder only if 2 mu N > m g" {
    lift 0.5 >run.fem
    needed=$(awk -v mass="$(last mass <run.fem)" -v push="$(at 28 contact_x --body pad1 <run.fem)" \
        'BEGIN { print 9.81 * mass / (2 * push) }')
    holds "$needed > 0 && $needed < 0.4"
    # The pads start and stop at once, so it slips v^2 / 2a: down at 0.3 g, then up at 2.3 g.
    within "$(lift "$(awk "BEGIN { print 1.3 * $needed }")" | last y --body load)" \
        "0.15 - 0.005 / 9.81 * (1 / 0.3 - 1 / 2.3)" 0.002
    within "$(lift "$(awk "BEGIN { print 0.7 * $needed }")" | last y --body load)" 0.05 0.003
}

@test "a small ball does not slip between the nodes of a coarse block" {
    {
        soft 0.4,0.2,0.4 2 --material rubber | femplace --translate 0,0.1,0
        mesh2rigid --sphere 0.005 --name ball | femplace --translate 0.07,0.5,0.11
    } | simulate --floor 0 --frames 90 >run.fem
    holds "$(least y --body ball <run.fem) > 0.203"
}

@test "bodies that start inside each other part gently" {
    soft 0.2,0.2,0.2 4 >soft.fem
    mesh2rigid --box 0.2,0.2,0.2 >box.fem
    for pair in box/box box/soft soft/soft; do
        echo "$pair"
        {
            femplace --name left "${pair%/*}.fem"
            femplace --name right --translate 0.15,0,0 "${pair#*/}.fem"
        } | simulate --gravity 0,0,0 --frames 120 >run.fem 2>warning
        grep -q overlap warning
        holds "$(last x --body right <run.fem) - $(last x --body left <run.fem) > 0.198"
        holds "$(most speed_max <run.fem) < 1"
    done
}

@test "spikes far thinner than a cell do not push against their own far side" {
    awk 'BEGIN { for (i = 1; i <= 8; i++) {
        for (c = 1; c <= 4; c++) {
            r = c == 4 ? 0.15 : 0.02
            print "v", r * sin(7 * i * c), r * sin(11 * i * c + 1), r * sin(17 * i * c + 2)
        }
        print "f -4 -3 -2\nf -4 -1 -3\nf -3 -1 -2\nf -2 -1 -4" } }' |
        mesh2tet --tets 200 | femassemble --material rubber | femplace --stretch 1.002,1,1 |
        simulate --gravity 0,0,0 --frames 5 >run.fem
    holds "$(last energy <run.fem) < 0.1 * $(most energy <run.fem)"
}

@test "a needle that falls on its tip does not enter the floor" {
    printf '%s\n' 'v 0 0 0' 'v 0.004 0.2 0' 'v -0.002 0.2 0.003' 'v -0.002 0.2 -0.003' \
        'f 1 2 3' 'f 1 3 4' 'f 1 4 2' 'f 2 4 3' | mesh2rigid | femplace --translate 0,0.21,0 |
        simulate --floor 0 --frames 15 >run.fem
    holds "$(least ymin <run.fem) > -0.001"
}

@test "a pile is the same on any number of threads" {
    pile >pile.fem
    femstep --floor 0 --frames 25 --threads 1 <pile.fem >one.fem
    femstep --floor 0 --frames 25 --threads 3 <pile.fem | cmp - one.fem
}

# copies COUNT X Y Z FILE: that many, each moved so far from the last.
copies() {
    awk -v n="$1" -v x="$2" -v y="$3" -v z="$4" \
        'BEGIN { for (i = 0; i < n; i++) print i * x "," i * y "," i * z }' |
        while read -r offset; do femplace --translate "$offset" "$5"; done
}

@test "a heap that the threads share stands, weighs what it should, and is the same on any number" {
    mesh2rigid --box 0.1,0.1,0.1 | femplace --translate 0,0.05,0 >box.fem
    copies 11 0.105 0 0 box.fem >line.fem
    copies 11 0 0 0.105 line.fem >layer.fem
    # Each layer is offset by 3 cm from the one below, and back, so that a box stands on four.
    copies 2 0.03 0.1 0.03 layer.fem >pair.fem
    {
        copies 3 0 0.2 0 pair.fem
        soft 0.3,0.1,0.3 6 --material jelly | femplace --translate 0.55,0.65,0.55
    } >heap.fem
    simulate --floor 0 --no-sleep --frames 20 --stats heap.fem >one.fem 2>stats
    holds "$(statistic contacts_per_frame) > 6000"
    within "$(last floor_y <one.fem)" "9.81 * $(last mass <one.fem)" 1%
    within "$(last y <one.fem)" "$(first y <one.fem)" 3e-4
    femstep --floor 0 --no-sleep --frames 20 --threads 3 heap.fem | cmp - one.fem
}

@test "a contact that was missed is solved again, and a body far from it is not" {
    soft 0.1,0.1,0.1 4 --material jelly | femplace --spin 0,9,0 --translate 0,5,0 >jelly.fem
    {
        mesh2rigid --sphere 0.05 | femplace --translate -0.075,0,0 --velocity 12,0,0
        mesh2rigid --sphere 0.05 | femplace --translate 0,0.07,0
        mesh2rigid --sphere 0.05 --name third | femplace --translate 0.085,0.155,0
    } >balls.fem
    weightless --frames 1 --stats jelly.fem >/dev/null 2>alone
    cat jelly.fem balls.fem | weightless --frames 1 --stats >run.fem 2>together
    holds "$(statistic steps_retaken together) > 0"
    holds "$(last vy --body third <run.fem) > 1"
    within "$(statistic evaluations_per_frame together)" "$(statistic evaluations_per_frame alone)" 0
}

@test "a jelly bunny survives a ball that is faster than its sound" {
    meshgen bunny --triangles 4000 | mesh2tet --res 24 | femassemble --material jelly >bunny.fem
    for speed in 9 25; do
        mesh2rigid --sphere 0.05 | femplace --translate -0.25,0.12,0 --velocity $speed,0,0 |
            cat bunny.fem - | simulate --gravity 0,0,0 --frames 6 >run.fem
        holds "$(most energy <run.fem) <= $(first energy <run.fem) * (1 + 1e-4)"
        within "$(last px <run.fem)" "$(first px <run.fem)" 0.1%
    done
}

@test "foam that an iron block crushes flat does not end the run" {
    meshgen bunny --triangles 5000 | mesh2tet --res 18 | femassemble --material foam >bunny.fem
    mesh2rigid --box 0.15,0.15,0.15 --density 7800 | femplace --translate 0,0.45,0 --velocity 0,-2,0 |
        cat bunny.fem - | simulate --floor 0 --frames 10 >run.fem
    holds "$(most energy <run.fem) <= $(first energy <run.fem) * 1.005"
}
