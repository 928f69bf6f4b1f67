#!/usr/bin/env bash
# check-image.sh docker|buildah: builds both images, and has the one's client join the other's server.
# Each tool has the same steps: TOOL_build, TOOL_setting, TOOL_serve, TOOL_address, TOOL_client and TOOL_clean.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

tool=$1
container=arbiter-check-$$
log=$(mktemp)
server_pid=
build_options=(--file docker/Dockerfile)
if [[ ${NODE_EXTRA_CA_CERTS:-} ]]; then build_options+=(--secret "id=ca,src=$NODE_EXTRA_CA_CERTS"); fi

docker_build() { docker build "${build_options[@]}" "$@" .; }
docker_setting() { docker image inspect --format "{{.Config.$1}}" arbiter; }
docker_serve() { exec docker run --rm --name "$container" --publish 127.0.0.1::7777 arbiter "$@"; }
docker_address() { docker port "$container" 7777/tcp; }
docker_client() { docker run --rm --network host arbiter-client "$@"; }
docker_clean() { docker rm --force "$container"; }

# These settings need neither a daemon nor a mount of an overlay.
export BUILDAH_ISOLATION=chroot BUILDAH_FORMAT=docker STORAGE_DRIVER=vfs
base=localhost/arbiter-base

# Debian's packages make the base, so no image registry is needed.
make_base() {
  local archive scratch
  archive=$(mktemp --suffix=.tar)
  mmdebstrap --quiet --variant=minbase --dpkgopt=force-unsafe-io \
    --dpkgopt='path-exclude=/usr/share/'{doc,info,locale,man}'/*' \
    --dpkgopt='path-include=/usr/share/doc/*/copyright' bookworm "$archive"
  scratch=$(buildah from scratch)
  buildah add --quiet "$scratch" "$archive" /
  buildah config --env PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$scratch"
  buildah commit --quiet --rm "$scratch" "$base"
  rm "$archive"
}

buildah_build() {
  buildah inspect --type image "$base" >/dev/null 2>&1 || make_base
  buildah bud --layers --pull-never --build-arg "BASE=$base" "${build_options[@]}" "$@" .
}
buildah_setting() { buildah inspect --type image --format "{{.Docker.Config.$1}}" arbiter; }
# The container shares the host's network, so it gets a free port on loopback in place of its own setting.
buildah_serve() {
  buildah from --pull-never --name "$container" arbiter >/dev/null
  exec buildah run --env ARBITER_LISTEN=127.0.0.1:0 "$container" arbiter "$@"
}
buildah_address() { sed -n 's/^listening on //p' "$log"; }
buildah_client() {
  buildah from --pull-never --name "$container-client" arbiter-client >/dev/null
  buildah run "$container-client" arbiter-client "$@"
}
buildah_clean() { buildah rm "$container" "$container-client"; }

clean() {
  if [[ $server_pid ]]; then kill "$server_pid" && wait "$server_pid"; fi
  "${tool}_clean"
  rm "$log"
}
trap 'clean >/dev/null 2>&1 || true' EXIT

fail() {
  cat "$log" >&2
  echo "image: $*" >&2
  exit 1
}

compose=(docker compose)
"${compose[@]}" version >/dev/null 2>&1 || compose=(docker-compose)
"${compose[@]}" --file docker/compose.yaml config --quiet || fail "docker/compose.yaml is not valid"

"${tool}_build" --target server --tag arbiter
"${tool}_build" --target client --tag arbiter-client

[[ $("${tool}_setting" Env) =~ [[\ ]ARBITER_LISTEN=0\.0\.0\.0:7777[]\ ] ]] ||
  fail "ARBITER_LISTEN is not 0.0.0.0:7777, so nothing outside the container could connect"
[[ $("${tool}_setting" User) =~ ^[1-9] ]] || fail "the server would run as root"

# The tick limit ends the server even if this script is killed.
"${tool}_serve" serve --record /recordings --ticks 3600 >"$log" 2>&1 &
server_pid=$!
deadline=$((SECONDS + 60))
until grep -q '^listening on ' "$log"; do
  if ! kill -0 "$server_pid" 2>/dev/null || ((SECONDS > deadline)); then fail "the server did not start"; fi
  sleep 0.1
done

answer=$("${tool}_client" watch "$("${tool}_address")" --json --ticks 30) || fail "the client failed"
[[ $answer =~ \"type\":\ ?\"state\" ]] || fail "the client got no state"
echo "image: arbiter and arbiter-client are built, the server answered the client, and the compose file is valid"
