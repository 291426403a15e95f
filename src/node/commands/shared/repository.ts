// Finds the files of the repository that a page's code was built from.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, posix, relative, resolve, sep } from 'node:path';
import { unescape } from 'node:querystring';
import { getOrCreate } from '../../../common/maps.ts';
import type { Place } from '../../../common/stack.ts';
import { withoutQuery } from '../../../common/text.ts';
import type { Location } from '../../../engine/report/report.ts';

/** What bundlers put before a path: `turbopack:///[project]/`, `webpack://app/./`, `webpack-internal:///(ssr)/./`. */
const BUNDLER_PREFIX = /^(?:webpack-internal:\/\/\/\([\w-]+\)|[\w.+-]+:\/\/(?:@[^/]*\/)?[^/]*(?:\/\[\w+\](?=\/))?)/;
/** Outside a repository, the folder may be as large as a home folder. */
const GIT_LIMIT_MS = 10_000;
const NAMED = `(name["']? *:|toolname=) *["'\`][A-Za-z0-9_.-]+["'\`]`;
const CODE_FILES = ['js', 'jsx', 'mjs', 'ts', 'tsx', 'mts', 'vue', 'svelte', 'astro', 'html'].map((end) => `*.${end}`);

function foldersUpFrom(folder: string): string[] {
  return folder === dirname(folder) ? [folder] : [folder, ...foldersUpFrom(dirname(folder))];
}

/** A stack's frame, like a source map's, points at the start of a word or at a sign. */
function canBeFrame(lines: string[], { line, column = 1 }: Location): boolean {
  const text = lines[line - 1];
  if (text === undefined) return false;
  return column === 1 || /^(?:\W\S|.[^\w\s])$/.test(text.slice(column - 2, column));
}

export class Repository {
  /** The top of the Git working tree, or else the folder that the command runs in. */
  readonly #root: string;
  /** Where the site's own root is likeliest to be. */
  readonly #folders: string[];
  readonly #fileByUrl = new Map<string, string | undefined>();
  readonly #linesByFile = new Map<string, string[]>();
  #files: string[] | undefined;
  #placesByName: Map<string, Place[]> | undefined;

  /** `folder` is the config file's. */
  constructor(folder = '.', cwd = process.cwd()) {
    this.#root = foldersUpFrom(cwd).find((each) => existsSync(join(each, '.git'))) ?? cwd;
    const folders = [resolve(cwd, folder), cwd].flatMap(foldersUpFrom).map((each) => relative(this.#root, each));
    this.#folders = [...new Set(folders)]
      .filter((each) => each.split(sep)[0] !== '..')
      .map((each) => each.replaceAll(sep, '/'));
  }

  /** The place with a path from the repository's root. An address on the web that is no file of it stays as it is. */
  locate = <Given extends Location>(place: Given): Given => {
    const { url } = place;
    if (!/^[\w.+-]+:\/\//.test(url)) return place;
    const isServed = /^https?:/.test(url);
    const path = posix.join('/', unescape(withoutQuery(url).replace(BUNDLER_PREFIX, '')).replaceAll('\\', '/'));
    const parts = path.replace(/\/$/, '/index.html').split('/').slice(1);
    const file = getOrCreate(this.#fileByUrl, url, () => this.#find(parts));
    // A library's map may name files that its package leaves out.
    if (!isServed) return { ...place, url: file ?? path.replace(`${this.#root}/`, '/').slice(1) };
    // A bundle may have the name of a file that it was made from, but not its lines.
    return file && canBeFrame(this.#linesOf(file), place) ? { ...place, url: file } : place;
  };

  /** The one line of the repository that gives this name, for a site that was built without source maps. */
  whereNamed(name: string): Place | undefined {
    if (!this.#placesByName) {
      this.#placesByName = new Map();
      const options = ['--no-index', '--exclude-standard', '-zonwIE', '--column', NAMED];
      for (const match of this.#git('grep', ...options, '--', ...CODE_FILES, ':!*node_modules/*').split('\n')) {
        const [url = '', line, column, text = ''] = match.split('\0');
        const places = getOrCreate(this.#placesByName, text.split(/["'`]/).at(-2) ?? '', () => []);
        places.push({ url, line: Number(line), column: Number(column) });
      }
    }
    const [place, other] = this.#placesByName.get(name) ?? [];
    return other ? undefined : place;
  }

  /** The file that has most of the path, whose start may be a base path, or a folder of the machine that built it. */
  #find(parts: string[]): string | undefined {
    this.#files ??= this.#git('ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
    const ending = `/${parts.at(-1)}`;
    const named = this.#files.filter((file) => file.endsWith(ending) && this.#isFile(file));
    // Once a folder has been dropped, a bare name is too little to go by.
    for (let start = 0; start === 0 || start < parts.length - 1; start++) {
      const path = parts.slice(start).join('/');
      const near = this.#folders.map((folder) => posix.join(folder, path)).find((file) => this.#isFile(file));
      const matches = near ? [near] : named.filter((file) => file.endsWith(`/${path}`));
      const inSite = matches.filter((file) => file.startsWith(`${this.#folders[0]}/`));
      if (matches.length > 0) return [inSite, matches].find(({ length }) => length === 1)?.[0];
      // Libraries have files named like the site's own.
      if (parts[start] === 'node_modules') break;
    }
    return undefined;
  }

  #isFile(file: string): boolean {
    const path = join(this.#root, file);
    return existsSync(path) && statSync(path).isFile();
  }

  #linesOf(file: string): string[] {
    return getOrCreate(this.#linesByFile, file, () => readFileSync(join(this.#root, file), 'utf8').split('\n'));
  }

  /** Nothing where there is no Git. */
  #git(...args: string[]): string {
    const options = { cwd: this.#root, encoding: 'utf8', maxBuffer: Infinity, timeout: GIT_LIMIT_MS } as const;
    const { status, stdout } = spawnSync('git', args, options);
    return status === 0 ? stdout : '';
  }
}
