# Two builds of one job. The operator runs the one that suits the cluster best.
apiVersion: kernelfit.io/v1alpha1
kind: GpuJob
metadata: {name: tune}
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 2
  variants:
    - {name: hopper, images: {main: "registry.example/train:sm_90a"}}
    - {name: portable, images: {main: "registry.example/train:sm_80_ptx"}}
  gpu:
    minMemory: 20Gi
    sameArchitecture: true
  debug:
    launchBlocking: OnRetry
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: registry.example/train:sm_80_ptx
          resources: {limits: {nvidia.com/gpu: 1, cpu: 0.5}}
