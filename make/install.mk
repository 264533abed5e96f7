HELMS ?= helm $$KERNELFIT_TOOLS/helm4/bin/helm

.PHONY: dist test-install test-faults bench-scale bench-pods

dist: setup-cluster build ## Packs the CLI with its own runtime, the chart and the API jar into dist/
	@scripts/dist.sh $(VERSION)

test-install: ## Installs the chart on real kubelets, with Helm 3 and 4. Needs root and Debian; part of make test
	@if [[ $$EUID == 0 ]] && command -v apt-get >/dev/null; then \
	  scripts/setup.sh kubelets && CLUSTER_DIR=/nonexistent e2e/install/cluster.sh install && \
	  $(TOOLS) e2e/install/run.sh $(HELMS); \
	else \
	  echo "Skipped the install on real kubelets: it needs root on a Debian or Ubuntu machine."; \
	fi

test-faults: setup-cluster ## The fault suite at full size, 1,000 jobs; make test runs a short form
	$(MVN) -Dquick -Dtest=FaultTest -Dkernelfit.jobs=1000 -Dkernelfit.patience=900 -pl e2e -am verify

NODES ?= 500
JOBS ?= 1000
# 0 is the control plane's default.
QPS ?= 0

bench-scale: setup-cluster build ## GpuJobs against plain Jobs. At ten times the size: NODES=5000 JOBS=10000 QPS=1000
	@scripts/e2e-java.sh io.kernelfit.e2e.bench.ScaleBenchmark $(NODES) $(JOBS) $(QPS)

bench-pods: setup-cluster build ## A burst of gated pods against the same pods with a hand-written affinity
	@scripts/e2e-java.sh io.kernelfit.e2e.bench.PodBenchmark
