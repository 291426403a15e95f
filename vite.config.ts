import { crx, type ManifestV3Export } from '@crxjs/vite-plugin';
import { defineConfig } from 'vite';
import manifest from './manifest.json' with { type: 'json' };

// CRXJS sets this option in its own build of the content scripts, which no config or logger of ours reaches.
const warn = console.warn;
console.warn = (...parts: unknown[]): void => {
  if (!/inlineDynamicImports.* option is ignored/.test(String(parts[0]))) warn(...parts);
};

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
    // The manifest does not name the panel: the DevTools page creates it.
    rolldownOptions: { input: { panel: 'panel/panel.html' } },
  },
});
