import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

/** Found by the package's own name, since this file lies at another depth once it is built. */
export const PACKAGE_ROOT = dirname(createRequire(import.meta.url).resolve('webmcp-lens/package.json'));

/** The path of something that the build writes. */
export function builtPath(relative: string): string {
  const path = join(PACKAGE_ROOT, relative);
  if (!existsSync(path)) throw new Error(`${path} is missing. Run npm run build.`);
  return path;
}
