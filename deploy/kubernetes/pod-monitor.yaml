apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: wirecluster
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: wirecluster, app.kubernetes.io/component: worker}
  podMetricsEndpoints:
    - port: metrics
      interval: 15s
