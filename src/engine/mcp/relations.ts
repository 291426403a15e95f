import { dig, digText } from '../../common/json.ts';
import { quote } from '../../common/text.ts';
import { error, warning } from './faults.ts';
import { requestKey, requestKeys, type OpenRequests, opposite } from './open-requests.ts';
import { type Direction, type Exchange, isId, type Relation } from './types.ts';
import { Meta } from './versions.ts';

/** How many messages may wait for a call that another frame has yet to report. */
const MOST_UNRELATED = 100;

export function relate<Ref>(child: Exchange<Ref>, exchange: Exchange<Ref> | undefined, how: Relation): boolean {
  if (!exchange) return false;
  child.parent = { exchange, relation: how };
  (exchange.children ??= []).push(child);
  return true;
}

/** The notifications that a stateless server sends only to a subscription. */
const SUBSCRIBED = /^notifications\/(?:\w+\/list_changed|resources\/updated|subscriptions\/acknowledged)$/;

function retryKey({ method, subject }: Exchange<unknown>, ...requestState: unknown[]): string {
  return JSON.stringify([method, subject, ...requestState]);
}

/** Works out which exchange of one connection a notification or a follow-up request belongs to. */
export class Relations<Ref> {
  readonly #requests: OpenRequests<Ref>;
  readonly #byToken = new Map<string, { exchange: Exchange<Ref>; progress: number }>();
  readonly #byUri = new Map<string | undefined, Exchange<Ref>>();
  /** By method, subject and state. Until it is retried, the latest is also here without its state. */
  readonly #awaitingInput = new Map<string, Exchange<Ref>>();
  /** By the list method that would refresh it. */
  readonly #listChanges = new Map<string | undefined, Exchange<Ref>>();
  #listen: Exchange<Ref> | undefined;
  #unrelated: Exchange<Ref>[] = [];

  constructor(requests: OpenRequests<Ref>) {
    this.#requests = requests;
  }

