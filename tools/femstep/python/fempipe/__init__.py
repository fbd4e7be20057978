"""Steps soft and breakable bodies, and reads their recordings. The manual is fempipe_sim(3)."""

from ._native import Error, NoSolutionError, StaleIdError
from .recording import BodyFrame, Recording, Surface
from .values import Body, BodyView, Event, Hit, Joint, Point, Report, Skin
from .world import Asset, State, World

__all__ = ["Asset", "Body", "BodyFrame", "BodyView", "Error", "Event", "Hit", "Joint",
           "NoSolutionError", "Point", "Recording", "Report", "Skin", "StaleIdError", "State",
           "Surface", "World"]
