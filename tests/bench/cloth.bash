# Cloths of 10,000 triangles that collide with themselves, for the two seconds in which they move most.
# cotton SIZE
cotton() {
    meshgen sheet --res 71 --size "$1" | mesh2shell --thickness 0.003 | femassemble --material cotton
}

{
    cotton 1.5 | femplace --translate 0,0.75,0
    mesh2rigid --sphere 0.25 --fixed | femplace --translate 0,0.45,0
} >drape.fem
stepping "cloth over a ball" drape.fem --floor 0 --frames 120

cotton 1 | femplace --rotate 1,0,0.04,87 --translate 0,0.55,0 >heap.fem
stepping "cloth dropped into a heap" heap.fem --floor 0 --frames 120

cotton 1 | femplace --translate 0,1.5,0 --pin near:-0.5,0,-0.5 --pin near:0.5,0,-0.5 >swing.fem
stepping "cloth that swings by two corners" swing.fem --frames 120
