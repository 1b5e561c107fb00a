// Reads a crawl's ledger and journal, for `status`, `failed`, `why` and `coverage`.
export type { WhyNotFound } from './absence.ts';
export { inBrief, isWantedSite, listMissed, readCoverage, worstFirst } from './coverage.ts';
export { listFailures, readFailures, type FailedRequest, type FailureGroup } from './failures.ts';
export type { MissedAddress } from './gaps.ts';
export { readItemReport, rejectionLines, unstoredLines, type ItemReport, type SinkDelivery } from './item-report.ts';
export { listLeftOut, type LeftOutLine } from './left-out.ts';
export { outlineOf, resultInBrief } from './outline.ts';
export { explainStall, stallInBrief } from './stall-wording.ts';
export { described, readStatus, type Described, type Status } from './status.ts';
export type { SiteCoverage } from './tally.ts';
export { readTimeline, type Moment } from './timeline.ts';
export { VERDICTS, type SiteVerdict } from './verdicts.ts';
export { explainUrl, rowsFor, type Explanation, type Fate, type Story } from './why.ts';
