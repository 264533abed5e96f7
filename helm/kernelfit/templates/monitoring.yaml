{{- $name := include "kernelfit.fullname" . }}
{{- $labels := merge (deepCopy .Values.monitoring.labels) (include "kernelfit.labels" (list . "monitoring") | fromYaml) | toYaml }}
{{- if .Values.monitoring.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ $name }}-operator
  namespace: {{ .Release.Namespace }}
  labels: {{- $labels | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "kernelfit.selector" (list . "operator") | nindent 6 }}
  # The audit's namespace label is the audited pod's, not the operator's.
  endpoints: [{port: http, path: /metrics, honorLabels: true}]
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ $name }}-agent
  namespace: {{ .Release.Namespace }}
  labels: {{- $labels | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "kernelfit.selector" (list . "agent") | nindent 6 }}
  podMetricsEndpoints:
    - port: http
      path: /metrics
      relabelings: [{action: replace, sourceLabels: [__meta_kubernetes_pod_node_name], targetLabel: node}]
{{- end }}
{{- if .Values.monitoring.rules }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- $labels | nindent 4 }}
spec: {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-dashboard
  namespace: {{ .Release.Namespace }}
  labels:
    {{- $labels | nindent 4 }}
    grafana_dashboard: "1"
data:
  kernelfit.json: {{ .Files.Get "files/dashboard.json" | quote }}
{{- end }}
