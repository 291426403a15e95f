import { firstOf } from '../../common/format.ts';
import { messageOf } from '../../common/text.ts';
import { OVERDUE_CALL_MS } from '../../events/limits.ts';
import type { Ending } from '../calls/results.ts';
import type { CallRow, CallStatus } from '../model/types.ts';
import type { Arrival } from '../session/host.ts';
import type { Session } from '../session/session.ts';
import { relocate, webUrl } from './addresses.ts';
import {
  byKind,
  ExpectedChanges,
  changesBetween,
  compareOutcomes,
  describeChange,
  describeDifference,
} from './differences.ts';
import { addGiven, isUnheard, liveResource, liveValue, type CallOutcome, callOutcome } from './outcome.ts';
import { CATCH_UP_MS, StepRunner } from './step-runner.ts';

/** Stands for the site under test until the base URL takes its place. */
const OWN_SITE = 'http://site.invalid';
const LISTED_DIFFERENCES = 20;

/** What a call should do. A result, an error or a resource that is left out is not compared. */
export interface Expected extends Omit<Ending, 'envelope'> {
  /** `ok` unless given. `null` is for a call that need not end. */
  status?: CallStatus | null;
  /** By URI, the value that the call leaves, or `changed({ … })`. */
  resources?: Record<string, unknown>;
  /** Patterns such as `~ result.items[*].rank`. */
  ignore?: string[];
  navigates?: Arrival;
  /** Cancel it after so many milliseconds. */
  cancelAfter?: number;
  /** The path of the frame that has the tool. */
  frame?: string;
  /** Call it through the page's MCP server, which may refuse what the tool would take. */
  overMcp?: boolean;
  /** The page should not have the tool, so do not wait for it. */
  unregistered?: boolean;
}

/** What a call did. The test knows the shape of its own page's data. */
export interface Actual {
  // oxlint-disable-next-line typescript/no-explicit-any
  result: any;
  // oxlint-disable-next-line typescript/no-explicit-any
  resources: Record<string, any>;
}

/** The steps of a test. They run and compare as a replay's do, and reject where one would differ. */
export class TestSteps {
  readonly #runner: StepRunner;
  readonly #baseUrl: string;
  readonly #submit: (call: CallRow) => void;
  readonly #given = new Set<string>();
  #start: string | undefined;
  #hasMoved = false;
  #count = 0;

  constructor(session: Session, baseUrl: string, submit: (call: CallRow) => void) {
    if (!webUrl(baseUrl)) throw new Error(`The base URL must start with http:// or https://, but is "${baseUrl}".`);
    this.#runner = new StepRunner(session);
    this.#baseUrl = baseUrl;
    this.#submit = submit;
  }

  /** Loads a page. A path is taken from the base URL, whose own path and query are kept. */
  open(address: string): Promise<void> {
    return this.#go(address, 'load');
  }

  /** ExpectedChanges the URL within the page, as its router would. */
  route(address: string): Promise<void> {
    return this.#go(address, 'route');
  }

  /** A resource's value, once the page has registered it. */
  async read(uri: string): Promise<Actual['result']> {
    const { session } = this.#runner;
    const resource = await this.#runner.expect(() => liveResource(session.model, uri));
    if (!resource) throw new Error(`The page has no resource ${uri}.`);
    await this.#awaitPage();
    await this.#runner.refresh(uri);
    return liveValue(session.model, uri);
  }

