# shellcheck shell=bash disable=SC2034
# The Debian 12 packages that build the server and the client. ./dev and the Dockerfile both read this list.
build_packages=(
  g++
  cmake
  ninja-build
  flatbuffers-compiler
  flatbuffers-compiler-dev
  libboost1.81-dev
  libcli11-dev
  libcpp-httplib-dev
  libdraco-dev
  libflatbuffers-dev
  libfmt-dev
  libhwy-dev
  libicu-dev
  libmeshoptimizer-dev
  libpng-dev
  libqhull-dev
  libspdlog-dev
  libssl-dev
  libtinyobjloader-dev
  libxxhash-dev
  libzstd-dev
  pkgconf
  prometheus-cpp-dev
  python3
  rapidjson-dev
  zlib1g-dev
)

# These build the web client's predictor, as WebAssembly.
wasm_packages=(
  binaryen
  clang-19
  libc++-19-dev-wasm32
  libc++abi-19-dev-wasm32
  libclang-rt-19-dev-wasm32
  lld-19
  wasi-libc
)
