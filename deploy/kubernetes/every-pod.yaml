# Merged into each Deployment.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9411"
    spec:
      automountServiceAccountToken: false
      # A Service's variables could be taken for settings.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: bezial
          image: bezial
          ports:
            - {name: monitor, containerPort: 9411}
          env:
            - {name: BEZIAL_HOST, value: 0.0.0.0}
            - {name: BEZIAL_MONITOR_PORT, value: "9411"}
            - {name: BEZIAL_LOG_JSON, value: "true"}
            - {name: BEZIAL_MTLS_CA, value: /run/mtls/ca.crt}
            - {name: BEZIAL_MTLS_CERT, value: /run/mtls/tls.crt}
            - {name: BEZIAL_MTLS_KEY, value: /run/mtls/tls.key}
            - name: BEZIAL_SERVICE_CREDENTIAL
              valueFrom: {secretKeyRef: {name: bezial, key: BEZIAL_SERVICE_CREDENTIAL}}
            - name: BEZIAL_OTLP_ENDPOINT
              valueFrom: {secretKeyRef: {name: bezial, key: BEZIAL_OTLP_ENDPOINT, optional: true}}
          startupProbe:
            httpGet: {path: /livez, port: monitor}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /livez, port: monitor}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: monitor}
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            # Keeps serving until callers have learnt that the pod is leaving.
            preStop: {sleep: {seconds: 5}}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: mtls, mountPath: /run/mtls, readOnly: true}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - name: scratch
          emptyDir: {sizeLimit: 256Mi}
