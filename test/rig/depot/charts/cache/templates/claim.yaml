apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ .Release.Name }}-cache
spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }
