import { parse } from 'node:path';
import { crx, type ManifestV3Export } from '@crxjs/vite-plugin';
import { defineConfig, type Rolldown } from 'vite';
import manifest from './manifest.json' with { type: 'json' };

// CRXJS sets this option in its own build of the content scripts, which no config or logger of ours reaches.
const warn = console.warn;
console.warn = (...parts: unknown[]): void => {
  if (!/inlineDynamicImports.* option is ignored/.test(String(parts[0]))) warn(...parts);
};

/** The names of the pages, and the worker, that come to a module through these kinds of import. */
function usersOf(id: string, context: Rolldown.ChunkingContext, kinds: ('importers' | 'dynamicImporters')[]): string {
  const reached = new Set([id]);
  for (const module of reached) {
    for (const user of kinds.flatMap((kind) => context.getModuleInfo(module)?.[kind] ?? [])) reached.add(user);
  }
  const entries = [...reached].filter((module) => module !== id && context.getModuleInfo(module)?.isEntry);
  return entries
    .map((entry) => parse(entry).name)
    .sort()
    .join('-');
}

/**
 * Left alone, the bundler parts a page's first modules by which views use them later, and the panel starts from fifty
 * files. Pages that load a module later still count: a page that loads a file runs all of it.
 */
function startChunkOf(id: string, context: Rolldown.ChunkingContext): string | undefined {
  const first = usersOf(id, context, ['importers']);
  return first ? `start-${first}.${usersOf(id, context, ['importers', 'dynamicImporters'])}` : undefined;
}

export default defineConfig({
  plugins: [crx({ manifest: manifest as ManifestV3Export })],
  build: {
    target: `chrome${manifest.minimum_chrome_version}`,
    license: { fileName: 'THIRD-PARTY-NOTICES.md' },
    // The files are local, and adding a link for each one of a later import only holds up the task that asks for it.
    modulePreload: {
      polyfill: false,
      resolveDependencies: (_, files, { hostType }) => (hostType === 'html' ? files : []),
    },
    rolldownOptions: {
      // The manifest does not name the panel: the DevTools page creates it.
      input: { panel: 'panel/panel.html' },
      preserveEntrySignatures: false,
      output: {
        codeSplitting: { includeDependenciesRecursively: false, groups: [{ debugName: 'start', name: startChunkOf }] },
      },
    },
  },
});
