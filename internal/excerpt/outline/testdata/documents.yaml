---
apiVersion: v1
kind: Service
metadata:
  labels:
    name: inner
  name: "web" # a comment
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: billing-worker
spec:
  name: other
