import { frameLabel } from '../model/surface.ts';
import type { CallRow } from '../model/types.ts';
// oxlint-disable-next-line import/default -- the file's text, not its exports
import source from '../../common/call-tool.ts?raw';

const CALL_TOOL = source.slice(source.indexOf('async (context'), source.lastIndexOf(';'));

/** Code for the DevTools console that makes this call again, through whichever call path the runtime has. */
export function consoleSnippet({ name, ref, document }: CallRow, input: string): string {
  const frame = JSON.stringify(frameLabel(document)).replace(/[\u2028\u2029]/g, ' ');
  const hint = document.top ? '' : `// Choose the frame ${frame} in the console's context menu first.\n`;
  const context = `${ref.slot ? '' : 'document.modelContext ?? '}navigator.modelContext`;
  return `${hint}await (${CALL_TOOL})(${context}, ${JSON.stringify(name)}, ${JSON.stringify(input)});`;
}
