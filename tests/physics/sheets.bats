# Shells and cloth against the floor, other bodies, each other and themselves.
load common

# plate NAME SIZE THICKNESS FEMASSEMBLE_OPTION...
plate() {
    meshgen sheet --res 8 --size "$2" | mesh2shell --thickness "$3" --name "$1" | femassemble "${@:4}"
}

@test "the test for crossings finds them" {
    { plate a 0.5 0.01 && plate b 0.4 0.01 | femplace --rotate 1,0,0.2,40 --translate 0,0.001,0; } >cross.fem
    holds "$(crossings cross.fem 0) > 10"
}

@test "a stack of a shell, a cloth, a solid and a rigid box rests on their thicknesses" {
    {
        plate shell 0.5 0.02 --material wood | femplace --translate 0,0.012,0
        plate cloth 0.4 0.006 --material denim | femplace --rotate 1,0,0,180 --translate 0.01,0.028,0
        block 2 1 2 0.1 --name solid | femassemble --material rubber | femplace --translate -0.1,0.034,-0.1
        plate lid 0.15 0.01 --material steel | femplace --translate 0,0.142,0
        mesh2rigid --box 0.1,0.1,0.1 --name box | femplace --translate 0,0.2,0
    } | femstep --floor 0 --frames 30 --threads 1 >take.fem
    for pair in shell:0 cloth:0.02 solid:0.026 lid:0.126 box:0.136; do
        within "$(last ymin --body "${pair%:*}" <take.fem)" "${pair#*:}" 0.001
    done
}

@test "a fast ball is stopped by either side of a thin shell" {
    for side in 1 -1; do
        {
            plate wall 0.5 0.001 --material steel | femplace --pin all
            mesh2rigid --sphere 0.01 --name ball |
                femplace --translate "0.013,$((side * 7))e-1,0.02" --velocity "0,$((side * -100)),0"
        } | femstep --gravity 0,0,0 --frames 3 --threads 1 >take.fem
        holds "$(last y --body ball <take.fem) * $side > 0.01"
    done
}

@test "a thick wall that bends against a box is stopped by its drawn surface" {
    meshgen sheet --res 10 --size 0.6,0,0.12 | mesh2shell --thickness 0.02 --extrude vertex 2>/dev/null |
        femassemble --material jelly --damping 0.5 |
        femplace --rotate 0,0,1,-90 --translate 0,0.4,0 --pin box:-1,-1,-1,-0.29,1,1 >strip.fem
    { cat strip.fem && mesh2rigid --box 0.2,1,1 --fixed | femplace --translate -0.2,0,0; } |
        femstep --gravity -9,-4,0 --frames 50 --threads 1 >take.fem
    femexport take.fem --frame last --body sheet --format obj 2>/dev/null |
        awk '$1 == "v" && $2 < least { least = $2 } END { print least }' >least
    within "$(cat least)" -0.1 0.003
}
