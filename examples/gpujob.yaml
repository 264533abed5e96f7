# A Job with apiVersion and kind changed. It goes only to nodes whose GPUs can run the image.
apiVersion: kernelfit.io/v1alpha1
kind: GpuJob
metadata: {name: train}
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: registry.example/train:sm_89
          resources: {limits: {nvidia.com/gpu: 1}}
