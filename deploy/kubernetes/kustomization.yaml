# Needs a Secret named errand; docs/deployment.md shows how to make it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - api.yaml
  - worker.yaml
  - scaling.yaml
images:
  - name: errand
    newName: registry.example/errand
    newTag: 0.2.0
