"""Games as folders, with their rules under Node."""

import json
import os
import signal
import unittest
from pathlib import Path
from typing import Any

from .programs import JOIN_SECRET, QUIET_SCENE, Case, Program, Server, wait_until

Lines = list[dict[str, Any]]

FLOOR = {"name": "floor", "motion": "static", "shape": {"type": "plane", "normal": [0, 1, 0]}}
SHARE = "const share = (key, value) => game.send({ set_value: { key, value: String(value) } });"
COUNTER = """
  console.log(`started v1 in "${game.room}" on "${game.scene}" as ${process.pid}`);
  game.on("player_message", ({ data }) => {
    if (data === "throw") throw new RangeError("too far");
    if (data === "exit") process.exit(3);
    while (data === "hang");
    share("count", Number(game.world.values.get("count") ?? 0) + 1);
  });"""


def of_type(lines: Lines, kind: str) -> Lines:
    return [line for line in lines if line["type"] == kind]


def is_running(pid: int) -> bool:
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


class GameCase(Case):
    def setUp(self) -> None:
        super().setUp()
        self.game = self.folder / "my game"
        self.write("scene.json", json.dumps(QUIET_SCENE))

    def write(self, name: str, text: str) -> None:
        (self.game / name).parent.mkdir(parents=True, exist_ok=True)
        (self.game / name).write_text(text)

    def write_rules(self, body: str) -> None:
        """The body starts on line 2."""
        self.write("rules.js", f"export default function (game) {{ {SHARE}\n{body.strip()}\n}}")

    def run_arbiter(self, *arguments: object, status: int = 0, **variables: str) -> Program:
        program = self.start("arbiter", *arguments, **variables)
        self.assertEqual(program.wait(), status, program.log())
        return program

    def lines_of(self, *arguments: object) -> Lines:
        return [json.loads(line) for line in self.run_arbiter(*arguments).output().splitlines()]

    def simulate(self, script: Lines, *options: object) -> Lines:
        (self.folder / "script.json").write_text(json.dumps(script))
        return self.lines_of("simulate", self.game, "--script", self.folder / "script.json", *options)

    def departure_from(self, match: Path) -> str:
        log = self.run_arbiter("simulate", self.game, "--inputs", match).log()
        return log.partition("departs from the match at tick ")[2].strip()

    def serve_game(self, *options: object, **others: Any) -> Server:
        server = Server(self.game, *options, **others)
        self.addCleanup(server.close)
        return server

    def enter(self, server: Server, name: str, *options: object) -> Program:
        player = self.start("arbiter-client", "play", server.address, "--name", name, "--json", *options)
        wait_until(f"{name} to join", lambda: "playing as" in player.log())
        return player

    def type(self, player: Program, **line: object) -> None:
        assert player.process.stdin
        player.process.stdin.write(json.dumps(line).encode() + b"\n")

    def count_to(self, player: Program, count: int) -> None:
        self.type(player, tell=None)
        wait_until(f"the count {count}", lambda: f'"key":"count","value":"{count}"' in player.output())


