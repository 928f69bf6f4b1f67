"""arbiter_client.h, for ctypes."""

import ctypes as c
import functools
import os
import sys
from pathlib import Path
from typing import Any

from .errors import ArbiterError

ERROR_ARGUMENT, ERROR_BUFFER, ERROR_NOT_FOUND, ERROR_STATE = 2, 3, 4, 5
SPECTATOR, PLAYER, CONTROLLER = range(3)
NO_MESSAGE, WELCOME, TICK, VALUE, NOTE, REPLY = range(6)
FIRST_EVENT, FIRST_NOTICE, ROSTER_BEGIN, ROSTER_END = 32, 64, 94, 95
WORLD_RESET, BODY_REMOVED, BODY_ADDED, BODY_REDEFINED = range(96, 100)
PREDICTED_JUMP, FIRST_PREDICTED_EVENT = 127, 128


def _members(*groups: tuple[Any, str]) -> list[tuple[str, Any]]:
    return [(name, kind) for kind, names in groups for name in names.split()]


Vec3 = c.c_float * 3
Quat = c.c_float * 4


class Text(c.Structure):
    _fields_ = _members((c.c_void_p, "data"), (c.c_size_t, "size"))

    def __str__(self) -> str:
        return c.string_at(self.data, self.size).decode(errors="replace")


class EventFilter(c.Structure):
    _fields_ = _members(
        (c.POINTER(c.c_char_p), "bodies"), (c.c_uint32, "layers types"), (c.c_float, "min_speed min_impulse"),
        (c.c_uint8, "own"))


class Options(c.Structure):
    _fields_ = _members(
        (c.c_char_p, "name room join_token controller_secret resume_token ca_file"), (c.c_uint32, "role"),
        (c.c_float, "snapshot_rate"), (c.c_uint32, "byte_budget"),
        (c.c_uint8, "draw exact no_geometry predict"), (c.c_float, "added_latency added_jitter"),
        (c.POINTER(EventFilter), "event_filters"), (c.c_size_t, "event_filter_size event_filter_count"),
        (c.c_uint8, "compact"))


class Prediction(c.Structure):
    _fields_ = _members(
        (c.c_uint64, "ticks corrections replays replayed_ticks late_inputs"), (c.c_double, "tick"),
        (c.c_float, "last_correction largest_correction"))


class Status(c.Structure):
    _fields_ = _members(
        (Text, "name room scene resume_token"), (c.c_double, "tick server_tick round_trip"),
        (c.c_float, "tick_rate"), (c.c_uint32, "body seed"), (c.c_uint8, "connected paused draining in_step"))


class Input(c.Structure):
    _fields_ = _members(
        (Vec3, "move look"), (c.c_uint32, "buttons"), (c.c_float, "throttle steer brake"),
        (c.c_uint8, "jump sprint crouch handbrake"))


class BodyRef(c.Structure):
    _fields_ = _members((Text, "name tag"), (c.c_uint32, "id"), (c.c_uint8, "player"))


class Message(c.Structure):
    _fields_ = _members(
        (BodyRef, "a b"), (Text, "name text"), (c.POINTER(Input), "input"),
        (c.c_uint32, "kind tick request flag"), (Vec3, "point normal"), (c.c_float, "depth speed impulse"),
        (c.c_uint32, "predicted"))


class Pose(c.Structure):
    _fields_ = _members((c.c_uint32, "id"), (Vec3, "position"), (Quat, "rotation"))


class Shape(c.Structure):
    _fields_ = _members(
        (c.c_uint32, "type geometry"), (c.c_float, "radius half_height"),
        (Vec3, "half_size start end normal scale"))


class Body(c.Structure):
    _fields_ = _members(
        (Text, "name tag"), (c.c_uint32, "id motion"), (Shape, "shape"), (Vec3, "position"),
        (Quat, "rotation"), (Vec3, "velocity angular_velocity look"), (c.c_uint32, "drives"),
        (c.c_uint8, "asleep trigger player crouching predicted"))


