# Contact at high ratios of stiffness, mass and speed, and on thin things.
load common
load contact

# press HEIGHT TRAVEL SECONDS: a wide plate whose underside comes down from that height.
press() {
    mesh2rigid --fixed --box 8,0.2,8 --name press |
        femplace --translate "0,$(awk "BEGIN { print $1 + 0.1 }"),0" --move "0,-$2,0,0,$3"
}

gains_nothing() {
    holds "$(most energy <"$1") <= $(first energy <"$1") * 1.01"
}

@test "a pressed cube carries E A d / h, from steel to rubber and at any size" {
    for row in '0.2 2e11 1e-4' '0.02 5e6 2e-4' '5 3e10 5e-3'; do
        read -r size young travel <<<"$row"
        {
            soft "$size,$size,$size" 5 --young "$young" --poisson 0 |
                femplace --name cube --friction 0 --translate "0,$(awk "BEGIN { print $size / 2 }"),0"
            press "$size" "$travel" 0.5
        } | simulate --floor 0 --gravity 0,0,0 --frames 45 >run.fem
        within "$(last floor_y --body cube <run.fem)" "$young * $size * $travel" 4%
    done
}

@test "a press with a steady velocity gives the same force" {
    {
        soft 0.1,0.1,0.1 5 --young 2e11 --poisson 0 | femplace --name cube --friction 0 --translate 0,0.05,0
        mesh2rigid --fixed --box 1,0.2,1 | femplace --translate 0,0.2,0 --velocity 0,-1e-4,0
    } | simulate --floor 0 --gravity 0,0,0 --frames 60 >run.fem
    within "$(last floor_y --body cube <run.fem)" 2e6 8%
}

@test "a press through a light rigid spacer gives the same force, for little more work" {
    soft 0.2,0.2,0.2 5 --young 7e10 --poisson 0 | femplace --name cube --friction 0 --translate 0,0.1,0 >cube.fem
    { cat cube.fem; press 0.2 2e-3 0.5; } |
        simulate --floor 0 --gravity 0,0,0 --frames 45 --stats >direct.fem 2>direct.txt
    {
        cat cube.fem
        mesh2rigid --box 0.3,0.05,0.3 --density 500 | femplace --translate 0,0.225,0
        press 0.25 2e-3 0.5
    } | simulate --floor 0 --gravity 0,0,0 --frames 45 --stats >spaced.fem 2>spaced.txt
    within "$(last floor_y --body cube <spaced.fem)" '7e10 * 0.2 * 2e-3' 4%
    holds "$(statistic evaluations_per_frame spaced.txt) < 4 * $(statistic evaluations_per_frame direct.txt)"
}

@test "a press on a rigid block says so, and moves nothing else" {
    { mesh2rigid --box 0.1,0.1,0.1 --name block | femplace --translate 0,0.05,0; press 0.1 0.03 0.5; } |
        simulate --floor 0 --frames 40 >run.fem 2>notes
    grep -q "body 'block' cannot give way to 'press'" notes
    holds "$(most speed_max --body block <run.fem) < 0.5 && $(least ymin --body block <run.fem) > -1e-3"
    within "$(last penetration --body block <run.fem)" 0.03 5%
}

@test "clay that is pressed to a quarter stays flat" {
    {
        soft 0.1,0.1,0.1 5 --material clay | femplace --translate 0,0.05,0
        press 0.101 0.076 0.8 | femplace --move 0,0.2,0,0.8,1.2
    } | simulate --floor 0 --frames 90 >run.fem
    within "$(last y <run.fem)" 0.0135 0.002
}

@test "a press crumples a thin tube, and does not pass through it" {
    {
        meshgen tube --radius 0.04 --height 0.1 --res 16 | mesh2shell --thickness 0.0003 |
            femassemble --material aluminium | femplace --name can --translate 0,0.0502,0
        press 0.102 0.04 0.4
    } | simulate --floor 0 --frames 25 >run.fem
    holds "$(least ymin --body can <run.fem) > -1e-3 && $(last plastic_max --body can <run.fem) > 0.01"
    within "$(last y --body can <run.fem)" 0.031 0.012
}

@test "a load of 10,000 times a slab's mass stands on any number of them" {
    for count in 3 12 13 25; do
        {
            for ((i = 0; i < count; i++)); do
                mesh2rigid --box 0.3,0.04,0.3 --mass 0.1 | femplace --translate "0,$((20 + 40 * i))e-3,0"
            done
            mesh2rigid --box 0.3,0.3,0.3 --mass 1000 --name load | femplace --translate "0,$((160 + 40 * count))e-3,0"
        } | simulate --floor 0 --no-sleep --frames 120 >run.fem
        within "$(last y --body load <run.fem)" "0.15 + 0.04 * $count" 0.5%
        within "$(last floor_y <run.fem)" "9.81 * (1000 + 0.1 * $count)" 1%
    done
}

