# Joints, against the closed forms of pendulums, motors and limits.
load common

# period COLUMN [OPTION...]: the mean time between a column's rising passes through its mean.
period() {
    femprobe --columns "time,$1" "${@:2}" | awk '!/^#/ { t[++n] = $1; x[n] = $2
            if (n == 1 || $2 < low) low = $2; if (n == 1 || $2 > high) high = $2 }
        END { m = (low + high) / 2
            for (i = 2; i <= n; i++) if (x[i - 1] < m && x[i] >= m) {
                at = t[i] - (t[i] - t[i - 1]) * (x[i] - m) / (x[i] - x[i - 1])
                if (!passes++) first = at }
            print (at - first) / (passes - 1) }'
}

# swing LENGTH DEGREES: the period of a simple pendulum, to the fourth order in its amplitude.
swing() {
    awk -v l="$1" -v d="$2" 'BEGIN { pi = atan2(0, -1); a = d * pi / 180
        print 2 * pi * sqrt(l / 9.81) * (1 + a ^ 2 / 16 + 11 * a ^ 4 / 3072) }'
}

# bob OPTION...: a ball of 1 kg and 0.05 m, 1 m from the origin and 20 degrees from below it.
bob() {
    mesh2rigid --sphere 0.05 --mass 1 | femplace --translate 0.34202014,-0.93969262,0 "$@"
}

# chain LINKS LOAD X Y: links of 0.1 m and 0.1 kg from the origin along X, Y, and a ball of LOAD kg.
chain() {
    local i at other=
    mesh2rigid --box 0.1,0.02,0.02 --mass 0.1 >link.fem
    for ((i = 0; i <= $1; i++)); do
        read -ra at < <(awk -v i=$i -v x="$3" -v y="$4" 'BEGIN { print 0.1 * i * x "," 0.1 * i * y ",0",
            0.1 * (i + 0.5) * x "," 0.1 * (i + 0.5) * y ",0", atan2(y, x) * 45 / atan2(1, 1) }')
        if ((i < $1)); then cat link.fem; else mesh2rigid --sphere 0.05 --mass "$2"; fi |
            femplace --rotate "0,0,1,${at[2]}" --translate "${at[1]}" --name "l$i" --ball "${at[0]}$other"
        other=@l$i
    done
}

@test "a pendulum has its period on a ball joint, a hinge and a rope, and keeps its energy" {
    for joint in '--ball 0,0,0' '--hinge 0,0,0,0,0,1' '--rope 0.34202014,-0.93969262,0,0,0,0'; do
        read -ra words <<<"$joint"
        bob "${words[@]}" | femstep --frames 600 >run.fem
        length=1.001 && [[ $joint != --rope* ]] || length=1 # a ball on a rope need not turn
        echo "# $joint: $(period x <run.fem) for $(swing $length 20)" >&3
        within "$(period x <run.fem)" "$(swing $length 20)" 0.1%
        within "$(last energy <run.fem) + 9.81" "9.81 * (1 - 0.93969262)" 2%
    done
}

@test "a pendulum on a cart that a slider guides has the period of the two masses" {
    {
        mesh2rigid --box 0.2,0.1,0.1 --mass 3 --name cart | femplace --slider 1,0,0
        mesh2rigid --sphere 0.05 --mass 1 --name bob |
            femplace --translate 0.05233596,-0.99862953,0 --hinge 0,0,0,0,0,1@cart
    } | femstep --frames 600 >run.fem
    echo "# slider: $(period x --body bob <run.fem) for $(swing 0.751 3)" >&3
    within "$(period x --body bob <run.fem)" "$(swing 0.751 3)" 0.1%
    within "$(last px <run.fem)" 0 1e-4
    within "$(least y --body cart <run.fem)" 0 1e-5
}

@test "a hinge holds its axis against gravity along it, and a slider its line and its bearing" {
    mesh2rigid --box 1,2,0.05 | femplace --translate 0.5,0,0 --velocity 0,0,1 --spin 0,-2,0 \
        --hinge 0,0,0,0,1,0 | femstep --frames 120 >door.fem
    within "$(least y <door.fem)" 0 1e-4
    within "$(last kinetic <door.fem)" "$(most kinetic <door.fem)" 0.5%
    mesh2rigid --box 0.3,0.2,0.1 | femplace --spin 3,2,1 --slider 0.6,-0.8,0 | femstep --frames 60 >run.fem
    within "$(last x <run.fem)" "0.6 * 0.8 * 9.81 / 2" 0.1%
    within "$(last y <run.fem)" "-0.8 * 0.8 * 9.81 / 2" 0.1%
    within "$(last kinetic <run.fem)" "6 * (0.8 * 9.81) ^ 2 / 2" 0.1%
}

