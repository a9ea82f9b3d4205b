{{- $labels := dict "app.kubernetes.io/name" .Chart.Name "app.kubernetes.io/instance" .Release.Name | toJson }}
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-lc-adapter
  labels: {{ $labels }}
spec:
  clusterIP: None
  # An unready adapter is the one whose metrics matter most.
  publishNotReadyAddresses: true
  selector: {{ $labels }}
  ports:
    - {name: http, port: 8080, targetPort: http}
