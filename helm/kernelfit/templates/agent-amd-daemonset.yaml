{{- if and .Values.agent.enabled .Values.agent.amd.enabled }}
{{- include "kernelfit.agentDaemonSet" (list . "amd") }}
{{- end }}
