# Pressure on solids: on faces, in cavities, in time, and from a sealed gas.
load common
load shapes

LEFT=box:-1,-1,-1,1e-5,1,1
RIGHT=box:0.39999,-1,-1,1,1,1

# hollow_ball INNER OUTER: about the origin.
hollow_ball() {
    arc 0 0 "$2" 0 180 32 | lathe | awk -v scale="$(awk "BEGIN { print $1 / $2 }")" '
        { print; lines[NR] = $0; count += $1 == "v" }
        END { for (i = 1; i <= NR; i++) { split(lines[i], w)
            if (w[1] == "v") printf "v %.9f %.9f %.9f\n", scale * w[2], scale * w[3], scale * w[4]
            else print "f", w[5] + count, w[4] + count, w[3] + count, w[2] + count } }'
}

setup_file() {
    hollow_ball 0.05 0.1 | mesh2tet --res 7 >"$BATS_FILE_TMPDIR/ball.fem"
}

ball() {
    femassemble --order 2 "$@" "$BATS_FILE_TMPDIR/ball.fem"
}

@test "a thick sphere follows Lame, at the default size" {
    hollow_ball 0.05 0.1 | mesh2tet | femassemble --young 2e11 --poisson 0.3 |
        femplace --pressure 7e6@cavity | settle >run.fem
    # With b = 2 a and p = 7 MPa: the hoop stress is 1 + 4 (a / r)^3 MPa, and the radial one 1 - 8 (a / r)^3.
    within "$(last ux --region near:0.05,0,0 run.fem)" "0.05 * (0.7 * 5e6 + 0.3 * 7e6) / 2e11" 2%
    within "$(last uy --region near:0,0.1,0 run.fem)" "0.1 * 0.7 * 1.5e6 / 2e11" 2%
    within "$(last syy --region near:0.1,0,0 run.fem)" 1.5e6 2%
    within "$(last s1 --region near:0.0433,0.0433,0.0433 run.fem)" "1e6 + 4e6 / 1.5 ^ 3" 2%
    within "$(last szz --region box:-1,-1,0.01,1,1,0.01001 run.fem)" "7e6 * 0.0024 / 0.0075" 2%
}

@test "a region round a cavity, and the cavity by name, are the same load" {
    ball --material rubber >body.fem
    femplace --pressure 1e5@cavity body.fem | settle | last cavity >expected
    for region in sphere:0,0,0,0.051 sphere:0,0,0,0.08 cavity:0,0,0; do
        femplace --pressure 1e5@$region body.fem | settle | last cavity | cmp - expected
    done
}

@test "a rubber ball swells as an incompressible neo-Hookean one does" {
    # p = mu (2 / B + 1 / (2 B^4) - 2 / A - 1 / (2 A^4)), for the stretches A = 1.3 inside and B outside.
    p=$(awk 'BEGIN { A = 1.3; B = (1 + (A ^ 3 - 1) / 8) ^ (1 / 3); print 1e6 * (2 / B + 0.5 / B ^ 4 - 2 / A - 0.5 / A ^ 4) }')
    ball --young 3e6 --poisson 0.499 | femplace --pressure "$p@cavity" | settle | femprobe --columns cavity >table
    within "($(tail -n 1 table) / $(sed -n 2p table)) ^ (1 / 3)" 1.3 3%
}

@test "a pressure on a face is an even traction, on any mesh" {
    for mesh in '--res 9:2' '--res 8:1' '--method tetgen --tets 300:2'; do
        # shellcheck disable=SC2086 # the options are words
        box_obj 0 0 0 0.4 0.1 0.05 | mesh2tet ${mesh%:*} | femassemble --order "${mesh#*:}" --young 1e9 --poisson 0 |
            femplace --pin $LEFT --pressure 1e5@box:0.399,-1,-1,1,1,1 | settle >run.fem
        within "$(last ux --region $RIGHT run.fem)" -4e-5 0.5%
        within "$(last pin_x run.fem)" 500 0.1%
        within "$(last sxx run.fem)" -1e5 0.5%
    done
}

@test "a pressure on part of a face has that part's area" {
    box_obj 0 0 0 0.4 0.1 0.07 | mesh2tet --res 9 | femassemble --order 2 --young 1e11 >bar.fem
    within "$(femplace --pin $LEFT --pressure 1e4@box:0.1,0.099,0.01,0.23,1,0.04 bar.fem | settle | last pin_y)" 39 0.1%
    within "$(femplace --pin $LEFT --pressure 1e4@sphere:0.2,0.1,0.035,0.02 bar.fem | settle | last pin_y)" 12.566 0.5%
}

