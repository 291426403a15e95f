import { defineConfig } from 'vite';

export default defineConfig({
  root: import.meta.dirname,
  // The SDK is bundled, so the installed package needs no copy of it.
  ssr: { noExternal: true },
  build: {
    ssr: 'mcp-server.ts',
    outDir: '../lib/demo-server',
    emptyOutDir: true,
    target: 'node20',
    license: { fileName: 'THIRD-PARTY-NOTICES.md' },
  },
});
