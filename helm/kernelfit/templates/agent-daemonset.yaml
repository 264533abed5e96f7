{{- if .Values.agent.enabled }}
{{- $agent := .Values.agent }}
{{- $access := $agent.gpuAccess }}
{{- if not (has $access (list "runtimeClass" "cdi" "nri" "hostPath")) }}
{{- fail (printf "agent.gpuAccess is %q; it must be runtimeClass, cdi, nri or hostPath" $access) }}
{{- end }}
{{- $runtime := has $access (list "runtimeClass" "cdi") }}
{{- $annotations := deepCopy $agent.podAnnotations }}
{{- if eq $access "nri" }}
{{- $_ := set $annotations "nvidia.cdi.k8s.io/container.agent" $agent.cdiDevice }}
{{- end }}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: {{ include "kernelfit.fullname" . }}-agent
  namespace: {{ .Release.Namespace }}
  labels: {{- include "kernelfit.labels" (list . "agent") | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "kernelfit.selector" (list . "agent") | nindent 6 }}
  updateStrategy:
    # Labels outlast an agent, so several may be away at once. Two must never share a node.
    rollingUpdate: {maxUnavailable: 10%, maxSurge: 0}
  template:
    metadata:
      labels:
        {{- include "kernelfit.labels" (list . "agent") | nindent 8 }}
        {{- with $agent.podLabels }}{{ toYaml . | nindent 8 }}{{ end }}
      {{- with $annotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "kernelfit.fullname" . }}-agent
      {{- if and $runtime $agent.runtimeClassName }}
      runtimeClassName: {{ $agent.runtimeClassName | quote }}
      {{- end }}
      {{- with $agent.priorityClassName }}
      priorityClassName: {{ . | quote }}
      {{- end }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets: {{- toYaml . | nindent 8 }}
      {{- end }}
      enableServiceLinks: false
      tolerations: {{- toYaml $agent.tolerations | nindent 8 }}
      nodeSelector: {{- toYaml (merge (deepCopy $agent.nodeSelector) (dict "kubernetes.io/os" "linux")) | nindent 8 }}
      {{- if $agent.affinity }}
      affinity: {{- toYaml $agent.affinity | nindent 8 }}
      {{- else if not $agent.nodeSelector }}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: nvidia.com/gpu.present, operator: In, values: ["true"]}]
              - matchExpressions: [{key: feature.node.kubernetes.io/pci-10de.present, operator: Exists}]
              - matchExpressions: [{key: feature.node.kubernetes.io/pci-0300_10de.present, operator: Exists}]
              - matchExpressions: [{key: feature.node.kubernetes.io/pci-0302_10de.present, operator: Exists}]
              - matchExpressions: [{key: cloud.google.com/gke-accelerator, operator: Exists}]
              - matchExpressions: [{key: k8s.amazonaws.com/accelerator, operator: Exists}]
              - matchExpressions: [{key: karpenter.k8s.aws/instance-gpu-manufacturer, operator: In, values: [nvidia]}]
              - matchExpressions: [{key: kubernetes.azure.com/accelerator, operator: In, values: [nvidia]}]
      {{- end }}
      securityContext:
        seccompProfile: {type: RuntimeDefault}
        {{- if or $agent.kubeletDir $agent.privileged }}
        # Only root may open the kubelet's socket. It needs no capability for that.
        runAsUser: 0
        {{- else }}
        runAsUser: 65532
        runAsNonRoot: true
        {{- end }}
      containers:
        - name: agent
          image: {{ include "kernelfit.image" (list . "agent") }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - run
            - --node=$(NODE_NAME)
            - --port={{ $agent.port }}
            - --poll-interval={{ $agent.pollInterval }}
            - --revalidate-after={{ $agent.revalidateAfter }}
            - --timeout={{ $agent.probeTimeout }}
            - --maintenance-grace={{ $agent.maintenanceGrace }}
            - --startup-taint-deadline={{ $agent.startupTaintDeadline }}
            {{- if $agent.taintOnFailure }}
            - --taint-on-failure
            {{- end }}
            {{- if $agent.kubeletDir }}
            - --pod-resources-socket=/pod-resources/kubelet.sock
            {{- end }}
          env:
            - name: NODE_NAME
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
            {{- if $runtime }}
            - name: NVIDIA_VISIBLE_DEVICES
              value: {{ ternary $agent.cdiDevice "all" (eq $access "cdi") | quote }}
            {{- if and $agent.privileged (eq $access "runtimeClass") }}
            - {name: NVIDIA_MIG_MONITOR_DEVICES, value: all}
            {{- end }}
            {{- end }}
            {{- with $agent.env }}{{ toYaml . | nindent 12 }}{{ end }}
          ports:
            - {name: http, containerPort: {{ $agent.port }}}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 30
            timeoutSeconds: 10
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          resources: {{- toYaml $agent.resources | nindent 12 }}
          securityContext:
            readOnlyRootFilesystem: true
            {{- if $agent.privileged }}
            privileged: true
            {{- else }}
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            {{- end }}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            {{- if $agent.kubeletDir }}
            - {name: pod-resources, mountPath: /pod-resources, readOnly: true}
            {{- end }}
            {{- if eq $access "hostPath" }}
            - {name: driver, mountPath: /usr/local/nvidia, readOnly: true}
            {{- end }}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
        {{- if $agent.kubeletDir }}
        # The folder and not the socket, which the kubelet makes anew when it restarts.
        - name: pod-resources
          hostPath: {path: {{ printf "%s/pod-resources" (trimSuffix "/" $agent.kubeletDir) | quote }}, type: Directory}
        {{- end }}
        {{- if eq $access "hostPath" }}
        - name: driver
          hostPath: {path: {{ $agent.driverDir | quote }}, type: Directory}
        {{- end }}
{{- end }}
