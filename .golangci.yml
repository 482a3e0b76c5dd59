version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - misspell
    - unconvert
  settings:
    misspell:
      ignore-rules: [ult]
formatters:
  enable: [gofmt]
