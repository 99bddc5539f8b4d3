# Written by `npm run generate`, from scripts/generate/kubernetes.js.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: nats
  namespace: suture
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: nats
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: ingest
  namespace: suture
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: ingest
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: ingest
  namespace: suture
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: ingest
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: AverageValue
          averageValue: 500m
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: forges
  namespace: suture
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: forges
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: forges
  namespace: suture
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: forges
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: AverageValue
          averageValue: 500m
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: triggers
  namespace: suture
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: triggers
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: triggers
  namespace: suture
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: triggers
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: AverageValue
          averageValue: 500m
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: runs
  namespace: suture
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: runs
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: runs
  namespace: suture
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: runs
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: AverageValue
          averageValue: 500m
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: scanner
  namespace: suture
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: scanner
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: scanner
  namespace: suture
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: scanner
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: AverageValue
          averageValue: 500m
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: fixer
  namespace: suture
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: fixer
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: fixer
  namespace: suture
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: fixer
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: AverageValue
          averageValue: 500m
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: verifier
  namespace: suture
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: verifier
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: verifier
  namespace: suture
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: verifier
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: AverageValue
          averageValue: 500m
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: approvals
  namespace: suture
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: approvals
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: approvals
  namespace: suture
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: approvals
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: AverageValue
          averageValue: 500m
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: backlog
  namespace: suture
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: backlog
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: backlog
  namespace: suture
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: backlog
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: AverageValue
          averageValue: 500m
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: cases
  namespace: suture
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: cases
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: cases
  namespace: suture
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: cases
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: AverageValue
          averageValue: 500m
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: memories
  namespace: suture
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: memories
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: memories
  namespace: suture
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: memories
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: AverageValue
          averageValue: 500m
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: recovery
  namespace: suture
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: recovery
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: recovery
  namespace: suture
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: recovery
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: AverageValue
          averageValue: 500m
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: actions
  namespace: suture
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: actions
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: actions
  namespace: suture
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: actions
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: AverageValue
          averageValue: 500m
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: settings
  namespace: suture
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: settings
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: settings
  namespace: suture
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: settings
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: AverageValue
          averageValue: 500m
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: notifier
  namespace: suture
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: notifier
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: notifier
  namespace: suture
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: notifier
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: AverageValue
          averageValue: 500m
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: projector
  namespace: suture
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: projector
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: projector
  namespace: suture
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: projector
  minReplicas: 2
  maxReplicas: 2
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: AverageValue
          averageValue: 500m
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: gateway
  namespace: suture
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: gateway
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: gateway
  namespace: suture
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: gateway
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: AverageValue
          averageValue: 500m
