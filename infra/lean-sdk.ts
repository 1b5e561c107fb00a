import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Plugin } from 'esbuild';

const COMMON_JS_ENTRY = /[\\/]dist-cjs[\\/]index\.js$/;
const AS_USUAL = Symbol('as usual');

/**
 * Takes the AWS SDK's ES modules, from which unused commands can be dropped, in place of its CommonJS build.
 * esbuild's `mainFields` would do that to a spider's packages too, and not all of those bear it.
 */
export const leanSdk: Plugin = {
  name: 'lean-sdk',
  setup(build) {
    build.onResolve({ filter: /^@(aws-sdk|smithy)\/[^/]+$/ }, async ({ path, kind, resolveDir, pluginData }) => {
      if (pluginData === AS_USUAL) return undefined;
      const usual = await build.resolve(path, { kind, resolveDir, pluginData: AS_USUAL });
      if (!COMMON_JS_ENTRY.test(usual.path)) return undefined;
      const folder = join(dirname(usual.path), '../dist-es');
      return existsSync(join(folder, 'index.js'))
        ? build.resolve('./index.js', { kind, resolveDir: folder })
        : undefined;
    });
  },
};
