// Runs `clickhouse local` from the library inside chdb, with the arguments given. See clickhouse-server.ts.
import { libchdbPath } from 'chdb/libchdb'
import ffi from 'ffi-rs'

const { DataType, load, open } = ffi
const argv = ['clickhouse', ...process.argv.slice(2)]

open({ library: 'chdb', path: libchdbPath() })
const result = load({
  library: 'chdb',
  funcName: 'chdb_query_cmdline',
  retType: DataType.External,
  paramsType: [DataType.I32, DataType.StringArray],
  paramsValue: [argv.length, argv],
})
const failure = load({
  library: 'chdb',
  funcName: 'chdb_result_error',
  retType: DataType.External,
  paramsType: [DataType.External],
  paramsValue: [result],
})
if (!ffi.isNullPointer(failure)) {
  console.error(ffi.restorePointer({ retType: [DataType.String], paramsValue: ffi.wrapPointer([failure]) })[0])
}
