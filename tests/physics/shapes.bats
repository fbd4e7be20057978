# A shape goes in at default settings, and the true answer comes out without a note. The references
# are closed forms, or CalculiX 2.20 on quadratic elements that were refined until it converged.
load common
load shapes

steel() {
    femassemble --young 2e11 --poisson 0.3 --density 7850
}

# loaded OPTION... < PART: solves the steel part into part.fem. The options go to femplace.
loaded() {
    { mesh2tet "${MESHING[@]}" | steel | femplace "$@" | femstep --static --gravity 0,0,0 >part.fem; } 2>notes
    [ ! -s notes ] || { cat notes && false; }
}

# gives COLUMN REGION EXPECTED TOLERANCE
gives() {
    local value
    value=$(last "$1" --region "$2" part.fem)
    echo "$1 $value for $3"
    within "$value" "$3" "$4"
}

# beyond X: the region from there on. before X: that up to there.
beyond() { echo "box:$1,-9,-9,9,9,9"; }
before() { echo "box:-9,-9,-9,$1,9,9"; }

@test "a block whose top is just past a plane of the grid" {
    for height in 0.0201 0.03; do
        top=box:-1,$(awk "BEGIN { print $height - 1e-6 }"),-1,1,1,1
        box_obj 0 0 0 0.1 $height 0.1 | mesh2tet | femassemble --young 1e9 --poisson 0 |
            femplace --pin box:-1,-1,-1,1,1e-6,1 --force "0,-1000,0@$top" |
            femstep --static --gravity 0,0,0 >part.fem
        gives uy "$top" "-$height * 1e-4" 1%
        gives stress_max "$(beyond -1)" 1e5 3%
    done
}

@test "a plate, of voxels and from TetGen" {
    for method in voxel tetgen; do
        MESHING=(--method "$method")
        box_obj 0 0 0 0.2 0.002 0.1 | loaded --pin "$(before 1e-5)" --force "0,-1,0@$(beyond 0.19999)"
        gives uy "$(beyond 0.19999)" -1.911e-4 5%
    done
}

@test "a plate, turned about two axes" {
    box_obj -0.1 -0.1 -0.1 1e-5 0.1 0.2 | turned 20 30 >root.obj
    box_obj 0.19999 -0.1 -0.1 0.3 0.1 0.2 | turned 20 30 >tip.obj
    box_obj 0 0 0 0.2 0.002 0.1 | turned 20 30 |
        loaded --pin mesh:root.obj --force 0.469846,-0.813798,-0.34202@mesh:tip.obj
    gives uy mesh:tip.obj "-1.911e-4 * 0.813798" 5%
}

@test "a bar, whichever way it is turned" {
    for angle in 0 30; do
        box_obj -0.2 -0.2 -0.2 1e-4 0.2 0.2 | turned 0 $angle >root.obj
        box_obj 0.9999 -0.2 -0.2 1.2 0.2 0.2 | turned 0 $angle >tip.obj
        box_obj 0.485 -0.2 -0.2 0.515 0.2 0.2 | turned 0 $angle >middle.obj
        box_obj 0 -0.025 -0.025 1 0.025 0.025 | turned 0 $angle |
            loaded --pin mesh:root.obj --force 0,0,100@mesh:tip.obj
        gives uz mesh:tip.obj 3.191e-4 5%
        gives stress_max mesh:middle.obj 2.47e6 10%
    done
}

@test "a rod, under any load however small" {
    for force in 1 1e-9; do
        box_obj 0 0 0 1 0.01 0.01 | loaded --pin "$(before 1e-5)" --force "0,$force,0@$(beyond 0.99999)"
        gives uy "$(beyond 0.99999)" "2e-3 * $force" 5%
    done
}

@test "a thin tube" {
    printf '%s\n' '0 0.024' '0.5 0.024' '0.5 0.025' '0 0.025' | lathe |
        loaded --pin "$(before 1e-5)" --force "0,100,0@$(beyond 0.49999)"
    gives uy "$(beyond 0.49999)" 4.587e-4 5%
    gives stress_max box:0.25,-1,-1,0.26,1,1 1.352e7 10%
}

