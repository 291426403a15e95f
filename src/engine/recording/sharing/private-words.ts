import { dig, digText } from '../../../common/json.ts';
import type { LogEvent } from '../../../events/events.ts';
import { payloadIn } from '../../../events/payloads.ts';
import { valueOf } from '../../model/snapshots.ts';

/** Anything shorter is a part of too many names. */
const SHORTEST = 3;
/** A longer text is known by this many words at its start. */
const PHRASE_WORDS = 6;
/** Only so much of one text is searched for words. */
const SEARCHED_LENGTH = 4000;
/** A string in JSON, or in JSON within JSON, that is no key and could pass for a name. */
const SHORT_VALUE = /"([\w$@-]{1,32})\\*"(?!:)/g;

function wordsOf(text: string): string[] {
  const spaced = text.slice(0, SEARCHED_LENGTH).replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2');
  const plain = spaced.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();
  return plain.match(/[\p{L}\p{N}]+/gu) ?? [];
}

export function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

/** The parts of an address after its scheme and any web host, up to its query. A route in the fragment counts. */
function segmentsOf(address: string): string[] {
  const path = address.replace(/^https?:\/\/[^/]*|^[^/:]*:|\?[^#]*/g, '');
  return path.split(/[/#]/).filter(Boolean);
}

/**
 * Keys and the words of a path are kept where they read as a programmer's. These are the ones that only read so:
 * they are a value somewhere in the log, or come from what someone typed.
 */
export class PrivateWords {
  readonly #values = new Set<string>();
  readonly #typedWords = new Set<string>();
  readonly #typedPhrases = new Set<string>();
  readonly #knownSegments = new Set<string>();
  readonly #resources = new Set<string>();
  readonly #templateSegments = new Set<string>();
  #hasTyped = false;

  add(event: LogEvent): void {
    const payload = 'definition' in event ? undefined : payloadIn(event);
    for (const [, value = ''] of payload?.json.matchAll(SHORT_VALUE) ?? []) this.#values.add(value);
    // Typing is logged as `key`. Only text that came with no key, as by dictation, is an `input`.
    if (event.type === 'gesture') this.#hasTyped ||= event.gesture === 'key' || event.gesture === 'input';
    else if (event.type === 'resource-added') this.#addResource(event.uri);
    else if (event.type === 'navigated' || event.type === 'document-opened') this.#addPlace(event.url);
    else if (event.type === 'resource-access') this.#addRead(event.uri);
    else if (event.type === 'call-start' || event.type === 'call-sent') this.#addTyped(valueOf(event.input));
    else if (event.type === 'mcp' && event.direction === 'client-to-server') {
      const params = dig(valueOf(event.payload), 'params');
      this.#addTyped(dig(params, 'arguments'));
      this.#addRead(digText(params, 'uri') ?? '');
    }
  }

  /** For a key or a part of a path. A page may have changed the case, or made a slug. */
  has(name: string): boolean {
    if (this.#values.has(name)) return true;
    const words = wordsOf(name);
    return words.some((word) => this.#typedWords.has(word)) || this.#typedPhrases.has(words.join(''));
  }

  /** Whether a text holds the whole of something that has been typed so far. */
  isQuotedIn(text: string): boolean {
    const words = this.#typedPhrases.size > 0 ? wordsOf(text) : [];
    return words.some((_, start) => {
      let phrase = '';
      return words.slice(start, start + PHRASE_WORDS).some((word) => this.#typedPhrases.has((phrase += word)));
    });
  }

  #addTyped(value: unknown): void {
    for (const words of textsIn(value).map(wordsOf)) {
      const phrase = words.slice(0, PHRASE_WORDS).join('');
      if (phrase.length >= SHORTEST) this.#typedPhrases.add(phrase);
      for (const word of words) if (word.length >= SHORTEST) this.#typedWords.add(word);
    }
  }

  #addResource(uri: string): void {
    this.#addPlace(uri);
    if (uri.includes('{')) for (const segment of segmentsOf(uri)) this.#templateSegments.add(segment);
    else this.#resources.add(uri);
  }

  /** What a reader put into a template. */
  #addRead(uri: string): void {
    if (this.#resources.has(uri)) return;
    this.#addTyped(
      segmentsOf(uri)
        .slice(1)
        .filter((segment) => !this.#templateSegments.has(segment)),
    );
  }

  /** What is typed into the page is never captured, so after typing, the `ann` of a new `/users/ann` may be that. */
  #addPlace(address: string): void {
    for (const [index, segment] of segmentsOf(address).entries()) {
      if (this.#hasTyped && index > 0 && !this.#knownSegments.has(segment)) this.#values.add(segment);
      else this.#knownSegments.add(segment);
    }
    for (const value of new URLSearchParams(/\?([^#]*)/.exec(address)?.[1]).values()) this.#values.add(value);
  }
}
