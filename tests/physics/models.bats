# Deformed starts, shared pressure, springs and the jiggle model.
load common

cube() {
    block 4 4 4 0.25 | femassemble "$@"
}

# recovers FILE: its last frame has the unit cube's volume. A tet that is flat or inverted would
# carry a stress of the order of Young's modulus.
recovers() {
    within "$(last volume <"$1")" 1 1%
    holds "$(last stress_max <"$1") < 0.02 * ${2:-3e5}"
}

@test "a flattened, mirrored, collapsed or scrambled cube regains its shape" {
    for model in stvk neohookean corotated; do
        for start in '--stretch 1,0,1' '--stretch -1,1,1' '--stretch 0,0,0' --scramble \
            '--scramble --seed 2'; do
            echo "$model $start"
            # shellcheck disable=SC2086 # the options are separate words
            cube --model "$model" | femplace $start | femstep --gravity 0,0,0 --frames 90 >run.fem
            recovers run.fem
        done
    done
}

@test "scrambled jelly recovers while it falls on a floor" {
    cube --material jelly | femplace --scramble --translate 0,2,0 |
        femstep --floor 0 --gravity 0,-1,0 --frames 300 >run.fem
    within "$(last volume <run.fem)" 1 1%
    holds "$(last stress_max <run.fem) < 0.2 * 5e4"
}

@test "a stretch scales about the origin, multiplies, and leaves the rest shape alone" {
    cube --model stvk --young 1e6 --poisson 0 | femplace --stretch 0.5,1,1 |
        femplace --stretch 1.4,1,1 --rotate 0,0,1,90 --spin 0,0,3 | femstep --frames 0 >run.fem
    within "$(last volume <run.fem)" 0.7 1e-6
    within "$(last y <run.fem)" 0.35 1e-6
    within "$(last vx <run.fem)" 0 1e-6
    within "$(last elastic <run.fem)" "1e6 / 8 * (0.7 ^ 2 - 1) ^ 2" 0.001%
}

@test "pins hold a stretched body where it starts" {
    cube --model linear --young 1e6 --poisson 0 |
        femplace --stretch 1.1,1,1 --pin box:-1,-1,-1,0,2,2 --pin box:1,-1,-1,2,2,2 |
        femstep --static --gravity 0,0,0 >run.fem
    within "$(last elastic <run.fem)" "1e6 / 2 * 0.1 ^ 2" 0.01%
}

@test "a run resumed while it untangles goes on the same" {
    cube | femplace --scramble >start.fem
    femstep --frames 30 start.fem >whole.fem
    femstep --frames 3 --checkpoint saved start.fem >first.fem
    femstep --resume saved --frames 27 >rest.fem
    [ "$(last volume,elastic <rest.fem)" = "$(last volume,elastic <whole.fem)" ]
}

@test "only solids start deformed" {
    mesh2rigid --sphere 1 >ball.fem
    refuses 1 'cannot deform' femplace --scramble ball.fem
    refuses 2 'three factors' femplace --stretch 1,1 ball.fem
}

TIP=box:0.9999,-1,-1,2,1,1 ROOT_FACE=box:-1,-1,-1,1e-4,1,1

# sag OPTION...: of the 1 x 0.2 x 0.2 m cantilever whose mesh is on stdin, at E 5e6.
sag() {
    femassemble --young 5e6 --density 1000 "$@" | femplace --pin $ROOT_FACE | femstep --static |
        last uy --region $TIP
}

bar() {
    box_obj 0 0 0 1 0.2 0.2 | mesh2tet "$@"
}

# Quadratic bricks in CalculiX converge to -0.07324 m.
@test "averaged pressure cures locking on cubes" {
    block 30 6 6 0.033333333333333333 >beam.fem
    for model in linear neohookean; do
        share=$(sag --model $model --poisson 0.499 --pressure averaged <beam.fem)/-0.07324
        holds "$share > 0.92 && $share < 1"
    done
}

@test "averaged pressure cures most locking on a TetGen mesh" {
    bar --method tetgen --tets 6000 >beam.fem
    holds "$(info nodes beam.fem) <= 1519"
    share=$(sag --model linear --poisson 0.499 --pressure averaged <beam.fem)/-0.07324
    holds "$share > 0.8 && $share < 1"
}

@test "nearly incompressible materials average their pressure, from a preset or a ratio" {
    bar --res 10 >beam.fem
    plain=$(sag --poisson 0.45 --pressure plain <beam.fem)
    [ "$(sag --poisson 0.45 <beam.fem)" = "$(sag --poisson 0.45 --pressure averaged <beam.fem)" ]
    within "$(sag --material rubber --pressure plain <beam.fem)" "$plain" 0.01%
    holds "$(sag --material rubber <beam.fem) < 1.03 * $plain"
}