  /** Waits for the tool, calls it, and compares what it does with `expected`. */
  async call(name: string, input: unknown = {}, expected: Expected = {}): Promise<Actual> {
    const label = `Step ${++this.#count}, ${name}`;
    const { actual, faults } = await this.#take(name, JSON.stringify(input), expected).catch((cause: unknown) => {
      throw new Error(`${label}: ${messageOf(cause)}`, { cause });
    });
    if (faults.length === 0) return actual;
    throw new Error([`${label}:`, ...firstOf(faults, LISTED_DIFFERENCES)].join('\n  '));
  }

  async #go(address: string, arrival: Arrival): Promise<void> {
    const written = address.startsWith('/') ? OWN_SITE + address : address;
    if (written !== address) this.#start ??= written;
    const url = relocate(written, this.#start ?? OWN_SITE, this.#baseUrl);
    if (!url) throw new Error(`"${address}" is neither a path nor a web address.`);
    if (arrival === 'load' || this.#runner.top?.url !== url) await this.#runner.open(url, arrival);
    this.#hasMoved = true;
  }

  async #awaitPage(): Promise<void> {
    if (this.#hasMoved) await this.#runner.awaitFirstState();
    this.#hasMoved = false;
  }

  async #take(name: string, input: string, expected: Expected): Promise<{ actual: Actual; faults: string[] }> {
    const runner = this.#runner;
    const { status = 'ok', resources = {}, frame, navigates, cancelAfter, overMcp } = expected;
    const wanted = { ref: { name }, document: { top: frame === undefined, url: OWN_SITE + (frame ?? '') } };
    if (!expected.unregistered) await runner.tool(wanted);
    await this.#awaitPage();
    const uris = Object.keys(resources);
    const refresh = (): Promise<unknown> => Promise.all(uris.map((uri) => runner.refresh(uri)));
    await refresh();
    const before = new Map(uris.map((uri) => [uri, liveValue(runner.session.model, uri)]));
    const target = runner.find(wanted) ?? (runner.top && { ...wanted, document: runner.top });
    if (!target) throw new Error('No page is open.');
    addGiven(this.#given, input);
    const { call, hasArrived } = await runner.call(target, {
      input,
      navigates,
      overMcp,
      patience: cancelAfter ?? (status === null ? CATCH_UP_MS : OVERDUE_CALL_MS),
      onProgress: (row) => row.status === 'waiting' && cancelAfter === undefined && status && this.#submit(row),
    });
    if (!hasArrived) throw new Error('The page did not navigate.');
    this.#hasMoved = navigates !== undefined;
    await refresh();
    const check = (): { actual: Actual; faults: string[]; isCaughtUp: boolean } => this.#check(call, expected, before);
    return (await runner.until(() => check().isCaughtUp && check(), CATCH_UP_MS)) ?? check();
  }

  #check(
    call: CallRow,
    { status = 'ok', result, error, resources = {}, ignore, navigates }: Expected,
    before: Map<string, unknown>,
  ): { actual: Actual; faults: string[]; isCaughtUp: boolean } {
    const ended = callOutcome(call);
    const isCompared = status !== null && !isUnheard(call, navigates);
    const wanted: CallOutcome = { ...(isCompared && { status }), resources: {} };
    if (isCompared && result !== undefined) wanted.result = result;
    if (isCompared && error) wanted.error = error;
    const got: CallOutcome = { ...ended, status: call.status, resources: {} };
    const actual: Actual = { result: ended.result, resources: {} };
    for (const [uri, value] of Object.entries(resources)) {
      const live = (actual.resources[uri] = liveValue(this.#runner.session.model, uri, call));
      const isPartial = value instanceof ExpectedChanges;
      wanted.resources[uri] = isPartial ? value.byPlace : value;
      if (live !== undefined) got.resources[uri] = isPartial ? changesBetween(before.get(uri), live) : live;
    }
    const differences = compareOutcomes(byKind(wanted, got, this.#given), got, ignore);
    const isCaughtUp = differences.every(({ path }) => path[0] !== 'resources');
    const faults = differences.map((difference) => {
      const [part, uri = ''] = difference.path;
      const isChange = part === 'resources' && resources[uri] instanceof ExpectedChanges;
      return isChange ? describeChange(difference) : describeDifference(difference);
    });
    return { actual, faults, isCaughtUp };
  }
}
