# An ordinary Deployment. It is placed once its namespace has the label:
#   kubectl label namespace NAME kernelfit.io/placement=enabled
apiVersion: apps/v1
kind: Deployment
metadata: {name: serve}
spec:
  replicas: 2
  selector: {matchLabels: {app: serve}}
  template:
    metadata:
      labels: {app: serve}
      annotations: {kernelfit.io/jit: Deny}
    spec:
      containers:
        - name: main
          image: registry.example/train:sm_80_ptx
          resources: {limits: {nvidia.com/gpu: 1}}
