import { isRecord, type JsonObject } from '../../../common/json.ts';
import { quote } from '../../../common/text.ts';
import { kindOf } from '../../schema/explain.ts';
import { error, type Faults, warning } from '../faults.ts';
import type { Message } from '../types.ts';
import { METHODS } from './methods.ts';
import * as s from './shape.ts';

type Kind = Message<unknown>['kind'];

const KEYS = new Set(['jsonrpc', 'id', 'method', 'params', 'result', 'error']);
const errorShape = s.object({ code: s.integer, message: s.string });

export function kindOfMessage(value: unknown): Kind {
  if (!isRecord(value)) return 'unknown';
  if ('error' in value && (value.error !== null || !('result' in value))) return 'error';
  if ('result' in value) return 'result';
  if (!('method' in value)) return 'unknown';
  const isNamedNotification = typeof value.method === 'string' && value.method.startsWith('notifications/');
  return 'id' in value && !isNamedNotification ? 'request' : 'notification';
}

function* idFaults({ id, method }: JsonObject, kind: Kind): Faults {
  const at = ['id'];
  if (kind === 'notification') {
    if (id !== undefined) yield error('id', at, 'A notification has an id', 'Remove the id: nothing answers it.');
    else if (typeof method === 'string' && METHODS.has(method) && !method.startsWith('notifications/')) {
      yield error('id', [], `The ${method} request has no id`, 'Add an id. Without one it is never answered.');
    }
  } else if (id === undefined || (id === null && kind === 'error')) {
    // What an error may do depends on the version.
    if (kind === 'result') yield error('id', [], 'A result has no id', 'Copy the id from the request.');
  } else if (id === null && kind === 'result') {
    yield error('id', at, 'A result has a null id', 'Copy the id from the request, and never answer a notification.');
  } else if (typeof id !== 'string' && !Number.isInteger(id)) {
    yield error(
      'id',
      at,
      'The id must be a string or an integer',
      'Use a string or an integer.',
      `It is ${quote(id)}.`,
    );
  } else if (typeof id === 'number' && !Number.isSafeInteger(id)) {
    yield warning('id', at, 'The id is too large for JavaScript to keep exact', 'Send it as a string.');
  }
}

function* bodyFaults(message: JsonObject, kind: Kind): Faults {
  if ('result' in message && 'error' in message) {
    const fix = `Send exactly one of them${message.result === null || message.error === null ? '. Null counts as sent' : ''}.`;
    yield error('result-and-error', [kind === 'error' ? 'result' : 'error'], 'It has both result and error', fix);
  }
  if (kind === 'unknown') {
    const fix = 'Add a result, even {}, or an error. A result of undefined is lost in serialising.';
    yield error('no-body', [], 'It has neither result nor error, and no method', fix);
  } else if (kind === 'request' || kind === 'notification') {
    yield* s.checkShape(s.string, 'method', message.method);
    if ('params' in message) yield* s.checkShape(s.anyObject, 'params', message.params);
  } else {
    if ('method' in message) {
      yield error('method-in-response', ['method'], 'A response has a method', 'Remove it: the id names the request.');
    }
    yield* s.checkShape(kind === 'error' ? errorShape : s.anyObject, kind, message[kind]);
  }
}

/** The rules of JSON-RPC 2.0, as MCP narrows them. They are the same in both eras. */
export function* envelopeFaults(value: unknown, kind: Kind): Faults {
  if (!isRecord(value)) {
    return yield error('not-object', [], `The message is ${kindOf(value)}`, 'Send one JSON object for each message.');
  }
  if (!('jsonrpc' in value || 'id' in value || 'method' in value || 'result' in value || isRecord(value.error))) {
    const fix = 'Check the whole message. A bare result goes in {"jsonrpc": "2.0", "id": 1, "result": …}.';
    return yield error('no-envelope', [], 'This object is not a JSON-RPC message', fix);
  }
  if (value.jsonrpc === undefined) yield error('version', [], 'jsonrpc is missing', 'Add "jsonrpc": "2.0".');
  else if (value.jsonrpc !== '2.0') {
    const fix = 'Write "jsonrpc": "2.0". The MCP version does not go here.';
    yield error('version', ['jsonrpc'], 'jsonrpc must be the string "2.0"', fix, `It is ${quote(value.jsonrpc)}.`);
  }
  yield* idFaults(value, kind);
  yield* bodyFaults(value, kind);
  const extra = Object.keys(value).find((key) => !KEYS.has(key));
  if (extra === undefined) return;
  const fix = 'Move it inside params or result. The official TypeScript SDK refuses such a message.';
  yield warning('extra-key', [extra], 'The envelope has an unknown key', fix, `Found ${quote(extra)}.`);
}
