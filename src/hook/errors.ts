import { TEXT_LENGTH } from '../protocol/limits.ts';
import { isOwnFrame, sourceOfFrame } from '../protocol/stack.ts';
import type { ErrorInfo, Source } from '../protocol/values.ts';
import { peek } from './guard.ts';
import { clip, snapshot } from './snapshot.ts';

const NativeError = Error;

function pageFrames(stack: unknown): string[] {
  return typeof stack === 'string' ? stack.split('\n').filter((line) => !isOwnFrame(line)) : [];
}

let lastCaller: { stack: unknown; source: Source | undefined } | undefined;

/** The line of page script that called into the hook. Code typed in the console has none. */
export function callerSource(): Source | undefined {
  const stack = peek(new NativeError(), 'stack');
  // A loop calls from one place, so the last answer usually holds.
  if (!lastCaller || lastCaller.stack !== stack) {
    lastCaller = { stack, source: sourceOfFrame(pageFrames(stack)[1] ?? '') };
  }
  return lastCaller.source;
}

/** Describes whatever was thrown, which need not be an Error. */
export function describeError(thrown: unknown): ErrorInfo {
  const message = peek(thrown, 'message');
  if (typeof message !== 'string') {
    const { json, marks } = snapshot(thrown, TEXT_LENGTH);
    const standIn = marks?.find((mark) => mark.path === '' && mark.kind !== 'cut');
    return { name: '', message: clip(typeof thrown === 'string' ? thrown : (standIn?.label ?? json)) };
  }
  const name = peek(thrown, 'name');
  const stack = pageFrames(peek(thrown, 'stack')).join('\n');
  return { name: typeof name === 'string' ? clip(name) : '', message: clip(message), stack: clip(stack) || undefined };
}
