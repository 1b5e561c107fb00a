export interface Statistics {
  /** Pages that reached their callback and came through it. */
  pages: number;
  items: number;
  /** Pictures stored by `downloadImages`, one for each URL. */
  images: number;
  /** Requests that have not ended. */
  queued: number;
  /** Requests that led to a page which is counted under its own URL. */
  redirected: number;
  /** Requests by the reason for which they failed, or were skipped. */
  failed: Record<string, number>;
  skipped: Record<string, number>;
  /** Links that never became requests, by reason. */
  dropped: Record<string, number>;
  /** Items that a pipeline dropped, that were duplicates or that JSON cannot hold, by reason. */
  droppedItems: Record<string, number>;
  retries: number;
  /** The size of the pages and pictures, after decompression. */
  bytes: number;
}
