import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { LauncherError } from './errors.ts';

/** This file is two folders deep both as source and once compiled. */
export const PACKAGE_ROOT = join(import.meta.dirname, '..', '..');

/** The path of something that the build writes. */
export function builtPath(relative: string): string {
  const path = join(PACKAGE_ROOT, relative);
  if (!existsSync(path)) throw new LauncherError(`${path} is missing. Run npm run build.`);
  return path;
}
