import { cp, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Gives the run one temporary folder, and a copy of the demo. */
export default async function setup(project) {
  const folder = await mkdtemp(join(tmpdir(), 'lens-'));
  // Shared browsers end with their worker, which leaves their profiles behind.
  process.env.TMPDIR = process.env.TEMP = folder;
  // The tests stay on loopback, and Node would read these certificates at each of its two hundred starts.
  delete process.env.NODE_EXTRA_CA_CERTS;
  // DevTools and the library would each take up to a second over its source maps, at every load. The launcher's tests keep them.
  await cp('lib/demo', join(folder, 'demo'), { recursive: true, filter: (file) => !file.endsWith('.map') });
  project.provide('demoFolder', join(folder, 'demo'));
  return () => rm(folder, { recursive: true, force: true, maxRetries: 10 });
}
