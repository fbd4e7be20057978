load common

swing() {
    awk -v rate="${1:-1}" 'BEGIN { print "# time\tkinetic\telastic\tuy"
        for (t = 0; t < 3; t += 0.05)
            print t "\t" sin(rate * t) ^ 2 "\t" cos(rate * t) ^ 2 "\t" cos(rate * t) / 100 }'
}

# The words of an SVG chart, one label a line.
words() {
    sed -n 's/.*<tspan[^>]*>\(.*\)<\/tspan>.*/\1/p; s/.*<text>\([^<]*\)<\/text>.*/\1/p'
}

@test "the extension chooses PNG or SVG, and with none the chart is text" {
    swing | femplot -o a.PNG --size 400x300
    [ "$(od -An -tu1 -j1 -N3 a.PNG | xargs)" = "80 78 71" ]
    [ "$(od -An -tu1 -j16 -N8 a.PNG | xargs)" = "0 0 1 144 0 0 1 44" ]
    swing | femplot -o a.svg
    grep -q '</svg>' a.svg
    swing | femplot >a.txt
    grep -q 'energy \[J\]' a.txt
    run -1 grep -q $'\f' a.txt
}

@test "axes carry units, and each quantity has its panel" {
    swing | femplot --format svg | words >labels
    for label in 'time [s]' 'energy [J]' 'uy [m]' kinetic elastic; do
        grep -Fxq "$label" labels
    done
    printf '# time pin_y floor_y stress_max\n0 1 2 3\n1 2 3 4\n' | femplot >chart
    grep -Fq 'force [N]' chart
    grep -Fq 'stress_max [Pa]' chart
}

@test "a point is drawn where its numbers say" {
    printf '# a b\n0 0\n10 0\n10 10\n' | femplot --points --size 60x20 >chart
    awk '/A/ { rows[++n] = $0 } END { exit !(n == 2 && index(rows[1], "A") > 50 &&
        index(rows[2], "A") < 18 && substr(rows[2], index(rows[1], "A"), 1) == "A") }' chart
}

@test "any table will do, with its own units and any column as x" {
    printf '# a study\n# load [kN] sag (mm) note\n1 2 fine\n2 5 bent\n' >table
    femplot --x sag --format svg table | words >labels
    grep -Fxq 'sag [mm]' labels
    grep -Fxq 'load [kN]' labels
    femplot --x note --columns sag --format svg table | words | grep -Fxq bent
}

@test "ordinary variants of a table draw the same chart" {
    printf '# a\tb\n1\t2.5\n2\t3\n' | femplot >plain
    for variant in '\357\273\277# a b\r\n1 2.5\r\n2 3\r\n' '#a,b\n1,2.5\n\n2, 3' \
        '# a;b\n1;2,5\n2;3\n' '# a b\r1 2.5\r2 3\r' '# a b\n  1   2.5 # first\n# so far\n2 3e0\n'; do
        # shellcheck disable=SC2059
        printf "$variant" | femplot | cmp - plain
    done
}

@test "runs come from files, from tables in a row, or from a column" {
    swing 1 >slow
    swing 2 >fast
    femplot --format svg slow fast | words | grep -Fxq 'fast: elastic'
    cat slow fast | femplot --format svg --columns uy --label first | words >labels
    grep -Fxq first labels
    grep -Fxq 'run 2' labels
    printf '# solver n cost\nnewton 1 2\nlocal 1 1\nnewton 2 8\nlocal 2 3\n' |
        femplot --group solver --format svg | words >labels
    grep -Fxq newton labels
    grep -Fxq local labels
}

@test "log axes leave out what they cannot show, and say so" {
    printf '# n cost\n1 0\n10 1\n1000 1e4\n' >table
    femplot --log xy --format svg table 2>notes | words | grep -Fxq 100
    grep -q 'left out 1 point' notes
    run -1 femplot --log y <<<$'# a b\n1 0\n2 0'
    [[ $output == *"log axis needs values above 0"* ]]
}

@test "constant columns, single rows, gaps and tiny numbers are drawn without complaint" {
    for rows in '0 5\n1 5' '0 0' 'nan NA\n0 1' '0 1\n1 nan\n2 3\n3 inf' '0 1e-30\n1 3e-30' '0 1e12\n1 3e15'; do
        printf '# a b\n%b\n' "$rows" | femplot -o a.svg 2>notes
        [ ! -s notes ]
    done
}

