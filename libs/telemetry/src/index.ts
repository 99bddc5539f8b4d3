export { inTime } from './in-time.js';
export { type GaugeName, METRICS, type Observation, observe, record, startAtZero } from './metrics.js';
export {
  failSpan,
  inChildSpan,
  inSpan,
  inSpanOfEach,
  isExported,
  linkTo,
  outsideTraces,
  recordSpan,
  traceIn,
  traceOut,
} from './spans.js';
