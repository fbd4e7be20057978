# Breaking loads against closed forms, on the default mesh and on one of linear tets; and blows.
load common

MESHES=("" "--res 20")

# brittle MESH [OPTION...] < MODEL: of strength 3 MPa. The options go to femassemble.
brittle() {
    # shellcheck disable=SC2086
    mesh2tet $1 | femassemble --young 3e10 --poisson 0.2 --density 2400 --strength 3e6 "${@:2}" 2>/dev/null
}

# breaks_at COLUMN EXPECTED TOLERANCE [OPTION...]: its greatest size, until the body parts or the load falls.
breaks_at() {
    local value
    cat >run.fem
    value=$(paste <(femprobe --body box --columns pieces run.fem) <(femprobe --columns "$1" "${@:4}" run.fem) |
        awk 'NR > 1 && ($1 > 1 || $2 ^ 2 < top / 2) { over = 1 } NR > 1 && !over && $2 ^ 2 > top { top = $2 ^ 2 }
            END { print over * sqrt(top) }')
    echo "$1 $value for $2"
    within "$value" "$2" "$3"
}

ROOT_END=box:-1,-1,-1,-0.1999,1,1
FAR_END=box:0.1999,-1,-1,1,1,1

@test "tension: strength times area" {
    for mesh in "${MESHES[@]}"; do
        meshgen box --size 0.4,0.1,0.1 | brittle "$mesh" | mark --anywhere |
            femplace --pin $ROOT_END --move 5e-5,0,0,0,0.6@$FAR_END | weightless --no-sleep --frames 36 |
            breaks_at pin_x 3e4 20% --region $ROOT_END
    done
}

@test "bending: a plank with a guided end breaks at the moment strength b h^2 / 6" {
    for mesh in "" "--res 40"; do
        meshgen box --size 0.4,0.04,0.08 | brittle "$mesh" | mark --voronoi 12 |
            femplace --pin $ROOT_END --move 0,-2e-4,0,0,0.6@$FAR_END | weightless --no-sleep --frames 36 |
            breaks_at pin_y 320 20% --region $ROOT_END
    done
}

@test "three-point bending: the beam breaks at 2 strength b h^2 / 3 L, and its halves gain no energy" {
    # The halves are left on a pin or two each, and the grip wedges fragments between them.
    for seed in 1 4; do
        meshgen box --size 0.4,0.1,0.1 | brittle "" | mark --anywhere --seed $seed |
            femplace --pin yz@$ROOT_END --pin yz@$FAR_END --move 0,-1.2e-4,0,0,2@box:-0.013,0.0499,-1,0.013,1,1 |
            weightless --no-sleep --frames 80 | breaks_at pin_y 5300 20% --region box:-0.02,-1,-1,0.02,1,1
        holds "$(most energy run.fem) < 10"
    done
}

@test "torsion: a square bar breaks at the torque 0.208 strength a^3" {
    for mesh in "${MESHES[@]}"; do
        meshgen box --size 0.4,0.1,0.1 | brittle "$mesh" | mark --anywhere |
            femplace --pin $ROOT_END --turn 1,0,0,0.11,0,0.6@$FAR_END | weightless --no-sleep --frames 36 |
            breaks_at pin_mx 624 20% --region $ROOT_END
    done
}

@test "splitting: a disc between two strips breaks at pi strength D L / 2" {
    for mesh in "" "--res 24"; do
        meshgen cylinder --radius 0.1 --height 0.06 --res 48 | brittle "$mesh --name box" |
            mark --plane 0,0,0,0,0,1 |
            femplace --pin box:-1,-1,-0.01,-0.099,1,0.01 --move -1.2e-4,0,0,0,0.6@box:0.099,-1,-0.01,1,1,0.01 |
            weightless --no-sleep --frames 36 | breaks_at pin_x 56549 20% --region box:-1,-1,-1,0,1,1
    done
}

@test "compression: a cube under a press breaks at eight strengths" {
    for mesh in "" "--res 10"; do
        {
            meshgen box --size 0.2,0.2,0.2 | brittle "$mesh" | mark --voronoi 8 | femplace --translate 0,0.1,0
            mesh2rigid --box 0.5,0.05,0.5 --fixed --name press | femplace --translate 0,0.225,0 --move 0,-2.2e-4,0,0,0.6
        } | femstep --floor 0 --frames 34 | breaks_at floor_y 9.6e5 20% --body box
    done
}

@test "pressure: a spherical shell's seam bursts at 2 strength t / r" {
    for res in 16 32; do for row in 17e3,1 23e3,2; do
        meshgen sphere --radius 0.1 --res $res | mesh2shell --thickness 0.001 | femassemble --young 1e9 |
            mark --plane 0,0,0,0,1,0 --strength 1e6 | femplace --pressure "${row%,*}" | weightless --no-sleep --frames 3 >run.fem
        [ "$(info pieces run.fem)" = "${row#*,}" ]
    done; done
}

@test "a brittle shell is crushed too, at eight strengths" {
    # The wall's section is 0.00157 square metres. The run ends before the force, which stays on,
    # drives the loose shards to kilometres a second.
    for row in 3e4,0 4.6e4,1; do
        meshgen tube --radius 0.05 | mesh2shell --thickness 0.005 |
            femassemble --young 3e10 --poisson 0 --strength 3e6 --damping 1 | mark |
            femplace --pin y@bottom --force "0,-${row%,*},0@top" | weightless --no-sleep --frames 2 >run.fem
        holds "($(info torn_length run.fem) > 0) == ${row#*,}"
    done
}

# ASTM E399 at half the depth.
@test "a notched beam breaks at K b h^1.5 / (2.66 L), whatever its mesh" {
    for mesh in "--res 16" "--res 32"; do
        meshgen box --size 0.4,0.1,0.1 | brittle "$mesh" --strength 3e7 --toughness 1e6 |
            mark --plane 0,0,0,1,0,0 --within box:-1,-1,-1,1,0,1 --at 0 --anywhere --strength material |
            femplace --pin yz@$ROOT_END --pin yz@$FAR_END --move 0,-9e-5,0,0,1@box:-0.013,0.0499,-1,0.013,1,1 |
            weightless --no-sleep --frames 60 | breaks_at pin_y "2970 / 2" 20% --region $ROOT_END
        # Until then it is linear from the first frames on, though its notch has contacts.
        femprobe --columns elastic run.fem >energies
        within "$(sed -n 4p energies)" "$(sed -n 22p energies) / 100" 10%
    done
}

# drop BODY SPEED [OPTION...]: a ball of radius 0.05.
drop() {
    femplace --translate 0,0.051,0 --velocity "0,-$2,0" "$1" | femstep --gravity 0,0,0 --floor 0 --frames 4 "${@:3}"
}

@test "a blow's stress depends neither on the frame rate nor on the pattern, and is reported" {
    meshgen sphere --radius 0.05 | mesh2tet --tets 300 | femassemble --material glass --order 2 >ball.fem
    mark ball.fem >few.fem
    mark --anywhere ball.fem >many.fem
    share() { drop "$@" 2>&1 >/dev/null | sed -n 's/.*peak stress \([0-9]*\)% of its strength.*/\1/p'; }
    usual=$(share few.fem 8)
    holds "$usual > 15 && $usual < 90"
    within "$(share few.fem 8 --fps 24)" "$usual" 5%
    within "$(share few.fem 8 --fps 2000)" "$usual" 5%
    within "$(share many.fem 8)" "$usual" 10%
    # Hertz's force goes as the speed to the power 1.2.
    within "$(share few.fem 4)" "$usual * 0.5 ^ 1.2" 10%
    [ "$(drop few.fem "$(awk "BEGIN { print 0.9 * 8 * (100 / $usual) ^ (1 / 1.2) }")" | info pieces)" = 1 ]
    holds "$(drop few.fem "$(awk "BEGIN { print 1.2 * 8 * (100 / $usual) ^ (1 / 1.2) }")" | info pieces) > 1"
}

@test "a harder blow gives more pieces" {
    meshgen sphere --radius 0.05 | mesh2tet --res 10 | femassemble --material concrete | mark --voronoi 80 >ball.fem
    before=1
    for speed in 4 6 10; do
        count=$(drop ball.fem $speed | info pieces)
        echo "$count at $speed"
        holds "$count > $before"
        before=$count
    done
}

@test "a window bears a tap, and lets a thrown stone through, as a solid or as a shell" {
    meshgen box --size 0.6,0.004,0.6 | mesh2tet --res 20 >solid.fem
    meshgen sheet --size 0.6 --res 20 | mesh2shell --thickness 0.004 >shell.fem
    for kind in solid shell; do
        femassemble --material glass $kind.fem | mark --radial 0,0,0 |
            femplace --name pane --pin box:-9,-9,-9,-0.29,9,9 --pin box:0.29,-9,-9,9,9,9 >pane.fem
        for speed in 0.3 7; do
            mesh2rigid --sphere 0.035 --mass 0.4 --name stone | femplace --translate 0,0.04,0 --velocity 0,-$speed,0 |
                cat pane.fem - | weightless --no-sleep --frames 6 >$speed.fem
        done
        [ "$(last pieces --body pane 0.3.fem)" = 1 ]
        holds "$(last pieces --body pane 7.fem) >= 5 && $(last y --body stone 7.fem) < -0.2"
    done
}

@test "a press crushes a block and its fragments, and does not pass through them" {
    # A cell that is left upright cannot be crushed, which happens with about one pattern in six.
    for seed in 1 2 3 4 5; do
        {
            meshgen box --size 0.2,0.2,0.2 | brittle "--res 8" | mark --voronoi 20 --seed $seed | femplace --translate 0,0.1,0
            mesh2rigid --box 0.8,0.05,0.8 --fixed --name press | femplace --translate 0,0.2255,0 --move 0,-0.07,0,0,0.7
        } | femstep --floor 0 --frames 42 >run.fem
        holds "$(last pieces --body box run.fem) >= 15"
        most penetration run.fem >>depths
    done
    holds "$(sort -g depths | sed -n 3p) < 0.012"
}

@test "a fragment that has turned rigid has no stress, rather than one of 0" {
    meshgen box --size 0.2,0.2,0.2 | brittle "--res 4" | mark --voronoi 4 --at 0 | femplace --translate 0,0.1,0 |
        femstep --floor 0 --frames 5 >run.fem
    [ "$(last stress_max run.fem)" = nan ]
}
