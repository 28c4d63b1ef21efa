apiVersion: v1
kind: Namespace
metadata:
  name: bezial
  labels:
    pod-security.kubernetes.io/enforce: restricted
