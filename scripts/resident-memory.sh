#!/usr/bin/env bash
# resident-memory.sh PID: the resident memory of a process and its long-lived children.
#
# A mapped file that several of them share, such as the JVM, is counted once, at its largest.
# The least of a few samples leaves out a child that only lives for a moment.
set -euo pipefail

sample() {
  local pid files=()
  for pid in "$1" $(cat /proc/"$1"/task/*/children); do files+=("/proc/$pid/smaps"); done
  awk -v first="${files[0]}" '
    /^[0-9a-f]+-[0-9a-f]+ / { mapping = $6 " " $3 " " $2 }
    $1 == "Rss:" { rss = $2; if (FILENAME == first) own += rss }
    $1 == "Anonymous:" { private += $2; if (rss - $2 > shared[mapping]) shared[mapping] = rss - $2 }
    END {
      for (mapping in shared) files += shared[mapping]
      printf "%.0f MiB resident with its children (%.0f MiB of it anonymous); %.0f MiB alone\n",
        (private + files) / 1024, private / 1024, own / 1024
    }' "${files[@]}"
}

for _ in 1 2 3 4; do
  sample "${1:?usage: resident-memory.sh PID}" 2>/dev/null || true
  sleep 0.7
done | sort -n | sed -n 1p | grep .
