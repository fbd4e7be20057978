# From a model file to an asset that femstep can take.
bound_asset() {
    mesh2tet --tets 25000 small.obj | femassemble --material jelly | skinbind
}

cracked_asset() {
    mesh2tet --tets 100000 large.obj | femassemble --material concrete | crackmark --voronoi 50 |
        skinbind
}

meshgen bunny --triangles 70000 >small.obj
meshgen bunny --triangles 200000 >large.obj
timing "70k triangles to 25k tets, bound" bound_asset
timing "200k to 100k tets, cracked, bound" cracked_asset
if command -v tetgen >/dev/null; then
    awk '$1 == "v" { v[n++] = $2 " " $3 " " $4 }
        $1 == "f" { f[m++] = "3 " $2 - 1 " " $3 - 1 " " $4 - 1 }
        END {
            print "OFF\n" n, m, 0
            for (i = 0; i < n; i++) print v[i]
            for (i = 0; i < m; i++) print f[i]
        }' large.obj >large.off
    RUNS=1 timing "tetgen -pq on that model" tetgen -pq large.off
fi
