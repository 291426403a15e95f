import { dig, digList, digText, isRecord } from '../../common/json.ts';
import { clip, quote } from '../../common/text.ts';
import { error, warning } from './faults.ts';
import { OpenRequests, opposite, relate, Relations, requestKey, requestKeys, type Waiting } from './relations.ts';
import { inferMethod, METHODS } from './rules/methods.ts';
import { eraOfRequest, requestFaults } from './rules/requests.ts';
import { errorFaults, type Expectation, resultFaults, resultOutcome } from './rules/responses.ts';
import { isCall } from './status.ts';
import type { Connection, Exchange, Id, Incoming, Message, Party } from './types.ts';
import { eraOf, Meta, versionIn } from './versions.ts';

function partyOf(info: unknown, capabilities: unknown, known: Party = {}): Party {
  const name = digText(info, 'name');
  return {
    name: name === undefined ? known.name : clip(`${name} ${digText(info, 'version') ?? ''}`.trim(), 80),
    capabilities: isRecord(capabilities) ? capabilities : known.capabilities,
  };
}

/** Updates the summary from a result. What a request says of its client counts only now that it has been accepted. */
function learn(connection: Connection, result: unknown, { method, era, request }: Expectation): void {
  const params = dig(request, 'params');
  const version = digText(params, '_meta', Meta.version);
  if (method === 'initialize') {
    connection.era = 'handshake';
    connection.version = digText(result, 'protocolVersion');
    connection.server = partyOf(dig(result, 'serverInfo'), dig(result, 'capabilities'));
    if (request) connection.client = partyOf(dig(params, 'clientInfo'), dig(params, 'capabilities'));
  } else if (era === 'stateless' && version !== undefined && dig(result, 'resultType') !== undefined) {
    const capabilities = method === 'server/discover' ? dig(result, 'capabilities') : undefined;
    connection.era = era;
    connection.version = version;
    connection.server = partyOf(dig(result, '_meta', Meta.server), capabilities, connection.server);
    connection.client = partyOf(dig(params, '_meta', Meta.client), dig(params, '_meta', Meta.clientCapabilities));
  } else return;
  if (method === 'initialize' || method === 'server/discover')
    connection.instructions = digText(result, 'instructions');
}

/** What became of a message. */
interface Placement<Ref> {
  exchange: Exchange<Ref>;
  /** The keys of a request that it names and that has not been seen. */
  wants?: string[];
  /** The keys by which other messages name this request. */
  provides?: string[];
}

const TEXT_LENGTH = 500;
const SUBJECT_KEYS = ['name', 'uri', 'message', 'reason', 'data', 'level', 'taskId'];
let ordinals = 0;

function subjectOf(method: string | undefined, params: unknown): string | undefined {
  const [progress, total] = [dig(params, 'progress'), dig(params, 'total')];
  if (method === 'notifications/progress' && typeof progress === 'number') {
    const share = typeof total === 'number' ? `${progress} of ${total}` : progress;
    return clip(`${share} ${digText(params, 'message') ?? ''}`.trim(), 80);
  }
  const [text] = SUBJECT_KEYS.flatMap((key) => digText(params, key) ?? []);
  return text && clip(text, TEXT_LENGTH);
}

function withOtherType(id: Id): Id {
  if (typeof id === 'number') return String(id);
  return String(Number(id)) === id ? Number(id) : id;
}

/** Checks and pairs the messages of one connection. */
export class Conversation<Ref> {
  readonly connection: Connection;
  readonly #requests = new OpenRequests<Ref>();
  readonly #relations = new Relations(this.#requests);
  /** By tool, since the list last changed. */
  readonly #outputSchemas = new Map<string | undefined, unknown>();
  /** The requests of the latest HTTP request. Its response's messages follow it directly. */
  #stream: { id: number; entries: Waiting<Ref>[] } | undefined;
  /** By key: requests whose HTTP response ended early. A resumed stream may yet answer them. */
  readonly #abandoned = new Map<string, Waiting<Ref>>();

  constructor({ connection: key, transport }: Incoming<Ref>, number: number) {
    this.connection = { key, number, transport, client: {}, server: {} };
  }

  place(message: Message<Ref>, value: unknown, incoming: Incoming<Ref>): Placement<Ref> {
    if (eraOf(incoming.version) && this.connection.era === undefined) this.connection.version = incoming.version;
    return isCall(message) ? this.#call(message, value, incoming) : this.#response(message, value, incoming);
  }

