# Reactions by support, load steps, and stress and strain by component.
load common

LEFT=box:-1,-1,-1,1e-5,1,1
RIGHT=box:0.39999,-1,-1,1,1,1

# bar RES OPTION...: 0.4 x 0.1 x 0.07 m. The options go to femassemble.
bar() {
    box_obj 0 0 0 0.4 0.1 0.07 | mesh2tet --res "$1" | femassemble "${@:2}"
}

@test "two supports share a load by the lever rule, on nodes and between them" {
    for order in 1 2; do
        near=box:-1,-1,-1,1e-5,1e-5,1 far=box:0.39999,-1,-1,1,1e-5,1
        bar 8 --order $order --model linear --young 1e10 --density 1000 |
            femplace --pin $near --pin y@$far --force 0,-100,0@box:0.05,0.0999,-1,0.15,1,1 |
            femstep --static >run.fem
        within "$(last pin_y --region $near run.fem)" "75 + 2.8 * 9.81 / 2" 0.1%
        within "$(last pin_y --region $far run.fem)" "25 + 2.8 * 9.81 / 2" 0.1%
    done
}

@test "a clamp gives the moment of the loads, wherever the body is" {
    for clamp in $LEFT box:-1,-1,-1,0.063,1,1; do
        bar 9 --order 2 --material steel | femplace --translate 5,6,7 --pin "$clamp" --force 0,-100,30@$RIGHT | settle |
            femprobe --region "$clamp" --about 5,6,7 --columns pin_y,pin_z,pin_mx,pin_my,pin_mz | tail -n 1 >row
        read -r fy fz mx my mz <row
        within "$fy" 100 0.1%
        within "$fz" -30 0.1%
        within "$mx" "-(0.05 * 30 + 0.035 * 100)" 0.1%
        within "$my" 12 0.1%
        within "$mz" 40 0.1%
    done
}

@test "a shell's clamp gives a moment too" {
    printf 'v 0 0 0\nv 0.4 0 0\nv 0.4 0 0.1\nv 0 0 0.1\nf 1 2 3 4\n' | mesh2shell --thickness 0.004 --refine 3 |
        femassemble --material steel | femplace --pin $LEFT --force 0,-1,0@$RIGHT | settle >run.fem
    within "$(last pin_mz --region $LEFT run.fem)" 0.4 0.1%
    within "$(last s1_max run.fem)" "6 * 0.4 / (0.1 * 0.004 ^ 2)" 10%
}

@test "a pin and a grip pull against each other, in time as at rest" {
    bar 9 --order 2 --young 1e7 --poisson 0 --damping 1 | femplace --pin $LEFT --move 4e-4,0,0,0,0.05@$RIGHT >scene.fem
    for how in --static '--frames 20'; do
        # shellcheck disable=SC2086 # the options are words
        femstep --gravity 0,0,0 $how scene.fem >run.fem
        within "$(last pin_x --region $RIGHT run.fem)" 70 0.5%
        within "$(last pin_x --region $LEFT run.fem)" "-$(last pin_x --region $RIGHT run.fem)" 0.1%
        within "$(last pin_x run.fem)" 0 0.07
    done
    [ "$(last pin_x --region box:0.15,-1,-1,0.25,1,1 run.fem 2>note)" = 0 ]
    grep -q 'holds no pin' note
}

@test "glue has its own reaction" {
    box_obj 0.4 -1 -1 1 1 1 | mesh2rigid --fixed | femplace --name wall >wall.fem
    bar 8 --order 2 --material rubber --density 1000 | femplace --pin $LEFT --glue wall@$RIGHT | cat - wall.fem |
        femstep --frames 60 >run.fem
    holds "$(last pin_y --region $RIGHT run.fem) > 0.3 * 2.8 * 9.81"
    within "$(last pin_y --region $LEFT run.fem) + $(last pin_y --region $RIGHT run.fem)" "2.8 * 9.81" 1%
}

