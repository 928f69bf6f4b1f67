"""One set of scenarios, which every binding must play alike. Each has a program that prints what it sees."""

import subprocess
from collections.abc import Callable
from pathlib import Path

import arbiter_client as arbiter
import pytest

from tests.bindings.conftest import BINDINGS, GAME, Launcher, python_rules
from tests.ops.programs import CONTROLLER_SECRET, JOIN_SECRET, Program, wait_until

Scenario = Callable[..., Program]
RULES = ("--rules", python_rules(GAME / "rules.py"))


def walk_to_gate(name: str) -> list[str]:
    return [f"joined as {name}", f"greeting is ¡hola {name}", "note go",
            f"{name} entered gate, at positive x", "grey rock at 1 2 -20, 4 triangles", "hill, 6 vertices",
            "table, 2 children, radius 0.25", "kart, 4 wheels, radius 0.25"]


def lines_of(program: Program, status: int = 0) -> list[str]:
    assert program.wait() == status, program.output() + program.log()
    return program.output().splitlines()


def wait_for_pause(program: Program) -> None:
    wait_until("a scenario to wait", lambda: "waiting" in program.output() or not program.running())


def test_all_join_one_server_and_survive_its_restart(launch: Launcher, tmp_path: Path) -> None:
    options = (*RULES, "--record", tmp_path / "match.arb")
    server = launch.server(*options)
    players = {name: launch.scenario(name, "resume", server.address, name) for name in BINDINGS}
    for player in players.values():
        wait_for_pause(player)
    server.process.kill()
    server.wait()
    launch.server(*options, "--resume", port=server.port)
    for name, player in players.items():
        assert lines_of(player) == walk_to_gate(name) + [
            "waiting", "resumed", f"{name} entered goal, at negative x", f"greeting is ¡hola {name}"]


def test_control(scenario: Scenario, launch: Launcher) -> None:
    server = launch.server()
    with (arbiter.play(server.address, "ann") as ann,
          arbiter.control(server.address, CONTROLLER_SECRET) as game):
        controller = scenario("control", server.address, CONTROLLER_SECRET)
        wait_for_pause(controller)
        ann.set_input(buttons=2**31 + 5, steer=-0.5, crouch=True)
        wait_until("the replies", lambda: "refused" in controller.output() or not controller.running())
        game.send({"close": {"reason": "time is up"}})
    assert lines_of(controller, 1) == [
        "ann is here", "waiting", "buttons 2147483653, steer -0.5, crouch 1, sprint 0",
        'answered [{"type":"overlap","bodies":["rock"]}]', "refused step 0: remove: there is no body 'ghost'",
        "failed, finished: time is up (finished)"]


def test_prediction(scenario: Scenario, launch: Launcher) -> None:
    """With 0.4 s added to the round trip, the player is drawn entering the gate before the server has it."""
    assert lines_of(scenario("predict", launch.server().address, "ann")) == [
        "ahead of the server: 1, drawn so: 1", "gate confirmed: 1", "jumped"]


def test_refusal(scenario: Scenario, launch: Launcher) -> None:
    server = launch.server(ARBITER_JOIN_SECRET=JOIN_SECRET)
    (refusal,) = lines_of(scenario("play", server.address, "ann"), 1)
    assert refusal.startswith("failed, unauthorized: ") and "token" in refusal
    server.stop()
    (failure,) = lines_of(scenario("play", server.address, "ann"), 1)
    assert failure.startswith(f"failed, disconnected: cannot connect to {server.address}: ")


def certificate(folder: Path, host: str) -> tuple[Path, Path, Path]:
    """An authority's certificate, and one that it has signed for the host, with its key."""
    folder.mkdir()
    make = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
    for options in (f"-subj /CN={folder.name} -keyout ca.key -out ca.pem",
                    f"-subj /CN={host} -addext subjectAltName=DNS:{host} -addext basicConstraints=CA:FALSE "
                    "-CA ca.pem -CAkey ca.key -keyout host.key -out host.pem"):
        subprocess.run(make + options.split(), cwd=folder, check=True, capture_output=True)
    return folder / "ca.pem", folder / "host.pem", folder / "host.key"


def test_tls(scenario: Scenario, launch: Launcher, tmp_path: Path) -> None:
    authority, signed, key = certificate(tmp_path / "ours", "localhost")
    bundle = tmp_path / "bundle.pem"
    bundle.write_text(certificate(tmp_path / "other", "localhost")[0].read_text() + authority.read_text())
    server = launch.server(*RULES, "--tls-cert", signed, "--tls-key", key)
    assert lines_of(scenario("play", f"tls://localhost:{server.port}", "ann", bundle)) == walk_to_gate("ann")


@pytest.mark.parametrize("host, trusted",
                         [("localhost", "system"), ("localhost", "other"), ("x.test", "ours")])
def test_tls_refuses(scenario: Scenario, launch: Launcher, tmp_path: Path, host: str, trusted: str) -> None:
    ours, signed, key = certificate(tmp_path / "ours", host)
    ca_file = {"system": "", "other": certificate(tmp_path / "other", host)[0], "ours": ours}[trusted]
    server = launch.server("--tls-cert", signed, "--tls-key", key)
    (failure,) = lines_of(scenario("play", f"tls://localhost:{server.port}", "ann", ca_file), 1)
    assert "its certificate is not trusted" in failure
    assert ("hostname mismatch" in failure) == (trusted == "ours")
