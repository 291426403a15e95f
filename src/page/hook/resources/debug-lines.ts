import { formatLine } from '../errors.ts';
import type { Foreign } from '../guard.ts';
import { emit } from '../outbox.ts';
import { limitText } from '../snapshot.ts';
import { ownAccess } from './reads.ts';

const FLAG = '__EDGE_MCP_DEBUG__';
const PREFIX = '[edge-mcp]';

/** Puts the flag back as it was. */
let restore: (() => void) | undefined;

/** Returns true if a console call is no line of the page's own: Edge MCP's debug log, or a getter that we are reading. */
export function noteDebugLine(args: unknown[]): boolean {
  if (ownAccess.current) return true;
  if (!restore || typeof args[0] !== 'string' || !args[0].includes(PREFIX)) return false;
  emit({ type: 'console', line: limitText(formatLine(args)) });
  return true;
}

function start(): () => void {
  const page = globalThis as Foreign;
  const before = Object.getOwnPropertyDescriptor(page, FLAG);
  page[FLAG] = true;
  return () => {
    if (before) Object.defineProperty(page, FLAG, before);
    else Reflect.deleteProperty(page, FLAG);
  };
}

/** Turns Edge MCP's debug log on, and copies its lines into the Timeline. The console still gets them. */
export function collectDebugLines(on: boolean): void {
  if (on) restore ??= start();
  else {
    restore?.();
    restore = undefined;
  }
}
