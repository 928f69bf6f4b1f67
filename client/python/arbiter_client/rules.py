"""Runs a game's rules for each of its rooms, as `arbiter serve --rules` expects."""

import os
import sys
import threading
import traceback
from collections.abc import Callable
from functools import partial

from . import _native
from .errors import ArbiterError
from .roles import Controller, Filters, make_options

Rules = Callable[[Controller], object]

#: The reasons for which a room ends. Any other means that this process has fallen out of step.
_ENDINGS = ("finished", "stopping")
_MAX_MESSAGE_LENGTH = 500


class _Game(Controller):
    """An exception is the server's to log, and the room goes on."""

    #: Whether any room had a fault once the server could no longer be told.
    failed = False

    def _report(self, text: str) -> None:
        _Game.failed |= not self.connected
        super()._report(text)

    def _run(self, callback: Callable[[], object]) -> None:
        try:
            callback()
        except Exception as error:
            # What is on its way when a room closes is refused, and that is nobody's fault.
            if error is not self.ended and not (isinstance(error, ArbiterError) and error.reason in _ENDINGS):
                self._report(_describe(error))

    def follow(self, rules: Rules) -> None:
        self._unheard.appendleft(partial(self._run, partial(rules, self)))
        while self.poll(1):
            pass
        if self.ended and self.ended.reason not in _ENDINGS:
            raise self.ended


def run_rules(rules: Rules, *, events: Filters = None) -> None:
    """Calls `rules` once for each room, on a thread for that room, and returns when the last has closed."""
    if "ARBITER_ADDRESS" not in os.environ:
        sys.exit(f'error: the server starts the rules: arbiter serve FOLDER --rules "python3 {sys.argv[0]}"')
    address, secret = os.environ["ARBITER_ADDRESS"], os.environ.get("ARBITER_CONTROLLER_SECRET", "")
    # The server reads the output through a pipe, which Python would fill before it wrote.
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[attr-defined]

    threads: list[threading.Thread] = []

    def start(room: str) -> None:
        threads[:] = [thread for thread in threads if thread.is_alive()]
        threads.append(threading.Thread(target=run, args=(room,), name=f"room {room}", daemon=True))
        threads[-1].start()

    def run(room: str) -> None:
        options = make_options(
            role=_native.CONTROLLER, controller_secret=secret, room=room, exact=True, no_geometry=True,
            events=events)
        try:
            with _Game(address, options) as game:
                game.on("room_open")(start)
                game.follow(rules)
        except ArbiterError as error:
            if error.reason not in _ENDINGS:
                print(f"error: {error}", file=sys.stderr, flush=True)
                os._exit(1)  # With every room's thread. The server starts the rules again.

    run("")
    for thread in threads:
        thread.join()
    if _Game.failed:
        sys.exit(1)


def _describe(error: Exception) -> str:
    """One line, with the places outside this package, the innermost first."""
    package = os.path.dirname(__file__)
    frames = traceback.extract_tb(error.__traceback__)
    places = (f"{each.filename}:{each.lineno}" for each in reversed(frames)
              if os.path.dirname(each.filename) != package)
    return f"{type(error).__name__}: {str(error)[:_MAX_MESSAGE_LENGTH]}, at {', from '.join(places)}"
