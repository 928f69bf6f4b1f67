"""What only Python has: the fixture, rules in step, and recordings."""

import ctypes
import json
import logging
import re
import subprocess
import textwrap
from pathlib import Path
from typing import Any

import arbiter_client as arbiter
import numpy as np
import pytest
from arbiter_client import _native
from arbiter_client.pytest_plugin import Serve

from tests.bindings.conftest import GAME, Launcher, python_rules
from tests.ops.programs import CONTROLLER_SECRET, ROOT, wait_until

BALL = {"name": "ball", "shape": {"type": "sphere", "radius": 0.5}, "position": [20, 10, 0]}


def rules_of(folder: Path, body: str) -> str:
    file = folder / "rules.py"
    lines = textwrap.indent(textwrap.dedent(body), "    ")
    file.write_text(f"import arbiter_client\ndef rules(game):{lines}\narbiter_client.run_rules(rules)\n")
    return python_rules(file)


def values(match: arbiter.Recording) -> list[tuple[int, str, str]]:
    return [(line["tick"], line["key"], line["value"]) for line in match.events("value")]


def test_the_structs_have_the_layout_of_the_header(tmp_path: Path) -> None:
    checks = ['#include "arbiter_client.h"']
    for name, struct in vars(_native).items():
        if isinstance(struct, type) and issubclass(struct, ctypes.Structure):
            kind = "arbiter" + re.sub("(?=[A-Z])", "_", name).lower()
            checks.append(f"static_assert(sizeof({kind}) == {ctypes.sizeof(struct)});")
            checks += [f"static_assert(offsetof({kind}, {member}) == {getattr(struct, member).offset});"
                       for member, *_ in struct._fields_]
    assert len(checks) > 80
    subprocess.run(["c++", "-fsyntax-only", f"-I{ROOT}/client/c/include", "-xc++", "-"], check=True,
                   input="\n".join(checks), text=True)


def test_clients_hear_the_events_that_they_pick(serve: Serve) -> None:
    server = serve(GAME)
    heard: dict[str, list[tuple[str, str]]] = {}
    for name, filters in {"none": [], "own": [arbiter.EventFilter(own=True, types=["trigger_enter"])],
                          "fan": [arbiter.EventFilter(bodies=["ball"], min_speed=5)]}.items():
        player, events = server.play(name, events=filters), heard.setdefault(name, [])
        for topic in ("collision_enter", "trigger_enter"):
            player.on(topic)(lambda it, to=events: to.append((it.a.name, it.b.name)))  # type: ignore
        player.set_input(move=(1, 0, 0))
    server.step(100, {"spawn": BALL})
    assert heard == {"none": [], "own": [("gate", "own")], "fan": [("floor", "ball")]}
    with pytest.raises(ValueError, match="'collision' is not a type"):
        server.watch(events=[arbiter.EventFilter(types=["collision"])])  # type: ignore[list-item]


def test_a_stepped_match_is_exact_and_is_read_back(serve: Serve) -> None:
    server = serve(GAME)
    ann = server.play("ann")
    entered: list[arbiter.Event] = []
    ann.on("trigger_enter")(entered.append)
    server.step(10)
    ann.set_input(move=np.array([1, 0, 0]))
    (spawned,) = server.step(30, {"spawn": BALL})
    assert (ann.tick, ann["ball"].id) == (40, spawned["id"])
    assert ann["ball"].velocity.y == pytest.approx(-9.81 / 2, abs=0.15)
    assert [(event.a.name, event.b.name, event.b.player) for event in entered] == [("gate", "ann", True)]
    assert ann.poses()["id"].tolist() == [body.id for body in ann.bodies()]
    seen = ann.body
    server.step(2, {"remove": {"body": "ball"}})
    assert "ball" not in ann and "ann" in ann

    match = server.recording(last=42)
    assert match.ticks.tolist() == list(range(43))
    assert tuple(match.position[40, match.column("ann")]) == seen.position
    assert tuple(match.velocity[40, match.column("ann")]) == seen.velocity
    assert np.flatnonzero(~np.isnan(match.rotation[:, match.column("ball"), 3])).tolist() == [*range(11, 41)]
    assert [line["tick"] for line in match.events("trigger_enter") if line["b"] == "ann"] == [entered[0].tick]

    stored = arbiter.read_recording(server.recording_file, every=20, last=40, bodies=["ann"], stored=True)
    assert stored.names == ["ann"]
    assert stored.position[:, 0] == pytest.approx(
        match.position[:41:20, match.column("ann")], abs=1e-3, nan_ok=True)


