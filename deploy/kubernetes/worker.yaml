apiVersion: apps/v1
kind: Deployment
metadata:
  name: wirecluster-worker
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {app.kubernetes.io/name: wirecluster, app.kubernetes.io/component: worker}
  template:
    metadata:
      labels: {app.kubernetes.io/name: wirecluster, app.kubernetes.io/component: worker}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # they would set WIRECLUSTER_* variables, which are options
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: wirecluster, app.kubernetes.io/component: worker}
      containers:
        - name: worker
          image: wirecluster
          args: [run]
          envFrom:
            - configMapRef: {name: wirecluster-worker}
          env:
            - name: WIRECLUSTER_REDIS
              valueFrom:
                secretKeyRef: {name: wirecluster, key: redis-url}
          ports:
            - {name: metrics, containerPort: 9464}
          # A new pod is alive at once, and ready when it has compiled its kernels. A standby is ready too.
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {cpu: "2", memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: cache, mountPath: /var/cache/wirecluster}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: cache, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: wirecluster-worker
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow # while Redis is down no pod is ready, and nodes must still drain
  selector:
    matchLabels: {app.kubernetes.io/name: wirecluster, app.kubernetes.io/component: worker}
