# Plasticity and creep against closed forms.
load common

ROOT_END=box:-1,-1,-1,0.001,1,1
FAR_END=box:0.399,-1,-1,1,1,1

# bar OPTION...: 0.4 x 0.1 x 0.1 m, of the material that the options give femassemble.
bar() {
    block 8 2 2 0.05 | femassemble "$@"
}

# So slender that it does not matter if an end cannot thin.
thin_bar() {
    block 80 1 1 0.005 | femassemble "$@"
}

# Holds the root so that the bar is free to thin, and passes the options to femplace.
on_rollers() {
    femplace --pin "x@$ROOT_END" --pin y@box:-1,-1,-1,1,0.001,1 --pin z@box:-1,-1,-1,1,1,0.001 "$@"
}

# pull STRAIN YOUNG POISSON STRESS: draws the far end out in 1 s and lets go at 1.2 s. Its nodes each
# move inward as those of a uniform bar would at that stress.
pull() {
    local moves=() y z thinning
    thinning=$(awk "BEGIN { print exp(((1 - 2 * $3) * $4 / $2 - log(1 + $1)) / 2) - 1 }")
    for y in 0 0.05 0.1; do for z in 0 0.05 0.1; do
        moves+=(--move "$(awk "BEGIN { print 0.4 * $1 \",\" $y * $thinning \",\" $z * $thinning }"),0,1,1.2@near:0.4,$y,$z")
    done; done
    on_rollers "${moves[@]}"
}

# at TIME COLUMN FILE [OPTION...]
at() {
    femprobe --columns "time,$2" "${@:3}" | awk -v t="$1" 'NR > 1 && $1 > t - 1e-6 && !n++ { print $2 }'
}

# end_strain FILE [TIME]: the logarithm of the bar's stretch.
end_strain() {
    at "${2:-2}" ux "$1" --region "$FAR_END" | awk '{ print log(1 + $1 / 0.4) }'
}

# flow_stress YOUNG YIELD HARDENING STRAIN: the bilinear curve.
flow_stress() {
    awk "BEGIN { e = log(1 + $4); s = $2 + ($1 * e - $2) * $3 / ($1 + $3); print (s < $1 * e ? s : $1 * e) }"
}

# follows_curve YOUNG YIELD HARDENING STRAIN FPS [OPTION...]: the stress at that strain, and the
# strain that is left after letting go.
follows_curve() {
    local stress
    stress=$(flow_stress "${@:1:4}")
    bar --young "$1" --yield "$2" --hardening "$3" --damping 0.3 "${@:6}" |
        pull "$4" "$1" 0.3 "$stress" | femstep --gravity 0,0,0 --fps "$5" --frames $((2 * $5)) >run.fem
    within "$(at 1.1 stress_max run.fem)" "$stress" 1%
    within "$(end_strain run.fem)" "log(1 + $4) - $stress / $1" 2%
}

@test "a pulled steel bar follows the bilinear curve, at two step sizes" {
    for fps in 20 240; do for strain in 0.003 0.02 0.1; do
        follows_curve 2e11 2.5e8 2e9 "$strain" "$fps" --density 7850
    done; done
}

@test "a pulled soft bar follows the bilinear curve, under every law that rotates" {
    for model in neohookean corotated stvk; do for fps in 20 240; do
        follows_curve 1e7 1e5 1e6 0.05 "$fps" --model "$model"
    done; done
}

@test "a force stretches a bar as the curve says, at --static" {
    # The force is shared by mass, which is not how an even stress would share it: look mid-bar.
    bar --young 1e9 --yield 1e6 --hardening 1e8 --damping 1 --model linear |
        on_rollers --force "15000,0,0@$FAR_END" | femstep --gravity 0,0,0 --static >run.fem
    within "$(last ux --region box:0.199,-1,-1,0.201,1,1 <run.fem) / 0.2" '1.5e-3 + 0.5e6 / 1e8' 1%
    within "$(last stress_max --region box:-1,-1,-1,0.151,1,1 <run.fem)" 1.5e6 1%
    for model in neohookean corotated stvk; do
        bar --young 1e9 --yield 1e6 --hardening 1e8 --model "$model" |
            on_rollers --force "15000,0,0@$FAR_END" | femstep --gravity 0,0,0 --static >run.fem
        # The true stress is 1.5e6 times the stretch.
        within "$(last ux --region box:0.199,-1,-1,0.201,1,1 <run.fem) / 0.2" 6.631e-3 2%
    done
}

@test "below yield a bar springs back, exactly as one that cannot yield" {
    for yield in 0 2.5e8; do
        bar --young 2e11 --density 7850 --yield "$yield" | pull 0.001 2e11 0.3 2e8 |
            femstep --gravity 0,0,0 | femprobe --columns all >"$yield.txt"
    done
    cmp 0.txt 2.5e8.txt
    bar --material steel | pull 0.001 2e11 0.3 2e8 | femstep --gravity 0,0,0 >run.fem
    within "$(end_strain run.fem)" 0 1e-7
}

@test "flow keeps the volume" {
    bar --material steel --hardening 2e9 | pull 0.5 2e11 0.3 1.05e9 | femstep --gravity 0,0,0 >run.fem
    holds "$(end_strain run.fem) > 0.39"
    within "$(last volume <run.fem)" 0.004 0.01%
}

@test "only the region that can yield is left stretched" {
    thin_bar --young 1e9 --yield 1e6@box:0.2,-1,-1,1,1,1 --hardening 1e8 --damping 0.3 |
        on_rollers --move "0.002,0,0,0,1,1.2@$FAR_END" | femstep --gravity 0,0,0 >run.fem
    within "$(last plastic_max --region box:-1,-1,-1,0.151,1,1 <run.fem)" 0 0
    # 0.002 m = 0.4 s / 1e9 + 0.2 (s - 1e6) / 1e8
    within "$(last ux --region "$FAR_END" <run.fem)" 1.333e-3 2%
}

@test "turning a dented bar changes nothing" {
    for model in neohookean corotated; do
        bar --material aluminium --model "$model" |
            femplace --move "0,0,0,0,1@$ROOT_END" --turn "1,2,3,400,1.5,3@$ROOT_END" \
                --move "0,0.1,0,0,1,1.2@$FAR_END" | femstep --gravity 0,0,0 --frames 200 >run.fem
        holds "$(at 1.4 plastic_max run.fem) > 0.05"
        within "$(last plastic_max <run.fem)" "$(at 1.4 plastic_max run.fem)" 0.1%
        within "$(last elastic <run.fem)" "$(at 1.4 elastic run.fem)" 1%
    done
}

@test "a bar that is placed at an angle bends as one that is not" {
    bar --material steel | femplace --pin "$ROOT_END" --move "0,0.2,0,0,1,1.2@$FAR_END" |
        femstep --gravity 0,0,0 >straight.fem
    bar --material steel | femplace --rotate 0,0,1,90 --pin "$ROOT_END" --move "-0.2,0,0,0,1,1.2@$FAR_END" |
        femstep --gravity 0,0,0 >turned.fem
    within "$(last plastic_max <turned.fem)" "$(last plastic_max <straight.fem)" 0.5%
    within "-($(last ux <turned.fem))" "$(last uy <straight.fem)" 0.5%
}

@test "creep follows Maxwell's model: steady flow under a load, and relaxation when held" {
    # Shear stress relaxes at the rate c, so a uniaxial stress s flows at c s / (3 mu).
    for fps in 20 240; do
        bar --young 1e8 --poisson 0.25 --creep 2 --damping 1 | on_rollers --force "500,0,0@$FAR_END" |
            femstep --gravity 0,0,0 --fps "$fps" --frames $((2 * fps)) >run.fem
        within "$(at 2 ux run.fem --region box:0.199,-1,-1,0.201,1,1) / 0.2" \
            '5e4 / 1e8 + 2 * 2 * 5e4 / 1.2e8' 1%
    done
    # Held at a length, and free to thin, it relaxes at c E / (3 mu).
    thin_bar --young 1e8 --poisson 0 --creep 1 --damping 1 | on_rollers --move "4e-4,0,0,0,0.1@$FAR_END" |
        femstep --gravity 0,0,0 >run.fem
    within "$(at 2 stress_max run.fem --region box:-1,-1,-1,0.151,1,1)" \
        "$(at 0.5 stress_max run.fem --region box:-1,-1,-1,0.151,1,1) * exp(-1.5 * 2 / 3)" 2%
}

@test "dropped clay squashes and stays so, and dropped steel does not" {
    block 4 4 4 0.05 >cube.fem
    femassemble --material clay cube.fem | femplace --translate 0,1,0 | femstep --floor 0 >run.fem 2>notes
    [ ! -s notes ]
    holds "$(last y <run.fem) < 0.085"
    within "$(last y <run.fem)" "$(at 1 y run.fem)" 1e-4
    within "$(last volume <run.fem)" 0.008 0.5%
    femassemble --material steel cube.fem | femplace --rotate 1,2,3,20 --translate 0,0.1,0 |
        femstep --floor 0 >run.fem
    within "$(last plastic_max <run.fem)" 0 0
}

@test "a blow far shorter than a frame leaves the dent that short steps give" {
    for height in 0.2 0.3; do
        {
            block 30 2 2 0.01 --name bar | femassemble --material aluminium |
                femplace --pin "$ROOT_END" --pin box:0.299,-1,-1,1,1,1
            mesh2rigid --sphere 0.045 --density 7850 | femplace --translate "0.15,$height,0.01" --velocity 0,-10,0
        } >scene.fem
        dent=$(femstep --frames 4 --substeps 128 scene.fem | last uy --body bar)
        holds "$dent < -0.002"
        within "$(femstep --frames 4 scene.fem | last uy --body bar)" "$dent" 15%
    done
}

@test "clay that is thrown on its ears crumples, with no failure and no node flung out" {
    meshgen bunny --triangles 2000 | mesh2tet --tets 1500 | femassemble --material clay >bunny.fem
    for throw in 888,5 918,8 176,8 184,8; do
        femplace --rotate "1,0,-1,${throw%,*}" --translate 0,0.35,0 --velocity "0,-${throw#*,},0" bunny.fem |
            femstep --floor 0 --frames 6 >run.fem
        holds "$(last plastic_max <run.fem) > 1"
        holds "$(most speed_max run.fem) < 5 * ${throw#*,}"
    done
}
