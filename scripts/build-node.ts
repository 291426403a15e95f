// Bundles the library, the commands and the launcher into lib/, with the relay that the library injects.
import { rmSync } from 'node:fs';
import { build, type InlineConfig } from 'vite';
import project from '../package.json' with { type: 'json' };

const shared: InlineConfig = { configFile: false, publicDir: false, logLevel: 'warn' };

// The command, and each path that the package exports.
const entries = [project.bin['webmcp-lens'], ...Object.values(project.exports)]
  .map((entry) => (typeof entry === 'string' ? entry : entry.default))
  .flatMap((path) => /lib\/(.*)\.js$/.exec(path)?.[1] ?? []);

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
        input: Object.fromEntries(entries.map((name) => [name, `src/node/${name}.ts`])),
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
