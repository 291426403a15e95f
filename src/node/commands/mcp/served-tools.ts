// All the tools that one client has, the page's and our own, and what that client has been told of the page.
import { type CallToolResult, type Tool as Listing, ProtocolError } from '@modelcontextprotocol/server';
import { maskCredentials } from '../../../common/credentials.ts';
import { digText, type JsonObject, membersOf } from '../../../common/json.ts';
import { clip, messageOf, quote } from '../../../common/text.ts';
import { surfaceOf } from '../../../engine/model/surface.ts';
import { shortLine } from '../../../engine/report/text.ts';
import { validate } from '../../../engine/schema/validate.ts';
import type { Tab } from '../shared/browser.ts';
import { callPageTool } from './calls.ts';
import { type Listed, listingsOf } from './listings.ts';
import { answer, failure, invalid, withNotes } from './messages.ts';
import { describeTools, OWN_TOOLS, type OwnTool } from './own-tools.ts';
import type { ServedPage } from './served-page.ts';

const PREFIX = 'webmcp_lens_';
/** A tool that is asked for may be about to register. */
const LATE_TOOL_MS = 1500;
/** For the tools that a result tells of. In characters. */
const NEWS_LENGTH = 6000;

export interface ToolFlags {
  readOnly?: boolean;
  /** In seconds. */
  timeout: number;
}

export class ServedTools {
  /** The definition of each of the page's tools, as the client last had it. */
  #told: Map<string, string> | undefined;

  constructor(
    private readonly page: ServedPage,
    private readonly flags: ToolFlags,
  ) {}

  /** Our own come first, so that a client which reads only one page of a long list has them. */
  listings(tab: Tab | undefined): Listing[] {
    const own = [...this.#ownTools(tab)].map(([name, tool]) => this.#listingOf(name, tool));
    return [...own.filter((listing) => this.#isAllowed(listing)), ...this.#allowed(tab)];
  }

  /** As `listings`, for the client. */
  list(tab: Tab | undefined): Listing[] {
    this.#tell(tab);
    return this.listings(tab);
  }

  async call(name: string, input: JsonObject, signal: AbortSignal): Promise<CallToolResult> {
    const own = this.#ownTools(this.page.shown).get(name);
    if (own) this.#requireAllowed(this.#listingOf(name, own));
    const calling = own ? this.#callOwn(own, input, signal) : this.#callOfPage(name, input, signal);
    const result = await calling.catch((error: unknown) => {
      if (error instanceof ProtocolError && !own) throw error;
      return failure(clip(maskCredentials(messageOf(error)), NEWS_LENGTH));
    });
    return withNotes(result, [this.page.takeNotice()]);
  }

  #ofPage(tab: Tab | undefined): ReadonlyMap<string, Listed> {
    return tab ? listingsOf(surfaceOf(tab.session.model).tools) : new Map();
  }

  #allowed(tab: Tab | undefined): Listing[] {
    return [...this.#ofPage(tab).values()].flatMap(({ listing }) => (this.#isAllowed(listing) ? listing : []));
  }

  /** The prefix grows until none of the page's names starts with it. */
  #prefix(tab: Tab | undefined): string {
    let prefix = PREFIX;
    while ([...this.#ofPage(tab).keys()].some((name) => name.startsWith(prefix))) prefix += '_';
    return prefix;
  }

  #ownTools(tab: Tab | undefined): Map<string, OwnTool> {
    const prefix = this.#prefix(tab);
    return new Map(OWN_TOOLS.map((tool) => [prefix + tool.name, tool]));
  }

  #listingOf(name: string, { description, properties = {}, required, effect }: OwnTool): Listing {
    // What runs the page's tools is as safe as the tools that are allowed.
    const isSafe = effect === undefined || (effect === 'any' && this.flags.readOnly === true);
    const annotations = { readOnlyHint: isSafe, destructiveHint: effect === 'any' && !isSafe };
    const inputSchema = { type: 'object', properties, required, additionalProperties: false } as const;
    return { name, description, inputSchema, annotations };
  }

  #isAllowed({ annotations }: Listing): boolean {
    return !this.flags.readOnly || annotations?.readOnlyHint === true;
  }

  #requireAllowed(listing: Listing): void {
    if (this.#isAllowed(listing)) return;
    throw invalid(`The tool ${quote(listing.name)} is not marked read-only, and this server runs with --read-only.`);
  }

  async #callOwn(own: OwnTool, input: JsonObject, signal: AbortSignal): Promise<CallToolResult> {
    const [problem] = validate(this.#listingOf(own.name, own).inputSchema, input);
    if (problem) return failure(shortLine(`${problem.pointer.slice(1)}: ${problem.message}`));
    if (own.load) return withNotes(answer(await own.load(this.page, input)), this.#toolNews(this.page.shown));
    if (!own.run) return this.#callOfPage(digText(input, 'name') ?? '', membersOf(input.arguments), signal, true);
    const inTime = AbortSignal.any([signal, AbortSignal.timeout(this.flags.timeout * 1000)]);
    const tab = await this.page.tab();
    const toolIn = (member: string): string | undefined =>
      this.#ofPage(tab).get(digText(input, member) ?? '')?.tool.name ?? digText(input, member);
    return answer(await own.run({ tab, input, signal: inTime, listings: this.#allowed(tab), toolIn }));
  }

  /** `byEitherName` also takes the page's own name for a tool that is listed under another. */
  async #callOfPage(
    name: string,
    input: JsonObject,
    signal: AbortSignal,
    byEitherName = false,
  ): Promise<CallToolResult> {
    const tab = await this.page.tab();
    const find = (): Listed | undefined => {
      const all = this.#ofPage(tab);
      return all.get(name) ?? (byEitherName ? [...all.values()].find(({ tool }) => tool.name === name) : undefined);
    };
    const found = await tab.session.waitFor(find, LATE_TOOL_MS);
    if (!found)
      throw invalid(`The tool ${quote(name)} is not on the page now. ${this.#prefix(tab)}tools lists those that are.`);
    this.#requireAllowed(found.listing);
    // The client may have come by this one some other way.
    (this.#told ?? this.#tell(tab)).set(found.listing.name, JSON.stringify(found.listing));
    const result = await callPageTool(this.page, tab, { ...found, input, signal, timeout: this.flags.timeout });
    return withNotes(result, this.page.shown === tab ? this.#toolNews(tab) : []);
  }

  #tell(tab: Tab | undefined): Map<string, string> {
    return (this.#told = new Map(this.#allowed(tab).map((listing) => [listing.name, JSON.stringify(listing)])));
  }

  /** Some clients list tools only once, so a result says how the tools differ from what the client has. */
  #toolNews(tab: Tab | undefined): (string | false)[] {
    const [before, now] = [this.#told ?? new Map<string, string>(), this.#tell(tab)];
    const gone = [...before.keys()].filter((name) => !now.has(name));
    const added = this.#allowed(tab).filter(({ name }) => before.get(name) !== now.get(name));
    const heading = `New or changed tools. Call one that your list lacks through ${this.#prefix(tab)}call:`;
    return [
      gone.length > 0 && `Tools that have gone: ${shortLine(gone.join(', '))}.`,
      added.length > 0 && `${heading}\n${describeTools(added, NEWS_LENGTH)}`,
    ];
  }
}
