#!/usr/bin/env bash
# Repeats the checks that need a real GPU. Run it with `make gpu-check`, while the GPUs are idle.
#
# It provokes faults in the agent's own kernels, and fills the first GPU's memory for a while.
# The cluster part runs etcd and kube-apiserver on loopback. The last part needs PyTorch.
#
#   PYTHON            the interpreter that has PyTorch (default python3)
#   AGENT_MANIFESTS   the chart's agent-rbac.yaml and agent-policy.yaml, rendered, where Helm is missing
set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck disable=SC1091
[[ ! -f $ROOT/.local/tools.env ]] || source "$ROOT/.local/tools.env"
AGENT=$ROOT/bin/kernelfit-agent
PYTHON=${PYTHON:-python3}
WORK=$(mktemp -d)
export KUBECONFIG=$WORK/admin.kubeconfig KUBECACHEDIR=$WORK/cache
passed=0 failed=0 skipped=0

# shellcheck disable=SC2046
trap 'kill -KILL $(jobs -p) 2>/dev/null; wait 2>/dev/null; rm -rf "$WORK"' EXIT

section() { printf '\n== %s\n' "$1"; }
skip() { echo "SKIP  $1"; skipped=$((skipped + 1)); }
check() {
  local what=$1
  shift
  if "$@"; then echo "PASS  $what"; passed=$((passed + 1)); else echo "FAIL  $what"; failed=$((failed + 1)); fi
}
eventually() {
  local deadline=$((SECONDS + 120))
  until "$@" &>/dev/null; do ((SECONDS < deadline)) || return 1; sleep 0.3; done
}
free_port() {
  local port
  while port=$((20000 + RANDOM % 12000)); (: <>"/dev/tcp/127.0.0.1/$port") 2>/dev/null; do :; done
  echo "$port"
}

# probe STATUS PATTERN ARGUMENT...: whether a probe exits so, and its last line matches.
probe() {
  local wanted=$1 pattern=$2 status=0
  shift 2
  "$AGENT" probe "$@" >"$WORK/probe" 2>&1 || status=$?
  if ((status != wanted)) || ! [[ $(tail -1 "$WORK/probe") =~ $pattern ]]; then
    cat "$WORK/probe"
    return 1
  fi
}
passes() { probe 0 '^Validated \(Passed\): [0-9]+ GPU\(s\) passed$'; }
with() { (export "${1?}" && "${@:2}"); }
show() { grep -E "$1" "$WORK/probe" | sed 's/^ */      /' || true; }

check_suite() {
  section "The suite"
  if ! passes; then echo "FAIL  the GPUs do not pass, so nothing else can be checked"; exit 1; fi
  cat "$WORK/probe"
  "$AGENT" probe --env
  local gpus start slowest=() whole=() share=()
  gpus=$(grep -c '^  all ' "$WORK/probe")
  for _ in 1 2 3 4 5; do
    start=$(date +%s%N)
    passes || failed=$((failed + 1))
    whole+=($((($(date +%s%N) - start) / 1000000 / gpus)))
    slowest+=("$(awk '$1 == "all" { print $2 }' "$WORK/probe" | sort -n | tail -1)")
    share+=("$(grep -oP '\d+(?=% of cuMemcpyDtoD)' "$WORK/probe" | sort -n | head -1)")
  done
  check "a GPU takes at most 2000 ms, process start included: ${slowest[*]}" test "$(median "${slowest[@]}")" -le 2000
  echo "      the whole command, with its own start and the listing, in ms a GPU: ${whole[*]}"
  check "the copy kernel reaches 95% of cuMemcpyDtoD: ${share[*]}" test "$(median "${share[@]}")" -ge 95

  section "The other paths"
  check "through java.lang.foreign, as on Arm" with KERNELFIT_CUDA_BINDING=foreign passes
  show '^  (context|all) '
  check "from PTX alone, as on a GPU newer than this build" with CUDA_FORCE_PTX_JIT=1 passes
  show 'compute_|^  all '
  check "with no JIT compiler, only JIT is withheld" with CUDA_DISABLE_PTX_JIT=1 probe 0 'not offered.*: jit$'
  show '^  jit '
}

median() { printf '%s\n' "$@" | sort -n | sed -n "$((($# + 1) / 2))p"; }

check_faults() {
  section "Provoked faults"
  local drill
  for drill in illegal-address:StickyFault wrong-result:WrongResult refused-launch:LaunchRefused hang:Hang; do
    check "${drill%:*} is reported as ${drill#*:}" \
      probe 1 "^Failed \(${drill#*:}\).* in kernel (mix|spin) " --provoke "${drill%:*}" --timeout 5s
    show '^  native '
    check "the next probe passes" passes
  done
}

write_kubeconfig() {
  cat >"$1" <<END
apiVersion: v1
kind: Config
clusters: [{name: local, cluster: {server: "https://127.0.0.1:$api_port", certificate-authority: "$WORK/apiserver.crt"}}]
users: [{name: local, user: {token: "$2"}}]
contexts: [{name: local, context: {cluster: local, user: local, namespace: kernelfit}}]
current-context: local
END
}

