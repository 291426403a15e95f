import { randomUUID } from 'node:crypto';
import { constants } from 'node:fs';
import { access, chmod, mkdir, readlink, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { explained } from './explained.ts';

/** Where a symbolic link leads, even if nothing is there yet. */
async function followLinks(file: string): Promise<string> {
  const link = await readlink(file).catch(() => undefined);
  return link === undefined ? file : followLinks(resolve(await realpath(dirname(file)), link));
}

/** What is at `file` now. Throws if that may not be replaced. */
async function replaceable(file: string): Promise<{ mode: number; isFile(): boolean } | undefined> {
  const old = await stat(file).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw error;
    return undefined;
  });
  if (old?.isDirectory()) throw new Error('It is a folder.');
  if (old) await access(file, constants.W_OK);
  return old;
}

/**
 * Writes a file, and its folder if need be. The old file is replaced only once the new one is whole, and its
 * permissions are kept. `mode` is for a file that is new.
 */
export function writeWhole(file: string, content: string | Uint8Array | Blob, mode = 0o666): Promise<void> {
  const data = content instanceof Blob ? (content.stream() as unknown as AsyncIterable<Uint8Array>) : content;
  return explained(`Could not write ${file}`, async () => {
    const old = await replaceable(file);
    // A pipe or a device has nothing to lose, and must stay what it is.
    if (old && !old.isFile()) return writeFile(file, data);
    const target = await followLinks(file);
    await mkdir(dirname(target), { recursive: true });
    const draft = join(dirname(target), `.webmcp-lens-${randomUUID()}.tmp`);
    try {
      await writeFile(draft, data, { flag: 'wx', mode: old?.mode ?? mode, flush: true });
      if (old) await chmod(draft, old.mode);
      await rename(draft, target);
    } finally {
      await rm(draft, { force: true });
    }
  });
}

/** Fails as `writeWhole` would, before a long run is made for nothing. It changes nothing. */
export function requireWritable(file: string): Promise<void> {
  const requireFolder = (folder: string): Promise<void> =>
    access(folder, constants.W_OK).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'ENOENT' || folder === dirname(folder)) throw error;
      return requireFolder(dirname(folder));
    });
  return explained(`Could not write ${file}`, async () => {
    const old = await replaceable(file);
    if (!old || old.isFile()) await requireFolder(dirname(await followLinks(file)));
  });
}
