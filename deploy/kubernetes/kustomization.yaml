# Needs the Secrets bezial, public-tls and <service>-tls, which ../kustomization.yaml makes.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: bezial
resources:
  - namespace.yaml
  - network-policies.yaml
  - gateway.yaml
  - storage.yaml
  - audit.yaml
  - graph.yaml
patches:
  - path: every-pod.yaml
    target: {kind: Deployment}
