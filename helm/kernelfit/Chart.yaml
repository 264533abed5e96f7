apiVersion: v2
name: kernelfit
description: Puts GPU workloads only on nodes that can run them
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
keywords: [gpu, cuda, scheduling]