def test_an_earlier_release_s_recording_is_read_as_stored() -> None:
    old = ROOT / "tests/formats/revision-1/finished.arb"
    with pytest.raises(arbiter.ArbiterError, match="simulation revision 1"):
        arbiter.read_recording(old)
    assert arbiter.read_recording(old, stored=True).ticks[-1] == 200
    assert arbiter.read_recording(old, stored=True, bodies=[]).position.shape == (201, 0, 3)


def test_errors_name_their_cause(serve: Serve, tmp_path: Path, caplog: pytest.LogCaptureFixture) -> None:
    with pytest.raises(arbiter.ArbiterError, match="absent.json"):
        serve(tmp_path / "absent.json")
    server = serve(GAME)
    ann = server.play("ann")
    with pytest.raises(arbiter.ArbiterError) as taken:
        server.play("ann")
    assert taken.value.reason == "name_taken"
    with pytest.raises(ValueError, match="finite"):
        ann.set_input(steer=float("nan"))
    with pytest.raises(ValueError, match="null character"):
        server.play("a\0b")
    with pytest.raises(ValueError, match="has no 'join'"):
        ann.on("join")(print)
    with pytest.raises(arbiter.ArbiterError, match="2048"):
        ann.tell("x" * 3000).result()

    with caplog.at_level(logging.ERROR):
        server.game.send({"remove": {"body": "ghost"}})
        server.step()
    assert re.search(r"python_test.py:\d+: .*ghost", caplog.text)

    server.step(1, {"kick": {"player": "ann", "reason": "cheating"}})
    with pytest.raises(arbiter.ArbiterError, match="cheating") as kicked:
        ann.wait_for("rest")
    assert kicked.value.reason == "kicked"


def test_a_controller_hears_only_what_changed_across_a_restart(launch: Launcher, tmp_path: Path) -> None:
    recording = ("--record", tmp_path / "match.arb")
    server = launch.server(*recording)
    with (arbiter.play(server.address, "ann") as ann,
          arbiter.control(server.address, CONTROLLER_SECRET) as game):
        heard: list[Any] = []
        game.on("join")(lambda notice: heard.append(notice.player))
        game.wait_until(lambda: heard)
        server.stop()
        ann.wait_for("close")
        launch.server(*recording, "--resume", port=server.port)
        game.wait_for("reconnect")
        with arbiter.play(server.address, "ann", resume_token=ann.resume_token) as again:
            assert again.body.id == ann.body.id
            with arbiter.play(server.address, "bob"):
                game.wait_until(lambda: "bob" in heard)
    assert heard == ["ann", "bob"]


def test_what_rules_send_applies_at_the_next_tick(tmp_path: Path) -> None:
    rules = rules_of(tmp_path, """
        import time
        def note(key, value):
            return game.send({"set_value": {"key": key, "value": str(value)}})
        def look_and_note():
            time.sleep(0.05)
            for _ in range(2):
                hit = game.send({"raycast": {"origin": [30, 5, 0], "direction": [0, -1, 0]}}).result()
            note("looked", hit["body"])
        def note_twice():
            note("first", game.tick).result()
            note("second", game.tick)
        note("started", game.tick)
        game.after(3, look_and_note)
        game.after(6, note_twice)
        stop = game.every(10, lambda: note("every", game.tick))
        game.after(25, stop)
        game.on("player_message")(lambda told: game.after(2, lambda: note("told", told.tick)))
        game.on("trigger_enter")(lambda event: game.after(1, lambda: note("entered", event.tick)))
    """)
    script: list[dict[str, Any]] = [
        {"tick": 1, "join": {"player": "ann"}}, {"tick": 12, "tell": {"player": "ann", "data": 1}},
        {"tick": 30, "set": {"body": "ann", "position": [2, 1, 0]}}]
    match = arbiter.simulate(GAME, ticks=40, rules=rules, script=script)
    entered = match.events("trigger_enter")[-1]["tick"]
    assert values(match) == [
        (1, "started", "0"), (4, "looked", "floor"), (7, "first", "6"), (8, "second", "7"),
        (11, "every", "10"), (15, "told", "12"), (21, "every", "20"), (entered + 2, "entered", str(entered))]


