.PHONY: demo demo-up demo-down test-k3s

demo: setup-cluster build ## Starts a local cluster, places real images, shows the result and cleans up
	@scripts/demo.sh tour

demo-up: setup-cluster build ## Keeps the demo cluster and the operator running; then source .local/env
	@scripts/demo.sh up

demo-down: ## Stops the demo cluster
	@scripts/demo.sh down

test-k3s: setup-cluster ## Runs the cluster tests on Testcontainers K3s; skips them where there is no Docker
	@if docker info &>/dev/null; then \
	  $(MVN) -Dquick -Dkernelfit.cluster=k3s -Dtest='io/kernelfit/e2e/**/*Test' -pl e2e -am verify; \
	else \
	  $(MVN) --quiet -Dquick -DskipTests -pl e2e -am package; \
	  echo "Skipped the K3s tests: they compiled, but no Docker daemon answers here."; \
	fi