@test "a steel block rests on jelly, which gives as a spring" {
    {
        soft 0.2,0.05,0.2 8 --young 5e4 --poisson 0 --density 10 | femplace --translate 0,0.025,0
        soft 0.24,0.01,0.24 8 --material steel | femplace --name block --translate 0,0.055,0
    } | simulate --floor 0 --frames 180 >run.fem
    # The contacts dimple it a little, at the vertices of its collision surface.
    within "$(last uy --body block <run.fem)" "-$(last mass --body block <run.fem) * 9.81 * 0.05 / (5e4 * 0.04)" 20%
}

@test "a box that lands spinning stays out of the floor, and femprobe gives its true depth" {
    for spin in 15 50 120; do
        mesh2rigid --box 0.25,0.02,0.06 |
            femplace --rotate 3,1,2,50 --translate 0,0.4,0 --velocity 0,-6,0 --spin "0,0,$spin" |
            simulate --floor 0 --frames 30 >run.fem
        holds "$(least ymin <run.fem) > -1e-3"
        femprobe --columns ymin,penetration run.fem | awk 'NR > 1 && -$1 > $2 + 2e-4 { print; bad = 1 } END { exit bad }'
        gains_nothing run.fem
    done
}

@test "no small box that spins at hundreds of rad/s passes through a thin shelf" {
    mesh2rigid --box 0.07,0.02,0.05 >box.fem
    awk 'function spread(size) { seed = seed * 16807 % 2147483647; return size * (seed / 2^30 - 1) }
        BEGIN {
            seed = 12345
            for (i = 0; i < 60; i++)
                printf "--translate %d,%f,0 --rotate 1,%f,%f,%f --spin %f,%f,%f --velocity 3,%f,0\n",
                    10 * i, 0.23 + spread(0.15), spread(2), spread(2), spread(180),
                    spread(250), spread(250), spread(250), spread(8) - 17
        }' | while read -r -a options; do femplace "${options[@]}" box.fem; done >boxes.fem
    mesh2rigid --fixed --box 2000,0.01,200 | cat boxes.fem - | simulate --frames 8 >run.fem
    within "$(least ymin <run.fem)" 0.005 0.005
}

@test "a body that bounces does not run into the one behind it" {
    {
        soft 0.2,0.05,0.2 4 --material plastic | femplace --translate 0,0.2,0 --velocity 0,-15,0
        mesh2rigid --box 0.1,0.1,0.1 | femplace --rotate 1,0,1,30 --translate 0,0.5,0 --velocity 0,-15,0
    } | simulate --floor 0 --fps 30 --frames 6 >run.fem
    holds "$(most penetration <run.fem) < 2e-3"
}

@test "a steel plate that is glued to a light block lands calmly" {
    {
        mesh2rigid --box 0.08,0.03,0.08 --density 300 --name block | femplace --translate 0,0.3,0
        soft 0.2,0.02,0.2 10 --material steel | femplace --translate 0,0.325,0 --glue block@box:-1,-1,-1,1,-0.0099,1
    } | simulate --floor 0 --frames 60 >run.fem
    gains_nothing run.fem
}

@test "soft bodies slide over flush tiles as over one floor" {
    for i in 0 1 2 3; do
        mesh2rigid --box 0.4,0.1,1 --fixed | femplace --friction 0 --translate "$((4 * i))e-1,-0.05,0"
    done >tiles.fem
    for material in jelly rubber; do
        soft 0.15,0.15,0.15 5 --material $material | femplace --friction 0 --translate 0,0.075,0 --velocity 1.5,0,0 |
            cat - tiles.fem | simulate --frames 45 >run.fem
        within "$(last vx <run.fem)" 1.5 1%
    done
}

@test "a block and a cloth stay where they are on a turntable" {
    mesh2rigid --box 2,0.1,2 --fixed | femplace --translate 0,-0.05,0 --turn 0,1,0,90,0,2 >table.fem
    mesh2rigid --box 0.1,0.05,0.1 | femplace --translate 0.4,0.025,0 >block.fem
    meshgen sheet --res 6 --size 0.2 | mesh2shell | femassemble --material denim | femplace --translate 0.4,0.001,0 >cloth.fem
    for body in block cloth; do
        simulate --frames 130 $body.fem table.fem >run.fem
        within "$(last x <run.fem)" 0 0.012
        within "$(last z <run.fem)" -0.4 0.004
    done
}

@test "a small ball stays inside an open pipe" {
    {
        meshgen tube --radius 0.015 --height 0.6 | mesh2rigid --fixed 2>/dev/null | femplace --rotate 1,0,0,90
        mesh2rigid --sphere 0.004
    } | simulate --frames 30 >run.fem
    within "$(last y <run.fem)" -0.011 0.001
}

