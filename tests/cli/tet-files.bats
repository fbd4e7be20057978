# The mesh files of finite element programs. tests/unit/mesh2tet/formats_test.c has their encodings.
# shellcheck disable=SC2016 # Gmsh's keywords
load common

lines() {
    printf '%s\n' "$@"
}

# The corners of a tet of volume 1, plain and then with their numbers.
corners() {
    lines '0 0 0' '1 0 0' '0 2 0' '0 0 3'
}
nodes() {
    corners | awk -v OFS="${1:- }" '{ print NR, $1, $2, $3 }'
}

inp_mesh() {
    lines '*Node' "$(nodes ', ')" '*Element, type=C3D4' '1, 1, 2, 3, 4'
}

# vtu_piece POINTS CONNECTIVITY TYPE: one cell.
vtu_piece() {
    echo "<Piece NumberOfPoints='$(($(wc -w <<<"$1") / 3))' NumberOfCells='1'>
        <Points><DataArray>$1</DataArray></Points><Cells>
        <DataArray Name='connectivity'>$2</DataArray><DataArray Name='types'>$3</DataArray>
        <DataArray Name='offsets'>$(wc -w <<<"$2")</DataArray></Cells></Piece>"
}
vtu() {
    lines "<VTKFile type='UnstructuredGrid'><UnstructuredGrid>" "$@" '</UnstructuredGrid></VTKFile>'
}

@test "each format is read from a file or a pipe, and by its surface" {
    lines '$NOD' 4 "$(nodes)" '$ENDNOD' '$ELM' 1 '1 4 1 1 4 1 2 3 4' '$ENDELM' >a.msh
    lines 'MeshVersionFormatted 1' 'Dimension 3' 'Vertices 4' "$(corners | sed 's/$/ 0/')" \
        'Tetrahedra 1' '1 2 3 4 0' End >a.mesh
    lines '*VERTICES' '4 3 0 0' "$(nodes)" '*ELEMENTS' TET '1 4 0' '1 1 2 3 4' >a.veg
    inp_mesh >a.inp
    vtu "$(vtu_piece "$(corners)" '0 1 2 3' 10)" >a.vtu
    for file in a.{msh,mesh,veg,inp,vtu}; do
        [ "$(mesh2tet "$file" 2>&1 | info tets)" = 1 ]
        within "$(mesh2tet <"$file" | info volume)" 1 1e-9
        within "$(mesh2rigid "$file" | info volume)" 1 1e-6
    done
}

@test "a file of faces is a model" {
    square=$(lines '1 0 0 0' '2 1 0 0' '3 1 1 0' '4 0 1 0')
    points=$(cut -c 3- <<<"$square")
    head=$(lines '# vtk DataFile Version 2.0' binary ASCII 'DATASET POLYDATA' 'POINTS 4 float' "$points")
    lines "$head" 'LINES 1 3' '2 0 1' 'POLYGONS 2 8' '3 0 1 2' '3 0 2 3' >a.vtk
    lines "$head" 'TRIANGLE_STRIPS 1 5' '4 0 1 3 2' >b.vtk
    lines '$MeshFormat' '2.2 0 8' '$EndMeshFormat' '$Nodes' 4 "$square" '$EndNodes' '$Elements' 1 \
        '1 3 0 1 2 3 4' '$EndElements' >a.msh
    lines 'MeshVersionFormatted 1' 'Dimension 2' 'Vertices 4' "$points" 'Quadrilaterals 1' '1 2 3 4 0' >a.mesh
    lines '*NODE' "${square// /,}" '*ELEMENT,TYPE=S4R' 1,1,2,3,4 >a.inp
    vtu "$(vtu_piece "$points" '0 1 3 2' 8)" >a.vtu
    for file in a.{vtk,msh,mesh,inp,vtu} b.vtk; do
        within "$(mesh2shell "$file" | info area)" 1 1e-6
    done
    lines '*NODE' "$(nodes ,)" '*ELEMENT,TYPE=CPS3' 1,1,3,2 2,1,2,4 3,2,3,4 4,1,4,3 >closed.inp
    within "$(mesh2tet --res 6 closed.inp | info volume)" 1 1%
}

@test "other solids are refused, and loose faces get a note" {
    { inp_mesh && lines '*Element, type=C3D6' '2, 1, 2, 3, 4, 5, 6'; } >a.inp
    lines 'MeshVersionFormatted 1' 'Prisms 1' '1 2 3 4 5 6 0' >a.mesh
    lines '*VERTICES' '4 3 0 0' "$(nodes)" '*ELEMENTS' CUBIC '1 8 0' >a.veg
    vtu "$(vtu_piece "$(corners)" '0 1 2 3 3' 14)" >a.vtu
    for file in a.{inp,mesh,veg,vtu}; do
        refuses 1 'tetrahedra only' mesh2tet "$file"
        refuses 1 'tetrahedra only' mesh2rigid "$file"
    done
    { inp_mesh && lines '*Node' '5, 1, 1, 1' '*Element, type=S3' '2, 1, 2, 5'; } >shell.inp
    mesh2tet shell.inp 2>&1 >a.fem | grep 'dropped 1 face on no tet (number 2)'
}

@test "a count that is too small loses no tets silently" {
    lines '$NOD' 4 "$(nodes)" '$ENDNOD' '$ELM' 1 {1,2}' 4 1 1 4 1 2 3 4' '$ENDELM' >a.msh
    lines 'MeshVersionFormatted 1' 'Tetrahedra 1' '1 2 3 4 '{0,1} >a.mesh
    lines '*ELEMENTS' TET '1 4 0' {1,2}' 1 2 3 4' >a.veg
    for file in a.{msh,mesh,veg}; do
        refuses 1 'past its stated count of 1' mesh2tet "$file"
    done
}

