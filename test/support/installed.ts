import { execFile } from 'node:child_process';
import { cp, mkdir, mkdtemp, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import project from '../../package.json';

const run = promisify(execFile);

/**
 * Packs the build and unpacks the tarball beside its declared dependencies alone, as an install would, but with no
 * registry. Gives the path of its command.
 */
export async function installTarball() {
  const folder = await mkdtemp(join(tmpdir(), 'installed-'));
  // Even with --ignore-scripts, npm would build again under the other tests. So it packs a copy that has no scripts.
  const copy = join(folder, 'copy');
  for (const path of [...project.files, '.gitignore']) await cp(path, join(copy, path), { recursive: true });
  await writeFile(join(copy, 'package.json'), JSON.stringify({ ...project, scripts: {} }));
  const { stdout } = await run('npm', ['pack', copy, '--silent', '--offline', '--cache', 'cache'], { cwd: folder });
  await run('tar', ['-xzf', stdout.trim()], { cwd: folder });
  for (const name of Object.keys(project.dependencies)) {
    const link = join(folder, 'node_modules', name);
    await mkdir(dirname(link), { recursive: true });
    await symlink(resolve('node_modules', name), link, 'junction');
  }
  return join(folder, 'package', project.bin['webmcp-lens']);
}
