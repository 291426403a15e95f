import { dig } from '../../../common/json.ts';
import { isStandardCode } from '../codes.ts';
import { error, type Faults, warning } from '../faults.ts';
import type { Era } from '../types.ts';
import { FIRST_STATELESS, LAST_HANDSHAKE } from '../versions.ts';
import { clientCapabilities } from './content.ts';
import { urlElicitation } from './inputs.ts';
import type { Expectation } from './results.ts';
import * as s from './shape.ts';

/** The codes whose `data` the protocol defines, and the era that has each. */
const DATA = new Map<unknown, [Era, s.Shape]>([
  [-32021, ['stateless', s.object({ requiredCapabilities: clientCapabilities })]],
  [-32022, ['stateless', s.object({ supported: s.listOf(s.text), requested: s.text })]],
  [-32042, ['handshake', s.object({ elicitations: s.listOf(urlElicitation) })]],
]);

function* idFaults(id: unknown, version: string | undefined, isRefusal: boolean): Faults {
  const copy = 'Copy the id from the request.';
  const isRequired = version !== undefined && version < LAST_HANDSHAKE;
  if (id === null) {
    const otherwise = isRequired
      ? 'JSON-RPC allows null if the request could not be read, but MCP clients may refuse it.'
      : `If that could not be read, ${LAST_HANDSHAKE} and later leave the id out. MCP clients may refuse null.`;
    yield warning('id', ['id'], 'An error has a null id', `${copy} ${otherwise}`);
  } else if (id === undefined && isRequired && !isRefusal) {
    yield error('id', [], 'An error has no id', `${copy} Versions before ${LAST_HANDSHAKE} require it.`);
  }
}

/** The version's rules for an error response. In every version, the body of an HTTP refusal may go without an id. */
export function* errorFaults(message: unknown, { era, version }: Expectation, isRefusal: boolean): Faults {
  yield* idFaults(dig(message, 'id'), version, isRefusal);
  const code = dig(message, 'error', 'code');
  const [ofEra, data] = DATA.get(code) ?? [];
  if (data && (era ?? ofEra) === ofEra) {
    yield* s.checkShape(s.object({ data }), 'error', dig(message, 'error'), version);
  }
  if (era !== 'stateless' || typeof code !== 'number') return;
  const at = ['error', 'code'];
  if (code === -32002 || code === -32042) {
    const fix = code === -32002 ? 'Answer -32602 for an unknown resource.' : 'Answer with an input_required result.';
    yield warning('era', at, `Protocol ${FIRST_STATELESS} has retired this error code`, fix);
  } else if (code <= -32020 && code >= -32099 && !isStandardCode(code)) {
    const fix = 'Use a code outside -32768 to -32000 for an error of your own.';
    yield error('era', at, `Protocol ${FIRST_STATELESS} reserves this error code`, fix);
  }
}
