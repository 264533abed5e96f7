{{- $name := printf "%s-gpujobs" (include "kernelfit.fullname" .) }}
# The operator creates the Job, so without this a GpuJob would be a way around RBAC on Jobs.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
  labels: {{- include "kernelfit.labels" (list . "operator") | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [kernelfit.io], apiVersions: ["*"], operations: [CREATE], resources: [gpujobs]}
  validations:
    - expression: authorizer.group('batch').resource('jobs').namespace(request.namespace).check('create').allowed()
      message: creating a GpuJob also takes the right to create Jobs in its namespace
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}
  labels: {{- include "kernelfit.labels" (list . "operator") | nindent 4 }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
