# CalculiX runs femexport's decks, and Gmsh makes the meshes.
load common
load ../physics/shapes

LEFT=box:-1,-1,-1,1e-6,1,1
RIGHT=box:0.399999,-1,-1,1,1,1

# agrees [OPTION...] < SCENE: CalculiX moves the nodes as femstep --static does, within 0.5% of the
# largest displacement. A cut tet's nodes may be far from any material, so they count by mass.
agrees() {
    femstep --static "$@" >run.fem
    femexport run.fem -o job.inp
    ccx job >log
    femexport run.fem --frame 0 -o before.node
    femexport run.fem --frame last -o after.node
    femexport run.fem -o matrix.mtx
    error=$(paste before.node after.node | awk '
        FILENAME == "job.dat" { if (NF == 4 && $1 + 0 > 0) for (i = 2; i <= 4; i++) u[$1, i] = $i; next }
        FILENAME != "-" { if (FNR > 3) mass[int(($1 + 2) / 3)] = $3; next }
        FNR > 1 && $1 != "#" { for (i = 2; i <= 4; i++) {
            own = $(i + 4) - $i; off += mass[$1] * (own - u[$1, i]) ^ 2; all += mass[$1] * own ^ 2 } }
        END { print sqrt(off / all) }' job.dat matrix_mass.mtx -)
    echo "# off by $error" >&3
    holds "$error < 0.005"
}

# Two blocks with a bore through one, and their physical groups.
bored() {
    printf '%s\n' 'SetFactory("OpenCASCADE");' 'Box(1) = {0, 0, 0, 0.2, 0.1, 0.05}; Box(2) = {0.2, 0, 0, 0.2, 0.1, 0.05};' \
        'Cylinder(3) = {0.1, 0.05, -1, 0, 0, 2, 0.025}; BooleanDifference(4) = {Volume{1}; Delete;}{Volume{3}; Delete;};' \
        'BooleanFragments{Volume{4, 2}; Delete;}{}' 'e = 1e-6;' \
        'Physical Surface("clamp") = Surface In BoundingBox{-e, -e, -e, e, 1, 1};' \
        'Physical Surface("tip") = Surface In BoundingBox{0.4 - e, -e, -e, 1, 1, 1};' \
        'Physical Surface("bore") = Surface In BoundingBox{0.07, 0.02, -e, 0.13, 0.08, 1};' \
        'Physical Volume("soft") = {4}; Physical Volume("hard") = {2};' 'Mesh.MeshSizeMax = 0.035;' >part.geo
    gmsh -3 part.geo "$@" >log
}

loaded() {
    femplace --rotate 1,2,3,40 --pin group:clamp --force 30,-80,20@group:tip --pressure 2e5@group:bore "$@"
}

@test "Gmsh's groups are the same regions in each of its formats" {
    for format in msh41:a.msh 'msh41 -bin:b.msh' msh22:c.msh 'msh22 -bin:d.msh' msh40:e.msh 'msh41 -part 2:f.msh' inp:g.inp; do
        # shellcheck disable=SC2086 # the options are words
        bored -order 2 -format ${format%:*} -o "${format#*:}"
        mesh2tet "${format#*:}" | femassemble --young 1e9 --young 2e8@group:soft | loaded | femstep --static |
            last uy --region group:tip >>tips
        within "$(tail -n 1 tips)" "$(head -n 1 tips)" 0.01%
    done
}

@test "CalculiX agrees on linear and curved tets with two materials, a force, a pressure and weight" {
    for order in 1 2; do
        bored -order $order -o part.msh
        mesh2tet part.msh | femassemble --model linear --young 1e8 --young 2e7@group:soft | loaded | agrees
        mesh2tet part.msh | femassemble --model linear --young 1e11 --grain 1,1,0@group:soft |
            loaded --torque 20,10,-10@group:tip | agrees
    done
}

@test "CalculiX agrees at large strain on St Venant-Kirchhoff, Mooney-Rivlin and Ogden" {
    bored -order 2 -o part.msh
    for law in 'stvk --young 4e6' 'mooney-rivlin --constants 5e5,2e5' 'ogden --constants 1.2e6,1.3,2e4,5,5e4,-2'; do
        # shellcheck disable=SC2086 # the options are words
        mesh2tet part.msh | femassemble --model $law --poisson 0.42 | loaded --move 0.08,0.05,0,0,1@group:tip | agrees
    done
}

@test "CalculiX agrees on cut tets, with a clamp and a grip between the nodes" {
    box_obj 0 0 0 0.4 0.03 0.07 | turned 20 0 >bar.obj
    mesh2tet bar.obj | femassemble --model linear --young 1e8 >bar.fem
    femplace --pin box:-1,-1,-1,0.043,1,1 --force 0,-5,3@$RIGHT --pressure 2e3@box:0.2,0,-1,1,1,1 bar.fem | agrees
    femplace --pin $LEFT --move 0,0.002,0,0,1@box:0.37,-1,-1,1,1,1 bar.fem | agrees --gravity 0,0,0
    mesh2tet --res 20 bar.obj | femassemble --order 1 --model linear --young 1e8 | femplace --pin $LEFT | agrees
}

@test "CalculiX agrees on a shell of quads" {
    meshgen sheet --res 24 --quads | mesh2shell --thickness 0.005 | femassemble --model linear --young 2e11 |
        femplace --pin box:-1,-1,-1,-0.499,1,1 --pressure 200 | femstep --static >run.fem
    femexport run.fem -o job.inp
    ccx job >log
    within "$(awk 'NF == 4 && $1 + 0 > 0 { sum += $3; n++ } END { print sum / n }' job.dat)" "$(last uy run.fem)" 1%
}

@test "CalculiX finds femmodes's frequencies and buckling factor on curved tets" {
    bored -order 2 -o part.msh
    mesh2tet part.msh | femassemble --model linear --material aluminium --yield 0 |
        femplace --pin group:clamp --force -1e5,0,0@group:tip >part.fem
    femstep --static --gravity 0,0,0 part.fem | femexport -o static.inp
    sed 's/^\*STATIC/*FREQUENCY\n6/; /^\*CLOAD/,/^\*NODE PRINT/{/^\*NODE PRINT/!d}' static.inp >job.inp
    ccx job >log
    femmodes part.fem | tail -n +2 | cut -f 2 | paste - <(awk 'NF == 5 && $1 ~ /^[1-6]$/ { print $4 }' job.dat | head -n 6) >pairs
    sed 's/^\*STATIC/*BUCKLE\n2,1e-6/' static.inp >job.inp
    ccx job >log
    femmodes --buckling --count 2 part.fem | tail -n +2 | cut -f 2 | paste - <(awk 'NF == 2 && $1 ~ /^[12]$/ { print $2 }' job.dat) >>pairs
    [ "$(wc -l <pairs)" = 8 ]
    while read -r own theirs; do
        echo "# $own $theirs" >&3
        within "$own" "$theirs" 0.5%
    done <pairs
}
