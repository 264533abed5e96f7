{{/* The prefix of every object's name. */}}
{{- define "kernelfit.fullname" -}}
{{- if contains "kernelfit" .Release.Name }}{{ .Release.Name | trunc 40 | trimSuffix "-" }}
{{- else }}{{ printf "%s-kernelfit" .Release.Name | trunc 40 | trimSuffix "-" }}{{ end }}
{{- end }}

{{/* Takes (list $ "operator") or (list $ "agent"), as do the two below. */}}
{{- define "kernelfit.selector" -}}
app.kubernetes.io/name: kernelfit
app.kubernetes.io/instance: {{ (index . 0).Release.Name }}
app.kubernetes.io/component: {{ index . 1 }}
{{- end }}

{{- define "kernelfit.labels" -}}
{{- $root := index . 0 -}}
{{ include "kernelfit.selector" . }}
app.kubernetes.io/version: {{ $root.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ $root.Release.Service }}
{{- end }}

{{- define "kernelfit.image" -}}
{{- $root := index . 0 -}}
{{ printf "%s/%s:%s" $root.Values.image.repository (index . 1) (toString (default $root.Chart.AppVersion $root.Values.image.tag)) | quote }}
{{- end }}
