load common

@test "the example in the man page runs" {
    examples mesh2rigid
}

@test "mass follows density, mass, scale and units" {
    within "$(mesh2rigid --sphere 0.5 | info mass)" 523.598775598 1e-6
    within "$(mesh2rigid --box 1,2,3 --density 2 --scale 2 | info mass)" 96 1e-9
    within "$(meshgen pot | mesh2rigid --mass 3 | info mass)" 3 1e-9
    within "$(box_obj 0 0 0 100 200 300 | mesh2rigid --units mm | info mass)" 6 1e-9
    [ "$(mesh2rigid --box 2,4,6 --up z | info bounds)" = -1,-3,-2,1,3,2 ]
}

@test "thin plates that cross weigh what they are" {
    boxes_obj 0,0,0.5,1,1,0.501 0.5,0,0,0.501,1,1 >cross.obj
    within "$(mesh2rigid cross.obj | info mass)" 1.999 0.1%
}

@test "a box as a mesh spins like the exact box" {
    spin() {
        femplace --spin 1,2,3 | femstep --frames 1 --gravity 0,0,0 | first lx,ly,lz
    }
    read -r lx ly lz < <(box_obj 7 7 7 8 9 10 | mesh2rigid --density 2 | spin)
    within "($lx - 13) ^ 2 + ($ly - 20) ^ 2 + ($lz - 15) ^ 2" 0 1e-12
    read -r lx ly lz < <(mesh2rigid --box 1,2,3 --density 2 | spin)
    within "($lx - 13) ^ 2 + ($ly - 20) ^ 2 + ($lz - 15) ^ 2" 0 1e-12
}

@test "only an obstacle may be an open surface, and its holes stay open" {
    meshgen sheet >sheet.obj
    refuses 1 "--fixed" mesh2rigid sheet.obj
    mesh2rigid --fixed sheet.obj | feminfo --check
    box_obj 0 0 0 1 1 1 | grep -v 'f 3 7 8 4' >tray.obj
    [ "$(mesh2rigid --fixed tray.obj | info hull_triangles)" = 10 ]
    [ "$(mesh2rigid tray.obj | info hull_triangles)" = 12 ]
}

@test "bodies are named after their source" {
    box_obj 0 0 0 1 1 1 >crate.obj
    { mesh2rigid crate.obj && mesh2rigid --sphere 1 --name ball | femplace --translate 5,0,0; } |
        femstep --frames 1 >run.fem
    within "$(last x --body crate <run.fem)" 0.5 1e-9
    within "$(last x --body ball <run.fem)" 5 1e-9
}

@test "options that clash are usage errors" {
    refuses 2 "only one of" mesh2rigid --sphere 1 --box 1,1,1
    refuses 2 "not both" mesh2rigid --sphere 1 --density 1 --mass 1
    refuses 2 "--sphere" mesh2rigid --sphere -1
    refuses 2 "--box" mesh2rigid --box 1,0,1
}
