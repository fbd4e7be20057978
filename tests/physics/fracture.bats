# Breaking, against closed forms and conservation laws.
load common

ROOT_END=box:-1,-1,-1,0.001,1,1
FAR_END=box:0.399,-1,-1,1,1,1
MIDDLE=0.2,0,0,1,0,0

# bar OPTION...: 0.4 x 0.1 x 0.1 m, of the material that the options give femassemble.
bar() {
    block 16 4 4 0.025 | femassemble "$@"
}

# pulled DISTANCE FRAMES: draws the far end out over that many frames, and runs for them.
pulled() {
    femplace --pin "$ROOT_END" --move "$1,0,0,0,$(awk "BEGIN { print $2 / 60 }")@$FAR_END" |
        weightless --frames "$2"
}

# before_break COLUMN FILE: its value at the last frame in one piece.
before_break() {
    femprobe --columns "pieces,$1" "$2" | awk 'NR > 1 && $1 == 1 { value = $2 } END { print value }'
}

# first_break FILE: the time of the first frame with more than one piece.
first_break() {
    femprobe --columns pieces,time "$1" | awk 'NR > 1 && $1 > 1 && !n++ { print $2 }'
}

# conserves FILE [SHARE]: mass and momentum stay, and the energy never rises. Angular momentum stays
# to that share, 1e-6 by default: a contact that acts across a gap changes it a little.
conserves() {
    femprobe --columns mass,px,py,pz,lx,ly,lz,energy "$1" | awk '
        function size(i) { return sqrt(first[i] ^ 2 + first[i + 1] ^ 2 + first[i + 2] ^ 2) }
        function check(name, change, most) { if (change ^ 2 > most ^ 2) { print name, change, most, "at row", NR; bad = 1 } }
        NR == 2 { for (i = 1; i <= NF; i++) first[i] = $i }
        NR > 2 {
            check("mass", $1 - first[1], 1e-9 * first[1])
            for (i = 2; i <= 4; i++) check("momentum", $i - first[i], 1e-6 * size(2))
            for (i = 5; i <= 7; i++) check("angular momentum", $i - first[i], turning * size(5))
            if ($8 > first[8]) check("energy", $8 - first[8], 1e-6 * first[8])
        }
        END { exit bad }' turning="${2:-1e-6}"
}

# lumps FILE: at the last frame, how many sets of tets are joined through faces, and the tets in
# the smallest. A piece that hangs by a node or an edge makes more sets than there are pieces.
lumps() {
    femexport --frame last "$1" -o tets.node 2>/dev/null
    awk 'function find(t) { while (up[t] != t) t = up[t] = up[up[t]]; return t }
        function meet(a, b, c,   key) {
            key = a + b + c " " a * a + b * b + c * c " " a * b * c
            if (key in seen) up[find(seen[key])] = find(NR); else seen[key] = NR
        }
        /^#/ || !rows++ { next }
        { up[NR] = NR; meet($2 + 1, $3 + 1, $4 + 1); meet($2 + 1, $3 + 1, $5 + 1)
          meet($2 + 1, $4 + 1, $5 + 1); meet($3 + 1, $4 + 1, $5 + 1) }
        END {
            for (t in up) sizes[find(t + 0)]++
            for (s in sizes) if (!count++ || sizes[s] < least) least = sizes[s]
            print count, least
        }' tets.ele
}

@test "a bar of strength 1 MPa breaks at 10 kN, into two pieces, whatever its stiffness and pattern" {
    for young in 1e8 3e10; do for pattern in "--plane $MIDDLE" --anywhere "--voronoi 12"; do
        read -ra words <<<"$pattern"
        bar --young "$young" --poisson 0 | mark "${words[@]}" --strength 1e6 |
            pulled "$(awk "BEGIN { print 0.4 * 1.3e6 / $young }")" 65 >run.fem
        # The rough faces may then knock a chip off each other.
        [ "$(femprobe --columns pieces run.fem | awk 'NR > 1 && $1 > 1 && !n++')" = 2 ]
        holds "$(info pieces run.fem) <= 3"
        # The stress is uniform, so the stored energy F^2 L / (2 E A) gives the force.
        within "sqrt(2 * $(before_break elastic run.fem) * $young * 0.01 / 0.4)" 1e4 3%
    done; done
}

