# Reads femview's pictures as YUV4MPEG, whose bytes are the pixels.

# draw FILE OPTION...
draw() {
    femview --size 96x64 --quality 1 --render "$@"
}

# pixels FILE: a line of "x y Y Cb Cr" for each 2 x 2 block of a video's last picture of 96 x 64.
pixels() {
    tail -c 9216 "$1" | od -An -v -tu1 -w1 | awk '{ v[NR - 1] = $1 } END {
        for (y = 0; y < 32; y++) for (x = 0; x < 48; x++)
            print 2 * x, 2 * y, v[192 * y + 2 * x], v[6144 + 48 * y + x], v[7680 + 48 * y + x] }'
}

# count FILE CONDITION: how many blocks meet an awk condition on x, y, luma, blue and red, of
# which the last two are 0 for grey.
count() {
    pixels "$1" | awk "{ x = \$1; y = \$2; luma = \$3; blue = \$4 - 128; red = \$5 - 128 }
        $2 { n++ } END { print n + 0 }"
}
export COLOURED='blue ^ 2 + red ^ 2 > 225'

# difference A B: the mean difference in brightness, out of 255.
difference() {
    paste <(pixels "$1") <(pixels "$2") | awk '{ sum += sqrt(($3 - $8) ^ 2) } END { print sum / NR }'
}
