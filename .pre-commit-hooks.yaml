- id: conformance-diff
  name: schemas keep the promises of the last commit
  description: Compare each changed schema or OpenAPI description with its version at HEAD.
  entry: conformance history --revision HEAD
  language: python
  files: (^|/)(([^/]*[._-])?(openapi|swagger)v?[0-9]*([._-][^/]*)?|[^/]+\.schema)\.(json|ya?ml)$
  require_serial: true
- id: conformance-history
  name: schemas keep the promises of every release
  description: Compare each changed schema or OpenAPI description with its version at each git tag.
  entry: conformance history --allow-untagged
  language: python
  files: (^|/)(([^/]*[._-])?(openapi|swagger)v?[0-9]*([._-][^/]*)?|[^/]+\.schema)\.(json|ya?ml)$
  require_serial: true
