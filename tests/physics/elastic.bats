# Solids that touch nothing, against CalculiX 2.20 (element C3D4), closed forms and conservation.
load common

TIP=box:0.9999,-1,-1,2,1,1

# sags N MODEL E NU UY [UX]
sags() {
    cantilever "$1" --model "$2" --young "$3" --poisson "$4" --pressure plain | femstep --static >sag.fem
    within "$(last uy --region $TIP <sag.fem)" "$5" 0.1%
    [ $# = 5 ] || within "$(last ux --region $TIP <sag.fem)" "$6" 0.1%
}

@test "a linear cantilever sags as in CalculiX" {
    sags 4 linear 5e6 0.3 -0.0666054
    within "$(last ux --region $TIP <sag.fem)" 0 1e-6
    sags 6 linear 5e6 0.3 -0.0710424
}

@test "a steel cantilever sags by micrometres as in CalculiX, in every model" {
    for model in linear corotated stvk neohookean; do
        sags 4 $model 2e11 0.3 -1.665136e-6
    done
    sags 6 linear 2e11 0.3 -1.776061e-6
}

@test "a nearly incompressible cantilever sags as in CalculiX" {
    sags 4 linear 5e6 0.499 -0.0527075
    sags 6 linear 5e6 0.499 -0.0596886
}

@test "a StVK cantilever bends far as in CalculiX" {
    sags 4 stvk 5e6 0.3 -0.0664071 -0.00249043
    sags 6 stvk 5e6 0.3 -0.0708015 -0.00283002
    sags 4 stvk 1e6 0.3 -0.3109314 -0.0560780
    sags 6 stvk 1e6 0.3 -0.3287661 -0.0628833
}

@test "the sag is the same turned and kilometres away, and the pins carry the weight" {
    cantilever 4 --model linear --young 2e11 --poisson 0.3 |
        femplace --rotate 0,1,0,37 --translate 5000,-3000,2000 | femstep --static >sag.fem
    within "$(last uy --region $TIP <sag.fem)" -1.665136e-6 0.1%
    within "$(last pin_y <sag.fem)" "40 * 9.81" 0.01%
}

# The RMS error of the released beam's tip at every tenth of a second, relative to its mean height.
swing_error() {
    cantilever 4 --model stvk --young 5e6 --poisson 0.3 | femstep --frames 60 "$@" |
        femprobe --region $TIP --columns uy | awk '
        BEGIN { split("0.06090 0.13141 0.08206 0.00314 0.04017 0.12516 0.10167 0.01238 0.02199 0.11336", drop) }
        NR > 2 && NR % 6 == 2 { k++; square += ($1 + drop[k]) ^ 2; mean += drop[k] / 10 }
        END { print sqrt(square / 10) / mean }'
}

@test "a released cantilever swings as in CalculiX, to second order" {
    holds "$(swing_error) < 0.03"
    holds "$(swing_error --substeps 2) < 0.01"
    holds "$(swing_error --substeps 4 --tolerance 1e-3) < 0.004"
    # Here rounding adds up to 0.02% to the 0.09% of the method.
    holds "$(swing_error --substeps 8 --tolerance 1e-3) < 0.0015"
}

@test "a bar under a force stretches by F L / (E A)" {
    block 8 1 1 0.1 | femassemble --young 1e9 --poisson 0 |
        femplace --pin x@box:-1,-1,-1,0,1,1 --move 1e-4,0,0,0,1@box:0.8,-1,-1,1,1,1 |
        femstep --static --gravity 0,0,0 >bar.fem
    within "$(last elastic <bar.fem)" "0.5 * 1e9 * 0.01 * 1e-4 ^ 2 / 0.8" 0.1%
    block 8 1 1 0.1 | femassemble --young 1e9 --poisson 0 |
        femplace --pin x@box:-1,-1,-1,0,1,1 --force 1000,0,0@box:0.8,-1,-1,1,1,1 |
        femstep --static --gravity 0,0,0 >bar.fem
    within "$(last ux --region box:0.7,-1,-1,0.7,1,1 <bar.fem)" "1000 * 0.7 / (1e9 * 0.01)" 2%
}

@test "a turned body with no load takes no iterations to speak of" {
    block 6 4 3 0.05 | femassemble --material concrete | femplace --rotate 1,0,-1,12 |
        femstep --frames 1 >fall.fem
    holds "$(last iterations <fall.fem) <= 2"
}

@test "free fall is g t^2 / 2 at any stiffness and damping" {
    for young in 1e4 1e7 2e11; do
        for damping in 0 0.05 1; do
            block 3 3 3 0.05 | femassemble --young $young --damping $damping |
                femstep --frames 60 >fall.fem
            within "$(last uy <fall.fem)" -4.905 0.001%
        done
    done
}

@test "a body pinned only sideways falls freely too" {
    for young in 1e5 2e11; do
        block 3 3 3 0.05 | femassemble --young $young --damping 0.5 |
            femplace --pin xz@box:-1,-1,-1,0,1,1 | femstep --frames 60 >fall.fem
        within "$(last uy <fall.fem)" -4.905 0.1%
    done
}

@test "a spinning beam keeps its angular momentum and its energy, damped or not" {
    for material in steel rubber; do
        block 10 2 2 0.1 | femassemble --material $material | femplace --spin 0,0,6.283185 |
            femstep --gravity 0,0,0 --frames 600 | femprobe --columns lz,energy >table
        read -r momentum energy < <(sed -n 2p table)
        read -r last_momentum last_energy < <(tail -n 1 table)
        within "$last_momentum" "$momentum" 0.001%
        within "$last_energy" "$energy" 0.5%
    done
}

@test "spinning jelly that wobbles gains no energy" {
    block 6 2 3 0.05 | femassemble --young 2e4 --damping 0 | femplace --spin 3,9,5 |
        femstep --gravity 0,0,0 --frames 300 | femprobe --columns energy >table
    holds "$(sed 1d table | sort -g | tail -n 1) < 1.005 * $(sed -n 2p table)"
}

@test "a stiff bar comes to hang with its centre under its one pin, in a few dozen evaluations" {
    for row in 1,10,2 1,30,1 0.03,10,2; do for material in steel wood; do
        IFS=, read -r length res order <<<"$row"
        meshgen box --size 1,0.1,0.1 | mesh2tet --res "$res" --scale "$length" |
            femassemble --material $material --order "$order" 2>/dev/null | femplace --pin near:-1,1,1 |
            femstep --static --stats >run.fem 2>stats
        # The pin is the corner at (-0.5, 0.05, 0.05) lengths.
        within "$(last y run.fem)" "$length * (0.05 - sqrt(0.255))" 0.01%
        within "$(last z run.fem)" "$length * 0.05" 0.1%
        holds "$(statistic evaluations_per_frame) < 500"
    done; done
}

@test "a hinged bar swings with a rigid pendulum's period, steel or rubber" {
    # Lumped at the nodes, 10 x 1 x 1 cells of 0.05 m have I / m = 0.085 + 0.00125 about an end
    # edge, whose distance from the centre is 0.25125. From level with it, the quarter period is
    # 1.854075 sqrt(I / (m g d)) = 0.3468 s.
    for material in steel rubber; do
        block 10 1 1 0.05 | femassemble --material $material | femplace --rotate 0,0,1,-5.710593 \
            --pin box:0,0,-1,0,0,1 | femstep --frames 90 | femprobe --columns time,x,energy >table
        within "$(awk 'NR > 1 && $2 < 0 { print $1 + ($1 - t) * $2 / (x - $2); exit }
            { t = $1; x = $2 }' table)" 0.3468 1.5%
        holds "$(sed 1d table | cut -f 2 | sort -g | head -n 1) < -0.249"
    done
}

@test "a grip carries steel along without straining it, and throws it" {
    block 6 2 2 0.05 | femassemble --material steel |
        femplace --move 2,0,0,0,1,0.5@box:-1,-1,-1,0,1,1 | femstep --gravity 0,0,0 --frames 60 >throw.fem
    within "$(last vx <throw.fem)" 2 0.1%
    within "$(last ux <throw.fem)" 2 0.1%
    holds "$(femprobe --columns stress_max throw.fem | sed -n 27p) < 1e5"
}

@test "a turning grip takes a stiff bar round" {
    block 6 2 2 0.05 | femassemble --material aluminium |
        femplace --turn 0,0,1,90,0,0.5@box:-1,-1,-1,0,1,1 | femstep --frames 45 >turn.fem
    within "$(last x <turn.fem)" 0 1e-5
    within "$(last y <turn.fem)" 0.2 1e-5
}

@test "a cantilever of any stiffness runs at the defaults, and never gains energy" {
    for young in 1e4 1e5 1e6 1e8 2e11; do
        block 6 2 2 0.05 | femassemble --young $young --damping 0 |
            femplace --pin box:-1,-1,-1,0,1,1 | femstep --frames 90 2>notes |
            femprobe --columns energy,elastic >table
        [ ! -s notes ]
        awk 'NR == 2 { start = $1 } NR > 1 && $2 > most { most = $2 } NR > 1 && $1 > top { top = $1 }
            END { exit !(most > 0 && top <= start + 0.01 * most + 1e-8) }' table
    done
}

@test "a damped solid comes wholly to rest" {
    block 4 4 4 0.05 | femassemble --material jelly |
        femplace --pin box:-1,-1,-1,1,0,1 --velocity 1,0,0 | femstep --frames 360 >rest.fem
    holds "$(last speed_max <rest.fem) < 1e-4"
}

@test "in the stretch demo, parts follow the tail without overtaking it, and the head answers last" {
    "$ROOT/pipelines/stretch-bunny.sh" >stretch.fem
    part=0
    for region in box:-1,0.04,-1,-0.135,1,1 box:-0.115,0.06,-1,-0.09,1,1 box:-0.05,0.09,-1,-0.02,1,1 \
        box:0.09,0.13,-1,1,0.2,1; do
        femprobe --region $region --columns ux,uy stretch.fem |
            awk 'NR > 1 { print sqrt($1 ^ 2 + $2 ^ 2) }' >part$part
        part=$((part + 1))
    done
    paste part0 part1 part2 part3 >table
    # Through the pull nothing passes the tail, nor the back the rump. The head swings on a lever.
    head -n 43 table | awk '$2 > $1 + 1e-9 || $3 > $2 + 1e-9 || $4 > $1 + 1e-9 { exit 1 }'
    read -r tail rump back head < <(awk '{ for (i = 1; i <= 4; i++) if (!at[i] && $i > 1e-3) at[i] = NR }
        END { print at[1], at[2], at[3], at[4] }' table)
    holds "$tail <= $rump && $rump <= $back && $back < $head"
    # Let go, the tail springs back.
    holds "$(sed -n 66p part0) > 0.1 && $(tail -n 1 part0) < 0.02"
}