  /** The HTTP response has ended, so its requests no longer wait on it. */
  endStream(stream: number): void {
    for (const entry of this.#entriesOf(stream)) {
      if (entry.exchange.response) continue;
      entry.exchange.abandoned = true;
      this.#abandoned.set(entry.key, entry);
      this.#requests.close(entry);
    }
  }

  #entriesOf(stream: number | undefined): Waiting<Ref>[] {
    return this.#stream && this.#stream.id === stream ? this.#stream.entries : [];
  }

  #exchange(first: Message<Ref>, known: Pick<Exchange<Ref>, 'method' | 'subject' | 'era'>): Exchange<Ref> {
    return { ordinal: ordinals++, connection: this.connection, first, ...known };
  }

  #call(message: Message<Ref>, value: unknown, { stream, version: header }: Incoming<Ref>): Placement<Ref> {
    const method = digText(value, 'method');
    const params = dig(value, 'params');
    const isRequest = message.kind === 'request';
    const isFromServer = (message.direction ?? METHODS.get(method)?.direction) === 'server-to-client';
    const during = isFromServer ? this.#requests.soleCall() : undefined;
    const shown = eraOfRequest(method, params) ?? eraOf(header) ?? this.connection.era ?? during?.era;
    const era = shown ?? 'handshake';
    const asked = method === 'initialize' ? digText(params, 'protocolVersion') : undefined;
    const version = versionIn(era, asked, header, this.connection.version);
    const declared = era === 'handshake' ? this.connection.client.capabilities : undefined;
    const context = { message, era, version, declared, header };
    if (method !== undefined) message.faults.push(...requestFaults(method, params, context));
    if (method === 'notifications/tools/list_changed') this.#outputSchemas.clear();
    message.direction ??= METHODS.get(method)?.direction;
    const subject = subjectOf(method, params);
    const exchange = this.#exchange(message, { method, subject, era: isRequest ? era : shown });
    const placement = isRequest
      ? { exchange, provides: this.#open(exchange, value, stream, version) }
      : { exchange, wants: this.#relations.notification(exchange, params) };
    if (!exchange.parent && !placement.wants && isFromServer && method !== 'ping') {
      if (stream === undefined) this.#relations.unprompted(exchange);
      else relate(exchange, this.#entriesOf(stream)[0]?.exchange, 'stream');
    }
    return placement;
  }

  #open(exchange: Exchange<Ref>, request: unknown, stream: number | undefined, version: string | undefined): string[] {
    const { first, method, era } = exchange;
    if (first.id === undefined) return [];
    const sender = first.direction ?? 'client-to-server';
    const entry: Waiting<Ref> = { exchange, key: requestKey(sender, first.id), request, version };
    // Over HTTP, clients without a session cannot be told apart, and each counts its ids from the start.
    const isOneChannel = stream === undefined;
    const fault = this.#requests.open(entry, isOneChannel && era === 'handshake' && first.direction !== undefined);
    if (fault && (isOneChannel || sender === 'client-to-server')) first.faults.push(fault);
    if (method === 'initialize' && isOneChannel && this.connection.era === 'handshake') {
      const fix = "Share one client, unless the first has gone: the server forgets the first one's capabilities.";
      first.faults.push(warning('second-initialize', ['method'], 'The connection is initialised a second time', fix));
    }
    if (stream !== undefined && sender === 'client-to-server') {
      if (this.#stream?.id !== stream) this.#stream = { id: stream, entries: [] };
      this.#stream.entries.push(entry);
    }
    if (isOneChannel) this.#relations.adoptEarlier(exchange);
    const token = this.#relations.request(exchange, sender, dig(request, 'params'));
    return token ? [entry.key, token] : [entry.key];
  }

  #requestOf(message: Message<Ref>, method?: string, stream?: number): Waiting<Ref> | undefined {
    const { id, faults, kind } = message;
    const sender = opposite(message.direction);
    const carried = sender === 'server-to-client' ? [] : this.#entriesOf(stream);
    const carrier = carried.length === 1 && !carried[0]?.exchange.response ? carried[0] : undefined;
    if (id === undefined) {
      const sole = stream === undefined && kind !== 'unknown' ? this.#requests.sole() : carrier;
      return sender && sole?.exchange.first.direction !== sender ? undefined : sole;
    }
    const exact = carrier?.exchange.first.id === id ? carrier : this.#requests.find(requestKeys(sender, id), method);
    if (exact) return exact;
    // Pasted text may have several commands first, and their output after them.
    const resumed = sender && carrier ? undefined : this.#abandoned.get(requestKey(sender ?? 'client-to-server', id));
    if (resumed) return resumed;
    const near = this.#requests.find(requestKeys(sender, withOtherType(id)), method);
    const entry = near ?? carrier;
    if (!entry) return undefined;
    const title = near ? "The id's type differs from the request's" : "The id is not the request's";
    const detail = `The request has ${quote(entry.exchange.first.id)}, and the response has ${quote(id)}.`;
    faults.push(error('id-mismatch', ['id'], title, 'Copy the id exactly, or the sender will wait for ever.', detail));
    return entry;
  }

  #response(message: Message<Ref>, value: unknown, incoming: Incoming<Ref>): Placement<Ref> {
    const result = dig(value, 'result');
    const agreed = digText(result, 'protocolVersion');
    const inferred = inferMethod(result);
    const entry = this.#requestOf(message, inferred, incoming.stream);
    if (entry) {
      const { exchange, request } = entry;
      const { method, era, subject } = exchange;
      this.#requests.close(entry);
      if (exchange.abandoned) this.#abandoned.delete(entry.key);
      exchange.response = message;
      message.direction ??= opposite(exchange.first.direction);
      if (message.longId && exchange.first.longId && message.longId !== exchange.first.longId) {
        const fix = 'Send so large an id as a string: JavaScript cannot keep its last digits.';
        const detail = `The request has ${clip(exchange.first.longId, 80)}, and the response has ${clip(message.longId, 80)}.`;
        message.faults.push(error('id-mismatch', ['id'], 'The id came back rounded', fix, detail));
      }
      if (entry.contested) {
        const fix = 'Do not rely on this pairing, which goes by order alone.';
        message.faults.push(warning('id-shared', ['id'], 'This may answer another request with the same id', fix));
      }
      const outputSchema = method === 'tools/call' ? this.#outputSchemas.get(subject) : undefined;
      // Until initialize has succeeded, the version that it asks for is not agreed.
      const version = method === 'initialize' ? versionIn(era, agreed) : entry.version;
      this.#judge(message, value, incoming, { method, era, version, request, outputSchema });
      this.#relations.response(exchange, result);
      return { exchange };
    }
    const header = incoming.version;
    const isStateless = dig(result, 'resultType') !== undefined || inferred === 'server/discover';
    const era = isStateless ? 'stateless' : (METHODS.get(inferred)?.only?.era ?? eraOf(header) ?? this.connection.era);
    const version = versionIn(era, agreed, header, this.connection.version);
    this.#judge(message, value, incoming, { method: inferred, era, version });
    const exchange = this.#exchange(message, { method: inferred, subject: undefined, era });
    if (message.id === undefined || message.kind === 'unknown') return { exchange };
    const wants = requestKeys(opposite(message.direction), message.id);
    this.#relations.keepForLateCall(exchange);
    const detail = `The id is ${quote(message.id)}.`;
    if (this.#requests.latest(wants)?.response) {
      const fix = 'Answer each request once.';
      message.faults.push(error('second-response', ['id'], 'The request was already answered', fix, detail));
    } else {
      const fix = 'Copy the id from the request, unless that was sent before this record begins.';
      message.faults.push(warning('stray-response', ['id'], 'No request has this id', fix, detail));
    }
    return { exchange, wants };
  }

  #judge(message: Message<Ref>, value: unknown, { http }: Incoming<Ref>, expected: Expectation): void {
    const result = dig(value, 'result');
    if (message.kind === 'result') learn(this.connection, result, expected);
    if (message.kind === 'error') {
      const found = dig(value, 'error', 'code');
      const code = typeof found === 'number' ? found : undefined;
      message.error = { code, message: clip(digText(value, 'error', 'message') ?? '', TEXT_LENGTH) };
      message.faults.push(...errorFaults(value, expected, (http?.status ?? 0) >= 400));
    } else if (isRecord(result)) {
      message.outcome = resultOutcome(result, expected);
      message.faults.push(...resultFaults(result, expected));
      for (const tool of expected.method === 'tools/list' ? digList(result, 'tools') : []) {
        const schema = dig(tool, 'outputSchema');
        const isKnown = isRecord(schema) && (expected.version ?? '2025-06-18') >= '2025-06-18';
        this.#outputSchemas.set(digText(tool, 'name'), isKnown ? schema : undefined);
      }
    }
  }
}
