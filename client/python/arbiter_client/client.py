"""What every role can do."""

from __future__ import annotations

import ctypes
import json
import logging
import sys
import time
import weakref
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any, Literal, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from . import _native, messages, world
from .errors import ArbiterError

T = TypeVar("T")
Self = TypeVar("Self", bound="Client")
Decorator = Callable[[Callable[[T], object]], Callable[[T], object]]
PlayerNews = Literal["join", "leave", "drop", "resume"]

#: Waits are cut into these, so that Ctrl-C is heard.
POLL_S = 0.05
#: The server answers a batch of only these without running a tick.
_QUERIES = {"raycast", "shapecast", "overlap", "inspect", "optional"}
_PICTURE_CHANGES = {_native.WORLD_RESET: "reset", _native.BODY_REMOVED: "body_removed",
                    _native.BODY_ADDED: "body_added", _native.BODY_REDEFINED: "body_redefined"}
_POSE = np.dtype([("id", np.uint32), ("position", np.float32, 3), ("rotation", np.float32, 4)])

log = logging.getLogger("arbiter_client")


class Request:
    """A request on its way. A refusal that nobody asks about is logged, or fails the rules."""

    def __init__(self, client: Client, batch: bool, needs_tick: bool) -> None:
        self.done = False
        self.tick = 0  # Once it is done: the first that shows what it did.
        self._client, self._batch, self._needs_tick = client, batch, needs_tick
        self._sent = client.connected  # Otherwise it waits for the next connection.
        self._results: list[Any] = []
        self._error: ArbiterError | None = None
        self._asked = False
        caller = sys._getframe(3)
        self._place = f"{caller.f_code.co_filename}:{caller.f_lineno}"

    def result(self, timeout: float = 10) -> Any:
        """Waits for a step's result, or for a list of a batch's. Raises ArbiterError for a refusal.

        Rules in step keep their turn while they wait for queries. Waiting for a command lets the tick run.
        """
        self._asked = True
        self._client._wait(lambda: self.done, timeout, "a reply", in_turn=not self._needs_tick)
        if self._error:
            raise self._error
        return self._results if self._batch else self._results[0]

    def _settle(self, error: ArbiterError | None) -> None:
        self.done, self._error = True, error

    def __del__(self) -> None:
        if self._error and self._error.reason == "refused" and not self._asked:
            self._client._report(f"a refusal, at {self._place}: {self._error}")