@test "a bead on a turning rod flies out as cosh" {
    {
        mesh2rigid --box 4,0.01,0.01 --fixed --name rod | femplace --spin 0,2,0
        mesh2rigid --sphere 0.03 | femplace --translate 0.1,0,0 --velocity 0,0,-0.2 --spin 0,2,0 --slider 1,0,0@rod
    } | femstep --frames 60 >run.fem
    within "sqrt(($(last x <run.fem)) ^ 2 + ($(last z <run.fem)) ^ 2)" "0.1 * (exp(2) + exp(-2)) / 2" 2%
}

@test "soft bodies swing on joints too" {
    meshgen box --size 0.1,0.6,0.1 | mesh2tet --res 12 | femassemble --material steel |
        femplace --translate 0,-0.3,0 | femplace --rotate 0,0,1,10 >bar.fem
    for joint in '--ball 0,0,0' '--hinge 0,0,0,0,0,1'; do
        read -ra words <<<"$joint"
        within "$(femplace "${words[@]}" bar.fem | femstep --frames 300 | period x)" \
            "$(swing "$(awk 'BEGIN { print 0.3 + (0.36 + 0.01) / 12 / 0.3 }')" 10)" 0.5%
    done
}

@test "limits stop a hinge and a slider" {
    mesh2rigid --box 1,0.05,0.05 | femplace --translate 0.5,0,0 --hinge 0,0,0,0,0,1 --limits -30,10 |
        femstep --frames 120 >run.fem
    within "$(least y <run.fem)" -0.25 0.002
    within "$(last y <run.fem)" -0.25 0.001
    mesh2rigid --box 1,0.05,0.05 | femplace --translate 0.5,0,0 --spin 0,0,4 --velocity 0,2,0 \
        --hinge 0,0,0,0,0,1 --limits 0,270 | femstep --gravity 0,0,0 --frames 120 >run.fem
    within "$(last y <run.fem)" -0.5 0.001
    within "$(last x <run.fem)" 0 0.005
    within "$(mesh2rigid --sphere 0.1 | femplace --slider 0,1,0 --limits -0.4,1 | femstep | last y)" -0.4 0.001
}

@test "a motor reaches its speed with no more than its torque, and turns its mount the other way" {
    wheel() { mesh2rigid --sphere 0.5 --mass 10 "$@"; } # its moment is 1 kg m^2
    wheel | femplace --hinge 0,0,0,0,0,1 --motor 360,4 >wheel.fem
    within "$(femstep --frames 60 wheel.fem | last lz)" 4 1%
    within "$(femstep --frames 180 wheel.fem | last lz)" 6.28319 0.5%
    { wheel --name mount | femplace --translate 0,0,1 && wheel | femplace --hinge 0,0,0,0,0,1@mount --motor 360,40; } |
        femstep --gravity 0,0,0 >run.fem
    within "$(last lz --body mount <run.fem)" -3.14159 0.5%
    within "$(last lz <run.fem)" 0 1e-3
    lift() { mesh2rigid --sphere 0.1 --mass 2 | femplace --slider 0,1,0 --motor "0.5,$1" | femstep --frames 60 | last vy; }
    within "$(lift 100)" 0.5 0.1%
    within "$(lift 10)" "5 - 9.81" 0.5%
}

@test "a rope is slack until it has its length, and is drawn until it breaks" {
    mesh2rigid --sphere 0.05 --mass 1 | femplace --translate 0,-0.5,0 --rope 0,-0.5,0,0,0,0,2 >scene.fem
    within "$(femstep --frames 30 scene.fem | last vy)" -4.905 0.01%
    femstep scene.fem >run.fem
    within "$(least y <run.fem)" -2 0.001
    within "$(last pin_y <run.fem)" 9.81 0.1%
    femexport run.fem --body rope --frame last --format obj -o rope.obj
    within "$(awk '$1 == "v" { print $3 }' rope.obj | sort -g | sed -n 1p)" -2 0.02
}

