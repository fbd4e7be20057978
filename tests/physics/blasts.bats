# Forces in time, blasts, frozen bodies, and the events that they cause.
load common

# cube [MATERIAL]: 0.2 m wide, rigid or of that material.
cube() {
    if (($#)); then meshgen box --size 0.2,0.2,0.2 | mesh2tet --res 4 | femassemble --material "$1"; else mesh2rigid --box 0.2,0.2,0.2; fi
}

@test "a timed force gives its impulse, and a torque its angular impulse, to any kind of body" {
    for body in cube 'cube rubber' 'eval meshgen sphere --radius 0.2 --res 12 | mesh2shell --thickness 0.02 | femassemble --material plastic'; do
        $body | femplace --force 30,0,0,0.105,0.31 | weightless --frames 30 >run.fem
        within "$(last px <run.fem)" "30 * 0.205" 0.01%
        within "$(femprobe --columns px run.fem | sed -n 8p)" 0 1e-9
        $body | femplace --torque 0,0.5,0.2,0.105,0.31 | weightless --frames 30 >run.fem
        within "$(last ly <run.fem)" "0.5 * 0.205" 1%
        within "$(last lz <run.fem)" "0.2 * 0.205" 1%
        within "$(last px <run.fem)" 0 1e-5
    done
}

@test "a timed force wakes a sleeper, and a steady torque twists a bar as theory says" {
    holds "$(cube | femplace --on-floor --force 100,0,0,1.5,1.7 | femstep --floor 0 | last x) > 0.1"
    meshgen cylinder --radius 0.05 --height 0.5 | mesh2tet | femassemble --young 1e8 --poisson 0.25 |
        femplace --pin bottom --torque 0,10,0@top | weightless --static >run.fem
    within "$(last elastic <run.fem)" "100 * 0.5 / (2 * 4e7 * 3.14159265 / 2 * 0.05 ^ 4)" 5%
}

@test "a frozen body is an obstacle, and then starts as it was placed" {
    for body in cube 'cube jelly' 'eval meshgen sheet --res 4 --size 0.4,0,0.4 | mesh2shell | femassemble --material cotton'; do
        {
            $body | femplace --name late --translate 0,1,0 --velocity 1,0,0 --wake 0.75
            mesh2rigid --sphere 0.05 | femplace --translate 0,1.3,0
        } >scene.fem
        femstep --frames 45 scene.fem >run.fem
        within "$(last y --body late <run.fem)" 1 1e-6
        within "$(last speed_max --body late <run.fem)" 0 1e-9
        holds "$(last y --body sphere <run.fem) > 1.04"
        femstep --frames 60 scene.fem >run.fem
        within "$(last x --body late <run.fem)" 0.25 0.03
        holds "$(last y --body late <run.fem) < 0.95 && $(last y --body sphere <run.fem) < 1"
    done
}

@test "a blast gives a plate the energy that falls on it, with a speed that falls as 1 / distance" {
    plate() { mesh2rigid --box 0.001,0.2,0.2 | femplace --translate "$1,0,0" | weightless --frames 3 --blast 0,0,0,1000,0.02; }
    within "$(plate 4 | last kinetic)" "1000 * 0.04 / (4 * 3.14159265 * 16)" 2%
    within "$(plate 8 | last vx)" "$(plate 4 | last vx) / 2" 0.5%
    within "$(plate 4 | femprobe --columns vx | sed -n 3p)" 0 1e-12
}

@test "a symmetric blast keeps momentum, and what is sheltered feels nothing" {
    for body in cube 'cube rubber' 'mesh2rigid --sphere 0.1'; do
        printf '%s\n' 'x y z degrees name' '0.5 0 0 0 a' '-0.5 0 0 180 b' '0 0 0.5 -90 c' '0 0 -0.5 90 d' '1.2 0 0 0 hidden' >places.txt
        $body | femplace --instances places.txt | weightless --frames 3 --blast 0,0,0,5000,0 >run.fem
        one=$(last px --body a <run.fem)
        echo "# $body: $(last px,py,pz <run.fem) beside $one" >&3
        holds "$one > 5"
        for column in px py pz; do within "$(last $column <run.fem)" 0 "0.005 * $one"; done
        within "$(last speed_max --body hidden <run.fem)" 0 1e-9
    done
}

@test "a blast adds no more than its energy, even from inside a body" {
    shut() { meshgen sphere --radius 0.2 --res 16 | mesh2shell --thickness 0.004 | femassemble --material "$1"; }
    for body in 'shut rubber' 'shut cotton' 'cube jelly' 'eval cube jelly | femplace --translate 0.101,0,0' \
        'eval mesh2rigid --box 0.01,3,3 --mass 0.01 | femplace --translate 0.02,0,0 --velocity 30,0,0'; do
        $body | weightless --fps 2000 --frames 12 --blast 0,0,0,20,0.0005 | femprobe --columns kinetic,elastic | sed 1d >rows
        gain=$(awk 'NR == 1 { first = $1 } $1 + $2 > most { most = $1 + $2 } END { print most - first }' rows)
        echo "# $body: $gain" >&3
        holds "$gain <= 20 && $gain > 0.01"
    done
}

@test "a blast breaks what it overloads, and the events tell where" {
    meshgen box --size 0.1,1,1 | mesh2tet | femassemble --material concrete | crackmark --voronoi 16 |
        femplace --on-floor --translate 0.5,0,0 >wall.fem
    [ "$(femstep --floor 0 --frames 10 --blast 0,0.5,0,1,0.05 wall.fem | last pieces)" = 1 ]
    femstep --floor 0 --frames 10 --blast 0,0.5,0,3e4,0.05 wall.fem >run.fem
    holds "$(last pieces <run.fem) >= 6 && $(last vx <run.fem) > 1 && $(last kinetic <run.fem) < 3e4"
    femprobe --events run.fem | awk '$2 == "break"' >breaks
    within "$(awk 'NR == 1 { print $1 }' breaks)" 0.06667 1e-4
    within "$(awk 'NR == 1 { print $3 }' breaks)" 0.6 0.2
}

@test "an impact is one event, with its time, place, impulse and speed" {
    for body in 'mesh2rigid --sphere 0.1 --mass 2' 'eval cube plastic | femplace --restitution 0'; do
        $body | femplace --name 'a thing' --on-floor --translate 0.3,1,0.2 | femstep --floor 0 --frames 45 >run.fem
        femprobe --events run.fem | sed 1d >rows
        cat rows
        [ "$(wc -l <rows)" = 1 ]
        read -r time kind x y z size speed _ ny _ name _ piece other _ <rows
        [ "$kind $name $piece $other" = 'impact a_thing 0 floor' ]
        within "$time" 0.4515 0.003
        within "$x" 0.3 0.03
        within "$y" 0 0.002
        within "$z" 0.2 0.03
        within "$speed" 4.429 0.17
        within "$size" "$(last mass <run.fem) * 4.429" 10%
        within "$ny" 1 1e-3
    done
    refuses 2 'its own columns' femprobe --events --columns x run.fem
}

@test "a break is one event, with the area that opened and the pieces on its two sides" {
    cube plastic | crackmark --plane 0.05,0,0,1,0,0 --at 0.1 | femplace --translate 1,2,3 >solid.fem
    meshgen sheet --res 4 --size 0.2,0,0.2 | mesh2shell --thickness 0.01 | femassemble --material plastic |
        crackmark --plane 0.05,0,0,1,0,0 --at 0.1 | femplace --translate 1,2,3 >shell.fem
    for body in 'solid 0.04' 'shell 0.002'; do
        weightless --frames 9 "${body% *}.fem" | femprobe --events | sed 1d >rows
        [ "$(wc -l <rows)" = 1 ]
        read -r time kind x y z size _ nx _ _ _ _ piece _ _ other <rows
        [ "$kind $piece $other" = 'break 0 1' ]
        within "$time" 0.11 0.011
        within "($x - 1.05) ^ 2 + ($y - 2) ^ 2 + ($z - 3) ^ 2" 0 1e-6
        within "$size" "${body#* }" 1%
        within "($nx) ^ 2" 1 1e-3
    done
}
