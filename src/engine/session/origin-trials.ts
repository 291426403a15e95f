// What only a host can learn about a document's origin trial: its response's header, and a polyfill that stood aside.
import { withoutQuery } from '../../common/text.ts';
import { PendingWork } from '../../common/within.ts';
import type { BodyOf } from '../../events/events.ts';
import { readTrialTokens } from '../../events/trial-token.ts';
import type { FinishedRequest } from '../calls/requests.ts';
import { trialVerdict } from '../model/origin-trial.ts';
import type { PageDocument } from '../model/types.ts';
import type { SessionAccess } from './host.ts';

type Facts = Pick<BodyOf<'origin-trial'>, 'header' | 'polyfill' | 'mayLoadPolyfill'>;

interface PageResponse {
  url: string;
  startedAt: number;
  values: string[];
}

/** A polyfill that finds native WebMCP installs nothing. But only a runtime defines `ontoolchange` or fires that event. */
const POLYFILL_CODE = /\bget ontoolchange\b|Event\(\s*["'`]toolchange/;
/** The code after a mention of the context, up to its use. A test for native WebMCP leads to such code. */
const AFTER_MENTION = /[mM]odelContext\b(?:(?!registerTool\(|[mM]odelContext\b).){0,300}/gs;
const SCRIPT_ADDRESS = /(?<=\bimport\(\s*["'`]|\bsrc\s*=\s*["'`]?https:)[^"'`\s>]+|[\w.@-]+\.m?js(?=["'`?>])/g;
/** With no address in sight: `import(name)`, a new script element, or a chunk of webpack's or Turbopack's. */
const SCRIPT_LOADER = /\bimport\(|createElement\(\s*["'`]script|\.[eA]\(["\d]/;
const PUBLIC_ORIGIN = /^https?:\/\/(?!(?:127(?:\.\d+){3}|\[::1\]|(?:.+\.)?localhost)(?::\d+)?$)/;
const KEPT_RESPONSES = 50;
/** The browser's clock for a request and the page's for its start differ by a little. */
const CLOCK_SLACK_MS = 50;

function isResponseOf(document: PageDocument, { url, startedAt }: PageResponse): boolean {
  return startedAt >= document.shownAt - CLOCK_SLACK_MS && url === document.loadedFrom;
}

/** With native WebMCP on, a polyfill that is loaded only in its absence never runs, so its code cannot be searched. */
function loadsUnseenScript(code: string, scriptsRun: string[]): boolean {
  const files = code.match(SCRIPT_ADDRESS)?.map((address) => address.replace(/.*\//, ''));
  return files ? files.some((file) => !scriptsRun.some((url) => url.includes(file))) : SCRIPT_LOADER.test(code);
}

export class OriginTrials {
  /** A response can end before its document connects, or after. */
  #responses: PageResponse[] = [];
  readonly #askedForHeader = new Set<string>();
  readonly #searched = new Set<string>();
  readonly #pending = new PendingWork();

  constructor(private readonly session: SessionAccess) {}

  addRequest({ _resourceType, request, response, startedDateTime }: FinishedRequest): void {
    const valuesOf = (wanted: string): string[] =>
      response.headers.flatMap(({ name, value }) => (name.toLowerCase() === wanted ? value : []));
    if (_resourceType?.toLowerCase() !== 'document' || response.status === 0 || valuesOf('location').length > 0) return;
    const latest = {
      url: withoutQuery(request.url),
      startedAt: Date.parse(startedDateTime),
      values: valuesOf('origin-trial'),
    };
    this.#responses = [...this.#responses, latest].slice(-KEPT_RESPONSES);
    for (const document of this.session.model().open) this.look(document.id);
  }

  /** Call this after a document's events. */
  look(doc: string): void {
    const document = this.session.model().documents.get(doc);
    if (!document?.open) return;
    if (!document.trial?.header) this.#findHeader(document);
    const isBare = document.trial?.header && document.native && document.tools.size > 0 && !trialVerdict(document);
    if (!isBare || !PUBLIC_ORIGIN.test(document.origin) || this.#searched.has(doc)) return;
    this.#searched.add(doc);
    this.#pending.add(this.#findPolyfill(doc));
  }

  async settled(): Promise<void> {
    // A header from the cache can start the search for a polyfill.
    await this.#pending.settled();
    await this.#pending.settled();
  }

  #findHeader(document: PageDocument): void {
    const { id, origin, shownAt, tools } = document;
    const response = this.#responses.find((one) => isResponseOf(document, one));
    if (response) {
      this.#note(id, { header: readTrialTokens(response.values, origin) });
    } else if (tools.size > 0 && !this.#askedForHeader.has(id)) {
      this.#askedForHeader.add(id);
      const read = async (): Promise<void> => {
        const value = await this.session.host.cachedTrialHeader?.({ id, origin, shownAt }).catch(() => undefined);
        if (typeof value === 'string') this.#note(id, { header: readTrialTokens([value], origin) });
      };
      this.#pending.add(read());
    }
  }

  async #findPolyfill(doc: string): Promise<void> {
    const { code } = this.session.host;
    const scripts = (await code?.listScripts(doc)) ?? [];
    const texts = await Promise.all(scripts.map(async (url) => code?.readScript(doc, url).catch(() => undefined)));
    const polyfill = texts.some((text = '') => POLYFILL_CODE.test(text));
    const branches = texts.flatMap((text) => text?.match(AFTER_MENTION) ?? []);
    this.#note(doc, { polyfill, mayLoadPolyfill: branches.some((branch) => loadsUnseenScript(branch, scripts)) });
  }

  #note(doc: string, facts: Facts): void {
    if (this.session.model().documents.get(doc)?.open)
      this.session.record(doc, { type: 'origin-trial', time: Date.now(), ...facts });
  }
}
