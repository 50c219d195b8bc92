# kubectl apply -k deploy, after making the secret that docs/deployment.md describes.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - kubernetes/spanwatch.yaml
  - kubernetes/collector.yaml
configMapGenerator:
  - name: spanwatch-collector
    files:
      - collector.yaml
images:
  - name: spanwatch
    newName: registry.example.com/spanwatch
    newTag: 0.1.0
