export interface Response {
  url: string;
  status: number;
  /** Names are in lower case. Repeated headers are joined with ", ", apart from `set-cookie`, which has its own list. */
  headers: Record<string, string | undefined>;
  setCookies: string[];
  /** After decompression. */
  body: Buffer;
}
