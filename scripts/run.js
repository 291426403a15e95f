// Runs a TypeScript file, which Node 20 cannot do by itself: node scripts/run.js FILE [ARGUMENTS]
import { resolve } from 'node:path';
import { runnerImport } from 'vite';

process.argv.splice(1, 1);
await runnerImport(resolve(process.argv[1]));