@test "under a steady force a bar of strength 1 MPa holds at 9 kN, and parts at 11 kN" {
    for load in 9e3,1 11e3,2; do
        bar --material concrete | mark --plane "$MIDDLE" --strength 1e6 |
            femplace --pin "$ROOT_END" --force "${load%,*},0,0@$FAR_END" | weightless --frames 10 >run.fem
        [ "$(info pieces run.fem)" = "${load#*,}" ]
    done
}

@test "a bar holds five times its strength in compression" {
    bar --material concrete | mark --plane "$MIDDLE" --strength 1e6 | pulled -1e-4 10 >run.fem
    holds "$(last stress_max <run.fem) > 5e6 && $(info pieces run.fem) == 1"
}

# parts_at X: the marked bar on stdin, when pulled, parts in two within a cell of that place.
parts_at() {
    pulled 2e-5 40 >run.fem
    [ "$(info pieces run.fem)" = 2 ]
    # What lies beyond the crack has followed the grip, and the rest has gone back.
    within "0.4 * (1 - ($(last x <run.fem) - $(first x run.fem)) / 2e-5)" "$1" 0.035
}

@test "with --anywhere, a notched bar breaks at the notch" {
    bar --material concrete >cubes.fem
    box_obj 0 0 0 0.4 0.1 0.1 | mesh2tet --method tetgen --tets 2000 | femassemble --material concrete >tetgen.fem
    for case in cubes,0.125,0.06 cubes,0.21,0.075 tetgen,0.15,0.06; do for seed in 1 2 3 4 5 6; do
        IFS=, read -r mesh x root <<<"$case"
        mark --plane "$x,0,0,1,0,0" --within "box:-1,$root,-1,1,1,1" --at 0 \
            --anywhere --strength 1e6 --seed "$seed" "$mesh.fem" | parts_at "$x"
    done; done
}

@test "with --anywhere, a bar whose model has a groove breaks there" {
    {
        for z in 0 0.1; do printf "v %s %s $z\n" 0 0 0.14 0 0.4 0 0.4 0.1 0.16 0.1 0.14 0.06 0.12 0.1 0 0.1; done
        printf 'f %s\n' '9 10 14' '9 14 15' '9 15 16' '10 11 12' '10 12 13' '10 13 14' \
            '1 6 2' '1 7 6' '1 8 7' '2 4 3' '2 5 4' '2 6 5'
        for i in 1 2 3 4 5 6 7 8; do echo "f $i $((i % 8 + 1)) $((i % 8 + 9)) $((i + 8))"; done
    } >groove.obj
    for method in voxel tetgen; do
        mesh2tet --method $method --tets 2000 groove.obj | femassemble --material concrete >groove.fem
        for seed in 4 5 6; do
            mark --anywhere --strength 1e6 --seed $seed groove.fem | parts_at 0.14
        done
    done
}

@test "--at opens a crack at its time" {
    bar --material rubber | mark --plane "$MIDDLE" --at 0.1 | weightless --frames 10 >run.fem
    within "$(first_break run.fem)" "7 / 60" 1e-6
}

@test "--threshold opens a crack when one of its points is displaced that far" {
    bar --material rubber | mark --plane "$MIDDLE" --threshold 0.01 | pulled 0.03 60 >run.fem
    [ "$(info pieces run.fem)" = 2 ]
    within "0.03 * $(first_break run.fem)" 0.02 5% # the crack moves half as far as the grip
}

@test "falling and spinning do not count towards --threshold" {
    bar --material rubber | mark --voronoi 6 --threshold 0.002 |
        femplace --velocity 30,0,0 --spin 1,2,6 | femstep --frames 60 >run.fem
    holds "$(last y <run.fem) < -4 && $(info pieces run.fem) == 1"
}