class Simulating(GameCase):
    def test_rules_hear_the_events_that_they_export(self) -> None:
        self.write("rules.js", """
          export const events = [{ bodies: ["second"] }];
          export default (game) =>
            game.on("collision_enter", ({ b }) => game.send({ message: { text: b.name } }));""")
        balls = [{"name": name, "shape": {"type": "sphere", "radius": 1}, "position": [x, 1, 0]}
                 for name, x in (("first", 0), ("second", 5))]
        self.write("scene.json", json.dumps({"bodies": [FLOOR, *balls]}))
        lines = self.simulate([], "--ticks", 10)
        self.assertEqual(len(of_type(lines, "collision_enter")), 2)
        self.assertEqual([line["text"] for line in of_type(lines, "message")], ["second"])

    def test_rules_are_in_step(self) -> None:
        self.write_rules("""
          game.on("player_message", async ({ player, data, tick }) => {
            share("at once", tick);
            for (let i = 0; i < 3; ++i) await game.send({ raycast: { direction: [0, -1, 0] } });
            await share("after queries", tick);
            game.send({ message: { player, text: data.text } });
          });
          game.after(7, () => share("after", game.world.tick));
          const stop = game.every(20, () => share("every", game.world.tick));
          game.after(41, stop);""")
        lines = self.simulate([{"join": {"player": "ann"}}, {"tick": 30, "leave": {"player": "ann"}},
                               {"tick": 10, "tell": {"player": "ann", "data": {"text": "é\n"}}}])
        self.assertEqual([(line["tick"], line["key"], line["value"]) for line in of_type(lines, "value")],
                         [(8, "after", "7"), (11, "at once", "10"), (11, "after queries", "10"),
                          (21, "every", "20"), (41, "every", "40")])
        self.assertEqual([line for line in lines if "player" in line], [
            {"type": "join", "tick": 1, "player": "ann"},
            {"type": "tell", "tick": 10, "player": "ann", "data": {"text": "é\n"}},
            {"type": "message", "tick": 12, "player": "ann", "text": "é\n"},
            {"type": "leave", "tick": 30, "player": "ann"}])
        self.assertEqual(lines[-1]["tick"], 630)

    def test_a_run_repeats_and_replays(self) -> None:
        self.write_rules("""game.every(5, () => game.send([{ message: { text: "more" } },
          { spawn: { shape: { type: "sphere", radius: 0.2 }, position: [game.random(), 2, 0] } }]));""")
        script: Lines = [{"join": {"player": "ann"}}, {"tick": 2, "input": {"player": "ann", "buttons": 4}}]
        match, options = self.folder / "a.arb", ("--ticks", 100, "--show-inputs")
        lines = self.simulate(script, *options, "--record", match)
        self.assertEqual([line["buttons"] for line in of_type(lines, "input")], [4])
        self.assertEqual(self.simulate(script, *options), lines)
        self.assertNotEqual(self.simulate(script, *options, "--seed", 1)[-1], lines[-1])
        self.assertEqual(self.lines_of("replay", match, "--json", "--show-inputs"), lines)
        self.assertEqual(self.lines_of("simulate", self.game, "--inputs", match, "--show-inputs"), lines)

    def test_what_the_rules_did_to_players_is_not_played_again(self) -> None:
        self.write_rules("""game.on("player_message", ({ player, data }) => game.send(data === "cheat" ?
          [{ input: { player, jump: true } }, { tell: { player, data: 0 } }] : { kick: { player } }));""")
        script: Lines = [{"join": {"player": "ann"}}, {"tick": 3, "tell": {"player": "ann", "data": "cheat"}}]
        match = self.folder / "a.arb"
        lines = self.simulate(script, "--ticks", 9, "--show-inputs", "--record", match)
        self.assertEqual(of_type(lines, "leave"), [{"type": "leave", "tick": 5, "player": "ann"}])
        self.assertEqual(self.lines_of("simulate", self.game, "--inputs", match, "--show-inputs"), lines)
        self.write_rules("")
        today = self.lines_of("simulate", self.game, "--inputs", match, "--show-inputs")
        self.assertEqual([line["type"] for line in today if "player" in line], ["join", "tell"])

    def test_a_departure_from_the_match_has_its_tick_and_cause(self) -> None:
        rules = 'game.after(6, () => share("a", 1)); game.after(8, () => game.send({message: {text: "hi"}}));'
        self.write_rules(rules)
        match = self.folder / "a.arb"
        self.simulate([{"join": {"player": "ann"}}], "--ticks", 20, "--record", match)
        self.assertEqual(self.departure_from(match), "")
        for changed, report in [
            (rules.replace("1", "2"), "7: it does not have this tick's `set_value`"),
            (rules.replace("hi", "ho"), "9: it does not have this tick's `message`"),
            ("", "7: it has one more `set_value`"),
        ]:
            self.write_rules(changed)
            self.assertRegex(self.departure_from(match), f"^{report}")
        self.write_rules(rules)
        self.write("scene.json", json.dumps(QUIET_SCENE | {"world": {"gravity": [0, -1, 0]}}))
        self.assertEqual(self.departure_from(match), "1: the scene has changed")

    def test_rules_start_with_all_of_a_large_world(self) -> None:
        posts = {"motion": "static", "shape": {"type": "sphere", "radius": 1},
                 "repeat": {"count": [100, 1, 100], "step": [3, 0, 3]}}
        self.write("scene.json", json.dumps({"bodies": [posts], "player": {"spawn_points": [[0, 9, 0]]}}))
        self.write_rules('share("bodies", game.world.bodies.size);')
        self.assertEqual(of_type(self.simulate([], "--ticks", 2), "value"),
                         [{"type": "value", "tick": 1, "key": "bodies", "value": "10000"}])

    def test_faults_fail_the_run_and_name_their_line(self) -> None:
        for body, status, text in [
            ("game.after(5, () => null.x);", 1, "rules.js:2:"),
            ('\ngame.send({ remove: { body: "ghost" } });', 1, "no body 'ghost', at .*rules.js:3:"),
            ("game.after(1, async () => { await game.wait(0.05); throw 7; });", 1, "threw 7"),
            ("game.after(2, () => process.exit(0));", 1, "exited with status 0"),
            ("game.after(2, () => { for (;;); });", 1, "have hung"),
            ("game.after(5, () => process.exit(3));", 1, "exited with status 3"),
            ('game.after(5, () => game.send({ remove: { body: "ghost" } }));', 1, "no body 'ghost'"),
            ('game.on("close", () => null.x);', 1, "rules.js:2:"),
            ("game.close();", 1, "cannot leave"),
            ('game.send({ message: { text: "x".repeat(2e6) } });', 1, "longer than 1048576 .*rules.js:2:"),
            ("game.after(2, async () => { for (;;) await game.send([]); });", 1, "have hung"),
            ("let let;", 2, "rules.js:2"),
        ]:
            with self.subTest(body):
                self.write("rules.js", f"export default function (game) {{\n{body}}}")
                run = self.run_arbiter("simulate", self.game, "--ticks=5", "--rules-timeout=2", status=status)
                self.assertRegex(run.log(), text)
        self.write("rules.js", "export const rules = 1;")
        self.assertIn("export default", self.run_arbiter("simulate", self.game, status=2).log())

    def test_rules_are_modules_and_use_packages(self) -> None:
        self.write("package.json", '{"name": "mine"}')
        self.write("node_modules/old/index.js", "module.exports = 20;")
        self.write("lib/half.js", "export const half = (x) => x / 2;")
        self.write("rules.js", """\ufeffimport old from "old";\r\nimport { half } from "./lib/half.js";\r
          const value = String(await half(old));\r
          export default (game) => game.send({ set_value: { key: typeof require, value } });""")
        self.assertEqual(of_type(self.simulate([], "--ticks", 1), "value"),
                         [{"type": "value", "tick": 1, "key": "undefined", "value": "10"}])

    def test_only_rules_need_node(self) -> None:
        self.run_arbiter("simulate", self.game, PATH="/nowhere")
        self.write_rules("")
        run = self.run_arbiter("simulate", self.game, status=2, PATH="/nowhere")
        self.assertIn("needs Node.js", run.log())

    def test_bad_folders_are_refused(self) -> None:
        self.assertIn("needs a scene.json", self.run_arbiter("check", self.folder, status=2).log())
        self.assertIn('no scene "x"', self.run_arbiter("simulate", self.game, "--scene", "x", status=2).log())
        self.write("scenes/x.json", "{}")
        self.write("scenes/x.obj", "not read, since the scene file has its name")
        reports = self.lines_of("check", self.game, "--json")
        self.assertEqual([report.get("scene") for report in reports], [None, "x"])
        self.write("scenes/x.jsonc", "{}")
        self.assertIn("of the same name", self.run_arbiter("check", self.game, status=2).log())