@test "averaged pressure leaves a uniform strain, its energy and its stress as they are" {
    for kind in plain averaged; do
        cube --poisson 0.48 --pressure $kind | femplace --stretch 1.2,0.9,1 --pin all |
            femstep --frames 1 | last elastic,stress_max >$kind.tsv
    done
    within "$(cut -f1 averaged.tsv)" "$(cut -f1 plain.tsv)" 0.001%
    within "$(cut -f2 averaged.tsv)" "$(cut -f2 plain.tsv)" 0.001%
}

# pulled OPTION...: the stiffness of the bar on stdin under a small pull, over that of its material.
pulled() {
    femassemble --model springs --young "$1" "${@:2}" |
        femplace --pin x@$ROOT_FACE --pin near:0,0,0 --pin z@near:0,0.2,0 \
            --move 1e-4,0,0,0,1@$TIP | femstep --static --gravity 0,0,0 | last elastic |
        awk -v young="$1" '{ print $1 / (young * 0.04 * 1e-8 / 2) }'
}

@test "springs have the Young's modulus asked for, from jelly to steel" {
    bar --res 15 >cubes.fem
    within "$(pulled 1e4 <cubes.fem)" 1 1%
    within "$(pulled 2e11 <cubes.fem)" 1 1%
    bar --method tetgen --tets 1000 >tets.fem
    within "$(pulled 1e6 <tets.fem)" 1 25%
    within "$(pulled 1e6 --neighbours 2 <tets.fem)" 1 25%
}

@test "a body of springs lands, keeps its shape, and takes the trilinear skin" {
    meshgen bunny --triangles 600 | mesh2tet --res 8 |
        femassemble --model springs --material rubber >body.fem
    femplace --translate 0,0.3,0 body.fem | femstep --floor 0 --frames 90 >run.fem
    within "$(last ymin <run.fem)" 0 1e-3
    within "$(last volume <run.fem)" "$(info volume body.fem)" 1%
    skinbind run.fem | femexport --frame last -o default.obj
    skinbind --method trilinear run.fem | femexport --frame last -o trilinear.obj
    [ "$(grep '^v ' default.obj)" = "$(grep '^v ' trilinear.obj)" ]
}

@test "springs break at a marked crack" {
    bar --res 10 | femassemble --model springs --neighbours 2 |
        crackmark --plane 0.5,0,0,1,0,0 --strength 2e4 |
        femplace --pin $ROOT_FACE --move 0.3,0,0,0,1@$TIP |
        femstep --gravity 0,0,0 --frames 150 >run.fem
    [ "$(last pieces <run.fem)" = 2 ]
    holds "$(last elastic <run.fem) < 1"
}

@test "drag slows a fall to g over its rate, and a spin by its exponential" {
    cube --model springs --drag 4 | femplace --spin 0,1,0 | femstep --frames 60 >run.fem
    within "$(last vy <run.fem)" "-9.81 / 4 * (1 - exp(-4))" 0.1%
    within "$(last ly <run.fem)" "$(first ly <run.fem) * exp(-4)" 0.1%
}

@test "a jiggling body sags and swings as its compliance says" {
    for ratio in 0 0.5 0.95; do
        square="2e5 / (1000 * (1 + 3 * $ratio))"
        cube --model influence --young 2e5 --ratio $ratio --damping 0 >body.fem
        within "$(femstep --static body.fem | last uy)" "-9.81 / ($square)" 0.01%
        within "$(femplace --velocity 1,0,0 body.fem | femstep --frames 12 | last ux)" \
            "sin(0.2 * sqrt($square)) / sqrt($square)" 3%
    done
}

@test "a pushed node of one tet takes the others along by the ratio" {
    printf '4 3 0 0\n0 0 0 0\n1 1 0 0\n2 0 1 0\n3 0 0 1\n' >tet.node
    printf '1 4 0\n0 0 1 2 3\n' >tet.ele
    mesh2tet tet.node | femassemble --model influence --ratio 0.3 --young 2400 |
        femplace --force 1,0,0@near:0,0,0 | femstep --static --gravity 0,0,0 >run.fem
    within "$(last ux --region near:0,0,0 <run.fem)" 0.01 0.01%
    within "$(last ux --region near:0,1,0 <run.fem)" 0.003 0.01%
    within "$(last uy --region near:0,1,0 <run.fem)" 0 1e-9
}

@test "options of one model are refused with another" {
    block 1 1 1 1 >tets.fem
    refuses 2 'is for --model influence' femassemble --ratio 0.5 tets.fem
    refuses 2 'below 1' femassemble --model influence --ratio 1 tets.fem
    refuses 2 'is for --model springs' femassemble --neighbours 2 tets.fem
    refuses 2 'no pressure' femassemble --model springs --pressure averaged tets.fem
    refuses 2 'yield' femassemble --model springs --yield 1e3 tets.fem
    cube --model influence | crackmark --voronoi 2 --strength 1 >marked.fem
    refuses 1 'cannot break' femstep marked.fem
}
