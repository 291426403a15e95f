import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build, preview } from 'vite';

/** Builds the page that holds the views in the run's temporary folder, and serves it. */
export default async function setup(project) {
  const config = {
    configFile: false as const,
    root: fileURLToPath(new URL('.', import.meta.url)),
    logLevel: 'error' as const,
    build: { outDir: join(tmpdir(), 'views'), minify: false, reportCompressedSize: false },
    oxc: { jsx: { importSource: 'preact', development: false } },
    preview: { host: '127.0.0.1', port: 0 },
  };
  await build(config);
  const server = await preview(config);
  project.provide('viewsUrl', server.resolvedUrls?.local[0]);
  return () => server.close();
}
