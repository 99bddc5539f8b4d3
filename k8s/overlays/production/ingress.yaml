# The controller must pass WebSockets and bodies of 25 MB, and let a runner's call be held for 20 s.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: { name: suture, namespace: suture }
spec:
  tls: [{ hosts: [suture.example.com], secretName: suture-ingress }]
  rules:
    - host: suture.example.com
      http:
        paths:
          - { path: /webhooks, pathType: Prefix, backend: { service: { name: ingest, port: { name: http } } } }
          - { path: /, pathType: Prefix, backend: { service: { name: gateway, port: { name: http } } } }
