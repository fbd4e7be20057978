# Shell FEM against published answers, closed forms and conservation laws.
load common
load shells

ROOT_END=box:-1,-1,-1,1e-6,1,2
FAR_END=box:0.9999,-1,-1,2,1,2

# converges EXPECTED PERCENT COARSE FINE: the fine answer is that near, and the nearer of the two.
converges() {
    within "$4" "$1" "$2%" && holds "($4 - ($1)) ^ 2 < ($3 - ($1)) ^ 2"
}

# strip THICKNESS OPTION...: 1 x 0.1 m, of the material that the options give femassemble.
strip() {
    patch 20 2 u 0 '0.1 * v' | mesh2shell --thickness "$1" | femassemble "${@:2}"
}

# A curved, twisted sheet of quads that are not flat.
saddle() {
    patch 8 6 u '0.2 * sin(3 * u) + 0.3 * u * v' '0.6 * v' | mesh2shell --thickness 0.005 "$@"
}

@test "hinged and clamped plates sag as in thin-plate theory" {
    for cut in "" --triangles; do
        converges -1.70808e-4 1 "$(plate_drop xyz@ 4 $cut)" "$(plate_drop xyz@ 20 $cut)"
        converges -5.32024e-5 1 "$(plate_drop "" 10 $cut)" "$(plate_drop "" 20 $cut)"
        converges -5.32024e-5 0.3 "$(plate_drop "" 20 $cut)" "$(plate_drop "" 40 $cut)"
    done
}

@test "the Scordelis-Lo roof" {
    converges -0.3006 1 "$(roof_drop 8)" "$(roof_drop 24)"
    converges -0.3006 2 "$(roof_drop 16 --triangles)" "$(roof_drop 52 --triangles)"
}

@test "the pinched cylinder" {
    for cut in "" --triangles; do
        converges -1.82488e-5 3 "$(pinch 24 12 $cut)" "$(pinch 64 32 $cut)"
    done
}

@test "a strip under end shear follows Sze, Liu and Lo" {
    for cut in "" --triangles; do
        for row in "0.8 -0.381 2.493" "2 -1.604 4.933" "4 -3.286 6.698"; do
            read -r force back up <<<"$row"
            read -r x y < <(strip_tip "$force" 16 $cut)
            within "$x" "$back" 0.5%
            within "$y" "$up" 0.5%
        done
        converges 6.698 0.5 "$(strip_tip 4 4 $cut | cut -f2)" "$y"
    done
}

@test "the heavy elastica, down to the thinness of paper" {
    for cut in "" --triangles; do
        for row in "1 0.01 0.12347 0.99125" "100 0.001 0.93752 0.15922" \
            "10 0.0003 0.70020 0.65635"; do
            read -r weight thickness drop reach <<<"$row"
            read -r x y < <(elastica_tip "$weight" "$thickness" 40 $cut)
            within "-($y)" "$drop" 1%
            within "1 + $x" "$reach" 1%
        done
        converges -0.70020 1 "$(elastica_tip 10 0.003 3 $cut | cut -f2)" "$y"
    done
}

@test "a curved shell with no load does not move" {
    for cut in "" --triangles; do
        for hold in "" "--pin near:0,0,0" "--pin xyz@$ROOT_END"; do
            # shellcheck disable=SC2086
            saddle $cut | femassemble --material steel | femplace --rotate 1,2,3,40 $hold |
                femstep --gravity 0,0,0 --frames 30 >take.fem
            holds "$(last speed_max <take.fem) < 1e-10"
        done
    done
}

@test "a tumbling shell keeps its energy and angular momentum" {
    for young in 2e11 2e6; do
        saddle | femassemble --young $young --damping 0 | femplace --spin 1,3,2 |
            femstep --gravity 0,0,0 | femprobe --columns energy,lx,ly,lz >table
        for column in 2 3 4; do
            within "$(tail -n 1 table | cut -f$column)" "$(sed -n 2p table | cut -f$column)" 0.001%
        done
        within "$(tail -n 1 table | cut -f1)" "$(sed -n 2p table | cut -f1)" 1%
    done
}

@test "a clamped strip swings at the beam's frequency, under sdirk2, adaptive and Verlet" {
    # Half a period of 3.516 sqrt(E t^2 / (12 density)) is 0.2 s, and it then sags twice as far.
    patch 8 1 u 0 '0.1 * v' | mesh2shell --thickness 0.05 |
        femassemble --young 9.58e7 --poisson 0 --damping 0.002 | femplace --pin $ROOT_END >strip.fem
    sag=$(femstep --static --gravity 0,-1,0 strip.fem | last uy --region $FAR_END)
    within "$sag" "-1.5 * 1000 / (9.58e7 * 0.05 ^ 2)" 1%
    for integrator in sdirk2 adaptive verlet; do
        femstep --integrator $integrator --gravity 0,-1,0 --frames 18 strip.fem |
            femprobe --columns uy --region $FAR_END >table
        within "$(sed -n 14p table)" "2 * $sag" 3%
        within "$(sed -n 20p table)" "$sag" 8% # which is 2% of the frequency
    done
}

