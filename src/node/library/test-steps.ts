import { digText, scalarText } from '../../common/json.ts';
import { firstOf } from '../../common/text.ts';
import { relocate, webUrl } from '../../engine/replay/addresses.ts';
import type { Comparison } from '../../engine/replay/comparison.ts';
import { describeMismatch, ExpectedChanges, type Mismatch, unexcused } from '../../engine/replay/differences.ts';
import { type Expected, liveValue } from '../../engine/replay/outcome.ts';
import { type Person, type Recorded, StepRunner } from '../../engine/replay/step-runner.ts';
import { splitWords, TIME } from '../../engine/replay/values.ts';
import { secretArguments } from '../../engine/report/known-credentials.ts';
import type { Arrival } from '../../engine/session/host.ts';
import type { Session } from '../../engine/session/session.ts';
import { OVERDUE_CALL_MS } from '../../events/limits.ts';
import { explained } from '../explained.ts';

/** Stands for the site under test until the base URL takes its place. */
const OWN_SITE = 'http://site.invalid';
/** For a test that does not say where and when it was recorded. */
const UNRECORDED: Recorded = { url: OWN_SITE, from: 0, to: Infinity };
const LISTED_DIFFERENCES = 20;

// oxlint-disable-next-line typescript/no-explicit-any -- a test knows the shape of its own page's data
type PageData = any;

/** Gives what stands in this run for the value that was recorded at `place`, or throws. */
type Carried = (place: string, recorded: unknown) => PageData;

/** What a call did. */
export interface Actual {
  result: PageData;
  resources: Record<string, PageData>;
  carried: Carried;
}

function carriedFrom(comparison: Comparison): Carried {
  return (place, recorded) => {
    const value = comparison.judge.carried(place, recorded);
    if (value !== undefined) return value;
    throw new Error(
      `Nothing in this run is known to be what ${place} ${scalarText(recorded)} was, so the test stops here.`,
    );
  };
}

/** A test that does not say when it was recorded has `anyId` and `anyTime`, except in a text that also has a variable. */
function isFreshWord({ doubt, ...sides }: Mismatch): boolean {
  const [before, after] = ['before', 'after'].map((side) => splitWords(digText(sides, side) ?? ''));
  const isFresh = (word = ''): boolean => TIME.test(word) || /^(?=.*\d)(?=.*[a-z])[\w-]{8,}$/i.test(word);
  return doubt !== undefined && !!before?.[3] && before.every((word, at) => word === after?.[at] || isFresh(word));
}

/** The steps of a test. They run and compare as a replay's do, and reject where one would not be the same. */
export class TestSteps {
  readonly #runner: StepRunner;
  readonly #session: Session;
  readonly #baseUrl: string;
  readonly #isDated: boolean;
  #start: string | undefined;
  #count = 0;

  constructor(session: Session, base: string, recorded = UNRECORDED, person?: Person) {
    if (!webUrl(base)) throw new Error(`The base URL must start with http:// or https://, but is "${base}".`);
    const { signal } = new AbortController();
    this.#session = session;
    this.#baseUrl = base;
    this.#isDated = recorded !== UNRECORDED;
    this.#runner = new StepRunner({ session, signal, base, recorded, callLimit: OVERDUE_CALL_MS, person });
  }

  /** Loads a page. A path is taken from the base URL, whose own path and query are kept. */
  open(address: string): Promise<void> {
    return this.#go(address, 'load');
  }

  /** Changes the URL within the page, as its router would. */
  route(address: string): Promise<void> {
    return this.#go(address, 'route');
  }

  /** A resource's value, once the page has registered it. */
  async read(uri: string): Promise<PageData> {
    const value = await this.#runner.read(uri);
    if (value === undefined) throw new Error(`The page has no resource ${uri}.`);
    return value;
  }

  /** Sets a resource beside the value that it had in the recording, so that a value can be carried from it. */
  async locate(uri: string, recorded: unknown): Promise<{ carried: Carried }> {
    return { carried: carriedFrom(await this.#runner.locate(uri, recorded, {})) };
  }

  /** For an argument that could be any of these values: gives it if they are all the same. */
  agreed(...values: unknown[]): PageData {
    if (new Set(values.map(scalarText)).size === 1) return values[0];
    throw new Error(
      `An argument could be ${values.map(scalarText).join(' or ')}. Replace steps.agreed(…) with the one that is meant.`,
    );
  }

  /** Waits for the tool, calls it, and compares what it does with `expected`. */
  async call(name: string, input: unknown = {}, expected: Expected = {}): Promise<Actual> {
    const label = `Step ${++this.#count}, ${name}`;
    const { frame, without, ignore = [], resources = {} } = expected;
    const choices = { ignored: ignore.map((pattern) => ({ pattern })) };
    const document = { top: frame === undefined, url: OWN_SITE + (frame ?? '') };
    const planned = { ...expected, tool: { ref: { name }, document } };
    const { call, comparison, hasArrived } = await explained(label, async () => {
      await this.#runner.prepare(planned);
      return this.#runner.call(planned, JSON.parse(JSON.stringify(input)), () => choices);
    });
    const findings = without === undefined ? [] : await this.#session.findings();
    const raised = findings.find(({ rule }) => rule.id === without)?.occurrences.find((seen) => seen.row === call);
    if (raised) throw new Error(`${label}: It still raises ${without}. ${raised.text}`);
    const compared = comparison.mismatches.filter(
      ({ path }) => path[0] !== 'status' || !without || 'status' in expected,
    );
    const isOfChanges = ({ path: [part, uri = ''] }: Mismatch): boolean =>
      part === 'resources' && resources[uri] instanceof ExpectedChanges;
    const faults = unexcused(compared, name, choices)
      .filter((each) => this.#isDated || !isFreshWord(each))
      .map((mismatch) => describeMismatch(mismatch, isOfChanges(mismatch), secretArguments(call)));
    if (!hasArrived) faults.push('The page did not navigate.');
    if (faults.length > 0) throw new Error([`${label}:`, ...firstOf(faults, LISTED_DIFFERENCES)].join('\n  '));
    const left = Object.keys(resources).map((uri): [string, unknown] => [
      uri,
      liveValue(this.#session.model, uri, call),
    ]);
    return { result: comparison.actual.result, resources: Object.fromEntries(left), carried: carriedFrom(comparison) };
  }

  async #go(address: string, arrival: Arrival): Promise<void> {
    const written = address.startsWith('/') ? OWN_SITE + address : address;
    if (written !== address) this.#start ??= written;
    const url = relocate(written, this.#start ?? OWN_SITE, this.#baseUrl);
    if (!url) throw new Error(`"${address}" is neither a path nor a web address.`);
    if (arrival === 'load' || this.#runner.top?.url !== url) await this.#runner.open(url, arrival);
  }
}

/** Expects a call to change a resource in these places and no other, such as `{ '+ items[2]': …, '~ total': 25 }`. */
export function changed(byPlace: Record<string, unknown>): unknown {
  return new ExpectedChanges(byPlace);
}
