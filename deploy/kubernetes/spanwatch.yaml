# Headless, so that the Collector sees each pod.
apiVersion: v1
kind: Service
metadata:
  name: spanwatch
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: spanwatch
  ports:
    - { name: otlp-grpc, port: 4317 }
    - { name: otlp-http, port: 4318 }
    - { name: page, port: 4319 }
---
# A StatefulSet for its stable names: a pod that comes back resumes its own unfinished work.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: spanwatch
spec:
  serviceName: spanwatch
  replicas: 2
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app.kubernetes.io/name: spanwatch
  template:
    metadata:
      labels:
        app.kubernetes.io/name: spanwatch
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: spanwatch
          image: spanwatch
          args: [serve, --log-format, json]
          env:
            - name: SPANWATCH_PIPELINE_NODE
              valueFrom: { fieldRef: { fieldPath: metadata.name } }
            - name: SPANWATCH_CLICKHOUSE
              valueFrom: { secretKeyRef: { name: spanwatch, key: clickhouse-url } }
            - name: SPANWATCH_RECEIVER_BEARER_TOKENS
              valueFrom: { secretKeyRef: { name: spanwatch, key: receiver-token } }
            - name: SPANWATCH_PAGE_BEARER_TOKENS
              valueFrom: { secretKeyRef: { name: spanwatch, key: page-token } }
            - name: SPANWATCH_FORWARD
              valueFrom: { secretKeyRef: { name: spanwatch, key: forward-url, optional: true } }
          ports:
            - { name: otlp-grpc, containerPort: 4317 }
            - { name: otlp-http, containerPort: 4318 }
            - { name: page, containerPort: 4319 }
          readinessProbe:
            httpGet: { path: /readyz, port: page }
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /healthz, port: page }
            initialDelaySeconds: 30
            timeoutSeconds: 10
            failureThreshold: 6
          resources:
            requests: { cpu: "1", memory: 1536Mi }
            limits: { memory: 3Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: models, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: models, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: spanwatch
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: spanwatch