@test "an impact far shorter than a frame breaks glass, unless it is gentle" {
    bar --material glass | mark --voronoi 12 >glass.fem
    for fps in 24 60 240; do
        femplace --rotate 0,0,1,20 --translate 0,0.03,0 --velocity 0,-12,0 glass.fem |
            femstep --floor 0 --fps "$fps" --frames $((fps / 6)) >run.fem
        holds "$(info pieces run.fem) > 2"
        femplace --rotate 0,0,1,20 --translate 0,0.01,0 glass.fem |
            femstep --floor 0 --fps "$fps" --frames $((fps / 6)) >run.fem
        [ "$(info pieces run.fem)" = 1 ]
    done
}

@test "splitting an unloaded body on cue moves nothing" {
    for material in jelly concrete steel; do
        bar --material "$material" | mark --voronoi 8 --at 0.02 | femplace --rotate 1,2,3,40 |
            weightless --frames 10 >run.fem
        [ "$(info pieces run.fem)" = 8 ]
        holds "$(most speed_max <run.fem) < 1e-6"
    done
}

@test "a spinning body that breaks keeps its mass and momentum, and gains no energy" {
    for material in jelly concrete steel; do
        bar --material "$material" | mark --voronoi 8 --at 0.05 | femplace --velocity 1,2,3 --spin 1,2,3 |
            weightless --frames 12 >run.fem
        [ "$(info pieces run.fem)" = 8 ]
        conserves run.fem 1e-5
    done
}

@test "a body that a ball shatters keeps its mass and momentum, and gains no energy" {
    {
        bar --material concrete | mark --voronoi 20
        mesh2rigid --sphere 0.04 --density 7800 | femplace --translate 0.15,0.05,0.6 --velocity 0,0,-15
    } | weightless --frames 12 >run.fem
    holds "$(info pieces run.fem) > 4"
    conserves run.fem 0.02
}

@test "no piece is dust, or hangs by a node or an edge" {
    for seed in 1 2 3; do
        meshgen bunny --triangles 2000 | mesh2tet --res 10 | femassemble --material concrete |
            mark --anywhere --seed "$seed" | femplace --translate 0,0.1,0 --velocity 0,-9,0 |
            femstep --floor 0 --frames 3 >run.fem
        read -r count least < <(lumps run.fem)
        holds "$count > 5 && $count == $(info pieces run.fem) && $least >= 5"
    done
}

@test "an open crack has no stiffness: a slit bar bends as its halves do" {
    local tip=(--pin "$ROOT_END" --force "0,-0.5,0@box:0.399,-1,-1,1,0.026,1")
    # The slit stops short of the root, so that the bar stays one piece.
    block 16 4 1 0.025 | femassemble --material rubber --damping 1 |
        mark --plane 0,0.05,0,0,1,0 --within box:0.025,-1,-1,1,1,1 --at 0.05 |
        femplace "${tip[@]}" | weightless --frames 60 >slit.fem
    [ "$(info pieces slit.fem)" = 1 ]
    half=$(block 16 2 1 0.025 | femassemble --material rubber | femplace "${tip[@]}" | weightless --static |
        last uy --region near:0.4,0,0)
    # Between a cantilever as long as the slit, and one as long as the bar.
    share=$(last uy --region near:0.4,0,0 <slit.fem)/$half
    holds "$share > (15 / 16) ^ 3 && $share < 1"
    within "$(last uy --region near:0.4,0.1,0 <slit.fem)" 0 "-0.08 * $half"
}

@test "the two sides of a crack still push on each other" {
    for material in rubber concrete; do
        bar --material "$material" | mark --plane "$MIDDLE" --at 0 | femplace --rotate 0,0,1,90 |
            femstep --floor 0 --frames 40 >run.fem
        [ "$(info pieces run.fem)" = 2 ]
        within "$(last y <run.fem)" 0.2 0.001
    done
}

