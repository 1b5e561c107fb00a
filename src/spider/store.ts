/** Small JSON values, shared by all of a crawl's workers. After a crash a callback runs again, and so do its writes. */
export interface Store {
  get<Value = unknown>(key: string): Promise<Value | undefined>;
  set(key: string, value: unknown): Promise<void>;
  delete(key: string): Promise<void>;
  /** Changes a value without losing another worker's change, and gives the result. `change` may be called again. */
  update<Value>(key: string, change: (current: Value | undefined) => Value): Promise<Value>;
}