@test "a pressure turns with the face that it is on" {
    box_obj 0 0 0 0.4 0.02 0.05 | mesh2tet --res 20 | femassemble --order 2 --young 1e7 |
        femplace --pin $LEFT --pressure 600@box:-1,0.0199,-1,1,1,1 | settle >run.fem
    # The resultant on a bent strip is square to its chord.
    drop=$(last uy --region near:0.4,0.02,0.025 run.fem)
    holds "$drop < -0.15"
    within "$(last pin_x run.fem)" "-600 * 0.05 * $drop" 2%
    within "$(last pin_y run.fem)" "600 * 0.05 * (0.4 + $(last ux --region near:0.4,0.02,0.025 run.fem))" 2%
}

@test "a pressure rises, stays and ceases at its times, and does not push a free body along" {
    ball --material rubber --damping 1 | femplace --pressure 2e5,0.1,0.3,0.5@cavity --pressure -1e5,0.3,0.4,0.5@cavity |
        femstep --gravity 0,0,0 --frames 42 | femprobe --columns pressure,cavity,vx,vy,vz >table
    at() { awk -v row=$(($1 + 2)) -v column="$2" 'NR == row { print $column }' table; }
    within "$(at 6 1)" 0 1e-6
    within "$(at 12 1)" 1e5 1e-3
    within "$(at 27 1)" 1e5 1e-3
    static=$(ball --material rubber | femplace --pressure 1e5@cavity | settle | last cavity)
    within "$(at 28 2) - $(at 0 2)" "$static - $(at 0 2)" 1%
    within "$(at 42 2)" "$(at 0 2)" 0.1%
    within "($(at 42 3)) ^ 2 + ($(at 42 4)) ^ 2 + ($(at 42 5)) ^ 2" 0 1e-10
}

@test "a sealed gas keeps p V to its power, and holds up a soft wall" {
    ball --material jelly >body.fem
    for exponent in 1 1.4; do
        femplace --gas 2e4,$exponent body.fem | settle | femprobe --columns cavity,pressure >table
        read -r rest _ < <(sed -n 2p table)
        read -r volume pressure < <(tail -n 1 table)
        within "($pressure + 101325) * ($volume / $rest) ^ $exponent" 121325 0.01%
        within "$(femplace --pressure "$pressure@cavity" body.fem | settle | last cavity)" "$volume" 0.1%
    done
    squashed() { femstep --floor -0.101 --frames 12 | least cavity; }
    holds "$(femplace --velocity 0,-2,0 --gas 0 body.fem | squashed) > 0.95 * $rest"
    holds "$(femplace --velocity 0,-2,0 --pressure 0@cavity body.fem | squashed) < 0.9 * $rest"
}

@test "a crack lets a cavity's pressure out" {
    ball --material concrete | crackmark --plane 0,0,0,1,0,0 | femplace --pressure 2e7,0,0.05@cavity |
        femstep --gravity 0,0,0 --frames 6 >run.fem
    holds "$(last pieces run.fem) > 1 && $(last pressure run.fem) == 0"
    femprobe --columns kinetic run.fem | tail -n 2 >energies
    within "$(tail -n 1 energies)" "$(head -n 1 energies)" "0.05 * $(head -n 1 energies) + 1e-6"
}

@test "a run under pressure resumes to the same bytes" {
    ball --material rubber | femplace --pin box:-1,-1,-1,1,-0.08,1 --gas 1e4 --pressure 1e5,0,0.1@cavity >scene.fem
    femstep --frames 3 --checkpoint saved scene.fem >/dev/null
    femstep --frames 6 --threads 1 scene.fem | femprobe --columns all | tail -n 4 >whole
    femstep --frames 3 --threads 2 --resume saved | femprobe --columns all | tail -n 4 | cmp - whole
}

@test "a pressure with nothing to act on is refused" {
    box_obj 0 0 0 1 1 1 | mesh2tet --res 2 >box.fem
    refuses 1 'no closed cavity' femplace --gas 0 box.fem
    refuses 1 'none of the surface' femplace --pressure 1@sphere:0.5,0.5,0.5,0.1 box.fem
    refuses 2 'a point has no area' femplace --pressure 1@near:0,0,0 box.fem
    refuses 2 't0 < t1' femplace --pressure 1,2,1 box.fem
    refuses 2 'vacuum' femplace --gas -2e5 box.fem
}
