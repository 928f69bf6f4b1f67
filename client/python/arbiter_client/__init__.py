"""Players, rules, tests and analysis for an Arbiter physics server. docs/guides/python.md is the guide."""

from .client import Client, Request
from .errors import ArbiterError
from .event_filter import EventFilter
from .messages import BodyRef, Event, Note, PlayerInput, PlayerMessage, PlayerNotice, ValueChange
from .recording import Recording, read_recording, simulate
from .roles import Controller, Player, Spectator, control, play, watch
from .rules import run_rules
from .world import Body, Child, Input, Mesh, Prediction, Quat, Shape, Vec3, Wheel

__all__ = [
    "ArbiterError", "Body", "BodyRef", "Child", "Client", "Controller", "Event", "EventFilter", "Input",
    "Mesh", "Note", "Player", "PlayerInput", "PlayerMessage", "PlayerNotice", "Prediction", "Quat",
    "Recording", "Request", "Shape", "Spectator", "ValueChange", "Vec3", "Wheel", "control", "play",
    "read_recording", "run_rules", "simulate", "watch",
]
