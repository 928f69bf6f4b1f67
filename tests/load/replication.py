"""Loads a real server over loopback, and prints one JSON line. `./dev load` runs it.

The world is balls that bounce for ever in a walled field, with sleep off. The exit status is 1 if a target is
missed.
"""

import argparse
import json
import math
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "build/release/bin"
TICK_RATE = 60
THOUSAND = {"players": 1000, "balls": 5000, "interest": 30, "record": True}


def field(balls: int, half_width: float, interest_radius: float | None) -> Json:
    rng = random.Random(1)

    def static(half_size: list[float], position: list[float]) -> Json:
        return {"motion": "static", "shape": {"type": "box", "half_size": half_size}, "position": position}

    def grid(count: int, height: float) -> list[list[float]]:
        side = math.ceil(math.sqrt(count))
        step = 2 * half_width / (side + 1)
        return [[(i % side + 1) * step - half_width, height, (i // side + 1) * step - half_width]
                for i in range(count)]

    bodies = [static([half_width + 2, 1, half_width + 2], [0, -1, 0])]
    for edge in (-half_width - 1, half_width + 1):
        bodies += [static([1, 50, half_width + 2], [edge, 50, 0]),
                   static([half_width + 2, 50, 1], [0, 50, edge])]
    bodies += [{"shape": {"type": "sphere", "radius": 0.3}, "restitution": 1, "position": position,
                "velocity": [rng.uniform(-4, 4) for _ in range(3)]} for position in grid(balls, 4)]
    spawn_points = grid(1024, 0.5)
    rng.shuffle(spawn_points)
    scene = {"world": {"sleep": False}, "bodies": bodies, "player": {"spawn_points": spawn_points}}
    return scene | ({"interest": {"radius": interest_radius}} if interest_radius else {})


@dataclass
class Server:
    process: subprocess.Popen[str]
    address: str

    def client(self, command: str, *options: object) -> Json:
        """The last line that it prints."""
        line = [str(PROGRAMS / "arbiter-client"), command, self.address, "--json", *map(str, options)]
        done = subprocess.run(line, capture_output=True, text=True)
        if not done.stdout:
            raise RuntimeError(done.stderr)
        return json.loads(done.stdout.splitlines()[-1])

    def cpu_s(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rsplit(")", 1)[1].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def memory_mb(self) -> float:
        pages = int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1])
        return round(pages * os.sysconf("SC_PAGESIZE") / 2**20, 1)


@contextmanager
def serving(scene: Json, folder: Path, *options: str) -> Iterator[Server]:
    (folder / "field.json").write_text(json.dumps(scene))
    line = [str(PROGRAMS / "arbiter"), "serve", str(folder / "field.json"), "--listen", "127.0.0.1:0",
            "--allow-spectators", "--max-room-clients", "4096", "--max-backlog-bytes", str(2 << 20),
            *options]
    with (folder / "log").open("w") as log:
        with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=log, text=True) as process:
            try:
                assert process.stdout
                yield Server(process, process.stdout.readline().split()[-1])
            finally:
                process.terminate()


def players(options: argparse.Namespace, folder: Path) -> Json:
    recording = ["--record", str(folder / "field.arb")] if options.record else []
    with serving(field(options.balls, options.half_width, options.interest), folder, *recording) as server:
        before, bots_before = server.cpu_s(), sum(os.times()[2:4])
        bots = server.client("bots", "--count", options.players, "--seconds", options.seconds,
                             *(["--predict"] if options.predict else []),
                             *(["--events", options.events] if options.events else []))
        server_s, bots_s = server.cpu_s() - before, sum(os.times()[2:4]) - bots_before
        bodies = server.client("watch", "--ticks", 1)["bodies"]
    late_percent = 100 * bots["late_ticks"] / bots["ticks"]
    snapshot_rate = bots["snapshots"] / options.players / bots["seconds"]
    return bots | {
        "late_percent": round(late_percent, 2),
        "snapshot_rate": round(snapshot_rate, 1),
        "player_kb_per_s": round(bots["bytes"] / options.players / bots["seconds"] / 1000, 1),
        "server_cores": round(server_s / bots["seconds"], 3),
        "bots_cores": round(bots_s / bots["seconds"], 2),
        "moving_at_the_end": sum(math.hypot(*body["velocity"]) > 0.1 for body in bodies),
        "passed": bots["failed"] == 0 and late_percent < 1 and snapshot_rate > 19,
    }