class Serving(GameCase):
    def pids(self, server: Server) -> list[int]:
        return [int(line.split()[-1]) for line in server.log().splitlines() if 'in "" on' in line]

    def test_rules_are_looked_after(self) -> None:
        self.write_rules(COUNTER)
        server = self.serve_game("--rules-timeout", 2)
        ann, bob = self.enter(server, "ann", "--room", "a"), self.enter(server, "bob", "--room", "b")
        self.type(ann, tell="throw")
        wait_until("the exception", lambda: "too far" in server.log())
        self.assertRegex(server.log(), r'room "a" threw RangeError: too far, at .*my game/rules.js:4:')
        self.count_to(ann, 1)
        self.count_to(bob, 1)
        self.assertEqual(server.get("/healthz"), (200, "ok\n"))

        for restarts, fault in enumerate(["exit", "hang"], 1):
            self.type(ann, tell=fault)
            wait_until("a restart", lambda: server.metrics()["rules_restarts_total"] == restarts)
            self.count_to(bob, 1 + restarts)
        self.assertEqual(server.get("/readyz"), (200, "ok; restarts of the rules: 2\n"))
        self.assertEqual([server.metrics()[name] for name in ("rules_errors_total", "rules_down")], [1, 0])
        self.assertEqual([is_running(pid) for pid in self.pids(server)], [False, False, True])

    def test_rules_that_cannot_come_back_show_in_health(self) -> None:
        self.write_rules(COUNTER)
        server = self.serve_game()
        self.write("rules.js", "syntax error")
        os.kill(self.pids(server)[0], signal.SIGKILL)
        wait_until("two restarts", lambda: server.metrics()["rules_restarts_total"] >= 2)
        self.assertEqual([server.get(path)[0] for path in ("/healthz", "/readyz")], [200, 503])
        self.assertEqual(server.metrics()["rules_down"], 1)
        self.write_rules(COUNTER)
        self.count_to(self.enter(server, "ann"), 1)

    def test_rules_end_with_the_server(self) -> None:
        self.write_rules(COUNTER + 'setInterval(() => {}, 9); game.on("close", () => console.log("saved"));')
        server = self.serve_game()
        self.assertEqual(server.stop(), 0)
        self.assertIn("rules: saved", server.log())
        self.assertNotIn("error", server.log())
        self.assertFalse(is_running(self.pids(server)[0]))

        killed = self.serve_game("--rules-timeout", 1000)
        self.type(self.enter(killed, "ann"), tell="hang")
        wait_until("the hang", lambda: killed.metrics()["late_rules_total"] > 30)
        killed.process.kill()
        wait_until("the rules to end", lambda: not is_running(self.pids(killed)[0]))

    def test_changes_apply_while_players_stay(self) -> None:
        self.write_rules(COUNTER)
        match = self.folder / "match.arb"
        server = self.serve_game("--watch", "--record", match)
        ann = self.enter(server, "ann", "--every", 10)
        self.count_to(ann, 1)
        self.write_rules(COUNTER.replace("v1", "v2").replace("+ 1", "+ 10"))
        wait_until("the new rules", lambda: "started v2" in server.log())
        self.count_to(ann, 11)

        self.write("scene.json", '{"bodies": [}')
        wait_until("the complaint", lambda: "scene.json:1:" in server.log())
        barrel = {"name": "barrel", "shape": {"type": "sphere", "radius": 1}, "position": [9, 1, 9]}
        self.write("scene.json", json.dumps(QUIET_SCENE | {"bodies": [FLOOR, barrel]}))
        wait_until("the barrel", lambda: '"name":"barrel"' in ann.output())
        self.count_to(ann, 21)
        self.write("public/index.html", "new")
        wait_until("the page", lambda: server.get("/") == (200, "new"))
        starts = len(self.pids(server))
        self.write("public/shared.js", "// The rules may import it.")
        wait_until("the rules again", lambda: len(self.pids(server)) > starts)

        self.assertEqual(server.log().count('"ann" joined'), 1)
        self.assertEqual(server.metrics()["rules_restarts_total"], 0)
        self.assertEqual(server.stop(), 0)
        self.run_arbiter("replay", "--strict", match, self.folder / "match.part-2.arb")

    def test_a_json_file_restarts_the_rules_that_import_it_but_not_those_that_write_it(self) -> None:
        self.write("data/prices.json", "1")
        self.write("rules.js", """import { writeFileSync } from "node:fs";
          import { createRequire } from "node:module";
          const require = createRequire(import.meta.url);
          writeFileSync(new URL("./scores.json", import.meta.url), String(process.pid));
          console.log(`the price is ${require("./data/prices.json")}`);
          export default () => {};""")
        server = self.serve_game("--watch")
        self.write("data/prices.json", "22")
        wait_until("the new price", lambda: "the price is 22" in server.log())
        for text in ("one", "another"):  # By the second, the watcher has dealt with the scores.
            self.write("public/index.html", text)
            wait_until("the page", lambda: server.get("/") == (200, text))
        self.assertEqual(server.log().count("the rules have changed"), 1)

    def test_rooms_resume_with_their_own_scenes(self) -> None:
        self.write("scenes/docks.json", json.dumps(QUIET_SCENE | {"bodies": [FLOOR]}))
        self.write_rules(COUNTER)
        records = f"{self.folder}/records/"

        def play(room: str, scene: str) -> Program:
            token = self.run_arbiter("token", "--name", "ann", "--room", room, "--scene", scene,
                                     ARBITER_JOIN_SECRET=JOIN_SECRET).output()
            return self.start("arbiter-client", "play", server.address, "--json", ARBITER_TOKEN=token)

        server = self.serve_game("--record", records, ARBITER_JOIN_SECRET=JOIN_SECRET)
        lost = play("b", "moon")
        self.assertEqual(lost.wait(), 1)
        self.assertIn('no scene "moon"', lost.log())
        ann = play("a", "docks")
        self.count_to(ann, 1)
        server.process.kill()
        server.wait()

        (self.game / "scenes/docks.json").unlink()
        again = self.serve_game("--record", records, "--resume", port=server.port,
                                ARBITER_JOIN_SECRET=JOIN_SECRET)
        wait_until("the rules", lambda: 'in "a" on "docks"' in again.log())
        wait_until("the player", lambda: '"ann" resumed' in again.log())
        self.count_to(ann, 2)
        self.assertEqual(again.stop(), 0)
        summaries = [self.lines_of("summary", file, "--json")[0] for file in sorted(Path(records).iterdir())]
        self.assertEqual({each["scene"]: each["players"] for each in summaries}, {"": [], "docks": ["ann"]})

    def test_a_room_that_the_rules_keep_open_is_resumed(self) -> None:
        self.write_rules("""
          if (!game.room) return game.send({ open_room: { room: "kept" } });
          const starts = Number(game.world.values.get("starts") ?? 0) + 1;
          game.send({ keep_open: true });
          share("starts", starts).then(() => console.log(`start number ${starts}`));""")
        for starts in (1, 2):
            server = self.serve_game("--record", f"{self.folder}/records/", *["--resume"] * (starts - 1))
            wait_until("the rules", lambda: "start number" in server.log())
            self.assertIn(f"start number {starts}", server.log())
            server.process.kill()
            server.wait()

    def test_a_live_match_is_a_regression_test(self) -> None:
        rules = """
          game.send({ join: { player: "bot" } });
          game.every(9, () => game.send({ input: { player: "bot", move: [game.random() - 0.5, 0, 1] } }));
          game.on("input", async ({ player, move }) => {
            if (player === "bot") return;
            const raycast = { origin: [0, 0.5, -30], direction: [0, 0, 1], as_seen_by: player };
            const hit = await game.send({ raycast });
            share("seen", hit.distance * %d);
          });"""
        slab = {"motion": "kinematic", "shape": {"type": "box", "size": [1, 1, 1]}, "position": [0, 0.5, -25],
                "velocity": [0, 0, 1]}
        self.write("scene.json", json.dumps(QUIET_SCENE | {"bodies": [FLOOR, slab]}))
        self.write_rules(rules % 1)
        match = self.folder / "match.arb"
        # No tick runs before the rules are done, however busy the machine is.
        server = self.serve_game("--record", match, "--rules-timeout", 0)
        bots = self.start("arbiter-client", "bots", server.address, "--seconds=2", "--latency=80")
        self.assertEqual((bots.wait(), server.stop()), (0, 0))

        live = self.lines_of("replay", match, "--json")
        self.assertGreater(len(of_type(live, "value")), 20)
        self.assertEqual(self.lines_of("simulate", self.game, "--inputs", match), live)
        self.assertEqual(self.departure_from(match), "")
        self.write_rules(rules % 2)
        today = self.lines_of("simulate", self.game, "--inputs", match)
        self.assertNotEqual(of_type(today, "value"), of_type(live, "value"))
        self.assertEqual(today[-1]["bodies"], live[-1]["bodies"])

    def test_rules_that_were_late_are_named_as_the_cause_of_a_departure(self) -> None:
        gate = self.folder / "gate"
        self.write("rules.js", f"""import {{ existsSync }} from "node:fs";
          export default (game) => game.on("player_message", () => {{
            while (!existsSync({json.dumps(str(gate))}));
            game.send({{ set_value: {{ key: "count", value: "1" }} }});
          }});""")
        match = self.folder / "match.arb"
        server = self.serve_game("--record", match)
        ann = self.enter(server, "ann")
        self.type(ann, tell=None)
        wait_until("late rules", lambda: server.metrics()["late_rules_total"] > 30)
        gate.touch()
        wait_until("the count", lambda: '"key":"count"' in ann.output())
        self.assertEqual(server.stop(), 0)

        live = self.lines_of("replay", match, "--json")
        told, applied = (of_type(live, kind)[0]["tick"] for kind in ("tell", "value"))
        self.assertRegex(self.departure_from(match), f"^{told + 1}: .* late,.*`set_value` at tick {applied}$")

    def test_pages_come_from_the_public_folder_alone(self) -> None:
        for name in ("public/index.html", "public/a b/é.js", "public/.env", "secret.txt"):
            self.write(name, name)
        server = self.serve_game()
        self.assertEqual(server.get("/?room=a"), (200, "public/index.html"))
        self.assertEqual(server.get("/a%20b/%C3%A9.js"), (200, "public/a b/é.js"))
        self.assertIn("<title>Arbiter", server.get("/viewer")[1])
        self.assertIn("export", server.get("/arbiter-client.js")[1])
        for path in ("/.env", "/../secret.txt", "/%2e%2e/secret.txt", "/scene.json", "/a%20b/", "/%"):
            self.assertEqual(server.get(path)[0], 404, path)


if __name__ == "__main__":
    unittest.main()