class Wheel(c.Structure):
    _fields_ = _members((Vec3, "position"), (c.c_float, "radius steer roll slip"), (c.c_uint32, "grounded"))


class Value(c.Structure):
    _fields_ = _members((Text, "key text"))


class Mesh(c.Structure):
    _fields_ = _members((c.c_void_p, "vertices indices"), (c.c_size_t, "vertex_count index_count"))


class Child(c.Structure):
    _fields_ = _members((Shape, "shape"), (Vec3, "position"), (Quat, "rotation"), (c.c_uint32, "trigger"))


_HANDLE, _ID, _TEXT, _POINTER = c.c_uint64, c.c_uint32, c.c_char_p, c.c_void_p
_STRUCT = (_POINTER, c.c_size_t)
_LIST = (*_STRUCT, c.c_size_t, _POINTER)
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "connect": (_TEXT, *_STRUCT, _POINTER),
    "close": (_HANDLE,),
    "poll": (_HANDLE, c.c_double),
    "poll_in_turn": (_HANDLE, c.c_double),
    "draw": (_HANDLE,),
    "get_status": (_HANDLE, *_STRUCT),
    "get_prediction": (_HANDLE, *_STRUCT),
    "set_input": (_HANDLE, *_STRUCT),
    "set_view": (_HANDLE, _POINTER, c.c_float),
    "tell": (_HANDLE, _TEXT, _POINTER),
    "request": (_HANDLE, _TEXT, _POINTER),
    "report_fault": (_HANDLE, _TEXT),
    "next_message": (_HANDLE, *_STRUCT),
    "get_poses": (_HANDLE, *_LIST),
    "get_body": (_HANDLE, _ID, *_STRUCT),
    "find_body": (_HANDLE, _TEXT, _POINTER),
    "get_wheels": (_HANDLE, _ID, *_LIST),
    "get_values": (_HANDLE, _ID, *_LIST),
    "get_mesh": (_HANDLE, _ID, *_STRUCT),
    "get_children": (_HANDLE, _ID, *_LIST),
}


@functools.cache
def _library() -> c.CDLL:
    name = "arbiter_client.dll" if sys.platform == "win32" else "libarbiter_client.so"
    library = c.CDLL(os.environ.get("ARBITER_CLIENT_LIBRARY") or str(Path(__file__).with_name(name)))
    for function, arguments in _SIGNATURES.items():
        getattr(library, "arbiter_" + function).argtypes = arguments
    library.arbiter_last_error.restype = library.arbiter_last_reason.restype = c.c_char_p
    return library


def call(function: str, *arguments: object, unless: int = 0) -> bool:
    """Returns False for the error `unless`, and raises any other."""
    library = _library()
    code = getattr(library, "arbiter_" + function)(*arguments)
    if code in (0, unless):
        return bool(code == 0)
    text = library.arbiter_last_error().decode(errors="replace")
    if code == ERROR_ARGUMENT:
        raise ValueError(text)
    if code == ERROR_NOT_FOUND:
        raise KeyError(text)
    if code == ERROR_STATE:
        raise RuntimeError(text)
    raise ArbiterError(text, library.arbiter_last_reason().decode() or "disconnected")


def sized(struct: c.Structure) -> tuple[object, int]:
    return c.byref(struct), c.sizeof(struct)


def get_list(function: str, item: Any, *arguments: object) -> Any:
    """A ctypes array of all that the function lists."""
    count, size = c.c_size_t(), c.sizeof(item)
    call(function, *arguments, None, size, 0, c.byref(count), unless=ERROR_BUFFER)
    items = (item * count.value)()
    call(function, *arguments, items, size, count, c.byref(count))
    return items


def encode(text: str) -> bytes:
    if "\0" in text:
        raise ValueError("the text has a null character")
    return text.encode()