@test "a twist past a whole turn leaves the strip's energy that of plain torsion" {
    patch 40 1 u 0 '0.01 * v' | mesh2shell --thickness 0.004 |
        femassemble --young 1e9 --poisson 0 |
        femplace --pin $ROOT_END --turn "1,0,0,400,0,1@$FAR_END" |
        femstep --gravity 0,0,0 --frames 90 >take.fem
    within "$(last elastic <take.fem)" "5e8 * 0.01 * 0.004 ^ 3 / 3 * 6.9813 ^ 2 / 2" 3%
}

# crease MESH_OPTION STEP_OPTION...: the angle that a steel strip keeps after a bend of 90 degrees.
crease() {
    local grip=box:0.0599,-1,-1,0.0601,1,1 path
    # In ten moves along the path that keeps the 2 cm between the clamps an arc of that length.
    mapfile -t path < <(awk -v grip=$grip 'BEGIN {
        for (x = 0.02; i++ < 10; y = to_y) {
            a = atan2(1, 0) * i / 10; to_x = 0.02 * sin(a) / a; to_y = 0.02 * (1 - cos(a)) / a
            printf "--move=%.9f,%.9f,0,%g,%g,0.5@%s\n", to_x - x, to_y - y,
                (i - 1) / 30, i / 30, grip
            x = to_x
        }
    }')
    # shellcheck disable=SC2086
    patch 20 2 '0.1 * u' 0 '0.02 * v' | mesh2shell --thickness 0.002 $1 |
        femassemble --young 2e10 --poisson 0 --density 7850 --yield 2.5e8 --damping 0.2 |
        femplace --pin box:-1,-1,-1,0.04,1,1 "${path[@]}" --turn "0,0,1,90,0,0.333333,0.5@$grip" |
        femstep --gravity 0,0,0 --frames 40 "${@:2}" >crease.fem
    for x in 0.07 0.1; do last x,y --region near:$x,0,0.01 <crease.fem; done |
        awk 'NR == 2 { print atan2($2 - y, $1 - x) * 45 / atan2(1, 1) } { x = $1; y = $2 }'
}

@test "a strip bent past yield keeps the same crease at two step sizes" {
    for cut in "" --triangles; do
        kept=$(crease "$cut")
        within "$(crease "$cut" --substeps 5)" "$kept" 1
        # It springs back by 3 yield length / (E t), times 2 / sqrt 3 as it cannot narrow.
        within "$kept" "90 - 1.155 * 21.5" 2
    done
}

@test "a creeping strip sags by its elastic sag in each unit of time" {
    strip 0.02 --young 1e9 --poisson 0.49999 --creep 1 --damping 0.15 |
        femplace --pin $ROOT_END >strip.fem
    sag=$(femstep --static strip.fem | last uy --region $FAR_END)
    femstep strip.fem | femprobe --columns uy --region $FAR_END >table
    within "$(sed -n 122p table) - $(sed -n 62p table)" "$sag" 8% # damping takes 3%
}

@test "pressure stretches a sphere as a membrane, and does not push it away" {
    meshgen sphere --res 24 | mesh2shell --thickness 0.002 |
        femassemble --young 1e7 --poisson 0.3 --damping 0.5 | femplace --pressure 500 |
        femstep --gravity 0,0,0 --frames 30 >take.fem
    # The stress is p r / (2 t), and the energy that squared times (1 - nu) / E in each volume.
    within "$(last elastic <take.fem)" "62500 ^ 2 * 0.7 / 1e7 * 3.1416 * 0.002" 4%
    within "$(last vy <take.fem)" 0 1e-6
}

@test "pressure on a plate is borne by its pins, and is constant" {
    meshgen sheet --res 8 | mesh2shell --thickness 0.01 | femassemble --material steel |
        femplace --pressure 100 --pin box:-1,-1,-1,-0.499,1,1 |
        femstep --static --gravity 0,0,0 >take.fem
    within "$(last pin_y <take.fem)" -100 0.01%
    meshgen sheet --res 2 | mesh2shell >plate.fem
    refuses 1 "a shell takes only a constant pressure" femplace --pressure 1,0,1 plate.fem
}

@test "a sheet falls through still air at its terminal speed, and light cloth bears a gale" {
    meshgen sheet --res 4 | mesh2shell --thickness 0.001 >sheet.fem
    femassemble --material plastic sheet.fem | femstep --wind 0,0,0 >take.fem
    within "$(last vy <take.fem)" "-sqrt(1.05 * 9.81 / 0.72)" 0.5%
    femassemble --model springs --young 1e10 --density 50 sheet.fem |
        femplace --pin box:-1,-1,-1,-0.499,1,1 --pin box:0.499,-1,-1,1,1,1 |
        femstep --wind 0,20,0,0 --gravity 0,0,0 >take.fem
    within "$(last pin_y <take.fem)" "-0.72 * 20 ^ 2" 2%
    refuses 2 "expected a velocity" femstep --wind 1,2 sheet.fem
}

