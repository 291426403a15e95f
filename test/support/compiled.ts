import { encodedMap, presortedDecodedMap } from '@jridgewell/trace-mapping';

/**
 * Joins files as a bundler would: each is indented and pushed down by a banner, so that no place stays where it was.
 * `at` gives the place in the script of a text in it.
 */
export function bundle(files: Record<string, string>, more = {}) {
  const lines = ['// Compiled.', ''];
  const mappings = [[], []];
  for (const [source, text] of Object.values(files).entries()) {
    for (const [line, written] of text.split('\n').entries()) {
      lines.push(`    ${written}`);
      mappings.push([...written.matchAll(/\S+/g)].map(({ index }) => [index + 4, source, line, index]));
    }
  }
  const decoded = {
    version: 3,
    names: [],
    sources: Object.keys(files),
    sourcesContent: Object.values(files),
    mappings,
  };
  const map = JSON.stringify({ ...encodedMap(presortedDecodedMap(decoded)), ...more });
  const linkedTo = (address: string) => `${lines.join('\n')}\n//# sourceMappingURL=${address}\n`;
  return {
    map,
    linkedTo,
    inline: linkedTo(`data:application/json;charset=utf-8;base64,${Buffer.from(map).toString('base64')}`),
    at(text: string) {
      const line = lines.findIndex((each) => each.includes(text));
      return { line: line + 1, column: lines[line].indexOf(text) + 1 };
    },
  };
}
