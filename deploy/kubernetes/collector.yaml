# Applications send OTLP here, with the secret's receiver-token.
apiVersion: v1
kind: Service
metadata:
  name: spanwatch-collector
spec:
  selector:
    app.kubernetes.io/name: spanwatch-collector
  ports:
    - { name: otlp-grpc, port: 4317 }
    - { name: otlp-http, port: 4318 }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: spanwatch-collector
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: spanwatch-collector
  template:
    metadata:
      labels:
        app.kubernetes.io/name: spanwatch-collector
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: collector
          image: otel/opentelemetry-collector-contrib:0.138.0
          args: [--config, /etc/collector/collector.yaml]
          env:
            - name: SPANWATCH_TOKEN
              valueFrom: { secretKeyRef: { name: spanwatch, key: receiver-token } }
            - { name: GOMEMLIMIT, value: 1200MiB }
          ports:
            - { name: otlp-grpc, containerPort: 4317 }
            - { name: otlp-http, containerPort: 4318 }
          readinessProbe:
            tcpSocket: { port: otlp-grpc }
          resources:
            requests: { cpu: 200m, memory: 512Mi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /etc/collector }
      volumes:
        - { name: config, configMap: { name: spanwatch-collector } }