@test "load steps share out forces and gravity, and end where one step does" {
    bar 8 --order 2 --young 1e6 --density 1000 | femplace --pin $LEFT --force 0,-20,0@$RIGHT >scene.fem
    femstep --static --load-steps 4 scene.fem >run.fem
    femprobe --columns load,pin_y run.fem | tail -n +2 >table
    [ "$(cut -f 1 table | xargs)" = '0 0.25 0.5 0.75 1' ]
    while read -r load force; do
        within "$force" "$load * (20 + 2.8 * 9.81)" 0.01
    done <table
    within "$(last uy --region $RIGHT run.fem)" "$(femstep --static scene.fem | last uy --region $RIGHT)" 0.1%
    bar 8 --order 2 --young 1e9 | femplace --pin $LEFT --torque 3,0,0@$RIGHT | settle --load-steps 3 >run.fem
    within "$(femprobe --columns pin_mx --about 0,0.05,0.05 run.fem | sed -n 3p)" -1 0.1%
    refuses 2 '--load-steps needs --static' femstep --load-steps 2 scene.fem
}

@test "load steps along a path there and back trace a plastic loop" {
    block 4 1 1 0.1 | femassemble --model linear --young 1e9 --poisson 0 --yield 1e6 |
        femplace --pin $LEFT --move 6e-4,0,0,0,1@$RIGHT --move -6e-4,0,0,1,2@$RIGHT | settle --load-steps 6 |
        femprobe --region $RIGHT --columns ux,pin_x | tail -n +3 >table
    at() { awk -v row="$1" -v column="$2" 'NR == row { print $column }' table; }
    within "$(at 1 1)" 2e-4 0.01%
    within "$(at 1 2)" 5000 0.1%
    within "$(at 3 2)" 1e4 5%
    within "$(at 4 2)" "$(at 3 2) - 5000" 0.5%
    within "$(at 6 2)" "$(at 3 2) - 15000" 1%
}

@test "stress and strain come by component, in the world's axes" {
    bar 9 --order 2 --young 1e9 --poisson 0 | femplace --rotate 0,0,1,30 --pin $LEFT --force 606.2178,350,0@$RIGHT |
        settle >run.fem
    for region in all near:0.2,0.03,0.02 box:0.1,0,0,0.17,0.04,1 box:0.2,-1,-1,0.2001,1,1; do
        read -r xx yy xy first last mises exx e1 < <(last sxx,syy,sxy,s1,s3,von_mises,exx,e1 --region "$region" run.fem)
        within "$xx" 75000 0.5%
        within "$yy" 25000 0.5%
        within "$xy" 43301 0.5%
        within "$first" 1e5 0.5%
        within "$last" 0 500
        within "$mises" 1e5 0.5%
        within "$exx" 7.5e-5 0.5%
        within "$e1" 1e-4 0.5%
    done
}

@test "a beam's stress at a point is M y / I" {
    bar 12 --order 2 --young 1e10 --poisson 0 | femplace --pin $LEFT --force 0,-100,0@$RIGHT | settle >run.fem
    peak="100 * 6 / (0.07 * 0.01)"
    within "$(last sxx --region near:0.2,0.1,0.03 run.fem)" "0.2 * $peak" 1%
    within "$(last sxx --region near:0.2,0.025,0.03 run.fem)" "-0.1 * $peak" 1%
    within "$(last sxy run.fem)" "-100 / 0.007" 0.5%
    within "$(last s3_min --region box:0.2,-1,-1,1,1,1 run.fem)" "-0.2 * $peak" 2%
}

@test "strain is logarithmic" {
    block 4 1 1 0.1 | femassemble --model corotated --poisson 0 | femplace --pin $LEFT --move 0.4,0,0,0,1@$RIGHT | settle >run.fem
    within "$(last exx run.fem)" "log(2)" 0.01%
}
