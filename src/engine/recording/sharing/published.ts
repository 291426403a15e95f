import { isRecord } from '../../../common/json.ts';
import type { LogEvent } from '../../../events/events.ts';
import { METHODS } from '../../mcp/rules/methods.ts';
import { VERSIONS } from '../../mcp/versions.ts';
import { valueOf } from '../../model/snapshots.ts';

/** The fixed words of MCP and JSON Schema, by which a message is valid or not. */
const PROTOCOL_WORDS = `2.0 text image audio resource resource_link tool_use tool_result user assistant
  object array string number integer boolean null complete input_required task public private accept decline cancel
  form url debug info notice warning error critical alert emergency ref/prompt ref/resource
  mcp-check-ready mcp-server-ready mcp-server-stopped`.split(/\s+/);

const BOUNDS = new Set(['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum']);

/** What a shared file gives away in any case, since it holds the tools' definitions, and so need not replace. */
export class Published {
  /** Protocol words, tool names, and the choices and bounds in schemas. */
  readonly values = new Set<unknown>(['', 0, 1, ...PROTOCOL_WORDS, ...VERSIONS, ...METHODS.keys()]);
  readonly keys = new Set<string>();
  readonly bounds = new Set<number>();
  /** The runs of letters in patterns, such as `sku` in `^sku_\d+$`. */
  readonly patternWords = new Set<string>();
  /** By document. */
  readonly resourceUris = new Map<string, Set<string>>();
  readonly #definitions = new Set<string>();

  add(event: LogEvent): void {
    if (event.type === 'resource-added') {
      this.resourceUris.set(event.doc, (this.resourceUris.get(event.doc) ?? new Set<string>()).add(event.uri));
    }
    if (event.type !== 'tool-added') return;
    this.values.add(event.name);
    if (!this.#definitions.has(event.definition.json)) this.#walk(valueOf(event.definition), false);
    this.#definitions.add(event.definition.json);
  }

  #walk(node: unknown, isChoice: boolean): void {
    if (Array.isArray(node)) for (const item of node) this.#walk(item, isChoice);
    else if (isRecord(node)) for (const [key, item] of Object.entries(node)) this.#member(key, item, isChoice);
    else if (isChoice) this.values.add(node);
  }

  #member(key: string, item: unknown, isChoice: boolean): void {
    this.keys.add(key);
    if (key === 'required' && Array.isArray(item)) for (const name of item) this.keys.add(String(name));
    if (BOUNDS.has(key) && typeof item === 'number') {
      this.bounds.add(item);
      this.values.add(item);
    }
    if (key === 'pattern' && typeof item === 'string') {
      const literals = item.replace(/\\.|\[[^\]]*\]/g, ' ');
      for (const [word] of literals.matchAll(/[a-z]+/gi)) this.patternWords.add(word);
    }
    this.#walk(item, isChoice || key === 'enum' || key === 'const');
  }
}
