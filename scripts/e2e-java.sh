#!/usr/bin/env bash
# e2e-java.sh CLASS [ARGUMENT...]: runs a main class of the built e2e module.
set -euo pipefail
ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
source "$ROOT/.local/tools.env"
exec java -XX:+UseSerialGC -XX:TieredStopAtLevel=1 --enable-native-access=ALL-UNNAMED -Dkernelfit.root="$ROOT" \
  -cp "$ROOT/e2e/target/classes:$(<"$ROOT/e2e/target/classpath.txt")" "$@"
