type Unpack = () => Promise<{ path: string; flags: string[] }>;

let unpack: Unpack | undefined;

/** Has every crawl in this process use a single-process Chromium that came with it, as the render function's does. */
export function usePackagedChromium(how: Unpack): void {
  let unpacked: ReturnType<Unpack> | undefined;
  unpack = () => (unpacked ??= how());
}

export function packagedChromium(): Unpack | undefined {
  return unpack;
}