class Client:
    """It has no thread: it works, and calls listeners, within `poll` and the calls that wait.
    Use it from one thread at a time."""

    _TOPICS = {*messages.EVENT_TYPES.values(), *_PICTURE_CHANGES.values(), "snapshot", "value", "message",
               "predicted_jump", "reconnect", "close"}

    def __init__(self, address: str, options: _native.Options) -> None:
        handle = ctypes.c_uint64()
        _native.call("connect", _native.encode(address), *_native.sized(options), ctypes.byref(handle))
        self._handle = handle.value
        self._close = weakref.finalize(self, _native.call, "close", self._handle)
        self.tick = 0  # Of the newest snapshot.
        self.ended: ArbiterError | None = None  # Why, once the session is over.
        self._listeners: dict[str, list[Callable[[Any], object]]] = {}
        self._unheard: deque[Callable[[], None]] = deque()
        self._listening = False  # A listener is running.
        self._requests: dict[int, Request] = {}
        self._started = False
        while not self._ready():
            self._receive(POLL_S, in_turn=False)
            if self.ended and not self._ready():
                self.close()
                raise self.ended

    def close(self) -> None:
        """Leaves for good, after sending what is waiting."""
        self._close()
        self.ended = self.ended or ArbiterError("the client was closed", "leaving")

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    # The session

    def poll(self, timeout: float = 0) -> bool:
        """Sends, receives and calls listeners, waiting so many seconds at most for news. Returns False once
        the session has ended."""
        if self._listening:
            raise RuntimeError("a listener cannot poll, or wait for anything but a request's result")
        if not self._unheard:
            self._receive(timeout, in_turn=False)
        self._call_listeners()
        return self.ended is None

    def wait_until(self, condition: Callable[[], T | None], timeout: float = 10) -> T:
        """Polls until the condition gives something true, and returns that."""
        self.poll()
        return self._wait(condition, timeout, "the condition")

    def wait_for(self, topic: str, where: Callable[[Any], object] = lambda news: True,
                 timeout: float = 10) -> Any:
        """Polls until a listener would hear such news, and returns it."""
        heard: list[Any] = []

        def listener(news: Any) -> None:
            if where(news):
                heard.append(news)

        self._listen(topic, listener)
        try:
            return self.wait_until(lambda: heard, timeout)[0]
        finally:
            self.off(topic, listener)

    @overload
    def on(self, topic: messages.EventType | messages.PredictedType) -> Decorator[messages.Event]: ...
    @overload
    def on(self, topic: Literal["value"]) -> Decorator[messages.ValueChange]: ...
    @overload
    def on(self, topic: Literal["message"]) -> Decorator[messages.Note]: ...
    @overload
    def on(self, topic: Literal["close"]) -> Decorator[ArbiterError]: ...
    @overload
    def on(self, topic: Literal["reconnect"]) -> Decorator[bool]: ...
    @overload
    def on(self, topic: PlayerNews) -> Decorator[messages.PlayerNotice]: ...
    @overload
    def on(self, topic: Literal["input"]) -> Decorator[messages.PlayerInput]: ...
    @overload
    def on(self, topic: Literal["player_message"]) -> Decorator[messages.PlayerMessage]: ...
    @overload
    def on(self, topic: Literal["room_open", "room_close"]) -> Decorator[str]: ...

    @overload
    def on(
        self, topic: Literal["snapshot", "predicted_jump", "reset", "body_removed", "body_added",
                             "body_redefined"]
    ) -> Decorator[int]: ...

    def on(self, topic: str) -> Decorator[Any]:
        """A decorator that adds a listener. Those added before the first poll miss nothing."""
        return partial(self._listen, topic)

    def off(self, topic: str, listener: Callable[[Any], object]) -> None:
        self._listeners[topic].remove(listener)

    def send(self, steps: dict[str, Any] | list[dict[str, Any]]) -> Request:
        """Sends a step, or a batch that applies whole or not at all, with the next poll."""
        batch = steps if isinstance(steps, list) else [steps]
        needs_tick = not all(isinstance(step, dict) and step.keys() <= _QUERIES for step in batch)
        return self._request("request", batch, isinstance(steps, list), needs_tick)

    def draw(self) -> float:
        """With `draw=True`: moves the world on to what to show now, and gives its tick. The next poll calls
        the listeners for its events."""
        _native.call("draw", self._handle)
        self._take_messages()
        return float(self._status().tick)

    @property
    def connected(self) -> bool:
        return self.ended is None and bool(self._status().connected)

    @property
    def paused(self) -> bool:
        return bool(self._status().paused)

    @property
    def room(self) -> str:
        return str(self._status().room)

    @property
    def scene(self) -> str:
        return str(self._status().scene)

    @property
    def tick_rate(self) -> float:
        return float(self._status().tick_rate)

    @property
    def server_tick(self) -> float:
        """Where the server is now."""
        return float(self._status().server_tick)

    @property
    def round_trip(self) -> float:
        return float(self._status().round_trip)

    # The world

    def find(self, body: str | int) -> world.Body | None:
        """The body in view with that name or id."""
        id = ctypes.c_uint32(body if isinstance(body, int) else 0)
        missing = _native.ERROR_NOT_FOUND
        if isinstance(body, str):
            _native.call("find_body", self._handle, _native.encode(body), ctypes.byref(id), unless=missing)
        found = _native.Body()
        exists = _native.call("get_body", self._handle, id, *_native.sized(found), unless=missing)
        return world.to_body(found) if exists else None

    def __getitem__(self, body: str | int) -> world.Body:
        found = self.find(body)
        if found is None:
            raise KeyError(f"no body {body!r} is in view")
        return found

    def __contains__(self, body: str | int) -> bool:
        return self.find(body) is not None

    def bodies(self) -> list[world.Body]:
        return [self[int(id)] for id in self.poses()["id"]]

    def poses(self) -> NDArray[np.void]:
        """Of every body, in one call: an array with the fields `id`, `position` and `rotation`."""
        return np.frombuffer(_native.get_list("get_poses", _native.Pose, self._handle), _POSE)

    def values(self, body: str | int | None = None) -> dict[str, str]:
        """The room's values, or a body's."""
        owner = 0 if body is None else self[body].id
        listed = _native.get_list("get_values", _native.Value, self._handle, owner)
        return {str(value.key): str(value.text) for value in listed}

    def wheels(self, body: str | int) -> list[world.Wheel]:
        listed = _native.get_list("get_wheels", _native.Wheel, self._handle, self[body].id)
        return [world.to_wheel(wheel) for wheel in listed]

    def mesh(self, shape: world.Shape) -> world.Mesh | None:
        """The triangles of a hull, mesh or height field, before the shape's scale. None until they come."""
        mesh = _native.Mesh()
        arguments = (self._handle, shape.geometry, *_native.sized(mesh))
        exists = _native.call("get_mesh", *arguments, unless=_native.ERROR_NOT_FOUND)
        return world.to_mesh(mesh) if exists else None

    def children(self, shape: world.Shape) -> list[world.Child] | None:
        """Of a compound. None until they come."""
        try:
            listed = _native.get_list("get_children", _native.Child, self._handle, shape.geometry)
        except KeyError:
            return None
        return [world.to_child(child) for child in listed]

    # Receiving

    def _status(self) -> _native.Status:
        status = _native.Status()
        _native.call("get_status", self._handle, *_native.sized(status))
        return status

    def _ready(self) -> bool:
        return self._started

    def _request(self, function: str, value: object, batch: bool, needs_tick: bool) -> Request:
        if self.ended:
            raise self.ended
        text = json.dumps(value, allow_nan=False, separators=(",", ":"), ensure_ascii=False, default=_as_list)
        number = ctypes.c_uint32()
        _native.call(function, self._handle, text.encode(), ctypes.byref(number))
        request = self._requests[number.value] = Request(self, batch, needs_tick)
        return request

    def _wait(self, condition: Callable[[], T | None], timeout: float, what: str, in_turn: bool = False) -> T:
        deadline = time.monotonic() + timeout
        while not (outcome := condition()):
            if self.ended:
                raise self.ended
            if time.monotonic() > deadline:
                raise TimeoutError(f"waited {timeout:g} s for {what}")
            if self._listening:
                self._receive(POLL_S, in_turn)
            else:
                self.poll(POLL_S)
        return outcome

    def _receive(self, timeout: float, in_turn: bool) -> None:
        if self.ended:
            return
        try:
            _native.call("poll_in_turn" if in_turn else "poll", self._handle, timeout)
        except ArbiterError as error:
            self.ended = error
        self._take_messages()
        if self.ended:
            while self._requests:
                self._requests.popitem()[1]._settle(self.ended)
            self._queue("close", self.ended)

    def _take_messages(self) -> None:
        message = _native.Message()
        while _native.call("next_message", self._handle, *_native.sized(message)) and message.kind:
            self._take(message)

    def _take(self, message: _native.Message) -> None:
        """Replies take effect at once. All else waits its turn for the listeners."""
        kind, tick = message.kind, message.tick
        if kind in messages.EVENT_TYPES:
            self._queue(messages.EVENT_TYPES[kind], messages.to_event(message))
        elif kind in _PICTURE_CHANGES:
            self._queue(_PICTURE_CHANGES[kind], message.a.id)
        elif kind == _native.TICK:
            self.tick, self._started = tick, True
            self._queue("snapshot", tick)
        elif kind == _native.PREDICTED_JUMP:
            self._queue("predicted_jump", tick)
        elif kind == _native.VALUE:
            body = messages.to_body_ref(message.a)
            self._queue("value", messages.ValueChange(tick, str(message.name), str(message.text), body))
        elif kind == _native.NOTE:
            self._queue("message", messages.Note(tick, str(message.text)))
        elif kind == _native.REPLY and (request := self._requests.pop(message.request, None)):
            request.tick = tick
            request._results = [] if message.flag else json.loads(str(message.text))
            reason = str(message.name) or "refused"
            request._settle(ArbiterError(str(message.text), reason) if message.flag else None)
        elif kind == _native.WELCOME and self._started:
            self._forget_lost_requests()
            self._queue("reconnect", bool(message.flag))

    def _forget_lost_requests(self) -> None:
        for number, request in list(self._requests.items()):
            if request._sent:
                del self._requests[number]
                request._settle(ArbiterError("the connection was lost before the reply came", "disconnected"))
            request._sent = True

    # Listeners

    def _listen(self, topic: str, listener: Callable[[T], object]) -> Callable[[T], object]:
        if topic not in self._TOPICS:
            raise ValueError(f"a {type(self).__name__} has no {topic!r}, only {sorted(self._TOPICS)}")
        self._listeners.setdefault(topic, []).append(listener)
        return listener

    def _queue(self, topic: str, news: object) -> None:
        self._unheard.append(partial(self._emit, topic, news))

    def _emit(self, topic: str, news: object) -> None:
        for listener in tuple(self._listeners.get(topic, ())):
            self._run(partial(listener, news))

    def _run(self, callback: Callable[[], object]) -> None:
        callback()

    def _call_listeners(self) -> None:
        self._listening = True
        try:
            while self._unheard and self._close.alive:
                self._unheard.popleft()()
        finally:
            self._listening = False

    def _report(self, text: str) -> None:
        if self.connected and self._status().in_step:
            _native.call("report_fault", self._handle, text.encode(errors="replace"))
        else:
            log.error("%s", text)


def _as_list(value: object) -> object:
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tolist()
    raise TypeError(f"{type(value).__name__} cannot be sent as JSON")
