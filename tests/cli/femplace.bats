load common

@test "the example in the man page runs" {
    examples femplace
}

@test "it turns before it shifts, and a second run composes" {
    block 2 1 1 1 | femplace --translate 10,0,0 --rotate 0,0,1,90 >once.fem
    IFS=, read -r x0 y0 _ x1 y1 _ < <(info bounds once.fem)
    within "($x0 - 9) ^ 2 + ($y0) ^ 2 + ($x1 - 10) ^ 2 + ($y1 - 2) ^ 2" 0 1e-20
    IFS=, read -r x0 y0 _ x1 y1 _ < <(femplace --rotate 0,0,1,-90 --translate 0,1,0 once.fem | info bounds)
    within "($x0) ^ 2 + ($y0 + 9) ^ 2 + ($x1 - 2) ^ 2 + ($y1 + 8) ^ 2" 0 1e-20
}

@test "regions are in rest coordinates, with their borders" {
    block 5 2 2 0.1 | femplace --translate 100,0,0 >bar.fem
    box_obj 0.3 0 0 0.5 0.1 0.2 >corner.obj
    for pair in all=54 x=54 box:0,0,0,0,1,1=9 yz@box:0.3,0,0,0.3,0.2,0.2=9 sphere:0,0,0,0.1=4 \
        near:7,7,7=1 mesh:corner.obj=18; do
        [ "$(femplace --pin "${pair%=*}" bar.fem | info pins)" = "${pair#*=}" ]
    done
    refuses 1 "box:0,0,0,0.5,0.2,0.2" femplace --pin box:100,0,0,101,1,1 bar.fem
}

@test "velocity and spin reach the first frame" {
    mesh2rigid --sphere 1 --density 1 | femplace --velocity 1,0,0 --spin 0,0,2 |
        femplace --velocity 0.5,3,0 | femstep --frames 1 --gravity 0,0,0 >run.fem
    read -r vx vy lz mass < <(first vx,vy,lz,mass run.fem)
    within "$vx" 1.5 1e-9
    within "$vy" 3 1e-9
    within "$lz" "0.4 * $mass * 2" 1e-5%
}

@test "a force is the total, and a move carries its region" {
    block 2 2 2 0.5 | femassemble --young 1e7 >cube.fem
    femplace --force 500,0,0@near:1,1,1 --force 1500,0,0 cube.fem | femstep --frames 30 --gravity 0,0,0 >pushed.fem
    within "$(last vx <pushed.fem)" 1 0.1%
    femplace --move 0,0.2,0,0,0.2@box:0,1,0,1,1,1 --move 0.1,0,0,0.2,0.6@box:0,1,0,1,1,1 cube.fem |
        femstep --frames 24 >moved.fem
    within "$(last uy --region box:0,1,0,1,1,1 <moved.fem)" 0.2 1e-6
    within "$(last ux --region box:0,1,0,1,1,1 <moved.fem)" 0.05 1e-6
}

@test "it changes every body, or those of one name" {
    { block 1 1 1 1 --name a && block 1 1 1 1 --name b; } >scene.fem
    [ "$(femplace --translate 1,0,0 scene.fem | info bounds)" = 1,0,0,2,1,1 ]
    femplace --body b --name 'c d' --translate 3,0,0 --glue a@near:0,0,0 scene.fem >moved.fem
    [ "$(info bounds --body a moved.fem)" = 0,0,0,1,1,1 ]
    [ "$(info bounds --body 'c d' --check moved.fem)" = 3,0,0,4,1,1 ]
    refuses 1 "no body is named 'b'" femplace --body b moved.fem
}

@test "a region that misses a rigid body is refused" {
    mesh2rigid --box 2,4,6 >box.fem
    refuses 1 "box:-1,-2,-3,1,2,3" femplace --force 1,0,0@sphere:9,0,0,1 box.fem
}

@test "each wrong value says what was expected" {
    block 1 1 1 1 >cube.fem
    while read -r option value words; do
        refuses 2 "$words" femplace "$option" "$value" cube.fem
    done <<'END'
--translate 1,2 x,y,z
--translate 1e300,0,0 up to
--rotate 0,0,0,90 no direction
--pin w@all some of xyz
--pin @all some of xyz
--pin x@ not a region
--pin ball:0,0,0,1 not a region
--pin box:1,2,3 x0,y0,z0,x1,y1,z1
--force 1,2@all fx,fy,fz
--move 1,0,0,1 t0,t1
--move 1,0,0,1,1 t0 < t1
--move 1,0,0,-1,1 0 <= t0
--move 1,0,0,2,3,1 let go
--turn 0,0,0,90,0,1 no direction
--glue @all name
--friction -1 from 0
--restitution 1.5 from 0 to 1
--start -1 from 0
END
}
