/** Text that is put together only as a request is sent. Until then it holds the secrets' names, never their values. */
export interface SecretText {
  readonly parts: readonly (string | SecretReference)[];
}

export interface SecretReference {
  readonly secret: string;
  /** How the value is escaped for its place: as a form field, or inside a JSON string. */
  readonly escape?: 'form' | 'json';
}

export type Text = string | SecretText;
