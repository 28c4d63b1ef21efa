apiVersion: apps/v1
kind: Deployment
metadata:
  name: gateway
spec:
  replicas: 3
  selector:
    matchLabels: {app.kubernetes.io/name: bezial, app.kubernetes.io/component: gateway}
  template:
    metadata:
      labels: {app.kubernetes.io/name: bezial, app.kubernetes.io/component: gateway}
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: bezial, app.kubernetes.io/component: gateway}
      containers:
        - name: bezial
          args: [serve, gateway]
          ports:
            - {name: grpc, containerPort: 7411}
          env:
            - {name: BEZIAL_STORAGE_ADDRESS, value: "storage:7412"}
            - {name: BEZIAL_AUDIT_ADDRESS, value: "audit:7413"}
            - {name: BEZIAL_GRAPH_ADDRESS, value: "graph:7414"}
            - {name: BEZIAL_TLS_CERT, value: /run/tls/tls.crt}
            - {name: BEZIAL_TLS_KEY, value: /run/tls/tls.key}
            - {name: BEZIAL_TLS_CA, value: /run/tls/ca.crt}
            - name: BEZIAL_TOKEN_KEY
              valueFrom: {secretKeyRef: {name: bezial, key: BEZIAL_TOKEN_KEY}}
            - name: BEZIAL_CHECKPOINT_KEY
              valueFrom: {secretKeyRef: {name: bezial, key: BEZIAL_CHECKPOINT_KEY}}
            - name: BEZIAL_OLD_TOKEN_KEYS
              valueFrom: {secretKeyRef: {name: bezial, key: BEZIAL_OLD_TOKEN_KEYS, optional: true}}
            - name: BEZIAL_SPACE_CREATORS
              valueFrom: {secretKeyRef: {name: bezial, key: BEZIAL_SPACE_CREATORS, optional: true}}
            - name: BEZIAL_OIDC_ISSUER
              valueFrom: {secretKeyRef: {name: bezial, key: BEZIAL_OIDC_ISSUER, optional: true}}
            - name: BEZIAL_OIDC_AUDIENCE
              valueFrom: {secretKeyRef: {name: bezial, key: BEZIAL_OIDC_AUDIENCE, optional: true}}
            - name: BEZIAL_OIDC_JWKS_URL
              valueFrom: {secretKeyRef: {name: bezial, key: BEZIAL_OIDC_JWKS_URL, optional: true}}
            - name: BEZIAL_OIDC_CLAIM
              valueFrom: {secretKeyRef: {name: bezial, key: BEZIAL_OIDC_CLAIM, optional: true}}
            - name: BEZIAL_OIDC_PATTERN
              valueFrom: {secretKeyRef: {name: bezial, key: BEZIAL_OIDC_PATTERN, optional: true}}
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 2Gi}
          volumeMounts:
            - {name: tls, mountPath: /run/tls, readOnly: true}
      volumes:
        - name: mtls
          secret: {secretName: gateway-tls}
        - name: tls
          secret: {secretName: public-tls}
---
apiVersion: v1
kind: Service
metadata:
  name: gateway
spec:
  selector: {app.kubernetes.io/name: bezial, app.kubernetes.io/component: gateway}
  ports:
    - {name: grpc, port: 7411, targetPort: grpc}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: gateway
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: bezial, app.kubernetes.io/component: gateway}
