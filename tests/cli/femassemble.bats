load common

@test "the example in the man page runs" {
    examples femassemble
}

@test "every preset weighs what it should" {
    block 2 2 2 0.5 >cube.fem
    for pair in jelly:1050 foam:40 flesh:1060 rubber:1100 clay:1800 plastic:1050 wood:550 \
        concrete:2400 glass:2500 aluminium:2700 steel:7850; do
        femassemble --material "${pair%:*}" cube.fem >body.fem
        within "$(info mass --check body.fem)" "${pair#*:}" 1e-9
        grep -qE "^${pair%:*} +\S+ +\S+ +${pair#*:} " "$ROOT/tools/femassemble/femassemble.1.scd"
    done
}

@test "the model is neo-Hookean unless another is named" {
    block 1 1 1 1 >cube.fem
    [ "$(femassemble cube.fem | of_body model)" = neohookean ]
    for model in linear corotated stvk; do
        [ "$(femassemble --model $model cube.fem | of_body model)" = $model ]
    done
    refuses 2 neohookean femassemble --model hooke cube.fem
}

@test "presets and numbers go by region, which may be a model file" {
    block 4 1 1 1 >bar.fem
    box_obj -1 -1 -1 1 2 2 >'end@1.obj'
    femassemble --material steel@mesh:end@1.obj --density 10@box:3,0,0,4,1,1 --material wood bar.fem >body.fem
    within "$(info mass body.fem)" "7850 + 2 * 550 + 10" 1e-9
    [ "$(info materials body.fem)" = 3 ]
    refuses 1 "box:0,0,0,4,1,1" femassemble --material steel@sphere:9,9,9,1 bar.fem
    refuses 1 absent.obj femassemble --material steel@mesh:absent.obj bar.fem
}

@test "frequency goes with the speed of sound, and damping is tuned to it" {
    block 6 2 2 0.1 >bar.fem
    slow=$(femassemble --order 2 --young 1e6 bar.fem | of_body frequency)
    femassemble --order 2 --young 4e8 --density 4000 --damping 0.25 bar.fem >body.fem
    within "$(of_body frequency <body.fem)" "10 * $slow" 1e-3%
    within "$(of_body mass_damping <body.fem)" "0.25 * 62.83185307 * $slow" 1e-3%
    within "$(of_body stiffness_damping <body.fem)" "0.25 / 62.83185307 / $slow" 1e-3%
    [ "$(femassemble --material jelly --damping 0 bar.fem | of_body mass_damping)" = 0 ]
    [ "$(femassemble --rayleigh 2,0.125 bar.fem | of_body stiffness_damping)" = 0.125 ]
}

# Lamb's torsional mode, w = 2.501 sqrt(mu / rho) / R, is the slowest of an elastic sphere.
@test "a sphere of partly filled voxels rings as in theory" {
    meshgen sphere --radius 0.5 | mesh2tet --res 16 | femassemble --young 2.6e6 >ball.fem
    within "$(of_body frequency <ball.fem)" "2.501 * sqrt(1000) / 0.5 / 6.283185" 1%
}

@test "an impossible material is refused by name" {
    block 1 1 1 1 >cube.fem
    refuses 2 "impossible material: Poisson's ratio is 0.5" femassemble --poisson 0.5 cube.fem
    refuses 2 "Young's modulus is 0" femassemble --young 0 cube.fem
    refuses 2 "density is -1" femassemble --density -1@all cube.fem
    for option in yield hardening creep tear-strain strength damping; do
        refuses 2 "--$option -1" femassemble --$option -1 cube.fem
    done
    refuses 2 "expected a number" femassemble --young nan cube.fem
    refuses 2 "jelly, foam" femassemble --material cheese cube.fem
    refuses 2 "two numbers" femassemble --rayleigh 1 cube.fem
    refuses 2 "not both" femassemble --rayleigh 1,0 --damping 0 cube.fem
}

@test "a second run replaces the first, and other bodies are left alone" {
    { block 1 1 1 1 --name a && block 1 1 1 1 --name b && mesh2rigid --box 1,1,1 --density 5; } >scene.fem
    femassemble --material steel scene.fem | femassemble --density 20 --body b >done.fem
    within "$(info mass --check done.fem)" "7850 + 20 + 5" 1e-9
    refuses 1 "'a', 'b'" femassemble --body c scene.fem
}

@test "a recording is refused" {
    block 1 1 1 1 | femassemble | femstep --frames 1 >run.fem
    refuses 1 "before femstep" femassemble run.fem
}

@test "a Poisson's ratio that springs cannot have is noted, also where a fabric has chosen them" {
    meshgen box | mesh2tet --res 2 | femassemble --model springs --poisson 0.4 2>notes >/dev/null
    grep -q "poisson has no effect" notes
    meshgen sheet --res 4 | mesh2shell --thickness 0.001 >sheet.fem
    femassemble --material cotton --poisson 0.4 sheet.fem 2>notes >/dev/null
    grep -q "poisson has no effect" notes
    femassemble --material steel --poisson 0.4 sheet.fem 2>notes >/dev/null
    [ ! -s notes ]
}
