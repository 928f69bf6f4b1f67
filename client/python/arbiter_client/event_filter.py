import ctypes
from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

from . import _native
from .messages import EventType


@dataclass(frozen=True)
class EventFilter:
    """Picks the events that pass all of its tests. A contact or a stay in a trigger is judged as it begins.

    One of the event's bodies must be among `bodies`, be in one of `layers`, or with `own` be the player's or
    the vehicle that it drives. If none of the three is set, any body will do.
    """

    #: Any, if empty.
    types: Sequence[EventType] = ()
    own: bool = False
    #: By name, or as "#ID".
    bodies: Sequence[str] = ()
    layers: int = 0
    #: For collisions: the least speed of approach in m/s, and impulse in N s, of their collision_enter.
    min_speed: float = 0
    min_impulse: float = 0


def set_filters(options: _native.Options, filters: Sequence[EventFilter]) -> None:
    options.event_filters = (_native.EventFilter * len(filters))(*map(_to_native, filters))
    options.event_filter_size = ctypes.sizeof(_native.EventFilter)
    options.event_filter_count = len(filters)


def _to_native(given: EventFilter) -> _native.EventFilter:
    if isinstance(given.types, str) or isinstance(given.bodies, str):
        raise TypeError("an event filter's types and bodies are lists")
    if not 0 <= given.layers < 2**32:
        raise ValueError("layers must fit 32 bits")
    types = 0
    for name in given.types:
        if name not in get_args(EventType):
            raise ValueError(f"{name!r} is not a type of event")
        types |= 1 << get_args(EventType).index(name)
    bodies = (ctypes.c_char_p * (len(given.bodies) + 1))(*map(_native.encode, given.bodies))
    return _native.EventFilter(
        bodies, given.layers, types, given.min_speed, given.min_impulse, bool(given.own))
