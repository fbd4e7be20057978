load common

# gives INPUT OUTPUT: both are formats for printf.
gives() {
    # shellcheck disable=SC2059
    printf "$1" | femtable | diff - <(printf "$2")
}

@test "every way of saving a table gives the same text" {
    for variant in 'a b\n"x, y" 0.5\n' '\357\273\277sep=;\r\na;b;\r\n;;\r\nx, y;0,5;\r\n' \
        '# title\n,"a","b"\n,"x,\ny",0.5\n' '\ta\tb\n\tx, y\t0,5\n'; do
        gives "$variant" 'a\tb\nx, y\t0.5\n'
    done
    printf 'a,b\r\né,\r\n' | iconv -f UTF-8 -t UTF-16 | femtable | diff - <(printf 'a\tb\né\t\n')
}

@test "lists, quotes and a # within a row stay as they are" {
    gives 'g c\n0,-2,0 #ff0000\n1,5 5" # remark\n' 'g\tc\n0,-2,0\t#ff0000\n1,5\t5"\n'
    gives 'a,b\n1,an "open\n2,x\n' 'a\tb\n1\tan "open\n2\tx\n'
    gives 'a,b\n"say ""x""",no # 2\n#PLA,3\n' 'a\tb\nsay "x"\tno # 2\n'
}

@test "error values, ambiguous numbers and broken rows are refused by line" {
    refuses 1 "line 3: column 'a': '#N/A'" femtable <<<$'a\n1\n#N/A'
    refuses 1 "line 2: column 'b': '#WERT!'" femtable <<<$'a;b\n1;#WERT!'
    refuses 1 "line 2: column 'a': '#REF!'" femtable <<<$'a b\n#REF! steel'
    refuses 1 "'1.500' may be thousands" femtable <<<$'a;b\n1.500;0,5'
    refuses 1 'line 2: a quote opens' femtable <<<$'a,b\n1,"2\n3,4'
    refuses 1 'line 2: 3 values' femtable <<<$'a,b\n1,2,3'
    refuses 1 'needs a line of names' femtable <<<'a,b'
}

@test "the man page's example runs" {
    [ "$(examples femtable)" = $'height\n0.5' ]
}
