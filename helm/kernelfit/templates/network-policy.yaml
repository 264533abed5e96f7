{{- if .Values.networkPolicy.enabled }}
{{- range $component, $port := dict "operator" 8080 "agent" (int .Values.agent.port) }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "kernelfit.fullname" $ }}-{{ $component }}
  namespace: {{ $.Release.Namespace }}
  labels: {{- include "kernelfit.labels" (list $ $component) | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "kernelfit.selector" (list $ $component) | nindent 6 }}
  # Egress stays open: the addresses of the API server and the registries are not known here.
  policyTypes: [Ingress]
  ingress:
    {{- if eq $component "operator" }}
    - ports: [{port: 9443}]
    {{- end }}
    - ports: [{port: {{ $port }}}]
      {{- with $.Values.networkPolicy.metricsFrom }}
      from: {{- toYaml . | nindent 8 }}
      {{- end }}
{{- end }}
{{- end }}
