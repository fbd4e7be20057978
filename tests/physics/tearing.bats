# Shells and cloth that tear and shatter.
load common

# pulled MESH2SHELL_OPTIONS FEMASSEMBLE_OPTIONS CRACKMARK_OPTION...: a square is stretched along x.
# shellcheck disable=SC2086
pulled() {
    meshgen sheet --res 16 | mesh2shell --thickness 0.002 $1 | femassemble $2 |
        crackmark "${@:3}" 2>/dev/null |
        femplace --pin box:-1,-1,-1,-0.499,1,1 --move 0.25,0,0,0,0.5@box:0.499,-1,-1,1,1,1 |
        femstep --gravity 0,0,0 --frames 32 --threads 1
}

# notch X: a cut a fifth of the way across, that is open from the start.
notch() {
    echo "--plane $1,0,0,1,0,0 --within box:-1,-1,-1,1,1,-0.3 --at 0"
}

# first_tear FILE: the mean stretch in the first frame with several pieces.
first_tear() {
    femprobe --columns time,pieces "$1" | awk 'NR > 1 && $2 > 1 { print $1 / 2; exit }'
}

# dropped THICKNESS SPEED STYLE [FEMASSEMBLE_OPTION...]: a glass vase.
dropped() {
    meshgen vase --res 32 | mesh2shell --thickness "$1" --extrude vertex 2>/dev/null |
        femassemble --material glass "${@:4}" | crackmark --style "$3" 2>/dev/null |
        femplace --rotate 1,0,-1,50 --translate 0,0.08,0 --velocity "0,-$2,0"
}

fall() {
    femstep --floor 0 --frames 8 --threads 1 "$@"
}

@test "a notched sheet tears from the notch, whatever its model" {
    for model in corotated springs; do
        for x in -0.19 0.2; do
            # shellcheck disable=SC2046
            pulled "" "--material rubber --model $model" $(notch $x) --anywhere --strength 1e5 >take.fem
            [ "$(info pieces take.fem)" = 2 ]
            within "$(info torn_length take.fem)" 1 0.06
            # The part that stays is as wide as the notch is far from the pins.
            femexport take.fem --frame last --format obj 2>/dev/null |
                awk '$1 == "v" && $2 < '$x' + 0.12 && $2 > most { most = $2 } BEGIN { most = -1 }
                     END { print most }' >edge
            within "$(cat edge)" $x 0.1
        done
    done
}

@test "one crack leaves a square notch, though the step loads the sheet far past its strength" {
    awk 'BEGIN {
        for (i = 0; i < 169; i++) print "v", int(i / 13) / 12, 0, i % 13 / 12
        for (a = 1; a < 156; a++) if (a % 13 && (a < 92 || a > 94)) print "f", a, a + 1, a + 14, a + 13
    }' | mesh2shell --thickness 0.002 >notched.fem
    for material in "--young 1e7 --strength 2e5" "--material silk" "--material concrete"; do
        # shellcheck disable=SC2086
        femassemble $material notched.fem | crackmark 2>/dev/null |
            femplace --pin box:-1,-1,-1,0.001,1,2 --move 0.4,0,0,0,1@box:0.999,-1,-1,2,1,2 |
            femstep --gravity 0,0,0 --frames 20 --threads 1 >take.fem
        [ "$(info pieces take.fem)" = 2 ]
        within "$(info torn_length take.fem)" 0.75 0.1
    done
}

@test "a sheet tears at its strength, sooner with a notch, and later if it is ductile" {
    material="--young 1e6 --poisson 0 --density 1000"
    pulled "" "$material" --strength 1e5 >plain.fem
    within "$(first_tear plain.fem)" 0.1 0.015
    pulled "" "$material" --strength 1e5 --ductility 0.08 >ductile.fem
    within "$(first_tear ductile.fem)" 0.18 0.025
    # shellcheck disable=SC2046
    pulled "" "$material" $(notch 0.01) --anywhere --strength 1e5 >notched.fem
    holds "$(first_tear notched.fem) < 0.07"
    [ "$(pulled "" "$material" --strength 4e5 | info pieces)" = 1 ]
}

@test "a pattern opens by its own trigger, and nothing else does" {
    for trigger in "--at 0.1" "--threshold 0.03" "--strength 5e4"; do
        # shellcheck disable=SC2086
        pulled "" "--material rubber" --plane 0.01,0,0,1,0,0 $trigger >take.fem
        [ "$(info pieces take.fem) $(info open_faces take.fem)" = "2 16" ]
        holds "$(first_tear take.fem) > 0.01"
    done
}

@test "remeshing shortens a crack, and keeps the mass" {
    slanted() {
        pulled --triangles "--material rubber" --plane 0.01,0,0,1,0,-0.5 --at 0 "$@"
    }
    slanted >smooth.fem
    slanted --no-remesh >jagged.fem
    within "$(info torn_length smooth.fem)" "sqrt(1.25)" 2%
    holds "$(info torn_length jagged.fem) > 1.06 * sqrt(1.25)"
    dropped 0.005 5 fine >vase.fem
    within "$(fall vase.fem | info mass)" "$(info mass vase.fem)" 1e-7%
}

