"""The scenarios of scenarios_test.py, in Python: scenarios.py SCENARIO ADDRESS NAME [CA_FILE]"""

import json
import sys
from collections.abc import Callable
from typing import Any

import arbiter_client as arbiter


class Walker:
    def __init__(self, player: arbiter.Player) -> None:
        self.player = player
        topics = "value message trigger_enter reconnect snapshot predicted_trigger_enter predicted_jump"
        self.heard: dict[str, list[Any]] = {topic: [] for topic in topics.split()}
        for topic, news in self.heard.items():
            player.on(topic)(news.append)  # type: ignore[call-overload]

    def wait_for(self, topic: str, where: Callable[[Any], bool] = lambda news: True) -> Any:
        while not (found := [news for news in self.heard[topic] if where(news)]):
            if not self.player.poll(0.01):
                raise self.player.ended or AssertionError()
            self.player.draw()
        return found[0]

    def walk_into(self, trigger: str, x: float) -> None:
        self.player.set_input(move=(x, 0, 0))
        pair = (trigger, self.player.name)
        event = self.wait_for("trigger_enter", lambda it: (it.a.name, it.b.name) == pair)
        self.player.set_input()
        side = "positive" if self.player.body.position.x > 0 else "negative"
        print(f"{event.b.name} entered {event.a.name}, at {side} x")


def describe_world(client: arbiter.Client) -> None:
    rock = client["rock"]
    hull, hill = client.mesh(rock.shape), client.mesh(client["hill"].shape)
    children, wheels = client.children(client["table"].shape), client.wheels("kart")
    assert hull and hill and children
    print("{} rock at {:g} {:g} {:g}, {} triangles".format(rock.tag, *rock.position, len(hull.triangles)))
    print(f"hill, {len(hill.vertices)} vertices")
    print(f"table, {len(children)} children, radius {sum(child.shape.radius for child in children):g}")
    print(f"kart, {len(wheels)} wheels, radius {wheels[3].radius:g}")


def play(player: arbiter.Player, through_restart: bool) -> None:
    walker = Walker(player)
    print("joined as", player.name)
    player.tell({"say": "¡hola"})
    change = walker.wait_for("value", lambda it: it.body.name == player.name)
    print(change.key, "is", change.value)
    player.tell("ready")
    print("note", walker.wait_for("message").text)
    walker.walk_into("gate", 1)
    describe_world(player)
    if not through_restart:
        return

    body = player.body.id
    print("waiting", flush=True)
    resumed = walker.wait_for("reconnect")
    walker.heard["trigger_enter"].clear()
    print("resumed" if resumed and player.body.id == body else "started again")
    walker.walk_into("goal", -1)
    print("greeting is", player.values(body)["greeting"])


def predict(player: arbiter.Player) -> None:
    walker = Walker(player)
    walker.wait_for("snapshot", lambda tick: player.prediction.ticks >= 90)
    player.set_input(move=(1, 0, 0))
    tick = walker.wait_for("predicted_trigger_enter").tick
    print(f"ahead of the server: {tick > player.server_tick:d}, drawn so: {player.body.predicted:d}")
    event = walker.wait_for("trigger_enter")
    print(f"{event.a.name} confirmed: {event.predicted:d}")
    player.set_input(jump=True)
    walker.wait_for("predicted_jump")
    print("jumped")


def control(game: arbiter.Controller) -> None:
    print(game.wait_for("join").player, "is here")
    print("waiting", flush=True)
    held = game.wait_for("input", timeout=60).input
    print(f"buttons {held.buttons}, steer {held.steer:g}, crouch {held.crouch:d}, sprint {held.sprint:d}")
    overlap = {"overlap": {"shape": {"type": "sphere", "radius": 0.5}, "position": [1, 2, -20]}}
    print("answered", json.dumps(game.send([overlap]).result(), separators=(",", ":")))
    try:
        game.send({"remove": {"body": "ghost"}}).result()
    except arbiter.ArbiterError as error:
        print("refused", error, flush=True)
    game.wait_for("rest", timeout=60)  # Until the room closes.


def main(scenario: str, address: str, name: str, ca_file: str = "") -> None:
    if scenario == "control":
        with arbiter.control(address, name) as game:
            return control(game)
    if scenario == "predict":
        with arbiter.play(address, name, predict=True, compact=True, added_latency=0.4) as player:
            return predict(player)
    with arbiter.play(address, name, ca_file=ca_file, draw=True, exact=False) as player:
        play(player, scenario == "resume")


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except arbiter.ArbiterError as failure:
        print(f"failed, {failure.reason}: {failure}")
        sys.exit(1)
