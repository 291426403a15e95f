// Zips dist/ for the Chrome Web Store, into the folder given or the current one.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { zipSync } from 'fflate';
import { writeWhole } from '../src/node/write-whole.ts';

/** Every entry gets one date, so that the same build gives the same bytes. */
const ENTRY_DATE = new Date(2000, 0, 1);

const { version } = JSON.parse(readFileSync('dist/manifest.json', 'utf8')) as { version: string };
const files = readdirSync('dist', { recursive: true, encoding: 'utf8' })
  .map((file) => file.replaceAll(sep, '/'))
  .filter((file) => statSync(join('dist', file)).isFile() && !/^\.|\.map$/.test(file))
  .toSorted();
const entries = Object.fromEntries(files.map((file) => [file, readFileSync(join('dist', file))]));
const zip = zipSync({ ...entries, LICENSE: readFileSync('LICENSE') }, { level: 9, mtime: ENTRY_DATE });

const target = join(process.argv[2] ?? '.', `webmcp-lens-${version}.zip`);
await writeWhole(target, zip);
console.log(`Wrote ${target} (${Math.round(zip.length / 1000)} kB)`);