class Reader(threading.Thread):
    """A packed spectator at 20 snapshots a second, which notes when each tick reached it."""

    def __init__(self, address: str, pause_s: float = 0) -> None:
        import flatbuffers
        from arbiter.wire import ClientMessage, Encoding, Hello
        from player import Connection

        super().__init__(daemon=True)
        self.pause_s = pause_s  # After each snapshot.
        self.bytes_a_second = math.inf
        self.bytes = 0
        self.arrivals: list[tuple[float, int]] = []
        self.server = Connection(address)
        self.read_at_once, self.server.read = self.server.read, self.read
        builder = flatbuffers.Builder(64)
        Hello.Start(builder)
        Hello.AddVersion(builder, 1)
        Hello.AddEncoding(builder, Encoding.Encoding.packed)
        self.server.send(builder, ClientMessage.ClientMessage.Hello, Hello.End(builder))

    def read(self, size: int) -> bytes:
        data = self.read_at_once(size)
        self.bytes += size
        time.sleep(size / self.bytes_a_second)
        return data

    def run(self) -> None:
        with suppress(OSError):  # The server stops.
            while True:
                tick = self.server.next_snapshot().Tick()
                self.arrivals.append((time.monotonic(), tick))
                time.sleep(self.pause_s)

    def last_words(self) -> str:
        """Reads what is waiting, up to the server's goodbye."""
        self.server.socket.settimeout(0.5)
        try:
            return self.server.receive(-1, "")
        except OSError as error:
            return str(error)


def slow(options: argparse.Namespace, folder: Path) -> Json:
    schemas = [ROOT / f"schema/{name}.fbs" for name in ("world", "control", "protocol")]
    subprocess.run(["flatc", "--python", "-o", folder, *schemas], check=True)
    sys.path += [str(folder), str(ROOT / "examples/python")]
    with serving(field(options.balls, options.half_width, None), folder) as server:
        healthy, half, narrow, deaf = (Reader(server.address, pause_s) for pause_s in (0, 0.1, 0, 0))
        for reader in (healthy, half, narrow):
            reader.start()
        time.sleep(3)  # The first bounces are over.
        start, bytes_at_start, memory_mb = time.monotonic(), healthy.bytes, []
        for second in range(1, options.seconds + 1):
            time.sleep(1)
            narrow.bytes_a_second = (healthy.bytes - bytes_at_start) / second / 2
            memory_mb.append(server.memory_mb())
        told = deaf.last_words()

    tick_zero = min(at - tick / TICK_RATE for at, tick in healthy.arrivals)

    def staleness(reader: Reader) -> Json:
        ages = sorted(at - tick_zero - tick / TICK_RATE for at, tick in reader.arrivals if at > start + 2)
        return {"snapshot_rate": round(len(ages) / (options.seconds - 2), 1),
                "stale_p50_ms": round(1000 * ages[len(ages) // 2]), "stale_max_ms": round(1000 * ages[-1])}

    ticks = [tick for at, tick in healthy.arrivals if at > start]
    missed = sum(max((b - a) // 3 - 1, 0) for a, b in zip(ticks, ticks[1:]))
    late = len(memory_mb) * 3 // 4
    flat = max(memory_mb[late:]) < max(memory_mb[:late]) + 1
    return {
        "healthy": staleness(healthy) | {"snapshots_missed": missed},
        "half_the_snapshots": staleness(half),
        "half_the_bytes": staleness(narrow),
        "not_reading_was_told": told,
        "server_mb": memory_mb[::max(1, len(memory_mb) // 10)],
        "passed": staleness(half)["stale_max_ms"] < 250 and missed == 0 and flat,
    }


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev load", description=__doc__)
    parser.add_argument("run", choices=["players", "thousand", "slow"], nargs="?", default="players",
                        help="many bots; the same with --players 1000 --balls 5000 --interest 30 --record; "
                             "or clients that read at half speed, and one that does not read")
    parser.add_argument("--players", type=int, default=256)
    parser.add_argument("--balls", type=int, default=2000)
    parser.add_argument("--record", action="store_true", help="the server records")
    parser.add_argument("--events", metavar="JSON", help="the bots' event filters, as for arbiter-client")
    parser.add_argument("--predict", action="store_true", help="the bots predict and draw")
    parser.add_argument("--interest", type=float, metavar="RADIUS")
    parser.add_argument("--half-width", type=float, default=100, metavar="METRES")
    parser.add_argument("--seconds", type=int, default=60)
    if parser.parse_args().run == "thousand":
        parser.set_defaults(**THOUSAND)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        result = (slow if options.run == "slow" else players)(options, Path(folder))
    print(json.dumps(result))
    return 0 if result["passed"] else 1


if __name__ == "__main__":
    sys.exit(main())