def test_random_numbers_follow_the_seed(tmp_path: Path) -> None:
    rules = rules_of(tmp_path, """
        game.send({"set_value": {"key": "roll", "value": str(game.random.random())}})
    """)
    first, again, other = (values(arbiter.simulate(GAME, ticks=2, rules=rules, seed=n)) for n in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("fault, cause", [
    ("game.after(2, lambda: 1 / 0)", "ZeroDivisionError"),
    ("game.on('close')(lambda cause: 1 / 0)", "ZeroDivisionError"),
    ("game.send({'remove': {'body': 'ghost'}})", "ghost")])
def test_a_fault_fails_simulate_with_its_line(tmp_path: Path, fault: str, cause: str) -> None:
    rules = rules_of(tmp_path, "\n" + fault)
    with pytest.raises(arbiter.ArbiterError, match=cause) as failure:
        arbiter.simulate(GAME, ticks=10, rules=rules)
    assert "rules.py:3" in str(failure.value)


def test_a_request_that_a_closing_room_refuses_has_the_reason_of_its_goodbye(serve: Serve) -> None:
    game = serve(GAME, "--ticks", "3000").game
    game.send({"step": 5000})
    with pytest.raises(arbiter.ArbiterError) as refusal:
        game.send({"spawn": BALL}).result()
    assert refusal.value.reason == "finished"


def test_rules_run_in_step_in_every_room(launch: Launcher, tmp_path: Path) -> None:
    rules = rules_of(tmp_path, """
        @game.on("player_message")
        def answer(told):
            game.send({"set_value": {"key": "answer", "value": f"{game.room} {told.tick} {1 // told.data}"}})
        game.on("close")(lambda cause: print(f"closed {game.room or 'main'}\\n", end=""))
    """)
    server = launch.server("--rules", rules, "--paused")
    for room in ("", "red", "blue"):
        with (arbiter.play(server.address, "ann", room=room) as ann,
              arbiter.control(server.address, CONTROLLER_SECRET, room=room) as clock):
            changes: list[arbiter.ValueChange] = []
            clock.on("value")(changes.append)
            clock.send({"step": 2}).result()
            ann.tell(0).result()
            ann.tell(1).result()
            clock.send({"step": 5}).result()
            assert [(change.tick, change.value) for change in changes] == [(4, f"{room} 3 1")]
    wait_until("three faults", lambda: server.metrics()["rules_errors_total"] == 3)
    assert server.stop() == 0
    assert {"main", "red", "blue"} == set(re.findall(r"closed (\w+)$", server.log(), re.MULTILINE))


def test_rules_start_with_all_of_a_large_world(tmp_path: Path) -> None:
    crates = {"motion": "static", "shape": {"type": "box", "size": [1, 1, 1]},
              "repeat": {"count": [150, 1, 150], "step": [2, 0, 2]}}
    (tmp_path / "scene.json").write_text(json.dumps({"bodies": [crates]}))
    rules = rules_of(tmp_path, """
        game.send({"set_value": {"key": "bodies", "value": str(len(game.poses()))}})
    """)
    assert values(arbiter.simulate(tmp_path, ticks=2, rules=rules)) == [(1, "bodies", "22500")]
