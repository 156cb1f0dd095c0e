# Needs a Secret named wirecluster, with redis-url and token: see docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - worker.yaml
  - view.yaml
  - pod-monitor.yaml # leave out where the Prometheus Operator is not installed

labels:
  - pairs:
      app.kubernetes.io/name: wirecluster

images:
  - name: wirecluster # set newName to where you pushed the image
    newTag: 0.1.0

configMapGenerator:
  - name: wirecluster-worker
    literals:
      - WIRECLUSTER_FEED=news
      - WIRECLUSTER_MAX_MEMORY=1500
