import { TEXT_LENGTH } from '../../../events/limits.ts';
import { type Foreign, guard } from '../guard.ts';
import { intercept } from '../intercept.ts';
import { emit } from '../outbox.ts';
import { limitText, snapshot } from '../snapshot.ts';
import { isOwnAccess } from './reads.ts';

const FLAG = '__EDGE_MCP_DEBUG__';
const PREFIX = '[edge-mcp]';
const METHODS = ['debug', 'log', 'info', 'warn', 'error'] as const;

/** Puts the flag and the console back as they were. */
let restore: (() => void) | undefined;

function show(value: unknown): string {
  return typeof value === 'string' ? value : snapshot(value, TEXT_LENGTH).json;
}

/** The line as the console prints it, without its styling. */
function format([first, ...rest]: unknown[]): string {
  const head = String(first).replace(/%[csdifoO]/g, (directive) => {
    if (rest.length === 0) return directive;
    const value = rest.shift();
    return directive === '%c' ? '' : show(value);
  });
  return limitText([head, ...rest.map(show)].join(' '));
}

function start(): () => void {
  const page = globalThis as Foreign;
  const before = Object.getOwnPropertyDescriptor(page, FLAG);
  const undo = METHODS.map((method) => {
    const original: unknown = Reflect.get(console, method);
    intercept(console, method, (proceed, args) => {
      const isOurs = restore && typeof args[0] === 'string' && args[0].includes(PREFIX) && !isOwnAccess();
      if (isOurs) guard(() => emit({ type: 'console', line: format(args) }));
      return proceed();
    });
    const wrapper: unknown = Reflect.get(console, method);
    return () => Reflect.get(console, method) === wrapper && Reflect.set(console, method, original);
  });
  page[FLAG] = true;
  return () => {
    for (const step of undo) step();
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