start_api_server() {
  local etcd peer token node
  api_port=$(free_port) etcd=http://127.0.0.1:$(free_port) peer=http://127.0.0.1:$(free_port)
  token=$(openssl rand -hex 16)
  echo "$token,admin,admin,system:masters" >"$WORK/tokens.csv"
  openssl genrsa -out "$WORK/accounts.key" 2048 2>/dev/null
  write_kubeconfig "$KUBECONFIG" "$token"
  etcd --data-dir="$WORK/etcd" --listen-client-urls="$etcd" --advertise-client-urls="$etcd" \
    --listen-peer-urls="$peer" --initial-advertise-peer-urls="$peer" --initial-cluster="default=$peer" &>"$WORK/etcd.log" &
  kube-apiserver --etcd-servers="$etcd" --bind-address=127.0.0.1 --advertise-address=127.0.0.1 \
    --secure-port="$api_port" --cert-dir="$WORK" --endpoint-reconciler-type=none --authorization-mode=RBAC \
    --token-auth-file="$WORK/tokens.csv" --service-cluster-ip-range=198.19.0.0/24 --service-account-issuer=local \
    --service-account-key-file="$WORK/accounts.key" --service-account-signing-key-file="$WORK/accounts.key" &>"$WORK/api.log" &
  eventually kubectl get --raw /readyz || { tail "$WORK/api.log"; exit 1; }

  kubectl create namespace kernelfit
  kubectl apply -f "$ROOT"/helm/kernelfit/crds/gpunodes*
  if [[ -n ${AGENT_MANIFESTS:-} ]]; then
    cat "$AGENT_MANIFESTS"
  else
    helm template kernelfit "$ROOT/helm/kernelfit" -n kernelfit -s templates/agent-rbac.yaml -s templates/agent-policy.yaml
  fi | kubectl apply -f -
  for node in gpu other; do kubectl create -f - <<<"{apiVersion: v1, kind: Node, metadata: {name: $node}}"; done
  write_kubeconfig "$WORK/agent.kubeconfig" \
    "$(kubectl create token kernelfit-agent --bound-object-kind Node --bound-object-name gpu)"
}

start_agent() {
  KUBECONFIG=$WORK/agent.kubeconfig "$AGENT" run --node gpu --bind 127.0.0.1 --port "$agent_port" --poll-interval 5s \
    >>"$WORK/agent.log" 2>&1 &
  agent=$!
}

labelled() { [[ $(kubectl get node gpu -o 'jsonpath={.metadata.labels.kernelfit\.io/validated}') == "$1" ]]; }
status_has() { [[ $(kubectl get gpunode gpu -o "jsonpath={.status.$1}") =~ $2 ]]; }
node_version() { kubectl get node gpu -o 'jsonpath={.metadata.resourceVersion}'; }
refused() { [[ $(KUBECONFIG=$WORK/agent.kubeconfig kubectl "$@" --dry-run=server 2>&1) == *"only about its own node"* ]]; }
metric() { (exec 3<>"/dev/tcp/127.0.0.1/$agent_port" && printf 'GET /metrics HTTP/1.0\r\n\r\n' >&3 && grep -E "^$1" <&3); }
no_context() { [[ $(nvidia-smi --query-compute-apps=pid --format=csv,noheader) == "" ]]; }

check_cluster() {
  section "The agent, under the chart's RBAC and admission policy in a real API server"
  start_api_server >/dev/null
  agent_port=$(free_port)
  start_agent
  check "it labels its Node as validated" eventually labelled true
  eventually status_has phase Validated || cat "$WORK/agent.log"
  kubectl get gpunodes
  kubectl get node gpu -o go-template='{{range $k, $v := .metadata.labels}}      {{$k}}={{$v}}{{"\n"}}{{end}}'
  check "its token cannot label another Node" refused label node other kernelfit.io/validated=true

  local version
  version=$(node_version)
  check "it watches for XIDs" eventually metric 'kernelfit_agent_xid_watch_up 1'
  "$AGENT" probe --provoke illegal-address >/dev/null || true
  sleep 15
  echo "      after another process's illegal address: $(metric kernelfit_agent_xids_total | xargs -d '\n' || true)"
  check "it does not write to the Node while nothing changes" test "$(node_version)" = "$version"
  echo "      idle: $("$ROOT/scripts/resident-memory.sh" "$agent")"
  if command -v nvidia-smi >/dev/null; then
    check "it holds no context: $(nvidia-smi --query-gpu=memory.used --format=csv,noheader | xargs) in use" no_context
  fi
}

check_neighbour() {
  section "Beside a PyTorch job that holds nearly all the memory"
  if ! "$PYTHON" -c 'import torch, sys; sys.exit(not torch.cuda.is_available())' 2>/dev/null; then
    skip "$PYTHON has no PyTorch that sees a GPU"
    return
  fi
  "$PYTHON" -u "$ROOT/scripts/gpu-neighbour.py" "$WORK/stop" >"$WORK/job.log" 2>&1 &
  local job=$!
  eventually grep -q '^running' "$WORK/job.log" || { cat "$WORK/job.log"; exit 1; }
  check "a probe skips the GPU" probe 3 '^Pending \(Busy\)'
  kubectl annotate node gpu kernelfit.io/revalidate=1 >/dev/null
  check "a request waits for it" eventually status_has 'gpus[*].waiting.reason' Busy
  check "the Node stays validated" labelled true
  kill "$agent" && wait "$agent" || true
  kubectl delete gpunode gpu >/dev/null
  start_agent
  check "an agent that has never seen it idle says pending" eventually labelled pending
  sleep 10
  touch "$WORK/stop"
  check "the job ends well" wait "$job"
  sed 's/^/      /' "$WORK/job.log"
  check "the Node is then validated" eventually labelled true
}

check_suite
check_faults
check_cluster
check_neighbour
printf '\n%d passed, %d failed, %d skipped\n' "$passed" "$failed" "$skipped"
((failed == 0))