@test "a heavy block does not push a cloth through the floor" {
    meshgen sheet --res 12 --size 0.8 | mesh2shell | femassemble --material wool |
        femplace --translate 0,0.002,0 >cloth.fem
    for angle in 10 25 40 55; do
        { cat cloth.fem; mesh2rigid --box 0.15,0.15,0.15 --density 2400 | femplace --rotate 2,0,1,$angle --translate 0,0.6,0; } |
            simulate --floor 0 --frames 50 >run.fem
        holds "$(least ymin <run.fem) > -2e-3"
    done
}

@test "a block that lands flat on a cloth is not stopped dead" {
    {
        meshgen sheet --res 8 --size 0.6 | mesh2shell | femassemble --material cotton | femplace --translate 0,0.001,0
        mesh2rigid --box 0.2,0.2,0.2 --density 2400 --name block | femplace --translate 0,0.2,0 --velocity 1.5,0,0
    } | simulate --floor 0 --frames 10 >run.fem 2>notes
    [ ! -s notes ]
    # Friction takes half of the normal impulse, and of the weight since then.
    within "$(last vx --body block <run.fem)" "1.5 - 0.5 * 9.81 / 6" 0.2
}

@test "cloth that starts through itself stays calm, and the warning has the place" {
    awk 'BEGIN {
        for (s = 0; s < 2; s++) for (i = 0; i <= 6; i++) for (j = 0; j <= 6; j++)
            print "v", 0.05 * i - 0.15 + 0.013 * s, (s ? 1 : -1) * 0.4 * (0.05 * i - 0.15), 0.05 * j - 0.15 + 0.017 * s
        for (s = 0; s < 2; s++) for (i = 0; i < 6; i++) for (j = 1; j <= 6; j++) {
            n = 49 * s + 7 * i + j
            print "f", n, n + 1, n + 8, n + 7
        }
    }' | mesh2shell --units m --name cross | femassemble --material cotton | femplace --translate 2,0.1,0 |
        simulate --floor 0 --frames 40 >run.fem 2>notes
    gains_nothing run.fem
    within "$(sed -n "s/.*body 'cross' passes through .* near \([^,]*\),.*/\1/p" notes)" 2 0.1
}

@test "cloth falls at the speed that the wind's law gives, whatever its damping" {
    for damping in 0.01 0.1 5; do
        meshgen sheet --res 6 | mesh2shell --thickness 0.001 | femassemble --model springs --density 200 --damping $damping |
            simulate --frames 60 >run.fem
        within "$(last vy <run.fem)" "-sqrt(0.2 * 9.81 / 0.72)" 3%
    done
}

@test "a soft body whose cracks stay closed lands as one without any" {
    meshgen cylinder --res 16 --size 0.6 | mesh2tet --method voxel --tets 600 | femassemble --material jelly >plain.fem
    land() {
        femplace --rotate 1,0,1,40 --translate 0,0.6,0 --velocity 0,-4,0 | simulate --floor 0 --frames 40
    }
    land <plain.fem >whole.fem
    for seed in 1 2 3; do
        crackmark --voronoi 25 --seed $seed --strength 1e12 plain.fem | land >run.fem
        [ "$(last pieces <run.fem)" = 1 ]
        holds "$(least ymin <run.fem) > -8e-3 && $(least ymin <run.fem) < 0"
        # A marked body has a collision mesh of its own, so its contacts are not at the same points.
        within "$(least y <run.fem)" "$(least y <whole.fem)" 6%
        within "$(most elastic <run.fem)" "$(most elastic <whole.fem)" 15%
        within "$(at 30 y <run.fem)" "$(at 30 y <whole.fem)" 15%
        within "$(at 30 energy <run.fem)" "$(at 30 energy <whole.fem)" 15%
    done
}

@test "a solid lands on a thin sheet that is pinned all over" {
    {
        meshgen sheet --res 4 --size 1 | mesh2shell | femassemble --material wood | femplace --pin all --translate 0,0.2,0
        soft 0.1,0.1,0.1 3 --material rubber | femplace --name cube --translate 0,0.27,0
    } | simulate --floor 0 --frames 60 >run.fem
    within "$(last ymin --body cube <run.fem)" 0.2 0.01
}

@test "a plank that spins onto a thin shelf does not pierce it" {
    for spin in 40 55 70 85; do
        {
            mesh2rigid --box 0.2,0.005,0.02 | femplace --name plank --translate 0,0.25,0 --spin "0,0,$spin"
            mesh2rigid --fixed --box 20,0.004,20 | femplace --translate 0,-0.002,0
        } | simulate --fps 30 --frames 40 >run.fem
        holds "$(least ymin --body plank <run.fem) > -3e-3"
    done
}

@test "clay that is crushed in a fall shows no more energy than it came with" {
    soft 0.3,0.3,0.3 5 --material clay | femplace --rotate 1,0,1,30 --translate 0,0.4,0 --velocity 0,-20,0 |
        simulate --floor 0 --fps 240 --frames 24 >run.fem
    gains_nothing run.fem
    holds "$(last energy <run.fem) < 0.05 * $(first energy <run.fem)"
}
