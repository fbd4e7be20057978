# A million vertices through a 4 x 4 x 4 lattice, and a quarter of that: stream in, stream out.
for side in 500 1000; do
    meshgen sheet --res $((side - 1)) | femwarp >sheet.fem
    femwarp --new-lattice box,4,4,4 sheet.fem |
        awk 'NF == 7 && $4 == "#" { $2 += 0.1 * sin(NR) } { print }' >lattice.txt
    timing "$((side * side / 1000))k vertices through a lattice" \
        femwarp --lattice lattice.txt sheet.fem
done
