#!/usr/bin/env bash
# export-program.sh PROGRAM FOLDER: a stripped copy, and the list of Debian packages whose libraries it loads.
set -euo pipefail

install -D --strip --target-directory "$2" "$1"
objdump -p "$1" | awk '$1 == "NEEDED" { print "*-linux-gnu/" $2 }' | xargs dpkg-query --search |
  cut -d: -f1 | sort -u >"$2/packages"
