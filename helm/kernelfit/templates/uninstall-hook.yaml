{{- /* Runs after the webhook is gone, so that no pod is gated behind its back. */}}
{{- $name := printf "%s-uninstall" (include "kernelfit.fullname" .) }}
{{- define "kernelfit.uninstallMetadata" }}
labels: {{- include "kernelfit.labels" (list (index . 0) "uninstall") | nindent 2 }}
annotations:
  helm.sh/hook: post-delete
  helm.sh/hook-weight: {{ index . 1 | quote }}
  helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  {{- include "kernelfit.uninstallMetadata" (list . 0) | indent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  {{- include "kernelfit.uninstallMetadata" (list . 0) | indent 2 }}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [get, list, patch]}
  - {apiGroups: [""], resources: [nodes], verbs: [list, patch]}
  - {apiGroups: [""], resources: [nodes/status], verbs: [patch]}
  - {apiGroups: [batch], resources: [jobs], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  {{- include "kernelfit.uninstallMetadata" (list . 0) | indent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace }}}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  {{- include "kernelfit.uninstallMetadata" (list . 1) | indent 2 }}
spec:
  backoffLimit: 3
  template:
    spec:
      restartPolicy: Never
      serviceAccountName: {{ $name }}
      {{- include "kernelfit.operatorPod" . | nindent 6 }}
      containers:
        - name: uninstall
          args: [uninstall]
          {{- include "kernelfit.operatorContainer" . | nindent 10 }}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
