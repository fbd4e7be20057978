# The demos of clips, joints, blasts and grain. Each ends with the line that calls femstep.
for demo in hop-bunny run-cape wrecking-ball blast-tower splinter-plank; do
    sed '$s/femstep .*/cat/' "$ROOT/pipelines/$demo.sh" | sh >scene.fem 2>notes
    read -ra options < <(sed -n '$s/.*femstep //p' "$ROOT/pipelines/$demo.sh")
    stepping "$demo" scene.fem "${options[@]}"
done
