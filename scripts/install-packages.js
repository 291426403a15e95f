// Installs node_modules unless it matches the lock file. Plain JavaScript, because it runs before any tool exists.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

/** @typedef {{ version: string, optional?: boolean, engines: { node: string } }} Package */

/** @type {(text: string) => Package & { packages: Record<string, Package> }} */
const parse = JSON.parse;

/** @type {(entry: [string, Package]) => boolean} */
const isMissing = ([folder, { version, optional }]) => {
  const manifest = `${folder}/package.json`;
  return !optional && (!existsSync(manifest) || parse(readFileSync(manifest, 'utf8')).version !== version);
};

const { '': project, ...locked } = parse(readFileSync('package-lock.json', 'utf8')).packages;

const oldest = project.engines.node.replace('>=', '');
if (process.versions.node.localeCompare(oldest, 'en', { numeric: true }) < 0) {
  console.error(`WebMCP Lens needs Node.js ${oldest} or later, and this is ${process.versions.node}.`);
  process.exit(1);
}

if (Object.entries(locked).some(isMissing)) {
  console.error('Installing packages.');
  // No package needs an install script, and ours would only repeat the build that follows.
  const command = 'npm ci --include=dev --ignore-scripts --no-audit --no-fund';
  process.exit(spawnSync(command, { shell: true, stdio: 'inherit' }).status ?? 1);
}
