import protobuf from 'protobufjs'
import { packagePath } from '../../support/paths.ts'

const FILES = [
  'opentelemetry/proto/collector/trace/v1/trace_service.proto',
  'opentelemetry/proto/collector/logs/v1/logs_service.proto',
  'opentelemetry/proto/collector/metrics/v1/metrics_service.proto',
  'google/rpc/status.proto',
]

let root: protobuf.Root | undefined

function loadRoot(): protobuf.Root {
  const loaded = new protobuf.Root()
  loaded.resolvePath = (_origin, target) => packagePath(`proto/${target}`)
  loaded.loadSync(FILES).resolveAll()
  return loaded
}

/** A message type from proto/, for what is not worth a codec of its own. */
export function messageType(name: string): protobuf.Type {
  root ??= loadRoot()
  return root.lookupType(name)
}
