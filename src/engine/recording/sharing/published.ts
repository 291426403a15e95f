import { isRecord } from '../../../common/json.ts';
import { getOrCreate } from '../../../common/maps.ts';
import type { LogEvent } from '../../../events/events.ts';
import { METHODS } from '../../mcp/rules/methods.ts';
import { VERSIONS } from '../../mcp/versions.ts';
import { valueOf } from '../../model/snapshots.ts';
import { PrivateWords } from './private-words.ts';

/** The fixed words of MCP and JSON Schema, by which a message is valid or not. */
const PROTOCOL_WORDS = `2.0 text image audio resource resource_link tool_use tool_result user assistant
  object array string number integer boolean null complete input_required task public private accept decline cancel
  form url debug info notice warning error critical alert emergency ref/prompt ref/resource
  light dark forbidden optional required working completed failed cancelled none auto thisServer allServers
  email uri date date-time mcp-check-ready mcp-server-ready mcp-server-stopped`.split(/\s+/);

/** Their members' names, which stay even where some value is the same word. */
const PROTOCOL_KEYS = `jsonrpc id method params result error errors code message data name title description arguments
  content contents structuredContent isError type text blob uri uriTemplate mimeType resource resources resourceTemplates
  tools prompts messages role annotations capabilities version clientInfo serverInfo protocolVersion cursor nextCursor
  progress progressToken total level logger reason requestId ref argument value values completion roots sampling
  elicitation logging subscribe listChanged action mode url size icons src inputSchema outputSchema properties required
  items enum const default format pattern minimum maximum examples ok success status _meta`.split(/\s+/);

const BOUNDS = new Set(['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum']);

/** What a shared file gives away in any case, since it holds the tools' definitions, and so need not replace. */
export class Published {
  /** Protocol words, tool names, and the choices and bounds in schemas. */
  readonly values = new Set<unknown>(['', 0, 1, ...PROTOCOL_WORDS, ...VERSIONS, ...METHODS.keys()]);
  readonly keys = new Set(PROTOCOL_KEYS);
  readonly bounds = new Set<number>();
  /** The runs of letters in patterns, such as `sku` in `^sku_\d+$`. */
  readonly patternWords = new Set<string>();
  /** By document. */
  readonly resourceUris = new Map<string, Set<string>>();
  readonly privateWords = new PrivateWords();
  /** By each text in a definition: whether it quotes something that had been typed when it first appeared. */
  readonly #quotes = new Map<string, boolean>();
  readonly #definitions = new Set<string>();

  add(event: LogEvent): void {
    this.privateWords.add(event);
    if (event.type === 'resource-added') getOrCreate(this.resourceUris, event.doc, () => new Set()).add(event.uri);
    if (event.type !== 'tool-added' && event.type !== 'tool-rejected') return;
    this.#walk(event.name, true);
    if (!this.#definitions.has(event.definition.json)) this.#walk(valueOf(event.definition), false);
    this.#definitions.add(event.definition.json);
  }

  /** A page may build a tool from what was typed, such as an `enum` of the guests added so far. */
  quotesInput(text: string): boolean {
    return this.#quotes.get(text) === true;
  }

  #isPublic(text: string): boolean {
    const isKnown = this.values.has(text) || this.keys.has(text);
    return !getOrCreate(this.#quotes, text, () => !isKnown && this.privateWords.isQuotedIn(text));
  }

  #walk(node: unknown, isChoice: boolean): void {
    if (Array.isArray(node)) for (const item of node) this.#walk(item, isChoice);
    else if (isRecord(node)) for (const [key, item] of Object.entries(node)) this.#member(key, item, isChoice);
    else if ((typeof node !== 'string' || this.#isPublic(node)) && isChoice) this.values.add(node);
  }

  #member(key: string, item: unknown, isChoice: boolean): void {
    if (this.#isPublic(key)) this.keys.add(key);
    if (key === 'required' && Array.isArray(item)) {
      for (const name of item.map(String)) if (this.#isPublic(name)) this.keys.add(name);
    }
    if (BOUNDS.has(key) && typeof item === 'number') {
      this.bounds.add(item);
      this.values.add(item);
    }
    if (key === 'pattern' && typeof item === 'string' && this.#isPublic(item)) {
      const literals = item.replace(/\\.|\[[^\]]*\]/g, ' ');
      for (const [word] of literals.matchAll(/[a-z]+/gi)) this.patternWords.add(word);
    }
    this.#walk(item, isChoice || key === 'enum' || key === 'const');
  }
}
