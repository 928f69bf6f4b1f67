#!/usr/bin/env bash
# The short ThreadSanitizer run, from the project's root. Only the server is instrumented, which is what keeps the
# build short: its clients are the release build's. A race makes the server exit with status 66.
set -euo pipefail
# shellcheck source=tests/packaging/common.sh
source tests/packaging/common.sh

arbiter=$PWD/build/races/bin/arbiter
[[ $(TSAN_OPTIONS=help=1 "$arbiter" --version 2>&1) == *ThreadSanitizer* ]] || fail "$arbiter is not instrumented"
export TSAN_OPTIONS="halt_on_error=1 second_deadlock_stack=1"

bots() { build/release/bin/arbiter-client bots "$address" --seconds 5 "$@" >/dev/null 2>&1 || fail "the bots failed"; }

get_metrics() {
  exec 3<>"/dev/tcp/${address%:*}/${address##*:}"
  printf 'GET /metrics HTTP/1.0\r\n\r\n' >&3
  [[ $(cat <&3) == HTTP/1.?\ 200* ]] || fail "the server gave no metrics"
}

echo "races: the room scheduler, the network, the rules and the recorder"
start_server "$arbiter" serve examples/football --listen 127.0.0.1:0 --threads 3 --record "$work/" \
  --log-level warning
bots --count 4 &
main_room=$!
bots --count 24 --rooms 8 --stall 200 --stall-every 1 &
while kill -0 $! 2>/dev/null; do get_metrics && sleep 0.2; done
wait $!
wait $main_room
stop_server
build/release/bin/arbiter replay --strict "$work" >/dev/null

echo "races: the threads that share a crowd's snapshots"
start_server "$arbiter" serve --listen 127.0.0.1:0 --threads 3 --record "$work/arena.arb" --log-level warning
bots --count 2 --snapshot-rate 60 --predict &
bots --count 56 --snapshot-rate 60
wait $!
stop_server

echo "races: controllers, lockstep, resuming and TLS"
ARBITER_PROGRAM=$arbiter node client/web/build/client.test.js >"$work/log" || fail "$(<"$work/log")"

echo "races: the physics pool"
"$arbiter" simulate tests/determinism/crowd.json --ticks 36 --threads 3 --record "$work/crowd.arb" >/dev/null
