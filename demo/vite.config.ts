import { defineConfig } from 'vite';

export default defineConfig({
  root: import.meta.dirname,
  base: './',
  build: {
    outDir: '../lib/demo',
    emptyOutDir: true,
    // The panel links to the line that registered each tool.
    sourcemap: true,
    minify: false,
    target: 'es2023',
    license: { fileName: 'THIRD-PARTY-NOTICES.md' },
    chunkSizeWarningLimit: 1500,
  },
});
