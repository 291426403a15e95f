import { cp, mkdtemp, rm, statfs } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const MEMORY_FOLDER = '/dev/shm';
const ENOUGH_ROOM = 4e9;

/** Profiles, and the memory that a browser's processes share, are temporary files. They cost less where no disk is behind them. */
async function temporaryRoot() {
  const { bavail, bsize } = await statfs(MEMORY_FOLDER).catch(() => ({ bavail: 0, bsize: 0 }));
  return bavail * bsize > ENOUGH_ROOM ? MEMORY_FOLDER : tmpdir();
}

/** Gives the run one temporary folder, and a copy of the demo. */
export default async function setup(project) {
  const folder = await mkdtemp(join(await temporaryRoot(), 'lens-'));
  // Shared browsers end with their worker, which leaves their profiles behind.
  process.env.TMPDIR = process.env.TEMP = folder;
  // The tests stay on loopback, and Node would read these certificates at each of its two hundred starts.
  delete process.env.NODE_EXTRA_CA_CERTS;
  // DevTools and the library would each take up to a second over its source maps, at every load. The launcher's tests keep them.
  await cp('lib/demo', join(folder, 'demo'), { recursive: true, filter: (file) => !file.endsWith('.map') });
  project.provide('demoFolder', join(folder, 'demo'));
  return () => rm(folder, { recursive: true, force: true, maxRetries: 10 });
}