@test "a dented shell in the wind resumes exactly, at any thread count" {
    meshgen cylinder --res 24 --size 0.3 | mesh2shell --thickness 0.004 |
        femassemble --material clay |
        femplace --rotate 1,0,1,60 --translate 0,0.25,0 --velocity 0,-1,0 --pressure 10 >scene.fem
    femstep --floor 0 --wind 3,0,0 --frames 12 --threads 3 scene.fem -o whole.fem
    femstep --floor 0 --wind 3,0,0 --frames 7 --threads 1 --checkpoint saved.fem scene.fem -o a.fem
    femstep --resume saved.fem --frames 5 --threads 2 -o b.fem </dev/null
    holds "$(last plastic_max <whole.fem) > 0"
    [ "$(last all <whole.fem)" = "$(last all <b.fem)" ]
}

@test "an iron ball of 33 kg does not sink through a rubber sheet" {
    meshgen sheet --res 16 | mesh2shell --thickness 0.005 | femassemble --material rubber |
        femplace --pin box:-1,-1,-1,-0.499,1,1 --pin box:0.499,-1,-1,1,1,1 >sheet.fem
    mesh2rigid --sphere 0.1 --density 7850 | femplace --translate 0.01,0.15,0 >ball.fem
    femstep --frames 30 sheet.fem ball.fem >take.fem
    holds "$(most penetration take.fem) < 0.005"
}

@test "a soft wing whose ends are cut into slivers survives a drop" {
    meshgen airfoil --res 28 --size 1.2 | mesh2shell --thickness 0.005 >wing.fem
    within "$(info volume wing.fem)" "0.005 * (2.04 * 0.6 * 1.2 + 2 * 0.08 * 0.36)" 1%
    femassemble --young 8e6 wing.fem | femplace --rotate 1,0,0,-35 --translate 0,0.3,0 |
        femstep --floor 0 --frames 40 --stats 2>stats >take.fem
    grep -qx 'steps_unconverged 0' stats
    holds "$(last energy <take.fem) < $(first energy take.fem)"
}

@test "a sliver that no neighbour can mend does not stop a strip from bending" {
    # One edge of a strip has a triangle along two of its cells, 10 micrometres wide.
    { patch 10 1 u 0 '0.1 * v + (i == 4 && j == 0) * 1e-5' && echo f 4 5 6; } |
        mesh2shell --thickness 0.01 | femassemble --young 1.1772e8 --poisson 0 |
        femplace --pin $ROOT_END | femstep --static >take.fem
    within "$(last uy --region $FAR_END <take.fem)" -0.70020 1%
}

@test "a fin on a plate is welded to it, and a weight can be glued to a shell" {
    # A T of steel, whose flange and web are each 0.1 wide: I = 5 t b^3 / 24.
    { patch 20 4 u 0 '0.1 * v - 0.05' &&
        patch 20 4 u '0.1 * v' 0 | awk '/^f/ { for (i = 2; i <= 5; i++) $i += 105 } 1'; } |
        mesh2shell --thickness 0.002 --name beam 2>notes | femassemble --young 2e11 --density 1000 |
        femplace --pin $ROOT_END >beam.fem
    within "$(femstep --static beam.fem | last uy --region $FAR_END)" \
        "-9.81 * 0.4 / (8 * 2e11 * 5 * 0.002 * 0.001 / 24)" 4%
    mesh2rigid --sphere 0.03 --name weight |
        femplace --translate 0.9,-0.035,0 --glue beam >weight.fem
    femstep --frames 30 beam.fem weight.fem >take.fem
    within "$(last y --body weight <take.fem)" -0.035 1e-3
}

@test "a hinged sheet hangs straight down, or at the angle that the wind holds it" {
    meshgen sheet --res 6 | mesh2shell --thickness 0.001 | femassemble --material steel |
        femplace --pin xyz@box:-1,-1,-1,-0.499,1,1 >flap.fem
    within "$(femstep --static flap.fem | last x)" -0.5 1e-4
    # 0.72 v^2 cos a = m g sin a, which is 45 degrees.
    within "$(femstep --static --wind 10.342,0,0 flap.fem | last y)" "-sqrt(0.125)" 2%
}

@test "a soft tube that is dropped does not drive itself along, and has an equilibrium" {
    meshgen tube --radius 0.25 --height 0.5 --res 32 --quads | mesh2shell --thickness 0.01 |
        femassemble --young 5e7 --damping 0.05 |
        femplace --rotate 1,0,0,90 --translate 0,0.6,0 >tube.fem
    femstep --floor 0 --frames 600 tube.fem >take.fem
    # It only rocks on its facets, where it landed.
    holds "$(last speed_max <take.fem) < 0.2"
    within "$(last x <take.fem)" 0 0.1
    within "$(femstep --floor 0 --static tube.fem | last y)" "$(last y <take.fem)" 1e-3
}