@test "titles, labels and names stay text" {
    # shellcheck disable=SC2016
    text='`touch ran` $(touch ran) "a_b^c" '\''@d \n %s'
    printf '# a\t%s\n1\t2\n2\t3\n' "$text" >'<touch ran'
    femplot --title "$text" --xlabel $'one\n!touch ran\xff' -o '|touch ran.svg' '<touch ran'
    [ ! -e ran ]
    [ ! -e ran.svg ]
    [ "$(words <'|touch ran.svg' | grep -Fxc "$text")" = 2 ]
    words <'|touch ran.svg' | grep -Fxq 'one?!touch ran?'
    printf '# a\tb\n50%%s\t2\n' | femplot --format svg | words | grep -Fxq '50%s'
}

@test "a bad table is refused by line" {
    run -1 femplot <<<$'# a b\n1 2\n3'
    [[ $output == *"line 3: 1 value,"* ]]
    run -1 femplot <<<$'# a b\n1 2\n3 4x'
    [[ $output == *"line 3: column 'b'"* ]]
    run -1 femplot <<<'1 2'
    [[ $output == *"no header"* ]]
    run -1 femplot </dev/null
    run -1 femplot <<<$'# a b\n1 nan'
    run -1 femplot missing
}

@test "a wrong option is a usage error" {
    swing >table
    run -2 femplot --columns kinetic,heat table
    [[ $output == *"no column 'heat'"*"time, kinetic, elastic, uy"* ]]
    run -2 femplot --x heat table
    run -2 femplot --log z table
    run -2 femplot --size 5 table
    run -2 femplot --label a --label b table
    run -2 femplot table -o chart.bmp
}

@test "a missing gnuplot or a full disk leaves the old chart and nothing else" {
    mkdir out
    swing >table
    echo old >out/a.png
    run -3 env PATH=/nonexistent "$(command -v femplot)" table -o out/a.png
    [[ $output == *"cannot run gnuplot"*"install"* ]]
    run -3 sh -c 'ulimit -f 2; femplot table -o out/a.png'
    [[ $output == *"cannot write out/a.png"* ]]
    [ "$(ls out)" = a.png ]
    [ "$(cat out/a.png)" = old ]
    run -3 femplot --format svg table -o /dev/full
}

@test "the man page's example runs" {
    examples femplot
    [ -s balls.png ]
}

@test "an error value is a gap and a note, and empty cells and notes are ordinary" {
    printf '# a b\n0 1\n1 2\nnan 30\n3 4\n4 5\n' | femplot >plain
    for cell in '#N/A' '#DIV/0!' '#NV' '#¡VALOR!' '#Н/Д' '####'; do
        printf 'a,b\n0,1\n1,2\n%s,30\n3,4\n4,5\n' "$cell" | femplot 2>notes | cmp - plain
        grep -F "line 4: column 'a': '$cell'" notes
    done
    printf 'a\tb\tnote\n0\t1\tup\n1\t2\t\n\t30\t"two\nlines"\n3\t4\n4\t5\tno. # 2\n' |
        femplot | cmp - plain
}

@test "numbers with marks for thousands are neither misread nor dropped in silence" {
    refuses 1 "'1,200' may be thousands" femplot <<<$'a\tb\n1\t1,200\n2\t5'
    femplot <<<$'a;b;c\n1;1 200;1\n2;3 400;2' 2>notes >chart
    grep -F "line 2: column 'b': '1 200' is not a number" notes
}

@test "a spreadsheet's table draws as the plain one does" {
    printf '# load sag\n0.5 1\n1.5 4\n' | femplot >plain
    printf 'Beams\r\n;\r\n"load";"sag"\r\n"0,5";1\r\n1,5;4\r\n;\r\n' | femplot | cmp - plain
    printf 'load,sag\n"0,5",1\n"1,5",4\n' | femplot | cmp - plain
}

@test "-o /dev/stdout draws as standard output does" {
    printf '%s\n' time,sag 0,1 1,2 >sag.csv
    femplot sag.csv -o /dev/stdout | cmp - <(femplot sag.csv)
}
