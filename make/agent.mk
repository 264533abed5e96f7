.PHONY: gpu-check bench-agent

gpu-check: setup-cluster build ## Repeats the checks that need a real GPU, on this machine's
	scripts/gpu-check.sh

bench-agent: setup-cluster build ## Measures the idle agent's memory and writes, on simulated GPUs
	$(MVN) --quiet -Dquick -pl e2e -am -Dtest=IdleAgentBenchmark package
