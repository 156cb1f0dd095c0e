apiVersion: apps/v1
kind: Deployment
metadata:
  name: wirecluster-view
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: wirecluster, app.kubernetes.io/component: view}
  template:
    metadata:
      labels: {app.kubernetes.io/name: wirecluster, app.kubernetes.io/component: view}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: view
          image: wirecluster
          # Behind an Ingress, add --allow-host with its name.
          args: [view, --listen, "0.0.0.0:8464"]
          env:
            - name: WIRECLUSTER_REDIS
              valueFrom:
                secretKeyRef: {name: wirecluster, key: redis-url}
            - name: WIRECLUSTER_TOKEN
              valueFrom:
                secretKeyRef: {name: wirecluster, key: token}
          ports:
            - {name: http, containerPort: 8464}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 50m, memory: 128Mi}
            limits: {cpu: "1", memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata:
  name: wirecluster-view
spec:
  selector: {app.kubernetes.io/name: wirecluster, app.kubernetes.io/component: view}
  ports:
    - {name: http, port: 8464, targetPort: http}
