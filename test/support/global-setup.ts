import { cp, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build, preview } from 'vite';

/** Builds and serves the page that holds the views, copies the demo, and gives the run one temporary folder. */
export default async function setup(project) {
  const folder = await mkdtemp(join(tmpdir(), 'lens-'));
  // Shared browsers end with their worker, which leaves their profiles behind.
  process.env.TMPDIR = process.env.TEMP = folder;
  const config = {
    configFile: false as const,
    root: fileURLToPath(new URL('views', import.meta.url)),
    logLevel: 'error' as const,
    build: { outDir: join(folder, 'views'), minify: false, reportCompressedSize: false },
    oxc: { jsx: { importSource: 'preact', development: false } },
    preview: { host: '127.0.0.1', port: 0 },
  };
  await build(config);
  const server = await preview(config);
  project.provide('viewsUrl', server.resolvedUrls?.local[0]);
  // DevTools and the library would each take up to a second over its source maps, at every load. The launcher's tests keep them.
  await cp('lib/demo', join(folder, 'demo'), { recursive: true, filter: (file) => !file.endsWith('.map') });
  project.provide('demoFolder', join(folder, 'demo'));
  return async () => {
    await server.close();
    await rm(folder, { recursive: true, force: true, maxRetries: 10 });
  };
}
