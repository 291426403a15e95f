import { decodedMappings, encodedMap, presortedDecodedMap, TraceMap } from '@jridgewell/trace-mapping';
import type { Frame, Place } from '../../src/common/stack.ts';
import { mapAddressIn } from '../../src/engine/sources/map-table.ts';
import { type PageFile, panels, readContent } from './chrome-devtools.ts';
import { fileAdded, listedUrl, pageFiles } from './page-code.ts';

/** Gives false if DevTools has no such file. */
function open({ url, line, column }: Place): Promise<boolean> {
  return new Promise((resolve) => {
    const done = (status?: { isError?: boolean }): void => resolve(!status?.isError);
    panels.openResource(url, Math.max(line - 1, 0), Math.max(column - 1, 0), done);
  });
}

/**
 * Gives a script its own inline map again, with the file at `url` also listed as `alias`. Each of that file's mappings
 * comes twice, the alias's first, so that DevTools still places breakpoints and pauses in the file itself.
 */
async function addAlias(script: PageFile, url: string, alias: string): Promise<void> {
  const address = mapAddressIn((await readContent(script)) ?? '', script.url);
  if (!address?.startsWith('data:') || !script.attachSourceMapURL) return;
  const map = new TraceMap(await (await fetch(address)).text(), script.url);
  const { names, resolvedSources: sources, sourcesContent = [], ignoreList } = map;
  const index = sources.indexOf(url);
  const mappings = decodedMappings(map).map((line) =>
    line.flatMap((segment) => (segment[1] === index ? [segment.with(1, sources.length), segment] : [segment])),
  ) as Parameters<typeof presortedDecodedMap>[0]['mappings'];
  const contents = [...sources.keys(), index].map((at) => sourcesContent[at] ?? null);
  const doubled = {
    version: 3 as const,
    names,
    ignoreList,
    mappings,
    sources: [...sources, alias],
    sourcesContent: contents,
  };
  const text = JSON.stringify(encodedMap(presortedDecodedMap(doubled)));
  await Promise.all([fileAdded(alias), script.attachSourceMapURL(`data:application/json,${encodeURIComponent(text)}`)]);
}

async function openOriginal(frame: Frame, original: Place): Promise<boolean> {
  const files = await pageFiles();
  if (!files.some(({ url, type }) => url === original.url && type === 'script')) return open(original);
  // DevTools opens a file by its address alone, and under Vite a compiled module has taken that of its source.
  const alias = { ...original, url: `${frame.url}${frame.url.includes('?') ? '&' : '?'}original` };
  const script = files.find(({ url }) => url === frame.url);
  if (script && !files.some(({ url }) => url === alias.url)) await addAlias(script, original.url, alias.url);
  return open(alias);
}

/** Opens the file as it was written, or the script that ran if DevTools does not have that file. */
export async function openInSources(frame: Frame): Promise<boolean> {
  return (
    (frame.original && (await openOriginal(frame, frame.original).catch(() => false))) ||
    open({ ...frame, url: listedUrl(frame.url) })
  );
}
