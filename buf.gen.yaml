version: v2
clean: true
plugins:
  - local: protoc-gen-es
    out: libs/events/src/generated
    opt:
      - target=ts
      - import_extension=js
