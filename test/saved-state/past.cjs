// Preloaded while state is made, so that all its times have passed on whatever day it is opened.
const backMs = Number(process.env.BACK_MS);
const now = Date.now;
globalThis.Date = new Proxy(Date, {
  construct: (target, args) => new target(...(args.length > 0 ? args : [Date.now()])),
});
Date.now = () => now() - backMs;
