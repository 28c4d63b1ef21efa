# Only the JSON types are used, so nothing generated reaches the bundle.
version: v2
clean: true
inputs:
  - directory: ../../protos
plugins:
  - local: protoc-gen-es
    out: src/gen
    opt: [target=ts, json_types=true]
