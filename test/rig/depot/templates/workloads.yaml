{{- range $index := until (int .Values.workers) }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $.Release.Name }}-worker-{{ $index }}
spec: {{- include "depot.pods" $ }}
{{- end }}
{{- if .Values.database }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .Release.Name }}-db
spec: {{- include "depot.pods" . }}
  serviceName: db
  replicas: {{ .Values.replicas }}
  podManagementPolicy: Parallel
  persistentVolumeClaimRetentionPolicy: { whenDeleted: {{ .Values.retention }}, whenScaled: {{ .Values.retention }} }
  volumeClaimTemplates: [{ metadata: { name: data }, spec: {{ include "depot.claim" . }} }]
{{- end }}
{{- with .Values.service }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $.Release.Name }}-door
spec: { type: {{ . }}, ports: [{ port: 80 }] }
{{- end }}
