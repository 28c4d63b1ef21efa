# Any traffic to a Bezial pod that none of these allows is dropped.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: anyone-to-gateway
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: bezial, app.kubernetes.io/component: gateway}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: grpc}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: gateway-to-inner-services
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: bezial}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: bezial, app.kubernetes.io/component: gateway}
      ports: [{port: grpc}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: prometheus-to-metrics
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: bezial}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
      ports: [{port: monitor}]
