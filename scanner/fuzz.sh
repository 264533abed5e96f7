#!/usr/bin/env bash
# fuzz.sh [SECONDS [PARSER...]]: runs Jazzer on the parsers of Fuzz.java, one after another.
# An input that fails is saved under src/test/resources/fuzz/PARSER, where FuzzTest replays it.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
seconds=${1:-60}
shift || true
mvn --batch-mode --quiet -Dquick -f .. -pl scanner -am test-compile \
  dependency:build-classpath -Dmdep.outputFile=target/classpath
java=(java --enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow -Xmx512m
  -Dkernelfit.root=.. -Djdk.net.hosts.file=src/test/resources/hosts
  -cp "target/test-classes:target/classes:$(cat target/classpath)")
parsers=$("${java[@]}" io.kernelfit.scanner.fuzz.Fuzz target/corpus)
status=0
for parser in ${*:-$parsers}; do
  mkdir -p "src/test/resources/fuzz/$parser"
  "${java[@]}" -Dparser="$parser" com.code_intelligence.jazzer.Jazzer \
    --target_class=io.kernelfit.scanner.fuzz.Fuzz --instrumentation_includes='io.kernelfit.**' \
    --reproducer_path=target -artifact_prefix="src/test/resources/fuzz/$parser/" \
    -max_total_time="${seconds%s}" -timeout=10 -max_len=32768 \
    "target/corpus/$parser" >"target/fuzz-$parser.log" 2>&1 || status=1
  echo "$parser: $(grep -m1 -E '^(Done|== Java Exception|SUMMARY)' "target/fuzz-$parser.log" ||
    echo "see scanner/target/fuzz-$parser.log")"
done
exit $status
