femplot(1)

# NAME

femplot - draw tables as a chart

# SYNOPSIS

*femplot* [_OPTION_...] [_TABLE_...] [*-o* _FILE_]

# DESCRIPTION

Draws the tables in the files given, or on standard input, with gnuplot: as PNG,
as SVG, or without *-o* as text.

The first column runs along the horizontal axis and the others are drawn against
it. Columns that measure the same quantity share a panel; other quantities get
panels below it. The columns of *femprobe*(1) are labelled with their units.

Each table is one run, in a colour of its own. Several may follow one another in
one file or pipe.

# TABLES

The last comment or line of words before the numbers names the columns, and each
line after it is a row. *femtable*(1) has the rules for cells. A name may carry a
unit, as in *sag [mm]* or *sag (mm)*, and columns of the same unit then share a
panel.

An empty cell, *nan*, *inf*, *NA* and *-* leave a gap in a curve. So does a
spreadsheet's error value, with a note. A column of words is not
drawn, but can serve for *--group*, or for *--x*, which gives each word a place
on the axis.

# OPTIONS

*--x* _COLUMN_
	The horizontal axis. The default is the first column.

*--columns* _A_,_B_,...
	What to draw. The default is every other column of numbers.

*--group* _COLUMN_
	Makes one run of the rows that share a value in this column.

*--label* _TEXT_
	Names a run in the legend; repeat it, in the order of the runs. By default a
	run goes by the name of its file.

*--log* x|y|xy
	Logarithmic axes. Points that are not above 0 are left out, with a note.

*--one-panel*
	Draws all columns against one vertical axis.

*--points*
	Draws points and no lines.

*--title* _TEXT_, *--xlabel* _TEXT_, *--ylabel* _TEXT_
	Text is drawn as it is given: gnuplot interprets none of it.

*--size* WIDTHxHEIGHT
	In pixels, or in characters for text. The default width is 960 or 79, and
	the height grows with the number of panels.

*--format* png|svg|text
	By default the extension of *-o* decides: .png, .svg or .txt.

*-o*, *--output* _FILE_
	Writes _FILE_, whole or not at all.

# EXIT STATUS

0 done; 1 a table is malformed or holds nothing to draw; 2 usage; 3 gnuplot is
missing or failed, or the chart could not be written.

# EXAMPLE

```
for material in jelly rubber; do
    meshgen sphere --radius 0.1 | mesh2tet --res 8 | femassemble --material $material |
        femplace --translate 0,0.5,0 | femstep --floor 0 --frames 90 |
        femprobe --columns time,y,kinetic,elastic > $material
done
femplot --title 'Two balls' jelly rubber -o balls.png
```

# SEE ALSO

*femprobe*(1), *femtable*(1), *gnuplot*(1)
