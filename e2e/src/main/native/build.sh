#!/usr/bin/env bash
# Builds stand-ins for the GPU vendors' libraries, which simulate the GPUs that a file describes.
#
#   build.sh DIR    writes DIR/libcuda.so.1, DIR/libnvidia-ml.so.1 and DIR/hip/libamdhip64.so.6
#
# Put DIR on the agent's library path, with a gpus.conf in it; machine.h gives its format.
set -euo pipefail

out=${1:?usage: build.sh DIR}
here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
toolkit=$(dirname "$(dirname "$(realpath "$(command -v "${NVCC:-nvcc}")")")")
mkdir -p "$out/hip"

# The real cuda.h checks each signature. libstdc++ is linked in, for base images that lack it.
build() {
  local name=$1 source
  shift
  for source in "$here"/*; do
    [[ $out/$name -nt $source ]] && continue
    g++ -std=c++17 -O1 -Wall -Werror -shared -fPIC -static-libstdc++ -static-libgcc \
      -Wl,--exclude-libs,ALL -Wl,-Bsymbolic -Wl,-soname,"${name##*/}" \
      -isystem "$toolkit/include" -isystem "$toolkit/targets/$(uname -m | sed s/aarch64/sbsa/)-linux/include" \
      -o "$out/$name" "${@/#/$here/}" -ldl
    return
  done
}

build libnvidia-ml.so.1 nvml.cc machine.cc &
build libcuda.so.1 cuda.cc kernels.cc machine.cc
build hip/libamdhip64.so.6 hip.cc
wait $!