@test "a piece breaks again" {
    {
        bar --material concrete | mark --plane "$MIDDLE" --at 0 --voronoi 20 --strength material
        mesh2rigid --sphere 0.04 --density 7800 | femplace --translate 0.08,0.05,2 --velocity 0,0,-15
    } | weightless --frames 10 >run.fem
    holds "$(femprobe --columns pieces run.fem | sed -n 6p) == 3 && $(info pieces run.fem) > 4"
}

@test "a ductile bar tears at its limit of plastic strain, and not before" {
    for tear in 0.05 0.15; do
        bar --young 7e10 --yield 2e8 --hardening 2e9 --tear-strain "$tear" | mark --plane "$MIDDLE" |
            pulled 0.1 100 >run.fem
        [ "$(info pieces run.fem)" = 2 ]
        within "$(last plastic_max --region box:0.17,-1,-1,0.23,1,1 <run.fem)" "$tear" 10%
    done
}

@test "a shatter gives the same bytes at any thread count" {
    meshgen bunny --triangles 2000 | mesh2tet --res 16 | femassemble --material concrete |
        mark --voronoi 20 | femplace --translate 0,0.1,0 --velocity 0,-7,0 >scene.fem
    femstep --floor 0 --frames 20 --threads 1 scene.fem >one.fem
    holds "$(info pieces one.fem) > 5"
    for threads in 2 5; do
        femstep --floor 0 --frames 20 --threads "$threads" scene.fem | cmp - one.fem
    done
}

@test "a thin pane of glass bears a tap and is holed by a throw, and shards that wedge do not end the run" {
    meshgen box --size 0.6,0.6,0.02 | mesh2tet --res 30 | femassemble --material glass | mark --radial 0.05,0,0 |
        femplace --pin box:-1,-1,-1,1,-0.299,1 --pin box:-1,0.299,-1,1,1,1 >pane.fem
    for speed in 0.5 9 12 20; do
        mesh2rigid --sphere 0.06 --density 7800 --name ball |
            femplace --translate 0.05,0,-0.08 --velocity "0,0,$speed" | cat pane.fem - |
            weightless --frames 8 >run.fem 2>notes
        [ "$(grep -vc 'held: peak stress' notes)" = 0 ]
        holds "($(info pieces run.fem) > 2) == ($speed > 1)"
    done
    holds "$(last z --body ball <run.fem) > 0.5"
}

@test "a cantilever breaks in bending near the load of beam theory, even if it is one element thick" {
    # F L = strength b t^2 / 6 gives 73 N, with L = 0.55 m to the crack.
    for res in 30 60; do for load in 62,1 84,2; do
        meshgen box --size 0.6,0.02,0.06 | mesh2tet --res $res | femassemble --young 3e10 --damping 1.5 |
            mark --plane -0.25,0,0,1,0,0 --strength 1e7 |
            femplace --pin box:-1,-1,-1,-0.299,1,1 --force "0,-${load%,*},0@box:0.299,-1,-1,1,1,1" |
            weightless --frames 12 >run.fem
        [ "$(info pieces run.fem)" = "${load#*,}" ]
    done; done
}

@test "a heavy ball snaps a plank, and rebounds with no gain from one that cannot break" {
    meshgen box --size 1.2,0.02,0.1 | mesh2tet --res 60 | femassemble --material wood >plank.fem
    {
        for x in -0.5 0.5; do mesh2rigid --box 0.1,0.3,0.3 --fixed | femplace --translate "$x,-0.16,0"; done
        mesh2rigid --sphere 0.1 --density 7800 | femplace --translate 0,0.29,0 --velocity 0,-4,0
    } >rest.fem
    mark --anywhere --max-cells 30 plank.fem | cat - rest.fem | femstep --frames 6 >run.fem
    holds "$(info pieces run.fem) > 4"
    femstep --frames 8 plank.fem rest.fem >run.fem
    holds "$(last vy <run.fem) > 1 && $(last energy <run.fem) < $(first energy run.fem)"
}