@test "an Abaqus instance is shifted and then turned, and a part without one is left out" {
    lines '*Part, name="A, b"' "$(inp_mesh)" '*End Part' '*Part, name=spare' "$(inp_mesh)" '*End Part' \
        '*Part, name=empty' '*End Part' '*Assembly, name=all' \
        '*Instance, name=one, part="a, B"' '10., 0., 0.' '1, 0, 0, 1, 0, 1, 90' '*End Instance' \
        '*Instance, name=two, part=empty' '0, 0, 4' "$(inp_mesh)" '*End Instance' '*End Assembly' >a.inp
    mesh2tet a.inp >a.fem
    within "$(info volume a.fem)" 2 1e-9
    [ "$(info rest_bounds a.fem)" = -1,0,0,1,10,7 ]
    sed 's/part=empty/part=other/' a.inp >b.inp
    refuses 1 "part 'other'" mesh2tet b.inp
    { inp_mesh && lines '*NGEN' '1, 4'; } >c.inp
    refuses 1 'cannot apply *NGEN' mesh2tet c.inp
    lines '*NODE' '1, 0,5, 0,25, 1,75' | refuses 1 'found 7 numbers' mesh2tet
}

@test "included files and the .ele are read only under the model's folder or --assets" {
    mkdir -p model/mesh private
    nodes , >model/mesh/nodes.inp
    lines '*Node' '*INCLUDE, INPUT=nodes.inp' >model/mesh/all.inp
    echo 1,1,2,3,4 >private/tets.inp
    lines '*Include, input=mesh\all.inp' '*Element, type=C3D4, input=../private/tets.inp' >model/a.inp
    lines '4 3 0 0' "$(nodes)" >model/a.node
    lines '1 4 0' '1 1 2 3 4' >private/a.ele
    ln -s ../private/a.ele model/a.ele
    lines '*VERTICES' '*INCLUDE a.node' '*ELEMENTS' TET '*INCLUDE a.ele' >model/a.veg
    for file in model/a.{inp,node,veg}; do
        refuses 1 --assets mesh2tet "$file"
        refuses 1 --assets mesh2rigid "$file"
        within "$(mesh2tet --assets private "$file" | info volume)" 1 1e-9
    done
    echo '*INCLUDE, INPUT=self.inp' >self.inp
    refuses 1 'include itself' mesh2tet self.inp
    echo '*INCLUDE, INPUT=-' | refuses 1 'cannot open' mesh2tet
    mkfifo pipe
    echo '*INCLUDE, INPUT=pipe' | refuses 1 'not a regular file' mesh2tet
}

@test "our exports read back with their fill" {
    meshgen sphere | mesh2tet --res 4 | femassemble >a.fem
    for file in a.{msh,vtu,node}; do
        femexport --frame 0 a.fem -o "$file"
        mesh2tet "$file" >b.fem
        within "$(info volume b.fem)" "$(info volume a.fem)" 1e-4%
        [ "$(info nodes b.fem)" = "$(info nodes a.fem)" ]
    done
    sed -i 's/$/ \r/' a.ele
    within "$(mesh2tet a.node | info volume)" "$(info volume a.fem)" 1e-4%
}

@test "a legacy VTK file has a fill too, unless that is something else" {
    grid=$(lines '# vtk DataFile Version 2.0' t ASCII 'DATASET UNSTRUCTURED_GRID' 'POINTS 4 float' \
        "$(corners)" 'CELLS 1 5' '4 0 1 2 3' 'CELL_TYPES 1' 10 'CELL_DATA 1')
    within "$(lines "$grid" 'SCALARS fill float' 'LOOKUP_TABLE default' 0.25 | mesh2tet | info volume)" 0.25 1e-9
    within "$(lines "$grid" 'FIELD f 1' 'fill 1 1 float' 0.5 | mesh2tet | info volume)" 0.5 1e-9
    within "$(lines "$grid" 'FIELD f 1' 'fill 1 1 int' 7 | mesh2tet 2>notes | info volume)" 1 1e-9
    grep -q "ignored the file's fill" notes
}

@test "touching volumes with separate nodes get a note, and the pieces of a .vtu are joined" {
    lines '$MeshFormat' '2.2 0 8' '$EndMeshFormat' '$Nodes' 8 "$(nodes)" '5 0 0 0' '6 0 2 0' '7 1 0 0' \
        '8 0 0 -3' '$EndNodes' '$Elements' 2 '1 4 2 1 1 1 2 3 4' '2 4 2 2 2 5 6 7 8' '$EndElements' >a.msh
    [ "$(mesh2tet a.msh 2>notes | info nodes)" = 8 ]
    grep -q 'in 2 pieces.*BooleanFragments' notes
    vtu "$(vtu_piece "$(corners)" '0 1 2 3' 10)" "$(vtu_piece "$(corners | sed 's/3/-3/')" '0 2 1 3' 10)" >a.vtu
    [ "$(mesh2tet a.vtu 2>notes | info nodes)" = 5 ]
    [ ! -s notes ]
}

@test "a small compressed file cannot claim a huge mesh" {
    vtu "<Piece NumberOfPoints='30000000'><Points>
        <DataArray type='UInt8' format='binary'>$(head -c 90000 /dev/zero | base64)</DataArray></Points></Piece>" |
        sed "s/<VTKFile/& compressor='vtkZLibDataCompressor'/" >a.vtu
    refuses 1 'claims 90000000 numbers, too many' mesh2tet a.vtu
}
