// Bundles the library, the commands and the launcher into lib/, with the relay that the library injects.
import { readdirSync, rmSync } from 'node:fs';
import { basename } from 'node:path';
import { build, type InlineConfig } from 'vite';
import project from '../package.json' with { type: 'json' };

const LAUNCHER = 'src/node/launcher';
const shared: InlineConfig = { configFile: false, publicDir: false, logLevel: 'warn' };

// Each of the launcher's files is an entry, since people import them by path.
const launcher = readdirSync(LAUNCHER).map((file): [string, string] => [
  `launcher/${basename(file, '.ts')}`,
  `${LAUNCHER}/${file}`,
]);

for (const folder of ['lib/chunks', 'lib/launcher']) rmSync(folder, { recursive: true, force: true });

await Promise.all([
  build({
    ...shared,
    ssr: { noExternal: true, external: Object.keys(project.dependencies) },
    build: {
      ssr: true,
      target: 'node20',
      outDir: 'lib',
      emptyOutDir: false,
      license: { fileName: 'THIRD-PARTY-NOTICES.md' },
      rolldownOptions: {
        input: { index: 'src/node/index.ts', ...Object.fromEntries(launcher) },
        preserveEntrySignatures: 'strict',
        output: { entryFileNames: '[name].js', chunkFileNames: 'chunks/[name]-[hash].js' },
      },
    },
  }),
  build({
    ...shared,
    build: {
      outDir: 'lib/page',
      lib: { entry: 'src/page/automation-relay.iife.ts', formats: ['iife'], name: 'relay', fileName: () => 'relay.js' },
    },
  }),
]);