@test "a quarter of a thin ring" {
    { arc 0 0 0.101 0 90 48 && arc 0 0 0.099 90 0 48; } | prism 0.02 |
        loaded --pin box:-1,-1,-1,1,1e-6,1 --force "0,-1,0@$(before 1e-6)"
    gives uy "$(before 1e-6)" -2.945e-4 5%
    gives stress_max box:0,0.05,-1,1,1,1 6.56e6 10%
}

# The end of the wire is pulled along the axis: F R^3 2 pi n (3 / (2 G J) + 1 / (2 E I)).
@test "a coil" {
    end=box:0.017,0.027,-1e-6,0.023,0.033,0.001
    coil 0.02 0.002 0.01 3 | loaded --pin box:0.017,-0.003,-0.001,0.023,0.003,1e-6 --force "0,1,0@$end"
    gives uy $end 1.504e-4 5%
}

@test "a bracket with a fillet" {
    { printf '%s\n' '0 0' '0.1 0' '0.1 0.01' && arc 0.018 0.018 0.008 270 180 12 &&
        printf '%s\n' '0.01 0.1' '0 0.1'; } | prism 0.04 |
        loaded --pin box:-1,0.09999,-1,1,1,1 --force "0,-100,0@$(beyond 0.09999)"
    gives uy "$(beyond 0.09999)" -1.5442e-4 5%
    gives stress_max box:-1,-1,-1,0.03,0.03,1 1.70e7 10%
}

@test "a stepped shaft with a fillet" {
    { printf '%s\n' '0 0' '0.12 0' '0.12 0.01' && arc 0.043 0.013 0.003 270 180 8 &&
        printf '%s\n' '0.04 0.02' '0 0.02'; } | lathe |
        loaded --pin "$(before 1e-6)" --force "0,-100,0@$(beyond 0.11999)"
    gives uy "$(beyond 0.11999)" -1.3706e-5 5%
    gives stress_max "$(beyond 0.02)" 1.387e7 10%
}

# Howland's factor is 3.03.
@test "a plate with a hole" {
    holed 0.2 0.1 0.005 0.01 | loaded --pin "$(before -0.1999)" --force "20000,0,0@$(beyond 0.1999)"
    gives stress_max sphere:0,0,0,0.04 3.03e7 10%
}

@test "an I-beam in torsion" {
    printf '%s %s\n' -.025 -.05 .025 -.05 .025 -.046 .002 -.046 .002 .046 .025 .046 \
        .025 .05 -.025 .05 -.025 .046 -.002 .046 -.002 -.046 -.025 -.046 | prism 1 |
        loaded --pin box:-1,-1,-1,1,1,-0.4999 --turn 0,0,1,0.1,0,1@box:-1,-1,0.4999,1,1,1
    within "$(last elastic part.fem)" 1.27512e-3 10%
}

@test "a nearly incompressible beam does not lock" {
    for method in voxel tetgen; do
        box_obj 0 0 0 1 0.2 0.2 | mesh2tet --method $method |
            femassemble --model linear --young 5e6 --poisson 0.499 --density 1000 |
            femplace --pin "$(before 1e-4)" | femstep --static >part.fem
        gives uy "$(beyond 0.9999)" -0.07324 5%
    done
}

# Beam theory gives 2.043 Hz when it is clamped, and 6.363 times that when it is free.
@test "a plank swings to twice its sag, and feminfo knows its frequency" {
    box_obj 0 0 0 1 0.02 0.15 | mesh2tet |
        femassemble --young 4e8 --poisson 0 --density 1000 --damping 0 >plank.fem
    within "$(of_body frequency plank.fem)" "2.043 * 6.363" 3%
    holds "$(info stiffness_error plank.fem) < 0.05"
    femplace --pin "$(before 1e-4)" plank.fem | femstep --gravity 0,-0.981,0 --frames 15 >part.fem
    gives uy "$(beyond 0.9999)" -0.0184 5%
}
