femview(1)

# NAME

femview - play, render or handle a scene

# SYNOPSIS

*femview* [_OPTION_...] [_FILE_...]

*femview* [_OPTION_...] [_FILE_...] *--render* _PICTURE_|_VIDEO_

*femview* *--live* [_OPTION_...] [_FILE_...]

# DESCRIPTION

Shows the stream in the files given, or on standard input: a body, a scene, or a
recording from *femstep*(1).

With no other option it opens a window, and plays frames as they arrive. A
recording is read from disk as it is needed, so it may be of any length; one
that comes through a pipe is copied to *$TMPDIR* on the way.

Bodies keep their materials, and those that have none each get a colour. A floor
is drawn as a grid, whose lines are a power of ten of metres apart. Without one,
a plain ground under the bodies catches their shadow.

A body with marked cracks that has not been simulated is shown with its pieces
drawn apart. A crack that does not part it, such as a notch, is a red line.

The camera frames the bodies, leaving out small outliers such as a ball, and
debris that has spread far. It stands still if they stay within about their own
size of where they began, and otherwise moves with them.

# MATERIALS

All of glTF's core material is drawn: colour, metal and roughness, normal,
occlusion and emission maps, each with its UV set, transform and sampler; vertex
colours; and the alpha modes mask and blend. So are unlit materials, emissive
strength, transmission and the index of refraction. Other extensions, such as
clear coat, are not drawn.

A material with transmission is glass. It bends and blurs what is behind it, and
throws a faint shadow. The inner faces of a crack show only once it has opened.

The back of a face is left out if its model says that it is single-sided, as glTF
and Collada do by default. Both sides always show on cloth, thin shells, opaque
obstacles and glass, and under *--section* or *--colour*.

# THE VIEW

These hold for the window and for files alike.

*--frame* _N_|last
	The frame to show, counted from 0. The window opens paused there.

*--size* _W_x_H_
	In pixels. The default is 1280x720, and 640x360 for a GIF.

*--quality* _N_
	The passes that make a picture. Each smooths edges and shadows further, and
	takes as long as the first. The default is 8 for a picture and 2 for a
	video; 32 suits print. While anything moves the window draws up to four, or
	one with fewer pixels on a slow machine, and adds the rest when it is paused.

*--speed* _S_
	Simulated seconds per second: 0.1 is slow motion. Frames are repeated or
	skipped, not blended, so record slow motion with a high *femstep --fps*.

*--camera* _YAW_,_PITCH_|front|back|left|right|top|bottom
	Where the camera stands, in degrees: 0,0 is on +Z and 90,0 on +X. The
	default is 28,20. The lights turn with it.

*--zoom* _Z_
	2 is twice as close.

*--target* _x_,_y_,_z_
	The point to look at, in place of the middle of the bodies.

*--fit* auto|action|frame
	*action* is a fixed camera on the whole path of the bodies, and *frame* fits
	them closely in each frame. *auto* is described above.

*--colour* material|stress|displacement|plastic|speed|piece[:_LOW_,_HIGH_]
	A quantity comes with a legend. *stress* is von Mises stress and *plastic*
	the accumulated plastic strain; both are averaged at the nodes, and the
	legend's maximum is that of the highest element. *displacement* is from
	the placed rest position. Obstacles, and rigid bodies under *stress* or
	*plastic*, are grey. So under *stress* is a fragment that has none recorded, since it was rigid from the start.

	The range is in SI units, with 0.05 for a strain of 5%. By default it runs
	from 0 to a round number above 99% of the values. A video or a sheet has one
	range for all its frames, and in the window it only grows.

*--show* cage,pins,cracks,contacts,readout
	Any of these overlays.

	- *cage*: the edges of the outer tetrahedra, and of those that are cut, or
	  the edges of a shell.
	- *pins*: pins and glue in blue, prescribed motions in orange, forces in green.
	- *cracks*: where they meet the surface, red while shut and amber once open.
	- *contacts*: a dot for each, with a line that grows with its force.
	- *readout*: time, frame, pieces and the highest speed.

*--section* x|y|z|-x|-y|-z|_px_,_py_,_pz_,_nx_,_ny_,_nz_
	Cuts away what lies on that side of the middle, or on the side of the plane
	that its normal points to. The cut is filled, and shows the quantity inside.

*--explode* _F_
	Moves each piece that the cracks can make away from the middle of its body,
	by _F_ times its distance. The default is 0.4 before *femstep* and 0 after.

