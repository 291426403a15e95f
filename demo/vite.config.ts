import { defineConfig } from 'vite';

export default defineConfig({
  root: import.meta.dirname,
  base: './',
  // Left readable, since the panel links to the line that registered each tool.
  build: {
    outDir: '../lib/demo',
    emptyOutDir: true,
    minify: false,
    target: 'es2023',
    license: { fileName: 'THIRD-PARTY-NOTICES.md' },
    chunkSizeWarningLimit: 1500,
  },
});
