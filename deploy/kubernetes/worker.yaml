apiVersion: apps/v1
kind: Deployment
metadata:
  name: errand-worker
spec:
  selector:
    matchLabels: &labels { app.kubernetes.io/name: errand, app.kubernetes.io/component: worker }
  template:
    metadata:
      labels: *labels
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "8080" }
    spec:
      # Longer than ERRAND_DRAIN_SECONDS (20), so that running tasks are saved rather than killed.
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
            - { name: ERRAND_ROLES, value: worker }
            - { name: ERRAND_SLOTS, value: "6" }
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
            requests: { cpu: "2", memory: 3Gi }
            limits: { memory: 4Gi }
          volumeMounts:
            - { name: scratch, mountPath: /tmp }
            - { name: home, mountPath: /home/errand }
            - { name: shared-memory, mountPath: /dev/shm }
      volumes:
        - { name: scratch, emptyDir: { sizeLimit: 4Gi } }
        - { name: home, emptyDir: { sizeLimit: 256Mi } }
        - { name: shared-memory, emptyDir: { medium: Memory, sizeLimit: 1Gi } }
