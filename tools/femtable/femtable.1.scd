femtable(1)

# NAME

femtable - write a table as plain tab-separated text

# SYNOPSIS

*femtable* [_TABLE_] [*-o* _FILE_]

# DESCRIPTION

Reads a table as a spreadsheet saves it or as it was typed, and writes it for
*cut*(1), *awk*(1) and shell scripts: a line of names and then the rows, with a tab
between cells and no quotes or comments. The names are on the first line that is
no comment. Where tabs or semicolons separate the cells, a decimal comma becomes
a point.

# TABLES

These rules also hold for *femplot*(1), *crackmark --points*, *femwarp --drags* and
the script sweep.sh.

Cells are separated by tabs, semicolons, commas or spaces: the first of these
that the header has. A cell in double quotes may hold separators, line breaks,
which become spaces, and *""* for a quote. A cell may be empty. Text is UTF-8, or
UTF-16 with a byte-order mark, and has any line ends.

Blank lines, and blank columns with no name, are skipped. A line that starts with
*\#* is a comment, and so is the end of a row from a *\#* between blanks.

A spreadsheet's error value, such as *\#N/A*, *\#DIV/0!* or *\#WERT!*, is a cell and
never a comment. Where its value is needed, the message names its line and column.
Put a space after the *\#* of a comment that looks like one.

A number may have a decimal comma, but no mark for thousands. *1,234* is refused
where it could mean either: when no other cell has a decimal comma, and one has a
decimal point or the separator is a tab or a comma. So is *1.234* among decimal
commas.

# OPTIONS

*-o*, *--output* _FILE_
	Writes _FILE_, whole or not at all.

# EXIT STATUS

0 done; 1 the table is malformed, or holds an error value or an ambiguous number;
2 usage; 3 system failure.

# EXAMPLE

```
printf '%s\\n' 'material;height' '"jelly; red";0,5' > drops.csv
femtable drops.csv | cut -f 2
```

# SEE ALSO

*femplot*(1), *fempipe*(7)
