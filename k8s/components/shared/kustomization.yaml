# One Deployment, whose process runs every service.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [services.generated.yaml]
