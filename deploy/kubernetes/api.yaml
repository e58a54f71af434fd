apiVersion: apps/v1
kind: Deployment
metadata:
  name: errand-api
spec:
  replicas: 2
  selector:
    matchLabels: &labels { app.kubernetes.io/name: errand, app.kubernetes.io/component: api }
  template:
    metadata:
      labels: *labels
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "8080" }
    spec:
      # Longer than ERRAND_DRAIN_SECONDS (20), so that requests in flight are answered.
      terminationGracePeriodSeconds: 45
      automountServiceAccountToken: false
      # A Service named errand would otherwise set variables that look like our settings.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: errand
          image: errand
          envFrom:
            - secretRef: { name: errand }
          env:
            - { name: ERRAND_ROLES, value: api }
          ports:
            - { name: http, containerPort: 8080 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          resources:
            requests: { cpu: 100m, memory: 128Mi }
            limits: { memory: 512Mi }
          lifecycle:
            # Keeps serving until the Service has stopped sending requests here.
            preStop:
              exec: { command: [sleep, "5"] }
---
apiVersion: v1
kind: Service
metadata:
  name: errand
spec:
  selector: { app.kubernetes.io/name: errand, app.kubernetes.io/component: api }
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: errand-api
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: errand, app.kubernetes.io/component: api }
