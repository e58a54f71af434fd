# Needs an adapter that serves Prometheus's series as external metrics. Every process reports the whole fleet's
# numbers, so the adapter must take their max, not their sum.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: errand-worker
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: errand-worker }
  minReplicas: 1
  maxReplicas: 20
  # The larger answer wins: the first adds workers for a backlog, and the second keeps those that are busy.
  metrics:
    - type: External
      external:
        metric: { name: errand_queue_depth }
        target: { type: AverageValue, averageValue: "6" }
    - type: External
      external:
        metric:
          name: errand_tasks
          selector:
            matchLabels: { status: running }
        target: { type: AverageValue, averageValue: "4" }
  behavior:
    scaleDown: { stabilizationWindowSeconds: 300 }
