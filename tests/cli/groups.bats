# Named sets of Gmsh, Abaqus and Medit files, as regions.
load common

# Two unit cubes along x, of five tets each. Node 1 + x + 3 y + 6 z is at x, y, z.
NODES=$(for n in {0..11}; do echo "$((n + 1)) $((n % 3)) $((n / 3 % 2)) $((n / 6))"; done)
TETS='1 5 8 10
2 1 5 8
4 1 10 5
7 1 8 10
11 5 10 8
3 5 8 12
2 3 8 5
6 3 5 12
9 3 12 8
11 5 8 12'
CLAMP='1 4 10
1 10 7'
TIP='3 6 12
3 12 9'

gmsh2() {
    printf '%s\n' "\$MeshFormat" '2.2 0 8' "\$EndMeshFormat" "\$PhysicalNames" 3 '2 1 "clamp"' '2 2 "tip #1"' \
        '3 1 "soft"' "\$EndPhysicalNames" "\$Nodes" 12 "$NODES" "\$EndNodes" "\$Elements" 14
    awk '{ print NR, 4, 2, NR <= 5 ? 1 : 2, 1, $0 }' <<<"$TETS"
    awk '{ print 10 + NR, 2, 2, NR <= 2 ? 1 : 2, 1, $0 }' <<<"$CLAMP"$'\n'"$TIP"
    echo "\$EndElements"
}

gmsh4() {
    printf '%s\n' "\$MeshFormat" '4.1 0 8' "\$EndMeshFormat" "\$PhysicalNames" 3 '2 7 "clamp"' '2 8 "tip #1"' \
        '3 7 "soft"' "\$EndPhysicalNames" "\$Entities" '0 0 2 2' '1 0 0 0 0 1 1 2 9 -7 0' '2 2 0 0 2 1 1 1 8 0' \
        '1 0 0 0 1 1 1 1 7 0' '2 1 0 0 2 1 1 0 0' "\$EndEntities" "\$Nodes" '1 12 1 12' '3 1 0 12' {1..12}
    cut -d ' ' -f 2- <<<"$NODES"
    printf '%s\n' "\$EndNodes" "\$Elements" '4 14 1 14'
    awk 'NR % 5 == 1 { print 3, (NR + 4) / 5, 4, 5 } { print NR, $0 }' <<<"$TETS"
    awk 'NR % 2 { print 2, (NR + 1) / 2, 2, 2 } { print 10 + NR, $0 }' <<<"$CLAMP"$'\n'"$TIP"
    echo "\$EndElements"
}

medit() {
    printf '%s\n' 'MeshVersionFormatted 2' 'Dimension 3' Vertices 12
    awk '{ print $2, $3, $4, 0 }' <<<"$NODES"
    printf '%s\n' Tetrahedra 10
    awk '{ print $0, NR <= 5 ? 1 : 2 }' <<<"$TETS"
    printf '%s\n' Triangles 4
    awk '{ print $0, NR <= 2 ? 1 : 2 }' <<<"$CLAMP"$'\n'"$TIP"
    echo End
}

abaqus_part() {
    printf '%s\n' '*Part, name=Bar' '*Node' "${NODES// /, }" '*Element, type=C3D4, elset=whole'
    awk -v OFS=', ' '{ print NR, $1, $2, $3, $4 }' <<<"$TETS"
    printf '%s\n' '*Elset, elset=first, generate' '1, 5, 1' '*Elset, elset=Soft' first \
        '*Nset, nset=clamp, generate' '1, 10, 3' '*End Part'
}

abaqus() {
    abaqus_part
    printf '%s\n' '*Assembly' '*Instance, name=Bar-1, part=Bar' '*End Instance' \
        '*Elset, elset=_end, internal, instance=Bar-1' '8,' '*Surface, type=ELEMENT, name="tip #1"' '_end, S2' \
        'Bar-1.9, S1' '*End Assembly'
}

# pulled FILE CLAMP TIP SOFT ORDER: the soft half stretches by 1 mm, and the other by half that.
pulled() {
    mesh2tet "$1" | femassemble --order "$5" --model linear --poisson 0 --young 2e6 --young "1e6@group:$4" >body.fem
    for load in "--force=1000,0,0" --pressure=-1000; do
        femplace --pin "group:$2" "$load@group:$3" body.fem | femstep --static --gravity 0,0,0 >run.fem
        within "$(last ux --region "group:$3" run.fem)" 0.0015 0.01%
        within "$(last pin_x --region "group:$2" run.fem)" -1000 0.01%
    done
    within "$(last exx --region "group:${6:-$4}" run.fem)" 0.001 0.01%
}

@test "the sets of each format take materials, pins, forces, pressure and probes" {
    gmsh2 >2.msh
    gmsh4 >4.msh
    abaqus >bar.inp
    medit >bar.mesh
    for order in 1 2; do
        for file in 2.msh 4.msh bar.inp; do
            pulled $file clamp 'tip #1' soft $order
        done
        pulled bar.mesh 1 surface2 1 $order volume1
    done
}

@test "feminfo lists the sets, and a wrong name is told them" {
    gmsh2 | mesh2tet >body.fem
    [ "$(feminfo --json body.fem | jq -c '.body_list[0].groups')" = '["clamp","tip #1","soft","volume2"]' ]
    refuses 1 "'top' is not one of clamp, tip #1, soft, volume2" femplace --pin group:top body.fem
    refuses 1 "'clamp' holds no elements" femassemble --young 1e6@group:clamp body.fem
    refuses 1 "'top' is not one of" crackmark --voronoi 2 --unbreakable group:top body.fem
    block 1 1 1 1 >plain.fem
    refuses 1 'has no named sets' femplace --pin group:clamp plain.fem
}

@test "a part's set is in each instance, and can be named in one" {
    { abaqus_part && printf '%s\n' '*Instance, name=A, part=Bar' '*End Instance' '*Instance, name=B, part=Bar' \
        '0, 5, 0' '*End Instance' '*Nset, nset=both' 'A.clamp, B.3'; } | mesh2tet 2>/dev/null >body.fem
    pins() { femassemble --order 1 body.fem | femplace --pin "group:$1" | info pins; }
    [ "$(pins clamp) $(pins B.clamp) $(pins both)" = '8 4 5' ]
}

@test "a shell keeps the sets of its file, through scaling and refinement" {
    printf '%s\n' '*Node' '1, 0, 0, 0' '2, 1, 0, 0' '3, 2, 0, 0' '4, 0, 0, 1' '5, 1, 0, 1' '6, 2, 0, 1' \
        '*Element, type=S4, elset=heavy' '1, 1, 2, 5, 4' '*Element, type=S4' '2, 2, 3, 6, 5' '*Nset, nset=root' '1, 4' >plate.inp
    mesh2shell --scale 0.5 --refine 1 --thickness 0.01 plate.inp | femassemble --density 1000 --density 3000@group:heavy |
        femplace --pin group:root >plate.fem
    within "$(info mass plate.fem)" 10 1e-6
    [ "$(info pins plate.fem)" = 3 ]
}
