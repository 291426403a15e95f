import { resolve } from 'node:path';
import { build, type Rolldown } from 'vite';
import { keep } from './keep.ts';

/** A module, named from the project's root, as one script that defines the global `name`. */
export function bundle(path: string, name: string) {
  return keep(`bundle ${path} ${name}`, async () => {
    const lib = { entry: resolve(path), name, formats: ['iife' as const] };
    const built = await build({ configFile: false, logLevel: 'error', build: { write: false, lib } });
    return (built as Rolldown.RolldownOutput[])[0].output[0].code;
  });
}