@test "the styles give fewer and fewer pieces, with shell FEM and with springs" {
    for model in corotated springs; do
        for style in fine coarse large; do
            dropped 0.005 5 $style --model $model | fall | info pieces >$style.txt
        done
        holds "$(cat fine.txt) > 1.5 * $(cat coarse.txt) && $(cat coarse.txt) > $(cat large.txt)"
        holds "$(cat large.txt) >= 3 && $(cat large.txt) <= 6"
    done
}

@test "the styles keep their order on a coarse mesh, and in a light fall" {
    meshgen sphere --radius 0.12 --res 28 | mesh2shell --thickness 0.003 |
        femassemble --material glass >ball.fem
    for speed in 2 5; do
        for style in fine coarse large; do
            crackmark --style $style ball.fem 2>/dev/null |
                femplace --translate 0,0.16,0 --velocity 0,-$speed,0 | fall | info pieces >$style.txt
        done
        holds "$(cat fine.txt) >= $(cat coarse.txt) && $(cat coarse.txt) > $(cat large.txt)"
    done
    # Only a hard fall starts cracks near each other.
    holds "$(cat fine.txt) > 1.2 * $(cat coarse.txt)"
}

@test "a thin wall breaks where a thick one holds" {
    holds "$(dropped 0.002 0.8 fine | fall | info pieces) > 1"
    [ "$(dropped 0.015 0.8 fine | fall | info open_faces)" = 0 ]
}

@test "a shatter gains no energy, and its skin keeps one topology with closed pieces" {
    dropped 0.005 5 coarse | fall >take.fem
    femprobe --columns energy take.fem |
        awk 'NR == 2 { first = $1 } NR > 2 && $1 > first * 1.0001 { exit 1 }'
    skinbind take.fem >bound.fem
    for frame in 0 last; do
        femexport bound.fem --frame $frame --all-faces --format obj 2>/dev/null >$frame.obj
        within "$(mesh2rigid $frame.obj 2>/dev/null | info volume)" "$(info volume take.fem)" 3%
    done
    cmp <(grep '^f' 0.obj) <(grep '^f' last.obj)
    grep -q "usemtl inner" last.obj
}

@test "tearing gives the same bytes on more threads, and after a checkpoint" {
    dropped 0.005 5 fine >vase.fem
    fall vase.fem | femprobe >one
    fall vase.fem --threads 3 | femprobe | cmp - one
    fall vase.fem --frames 4 --checkpoint half >/dev/null
    femstep --resume half --frames 4 </dev/null | femprobe | tail -n 1 | cmp - <(tail -n 1 one)
}

@test "a ductile tear sheds no crumbs" {
    meshgen sphere --radius 0.1 --res 28 | mesh2shell --thickness 0.005 |
        femassemble --young 2e7 --poisson 0.4 --yield 4e5 --hardening 2e6 |
        crackmark --anywhere --ductility 0.25 2>/dev/null |
        femplace --move -0.07,0,0,0,0.7@box:-1,-1,-1,-0.06,1,1 --move 0.07,0,0,0,0.7@box:0.06,-1,-1,1,1,1 |
        femstep --gravity 0,0,0 --frames 42 --threads 1 >take.fem
    holds "$(info pieces take.fem) >= 2 && $(info pieces take.fem) <= 3"
}

@test "a fabric tears at its strength, though its threads stiffen long before" {
    # 2e5 Pa in a sheet 2 mm thick and 1 m wide is 400 N, which cotton reaches at a stretch of 0.06.
    pulled "" "--material cotton" --strength 2e5 >take.fem
    [ "$(info pieces take.fem)" -ge 2 ]
    within "$(first_tear take.fem)" 0.062 0.01
}

@test "a wall of two layers shatters with its momentum, and keeps its thickness" {
    meshgen vase --res 24 | mesh2shell --thickness 0.008 --extrude vertex 2>/dev/null |
        femassemble --material rubber --model springs --layers 2 |
        crackmark --voronoi 5 --at 0.05 --no-remesh 2>/dev/null | femplace --velocity 1,2,3 --spin 0,8,3 |
        femstep --gravity 0,0,0 --frames 5 --threads 1 >take.fem
    holds "$(info pieces take.fem) >= 5"
    for column in px ly volume; do
        within "$(last $column <take.fem)" "$(first $column take.fem)" 0.5%
    done
}

@test "rigid shards come to lie on the floor, not in it" {
    dropped 0.005 5 coarse | fall --frames 50 >take.fem
    within "$(last ymin <take.fem)" 0 0.0004
}

@test "a heavy ball rips a cloth in a few long tears, and falls through" {
    {
        meshgen sheet --res 24 | mesh2shell --thickness 0.003 | femassemble --material cotton |
            crackmark --strength 1e5 2>/dev/null |
            femplace --pin box:-1,-1,-1,-0.49,1,1 --pin box:0.49,-1,-1,1,1,1
        mesh2rigid --sphere 0.12 --density 2000 --name ball | femplace --translate 0.02,0.3,0.05
    } | femstep --frames 50 --threads 1 >take.fem
    holds "$(last y --body ball <take.fem) < -1.2"
    holds "$(info torn_length take.fem) > 0.3 && $(info torn_length take.fem) < 3"
}