  /** What a server sends while one call is in flight is taken to belong to that call. */
  unprompted(exchange: Exchange<Ref>): void {
    if (!relate(exchange, this.#requests.soleCall(exchange.first.time), 'during')) this.keepForLateCall(exchange);
  }

  /** Keeps a message, or a stray response, in case the call that it belongs to is reported later. */
  keepForLateCall(exchange: Exchange<Ref>): void {
    if (this.#unrelated.push(exchange) > MOST_UNRELATED) this.#unrelated.shift();
  }

  /** A call that is reported late takes what was sent between it and its response. */
  adoptEarlier(call: Exchange<Ref>): void {
    const { id, time } = call.first;
    if (time === undefined || this.#requests.soleCall(time) !== call) return;
    const later = this.#unrelated.filter(({ first }) => (first.time ?? 0) >= time);
    const isAnswer = ({ first }: Exchange<Ref>): boolean => first.kind === 'result' || first.kind === 'error';
    const end = later.findIndex((exchange) => isAnswer(exchange) && exchange.first.id === id);
    for (const exchange of end < 0 ? later : later.slice(0, end))
      if (!isAnswer(exchange)) relate(exchange, call, 'during');
    this.#unrelated = end < 0 ? [] : later.slice(end + 1);
  }

  /** Returns the key by which progress will name this request. */
  request(exchange: Exchange<Ref>, sender: Direction, params: unknown): string | undefined {
    const { method, subject } = exchange;
    const state = dig(params, 'requestState');
    if (state !== undefined || dig(params, 'inputResponses') !== undefined) this.#retry(exchange, state);
    if (method === 'subscriptions/listen') this.#listen = exchange;
    if (method === 'initialize') this.#listChanges.clear();
    if (relate(exchange, this.#listChanges.get(method), 'refresh')) this.#listChanges.delete(method);
    if (method === 'resources/subscribe') this.#byUri.set(subject, exchange);
    if (method === 'resources/unsubscribe') {
      relate(exchange, this.#byUri.get(subject), 'subscription');
      this.#byUri.delete(subject);
    }
    const token = dig(params, '_meta', 'progressToken');
    if (!isId(token)) return undefined;
    this.#byToken.set(requestKey(sender, token), { exchange, progress: -Infinity });
    return `progress ${requestKey(sender, token)}`;
  }

  response(exchange: Exchange<Ref>, result: unknown): void {
    if (exchange.response?.outcome === 'input-required') {
      this.#awaitingInput.set(retryKey(exchange, dig(result, 'requestState')), exchange);
      this.#awaitingInput.set(retryKey(exchange), exchange);
    }
    if (exchange.method === 'resources/subscribe' && result === undefined) this.#byUri.delete(exchange.subject);
  }

  /** Returns the keys of the request that it names, if that request has not been seen. */
  notification(exchange: Exchange<Ref>, params: unknown): string[] | undefined {
    const { method, first } = exchange;
    if (method === 'notifications/progress') return this.#progress(exchange, params);
    const changed = /^notifications\/(\w+)\/list_changed$/.exec(method ?? '')?.[1];
    if (changed) this.#listChanges.set(`${changed}/list`, exchange);
    const isCancellation = method === 'notifications/cancelled';
    const named = isCancellation ? dig(params, 'requestId') : dig(params, '_meta', Meta.subscription);
    if (isId(named)) {
      // A stateless server ends a subscription by cancelling the client's request.
      const sender = isCancellation && exchange.era !== 'stateless' ? first.direction : 'client-to-server';
      const keys = requestKeys(sender, named);
      const request = this.#requests.latest(keys);
      if (request && isCancellation) this.#requests.cancel(request);
      return relate(exchange, request, isCancellation ? 'cancellation' : 'subscription') ? undefined : keys;
    }
    const listen = this.#listen;
    const isListening = listen && !listen.response && !listen.cancelled && listen.connection.era !== 'handshake';
    if (isListening && named === undefined && SUBSCRIBED.test(method ?? '')) {
      const fix = `Put the id of the subscriptions/listen request in params._meta["${Meta.subscription}"].`;
      first.faults.push(error('subscription', ['params'], 'The notification does not name its subscription', fix));
    }
    if (method === 'notifications/resources/updated') {
      relate(exchange, this.#byUri.get(digText(params, 'uri')), 'subscription');
    }
    return undefined;
  }

  #retry(exchange: Exchange<Ref>, state: unknown): void {
    const echoed = this.#awaitingInput.get(retryKey(exchange, state));
    const latest = this.#awaitingInput.get(retryKey(exchange));
    relate(exchange, echoed ?? latest, 'retry');
    if ((echoed ?? latest)?.first.id === exchange.first.id) {
      const fix = 'Give it a new id: the input_required result has answered the first request.';
      exchange.first.faults.push(
        error('id-reused', ['id'], 'The retry has the id of the request that it repeats', fix),
      );
    }
    if (!echoed || echoed === latest) this.#awaitingInput.delete(retryKey(exchange));
    if (echoed || !latest) return;
    const title = 'The retry does not repeat the requestState of the result';
    const fix = 'Send back exactly what the input_required result had, or none if it had none.';
    exchange.first.faults.push(error('request-state', ['params', 'requestState'], title, fix));
  }

  #progress(exchange: Exchange<Ref>, params: unknown): string[] | undefined {
    const { direction, faults } = exchange.first;
    const token = dig(params, 'progressToken');
    if (!isId(token)) return undefined;
    const keys = requestKeys(opposite(direction), token);
    const known = keys.map((key) => this.#byToken.get(key)).findLast(Boolean);
    if (!known) {
      const fix = "Copy the token from the request's _meta.progressToken, and send no progress without one.";
      const title = 'No request asked for progress with this token';
      faults.push(warning('stray-progress', ['params', 'progressToken'], title, fix, `The token is ${quote(token)}.`));
      return keys.map((key) => `progress ${key}`);
    }
    relate(exchange, known.exchange, 'progress');
    const progress = dig(params, 'progress');
    if (typeof progress !== 'number') return undefined;
    if (progress <= known.progress) {
      const fix = 'Send a larger value each time, even when the total is unknown.';
      faults.push(warning('progress', ['params', 'progress'], 'Progress did not increase', fix));
    }
    known.progress = progress;
    return undefined;
  }
}
