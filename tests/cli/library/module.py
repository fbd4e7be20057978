"""The Python module. It runs where library.bats has made scene.fem and take.fem."""

import copy
import gc
import sys
import threading
import unittest
from pathlib import Path

import numpy as np

import fempipe

SCENE = fempipe.Asset("scene.fem")


class Module(unittest.TestCase):
    def test_a_world_shows_what_femstep_recorded(self):
        world = fempipe.World(floor=0, threads=2)
        bodies = world.add(fempipe.Asset(Path("scene.fem").read_bytes()))
        take = fempipe.Recording("take.fem")
        kinds = set()
        for time in take:
            self.assertEqual(world.report().time, time)
            kinds |= {event.kind for event in world.report().events}
            for number, body in enumerate(bodies):
                view, recorded = world.view(body), take.body(number)
                self.assertEqual((view.name, view.present), (recorded.name, recorded.present))
                np.testing.assert_array_equal(view.positions, recorded.positions)
                if not view.present:
                    continue
                skin, surface = world.skin(body), take.surface(number)
                np.testing.assert_array_equal(skin.positions, surface.positions.astype("f4"))
                np.testing.assert_allclose(skin.normals, surface.normals, 0, 2e-38)  # subnormals
                np.testing.assert_array_equal(skin.triangles,
                                              surface.triangles[~surface.triangle_hidden])
            world.step()
        self.assertEqual(kinds, {"impact", "fracture", "joint_break"})

    def test_bodies_come_and_go_in_a_recording(self):
        world = fempipe.World(floor=0)
        first = world.add(SCENE)
        world.start_recording()
        world.step(8)
        for body in first[:3]:
            world.remove(body)
        second = world.add(SCENE, position=(0, 0, 5), rotation=(0, 0.6, 0, 0.8))
        world.step(8)
        world.write_recording("changing.fem")
        take = fempipe.Recording("changing.fem")
        self.assertEqual(len(take.names), 2 * len(SCENE))
        present = [[take.body(b).present for b in (0, len(SCENE))] for _ in take]
        self.assertEqual(present, [[True, False]] * 9 + [[False, True]] * 8)
        self.assertGreater(take.body(len(SCENE)).piece_count, 1)
        np.testing.assert_array_equal(take.body(len(SCENE)).positions,
                                      world.view(second[0]).positions)

    def test_acting_on_a_body(self):
        world = fempipe.World(gravity=(0, 0, 0))
        ball, = world.add(fempipe.Asset("ball.fem"), position=(1, 0, 0))
        hit = world.cast_ray((0, 0, 0), (1, 0, 0))
        self.assertEqual(hit.point.body, ball)
        self.assertIsNone(world.cast_ray((0, 0, 0), (-1, 0, 0)))
        state = world.save()
        world.apply_impulse(hit.point, (4, 0, 0))
        world.step()
        np.testing.assert_allclose(world.view(ball).pieces["velocity"], [[2, 0, 0]], atol=1e-9)
        world.restore(state)
        centre = world.find_point(ball, (1, 0, 0))
        slider = world.add_joint("slider", centre, (1, 0, 0), axis=(0, 0, 1), limits=(0, 0.1))
        world.set_motor(slider, 1, 1000)
        world.step(20)
        np.testing.assert_allclose(world.position(centre), (1, 0, 0.1), atol=1e-3)

    def test_the_centre_of_cloth_falls_with_it(self):
        world = fempipe.World()
        body = world.add(fempipe.Asset("cloth.fem"))[0]
        world.step(12)
        view = world.view(body)
        self.assertAlmostEqual(view.pieces["centre"][0][1], view.positions[:, 1].mean(), 3)
        world.step()
        fall = world.view(body).pieces["centre"][0][1] - view.pieces["centre"][0][1]
        self.assertLess(fall, -0.01)
        self.assertAlmostEqual(view.pieces["velocity"][0][1], 60 * fall, delta=0.1)

    def test_failures_are_exceptions(self):
        world = fempipe.World()
        body = world.add(SCENE)[0]
        world.remove(body)
        self.assertRaises(fempipe.StaleIdError, world.view, body)
        self.assertRaisesRegex(ValueError, "nan", world.add, SCENE, position=(0, np.nan, 0))
        self.assertRaises(ValueError, world.add, SCENE, position=(0, 0))
        self.assertRaises(ValueError, world.restore, fempipe.World().save())
        self.assertRaisesRegex(ValueError, "fps", fempipe.World, fps=0)
        self.assertRaisesRegex(OSError, "absent.fem", fempipe.Asset, "absent.fem")
        self.assertRaisesRegex(fempipe.Error, "is a recording", fempipe.Asset, "take.fem")
        Path("cut.fem").write_bytes(Path("take.fem").read_bytes()[:-100])
        self.assertRaisesRegex(fempipe.Error, "cut short", list, fempipe.Recording("cut.fem"))
        for owner in SCENE, world, world.save(), fempipe.Recording("take.fem"):
            self.assertRaisesRegex(TypeError, "cannot be copied", copy.copy, owner)
        world.start_recording()
        self.assertRaises(OSError, world.write_recording, "absent/take.fem")

    def test_a_view_is_not_a_copy_and_keeps_its_world(self):
        world = fempipe.World()
        body = world.add(SCENE)[0]
        copied, view = world.view(body).positions, world.view(body, copy=False).positions
        self.assertTrue(np.shares_memory(view, world.view(body, copy=False).positions))
        self.assertFalse(view.flags.writeable)
        del world
        gc.collect()
        np.testing.assert_array_equal(view, copied)

    def test_other_threads_run_during_a_step(self):
        world = fempipe.World(floor=0)
        world.add(SCENE)
        done = []
        thread = threading.Thread(target=lambda: done.append(world.step(30)))
        sys.setswitchinterval(1000)  # so a thread runs until it lets go of the lock
        thread.start()
        self.assertFalse(done)
        thread.join()


unittest.main()
