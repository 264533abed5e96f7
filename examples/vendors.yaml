# One job with a CUDA and a HIP build. Each variant asks for its own vendor's GPU.
apiVersion: kernelfit.io/v1alpha1
kind: GpuJob
metadata: {name: either}
spec:
  variants:
    - {name: cuda, images: {main: "registry.example/train:sm_89"}}
    - name: hip
      images: {main: "registry.example/train:gfx942"}
      resources: {main: {amd.com/gpu: 1}}
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: registry.example/train:sm_89
          resources: {limits: {nvidia.com/gpu: 1}}
