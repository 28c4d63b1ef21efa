version: v2
clean: true
inputs:
  - directory: ../../protos
    paths: [../../protos/bezial/v1/memory.proto]
  - directory: protos
plugins:
  - local: protoc-gen-es
    out: src/generated
    include_imports: true
    opt: [target=ts, import_extension=js]
