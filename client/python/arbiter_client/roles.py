"""Spectators, players and controllers, and the functions that connect them."""

import os
import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from . import _native, roster, world
from .client import Client, Request
from .event_filter import EventFilter, set_filters
from .messages import Event, ValueChange
from .timers import Timers

Path = str | os.PathLike[str]
#: The server sends only the events that one of them picks; all, for None.
Filters = Sequence[EventFilter] | None


class Spectator(Client):
    def set_view(self, center: Iterable[float] | None, radius: float = 0) -> None:
        """Limits the world to what is near a point, by default within the scene's interest radius."""
        _native.call("set_view", self._handle, None if center is None else _vector(center), radius)


class Player(Client):
    @property
    def name(self) -> str:
        return str(self._status().name)

    @property
    def body(self) -> world.Body:
        """Raises KeyError if it has none, as in a paused room until the next tick."""
        return self[self._status().body or self.name]

    @property
    def resume_token(self) -> str:
        """Lets another client take over this player. It is a secret."""
        return str(self._status().resume_token)

    @property
    def prediction(self) -> world.Prediction:
        stats = _native.Prediction()
        _native.call("get_prediction", self._handle, *_native.sized(stats))
        return world.Prediction(**{name: getattr(stats, name) for name, *_ in stats._fields_})

    def set_input(self, *, move: Iterable[float] = (0, 0, 0), look: Iterable[float] = (0, 0, 0),
                  buttons: int = 0, throttle: float = 0, steer: float = 0, brake: float = 0,
                  jump: bool = False, sprint: bool = False, crouch: bool = False,
                  handbrake: bool = False) -> None:
        """Says all that the player holds: what is left out is released."""
        if not 0 <= buttons < 2**32:
            raise ValueError("buttons must fit 32 bits")
        flags = map(bool, (jump, sprint, crouch, handbrake))
        held = _native.Input(_vector(move), _vector(look), buttons, throttle, steer, brake, *flags)
        _native.call("set_input", self._handle, *_native.sized(held))

    def tell(self, data: object) -> Request:
        """Gives the rules any JSON value of up to 2,048 bytes, at most 20 times a second."""
        return self._request("tell", data, batch=False, needs_tick=False)


class Controller(Spectator):
    _TOPICS = Client._TOPICS | set(roster.TOPICS)

    def __init__(self, address: str, options: _native.Options) -> None:
        self._roster = roster.Roster(self._emit)
        self._timers = Timers()
        self._whole: list[roster.Notice] | None = None
        self._has_roster = False
        super().__init__(address, options)
        self._timers.set_tick(self.tick)
        #: It follows from the server's --seed, the room's name and the tick at which the rules started.
        self.random = random.Random(self._status().seed)

    @property
    def players(self) -> Mapping[str, world.Input]:
        """Each player's name, and what it holds, as far as the listeners have heard."""
        return self._roster.players

    def after(self, ticks: int, callback: Callable[[], object]) -> Callable[[], None]:
        """Calls back on hearing the tick that is so many from this one. Returns a function that cancels."""
        return self._timers.add(ticks, False, callback)

    def every(self, ticks: int, callback: Callable[[], object]) -> Callable[[], None]:
        """The same, again and again."""
        return self._timers.add(ticks, True, callback)

    def _ready(self) -> bool:
        return self._has_roster

    def _take(self, message: _native.Message) -> None:
        kind, tick = message.kind, message.tick
        if kind == _native.ROSTER_BEGIN:
            self._whole = []
        elif kind == _native.ROSTER_END:
            self._unheard.append(partial(self._roster.replace, tick, self._whole or []))
            self._whole, self._has_roster = None, True
        elif 0 <= kind - _native.FIRST_NOTICE < len(roster.TOPICS):
            held = world.to_input(message.input.contents) if message.input else world.Input()
            topic = roster.TOPICS[kind - _native.FIRST_NOTICE]
            notice = roster.Notice(topic, tick, str(message.name), str(message.text), held)
            if self._whole is None:
                self._unheard.append(partial(self._roster.take, notice))
            else:
                self._whole.append(notice)
        else:
            super()._take(message)

    def _emit(self, topic: str, news: object) -> None:
        if topic == "snapshot":
            assert isinstance(news, int)
            self._timers.set_tick(news)
        elif isinstance(news, (Event, ValueChange)):
            self._timers.reach(news.tick)
        super()._emit(topic, news)
        if topic == "snapshot":
            for callback in self._timers.due():
                self._run(callback)


def watch(address: str, *, room: str = "", join_token: str = "", ca_file: Path = "", exact: bool = True,
          snapshot_rate: float = 0, byte_budget: int = 0, geometry: bool = True,
          draw: bool = False, events: Filters = None, compact: bool = False) -> Spectator:
    """Joins HOST:PORT or tls://HOST:PORT as a spectator, and waits for the world. `compact` rounds poses,
    whatever `exact` says, and takes the fewest bytes."""
    return Spectator(address, make_options(
        role=_native.SPECTATOR, room=room, join_token=join_token, ca_file=os.fspath(ca_file),
        exact=exact and not compact, compact=compact, snapshot_rate=snapshot_rate, byte_budget=byte_budget,
        no_geometry=not geometry, draw=draw, events=events))


def play(address: str, name: str = "", *, room: str = "", join_token: str = "", resume_token: str = "",
         ca_file: Path = "", exact: bool = True, snapshot_rate: float = 0, byte_budget: int = 0,
         geometry: bool = True, draw: bool = False, predict: bool = False, added_latency: float = 0,
         added_jitter: float = 0, events: Filters = None, compact: bool = False) -> Player:
    """Joins as a player. `predict` implies `draw`. The added seconds make its round trip worse, for tests."""
    return Player(address, make_options(
        role=_native.PLAYER, name=name, room=room, join_token=join_token, resume_token=resume_token,
        ca_file=os.fspath(ca_file), exact=exact and not compact, compact=compact, snapshot_rate=snapshot_rate,
        byte_budget=byte_budget, no_geometry=not geometry, draw=draw, predict=predict,
        added_latency=added_latency, added_jitter=added_jitter, events=events))


def control(address: str, secret: str, *, room: str = "", ca_file: Path = "", snapshot_rate: float = 0,
            geometry: bool = False, events: Filters = None) -> Controller:
    """Joins as a controller. It dials again for as long as it takes."""
    return Controller(address, make_options(
        role=_native.CONTROLLER, controller_secret=secret, room=room, ca_file=os.fspath(ca_file), exact=True,
        snapshot_rate=snapshot_rate, no_geometry=not geometry, events=events))


def make_options(*, events: Filters = None, **members: str | float) -> _native.Options:
    options = _native.Options(
        **{key: _native.encode(value) if isinstance(value, str) else value for key, value in members.items()})
    if events is not None:
        set_filters(options, events)
    return options


def _vector(numbers: Iterable[float]) -> object:
    x, y, z = numbers
    return _native.Vec3(x, y, z)
