export {
  ExecutionHistory,
  type ExecutionLists,
  StagnationDetector,
  type StagnationPattern,
  type StagnationResult,
  type StagnationSettings,
} from './detectors/stagnation/stateless.ts'
