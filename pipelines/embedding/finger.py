"""Steers the tip of a soft finger to a target, by pulling four tendons.

usage: ./assets.sh && python3 finger.py && femview reach.fem
"""

import numpy as np

import fempipe

TARGET = np.array([0.03, -0.015])  # x and z of the tip [m]
GAIN = 2.0  # of the integral control [N / m, in each step]

world = fempipe.World(floor=0, fps=240)  # at 60 the tendons would lag the finger, and shake it
finger, = world.add(fempipe.Asset("finger.fem"))
tip = world.find_point(finger, (0, 0.1, 0))

# Each tendon runs down one side, from the tip through guides to the base.
sides = np.array([[1.0, 0], [-1, 0], [0, 1], [0, -1]])
tendons = [[world.find_point(finger, (0.009 * x, y, 0.009 * z)) for y in np.linspace(0.095, 0, 6)]
           for x, z in sides]
effort = np.zeros(2)

world.start_recording()
for _ in range(480):
    effort += GAIN * (TARGET - world.position(tip)[[0, 2]])
    for guides, tension in zip(tendons, np.maximum(sides @ effort, 0)):
        for upper, lower in zip(guides, guides[1:]):
            along = world.position(lower) - world.position(upper)
            pull = tension * along / np.linalg.norm(along)
            world.apply_force(upper, pull)
            world.apply_force(lower, -pull)
    world.step()
world.write_recording("reach.fem")

miss = np.linalg.norm(TARGET - world.position(tip)[[0, 2]])
print(f"{1000 * miss:.3f} mm from the target, with {np.linalg.norm(effort):.2f} N")
