import { dig, digText, isRecord } from '../../common/json.ts';
import { clip } from '../../common/text.ts';
import type { Connection, Era, Party } from './types.ts';
import { Meta } from './versions.ts';

/** What a request says of its client. It counts only once the server has accepted the request. */
export interface Introduction {
  version: string | undefined;
  client: Party;
}

function partyOf(info: unknown, capabilities: unknown, known: Party = {}): Party {
  const name = digText(info, 'name');
  return {
    name: name === undefined ? known.name : clip(`${name} ${digText(info, 'version') ?? ''}`.trim(), 80),
    capabilities: isRecord(capabilities) ? capabilities : known.capabilities,
  };
}

export function introductionIn(method: string | undefined, params: unknown, era: Era): Introduction | undefined {
  if (method === 'initialize') {
    return { version: undefined, client: partyOf(dig(params, 'clientInfo'), dig(params, 'capabilities')) };
  }
  const meta = dig(params, '_meta');
  const version = digText(meta, Meta.version);
  if (era !== 'stateless' || version === undefined) return undefined;
  return { version, client: partyOf(dig(meta, Meta.client), dig(meta, Meta.clientCapabilities)) };
}

/** Updates the summary from a result, and from the request that it answers if that was seen. */
export function learn(
  connection: Connection,
  method: string | undefined,
  introduction: Introduction | undefined,
  result: unknown,
): void {
  if (method === 'initialize') {
    connection.era = 'handshake';
    connection.version = digText(result, 'protocolVersion');
    connection.server = partyOf(dig(result, 'serverInfo'), dig(result, 'capabilities'));
  } else if (introduction && dig(result, 'resultType') !== undefined) {
    const capabilities = method === 'server/discover' ? dig(result, 'capabilities') : undefined;
    connection.era = 'stateless';
    connection.version = introduction.version;
    connection.server = partyOf(dig(result, '_meta', Meta.server), capabilities, connection.server);
  } else return;
  if (introduction) connection.client = introduction.client;
  if (method === 'initialize' || method === 'server/discover')
    connection.instructions = digText(result, 'instructions');
}
