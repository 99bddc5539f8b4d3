apiVersion: skaffold/v4beta11
kind: Config
metadata:
  name: suture
build:
  artifacts:
    - image: suture
      docker: { dockerfile: deploy/Dockerfile }
manifests:
  kustomize: { paths: [k8s/overlays/dev] }
deploy:
  kubectl: {}
  # Services restart until the migration has made the streams.
  tolerateFailuresUntilDeadline: true
portForward:
  - { resourceType: service, resourceName: gateway, namespace: suture, port: 7420, localPort: 7420 }
profiles:
  - name: small
    manifests:
      kustomize: { paths: [k8s/overlays/small] }
    portForward:
      - { resourceType: service, resourceName: suture, namespace: suture, port: 7420, localPort: 7420 }
  - name: production
    manifests:
      kustomize: { paths: [k8s/overlays/production] }