@test "a light hook between two ropes carries a heavy load" {
    {
        mesh2rigid --sphere 0.02 --mass 0.1 --name hook | femplace --translate 0,-1,0 --rope 0,-1,0,0,0,0
        mesh2rigid --sphere 0.1 --mass 100 | femplace --translate 0,-2,0 --velocity 0.5,0,0 --rope 0,-2,0,0,-1,0@hook
    } | femstep --frames 480 >run.fem
    within "$(period x --body sphere <run.fem)" "$(swing 2 6.5)" 0.5%
    holds "$(most speed_max --body hook <run.fem) < 0.8"
}

@test "a chain of 30 links carries 1,000 times a link's mass, at rest and in a swing" {
    for way in '0 -1' '0.5 -0.8660254' '1 0'; do
        read -ra words <<<"$way"
        chain 30 100 "${words[@]}" | femstep --frames 240 >run.fem
        reach=$(femprobe --body l30 --columns x,y,z run.fem |
            awk '!/^#/ { r = sqrt($1 ^ 2 + $2 ^ 2 + $3 ^ 2); if (r > most) most = r } END { print most }')
        echo "# chain $way: $reach for 3.05; energy $(femprobe --columns energy run.fem | sed -n '2p;$p' | xargs)" >&3
        within "$reach" 3.05 0.3%
        within "$(last energy <run.fem)" "$(first energy run.fem)" \
            "0.04 * 981 * 3.05 * (1.001 + ${words[1]})"
    done
}

@test "every joint, and glue, breaks at its force" {
    for joint in '--ball 0,0.1,0' '--hinge 0,0.1,0,1,0,0' '--slider 1,0,0' '--rope 0,0.1,0,0,1,0' '--glue beam'; do
        read -ra words <<<"$joint"
        for force in 97 103; do
            {
                mesh2rigid --box 1,0.1,1 --fixed --name beam | femplace --translate 0,0.15,0
                mesh2rigid --box 0.2,0.2,0.2 --mass 1 |
                    femplace "${words[@]}" --breaks-at 100 --force "0,-$force,0,0.1,1"
            } | femstep --gravity 0,0,0 --frames 30 >$force.fem
        done
        within "$(last y <97.fem)" 0 1e-4
        holds "$(last y <103.fem) < -1"
        femprobe --events 103.fem | awk '$2 == "joint" { print $1, $6 }' >broke
        read -r time size <broke
        within "$time" 0.11 0.01
        within "$size" 103 2%
    done
}

@test "glue on a soft body breaks at its force, and a blow goes through what it breaks" {
    meshgen box --size 0.2,0.2,0.2 | mesh2tet --res 3 | femassemble --material steel >block.fem
    weight=$(awk -v m="$(info mass block.fem)" 'BEGIN { print 9.81 * m }')
    hang() {
        { mesh2rigid --box 1,0.1,1 --fixed --name beam | femplace --translate 0,0.15,0 &&
            femplace --glue beam@top --breaks-at "$(awk "BEGIN { print $1 * $weight }")" block.fem; } |
            femstep --frames 30 | last y
    }
    within "$(hang 1.04)" 0 1e-3
    holds "$(hang 0.96) < -1"
    { mesh2rigid --box 0.1,0.1,0.1 | femplace --ball 0,0,0 --breaks-at 50 &&
        mesh2rigid --sphere 0.05 --mass 99 | femplace --translate -0.3,0,0 --velocity 5,0,0; } |
        femstep --gravity 0,0,0 --frames 20 >run.fem
    within "$(last vx --body sphere <run.fem)" 4.95 1%
}

@test "a body on joints finds its equilibrium with --static" {
    within "$(bob --hinge 0,0,0,0,0,1 --limits -10,10 | femstep --static | last x)" 0.173648 0.002
}

@test "a heavy ball on a slender steel rod swings as a pendulum" {
    {
        mesh2rigid --sphere 0.5 --mass 3000 --name ball | femplace --translate 0,-6.5,0
        meshgen box --size 0.06,6,0.06 | mesh2tet --res 100 | femassemble --material steel |
            femplace --translate 0,-3,0 --pin near:0,3,0 --glue ball@box:-1,-3.1,-1,1,-2.99,1
    } | femplace --rotate 1,0,0,-60 | femstep --frames 90 >run.fem
    # It falls by half of its length.
    within "$(least vz --body ball <run.fem)" '-sqrt(9.81 * 6.5)' 3%
}
