apiVersion: v1
kind: Namespace
metadata:
  name: suture
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
---
# Whoever may create a Job may mount any Secret of its namespace, so the sandbox has one with none.
apiVersion: v1
kind: Namespace
metadata:
  name: suture-sandbox
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
