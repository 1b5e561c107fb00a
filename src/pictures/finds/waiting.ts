/**
 * With keepImages=matches, a crawl stores each picture in a folder of its own until it has been matched. Only that
 * folder is ever deleted from, so no crawl can take away bytes that another one kept.
 */
export function waitingFolderOf(crawl: string): string {
  return `crawls/${crawl}/unmatched/`;
}

/** `key` is where the blob goes if it is kept. */
export function waitingKeyOf(crawl: string, key: string): string {
  return waitingFolderOf(crawl) + key;
}