*--dark*
	A dark background.

The window's text and panels follow the scale of its monitor. X11 has one scale
for all monitors, *Xft.dpi*, which is read at the start.

# FILES WITH NO DISPLAY

*--render* _FILE_, *-o* _FILE_
	The extension chooses: *.png* for one frame, frame 0 by default; *.y4m*, or
	*-* or */dev/stdout*, for a YUV4MPEG video; *.mp4*, *.webm* or *.gif* for
	a video through *ffmpeg*(1). A file appears whole or not at all.

*--sheet* _N_
	A contact sheet of _N_ evenly spaced frames, as a *.png*. *--size* is that
	of the whole sheet.

*--frame* _A_,_B_
	The first and last frame of a sheet or a video. The default is all.

*--fps* _N_
	Of a video. By default it shows every frame, or every second, third and so
	on to stay within 60 a second, or 30 for a GIF. A GIF never has more than
	50, since browsers would play it slowly.

# KEYS

If your keyboard layout has no plain key for one of these characters, use the
key where a US keyboard has it.

|[ Drag, right drag, wheel
:[ orbit, pan, zoom; Shift with a drag pans too
|  Drag on the timeline
:  scrub
|  Space
:  play or pause
|  Left, Right; PgUp, PgDn
:  one frame; ten frames
|  Home, End
:  the first or last frame
|  *-*, *+*
:  half or twice the speed
|  L, R
:  loop; start again
|  C
:  the next colouring
|  W, P, K, N, I
:  cage, pins, cracks, contacts, readout
|  X; *[*, *]*
:  a section across X, Y, Z or none; move it
|  E, D
:  pieces apart; dark background
|  1, 2, 3; F
:  front, side, top; the first view again
|  V
:  follow the bodies
|  O
:  print the camera's options, for *--render*
|  H
:  list the keys
|  Q, Esc
:  quit

# LIVE

*--live* takes a scene that has not been simulated, and runs *femstep* on it: the
one beside femview, or else the one on the PATH. A scene too heavy for real time
plays slowly, and the readout gives its rate; the window does not wait for it.

Drag a body to pull it. *T* or a right click throws a ball at the mouse. Space
pauses, Right then makes one step, and *R* starts again. The timeline goes back
over the run so far. The camera moves with the bodies, and stands still while
something is held. It ignores the balls, and from the first throw on it keeps
its distance.

*S* saves the run as two files: the recording, _take.fem_, and the commands that
made it, _take.txt_. Later saves are _take-2_ and so on. *femstep --control
take.txt* with the same scene and options, which the first line of that file
gives, writes the same bytes.

*--gravity* _x_,_y_,_z_, *--floor* _Y_, *--friction* _MU_, *--fps* _N_
	Are passed to *femstep*. There is no floor unless one is given.

*-o* _NAME_.fem
	Saves the run as _NAME_.fem and _NAME_.txt, replacing them. A _NAME_.txt that
	femview did not write stays, and nothing is saved until it is moved.

# EXIT STATUS

0 done, 1 bad input, 2 usage, 3 no display, OpenGL, ffmpeg, femstep or disk space.
If *femstep* fails in a live run, its status is passed on.

A recording that is cut short or damaged gives its whole frames, and then status
1. The window closes after playing them, unless a key or a button has been
pressed or *--frame* is given: then it shows the message until it is closed.

# LIMITS

It needs OpenGL 3.3, and for *--render* Mesa's EGL, which draws in software when
there is no GPU. Pictures are the same bytes only on the same driver. Only the
nearest layer of glass refracts, and only what is in the picture. Transparent
layers behind the nearest are ordered by body and material, not by triangle.
Shadows are grey. A texture that cannot be decoded is left off.

# EXAMPLES

```
meshgen box --size 1,0.2,0.2 | mesh2tet --res 10 | femassemble --material rubber |
	femplace --pin box:-1,-1,-1,-0.49,1,1 | femstep --frames 20 > beam.fem
femview beam.fem --colour stress --sheet 4 --size 640x360 --render beam.png
```

To play it, *femview beam.fem*; for a video, *femview beam.fem -o beam.mp4*; and
to pull a body about, *femview --live --floor 0 scene.fem*.

# SEE ALSO

*femstep*(1), *crackmark*(1), *femexport*(1), *femprobe*(1)
