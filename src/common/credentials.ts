// Finds credentials in any JSON value, and masks them. Every report goes through here.
import { isRecord, type JsonObject, parseJson, scalarText } from './json.ts';
import { getOrCreate } from './maps.ts';
import { hasSecretName } from './secret-names.ts';

const MASK = '***';
const SHORTEST_KEY = 20;
const LONGEST_ADDRESS = 4000;

/** Formats that nothing but a credential has. */
const FORMATS = {
  'a JSON Web Token': /(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w.-]*[\w-]/g,
  'a private key': /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:[\w\s+/=\\:,]|-(?!-)){20,}/g,
  'an API key':
    /(?<![\w-])(?:(?:[sr]k_(?:live|test)_|whsec_|gh[pousr]_|npm_|hf_|shpat_)[A-Za-z\d]{16,}|(?:sk-|github_pat_|glpat-|xox[abprs]-|AIza|ya29\.|SG\.)(?=[\w.-]{0,99}[A-Z\d])[\w.-]{23,}[\w-]|A[KS]IA[A-Z\d]{16}\b)/g,
  'a password hash':
    /(?:\$(?:2[abxy]|argon2(?:id?|d)|scrypt|pbkdf2[\w-]{0,9}|[156y])|pbkdf2_sha\d{1,3})\$[\w$./+=,-]{24,}/g,
  'a password in an address': /(?<=:\/\/[^\s/?#:"]{0,200}:)(?![<{$[])[^\s/?#"]+(?=@[\w[])/g,
};

/** Where a credential stands in text, whatever it looks like: after `Bearer` or `token`, or before an `@`. */
const SLOTS = [
  /(?<=\b(?:[Bb]earer|Basic|[Aa]uthorization: \w{1,20}) )(?![A-Z]?[a-z]+\.?(?:[\s,]|$))[\w.~+/=-]{8,}/g,
  /(?<=:\/\/)[\w-]{16,}(?=@)/g,
  /(?<=\b(?:[Tt]oken|[Kk]ey|[Ss]ecret|[Pp]assword)(?: is)?:? ["'“]?)(?=[\w-]{0,99}(?:\d|[A-Z]{2}))[\w~+/=-]{12,}/g,
  /(?<=(?:^|[\s"'“])(?!mailto:)(?:https?:\/\/)?[\w.-]{1,64}:)(?!\/\/|\d+\/)[^\s"]{1,200}(?=@(?:[a-z[]|\d+\.\d+\.\d+\.))/g,
];
const COOKIE = /(?<=(?:(?<![\w-])cookie: (?:[^\s;]{1,500}; ){0,30}|set-cookie: )[\w.-]{1,64}=)[^\s;"\\]+/gi;
/** A name, and what joins it to a value: in a query, a form's body, a header, XML, a console line or JSON that was cut. */
const NAME = /(?<![\w-])([A-Za-z_][\w%-]{0,63})(\\*["']?\]?(?: ?[:=] ?|>))(\\*["'])?/g;
/** In markup, one attribute names the next: `name="csrf_token" value="…"`. */
const NAME_ATTRIBUTE = /\bname=\\*["']([\w-]+)\\*["'] $/;
const BARE_VALUE = /[^\s?&#;,"'`\\<>)}\]]*/y;
const QUERY_VALUE = /[^\s?&#"`\\<>]*/y;
/** Names that are a credential's only in a query, and the last few only with a long value. */
const QUERY_NAME = /(?:^|[^a-z])(?:key|sig|signature|hmac|appid)$|(?:api|app|subscription)key$|^pw$/i;
const VAGUE_QUERY_NAME = /^(?:k|t|code|sid|sess|session|ticket|hash|nonce|state|app_id)$|token$/i;
const RANDOM = /^(?![\da-f]{8}-[\da-f]{4}-|[a-z]+(?:[-_+%][a-z\d]+){2,}$|\d{4}-)(?=.*\d)(?=.*[a-z])[\w%.~+/=-]{20,}$/i;
/** The members of a JSON Schema whose keys name other things: `password` there holds a schema, and no password. */
const SCHEMA_MAP = /^(?:properties|patternProperties|\$defs|definitions|dependencies|dependent(?:Required|Schemas))$/;

export interface Credential {
  /** Leads to the string or number that holds it, through any JSON that is inside a string. */
  path: (string | number)[];
  value: string;
  /** Set if its own format proves it one. Otherwise only its place does. */
  format?: keyof typeof FORMATS;
  /** The name that it stands under. */
  name?: string;
  /** That name is not its own, but that of an object or a list around it. */
  isInherited?: boolean;
}

type Replace = (found: Credential) => string;

function unescapeOnce(text: string): string {
  return new URLSearchParams(`_=${text}`).get('_') ?? text;
}

/** A `session` or a `key` is often only a label. */
function isSecretMember(name: string, value: unknown): boolean {
  return hasSecretName(name) || (/^(?:key|session|sid)$/.test(name) && typeof value === 'string' && RANDOM.test(value));
}

function isSecretInQuery(name: string, value: string): boolean {
  const isVague = VAGUE_QUERY_NAME.test(name) && value.length >= 10;
  // A sign-in page's `?next=` holds another address, with its own query.
  const holdsOne =
    value.length < LONGEST_ADDRESS && /%3D/i.test(value) && credentialsIn(unescapeOnce(value)).length > 0;
  return hasSecretName(unescapeOnce(name)) || QUERY_NAME.test(name) || isVague || holdsOne || RANDOM.test(value);
}

/** Where a quoted text ends. One that was cut short runs to the end. */
function closingOf(text: string, start: number, quote: string): number {
  let end = text.indexOf(quote, start);
  while (end > start && text[end - 1] === '\\') end = text.indexOf(quote, end + 1);
  return end < 0 ? text.length : end;
}

function replaceNamed(text: string, replace: (value: string, name: string) => string): string {
  let [result, done, read] = ['', 0, 0];
  for (const { 0: lead, 1: own = '', 2: joint = '', 3: quote, index } of text.matchAll(NAME)) {
    const isAttribute = own === 'value' || own === 'content';
    const name = (isAttribute && NAME_ATTRIBUTE.exec(text.slice(Math.max(index - 80, 0), index))?.[1]) || own;
    const before = text[index - 1] ?? '';
    const isInQuery = joint === '=' && /[?&#]/.test(before);
    if (index < read || !(isInQuery || hasSecretName(name))) continue;
    const bare = isInQuery ? QUERY_VALUE : BARE_VALUE;
    const start = (bare.lastIndex = index + lead.length);
    const value = quote ? text.slice(start, closingOf(text, start, quote)) : (bare.exec(text)?.[0] ?? '');
    read = start + value.length;
    // "Invalid token: expired" gives a reason, and no token.
    const isValue = joint === '>' ? before === '<' : quote || joint === '=' || /\d|.[A-Z_-]/.test(value);
    if (isInQuery ? !isSecretInQuery(name, value) : !isValue || (!quote && /^[[{]/.test(value))) continue;
    result += text.slice(done, start) + replace(value, name);
    done = read;
  }
  return result + text.slice(done);
}

function replaceInText(text: string, path: Credential['path'], replace: Replace): string {
  let result = text;
  for (const [format, pattern] of Object.entries(FORMATS) as [keyof typeof FORMATS, RegExp][]) {
    result = result.replace(pattern, (value) => replace({ path, value, format }));
  }
  // A short cookie, such as `dark`, is masked here and is no secret elsewhere.
  result = result.replace(COOKIE, (value) => (value.length < 8 ? MASK : replace({ path, value })));
  for (const pattern of SLOTS) result = result.replace(pattern, (value) => replace({ path, value }));
  return replaceNamed(result, (value, name) => replace({ path, value, name }));
}

interface Walk {
  isSecret: (name: string, value: unknown) => boolean;
  replace: Replace;
  maskEchoes?: (text: string) => string;
}

/** The name of a secret parameter, if this is its schema. Its default and its examples may be real ones. */
function secretParameter(schema: JsonObject, path: Credential['path']): string | undefined {
  if (path.at(-2) !== 'properties' || 'enum' in schema) return undefined;
  const name = String(path.at(-1));
  return schema['writeOnly'] === true || schema['format'] === 'password' || hasSecretName(name) ? name : undefined;
}

/** `name` is the secret name that the value stands under, at any depth. */
function replaceIn(value: unknown, path: Credential['path'], walk: Walk, name?: string): unknown {
  if (Array.isArray(value)) return value.map((item, index) => replaceIn(item, [...path, index], walk, name));
  if (isRecord(value)) {
    // Headers and variables are often pairs: { name: "Authorization", value: "…" }.
    const label = value['name'] ?? value['key'];
    const entries = Object.entries(value).map(([key, item]) => {
      const own = key === 'value' && typeof label === 'string' && typeof item === 'string' ? label : key;
      const isSchema = typeof item === 'object' && SCHEMA_MAP.test(String(path.at(-1)));
      // A key may itself be a credential, and then no path repeats it.
      const step = key.length < SHORTEST_KEY ? key : replaceInText(key, [...path, MASK], walk.replace);
      const outer = name ?? (/^(?:default|examples?)$/.test(key) ? secretParameter(value, path) : undefined);
      return [step, replaceIn(item, [...path, step], walk, !isSchema && walk.isSecret(own, item) ? own : outer)];
    });
    return Object.fromEntries(entries);
  }
  // A smaller number is a count or a flag.
  if (typeof value === 'number' && name && value >= 100) return walk.replace({ path, value: String(value), name });
  if (typeof value !== 'string') return value;
  if (name) {
    const format = (Object.keys(FORMATS) as (keyof typeof FORMATS)[]).find((each) => value.search(FORMATS[each]) >= 0);
    return walk.replace({ path, value, name, format, isInherited: name !== path.at(-1) });
  }
  const inner = /^\s*[[{"]/.test(value) ? parseJson(value) : undefined;
  if (inner === undefined) return replaceInText(walk.maskEchoes?.(value) ?? value, path, walk.replace);
  const json = JSON.stringify(replaceIn(inner, path, walk));
  return json === JSON.stringify(inner) ? value : json;
}

/** Nothing is put where there was nothing, so an empty password still shows. */
const mask: Replace = ({ value }) => value && MASK;

/** Whether JSON text has a credential of a known format. Far quicker than finding where it is. */
export function hasCredentialFormat(json: string): boolean {
  const text = json.replace(/\\[nrt]/g, ' ');
  return Object.values(FORMATS).some((pattern) => text.search(pattern) >= 0);
}

/** `isSecret` says which members' names are a secret's, as a tool's schema may know better. */
export function credentialsIn(value: unknown, isSecret: Walk['isSecret'] = isSecretMember): Credential[] {
  const found: Credential[] = [];
  const replace: Replace = (credential) => {
    if (!/^\**$/.test(credential.value)) found.push(credential);
    return mask(credential);
  };
  replaceIn(value, [], { isSecret, replace });
  return found;
}

/** A shorter value is a part of too many others. */
const SHORTEST_ECHO = 4;
const SHORTEST_CUT_ECHO = 8;
/** A part of a text: a summary of a change leaves out its start, and an error of `JSON.parse` either end. */
const EXCERPT = /(?<=…)[\w.+/=-]{8,}|(?<=\.{3}\\*")[^"\\]{6,}|(?<=")[^"\\]{6,30}(?=\\*"\.{3})/g;
const PLAIN = /^(?:[a-z]{1,11}|\d{1,11}|.{1,5})$/i;

function spellingsOf(value: string): string[] {
  const escaped = JSON.stringify(value).slice(1, -1);
  const encoded = new URLSearchParams({ _: value }).toString().slice(2);
  // The browser encodes an address once more, whether or not the page did.
  const component = encodeURIComponent(value.toWellFormed());
  const sent = [value, component].map((query) =>
    Object.assign(new URL('http://a/'), { search: query }).search.slice(1),
  );
  return [value, escaped, JSON.stringify(escaped).slice(1, -1), encoded, component, ...sent];
}

/** Masks these values wherever a text repeats them. */
function echoMasker(values: string[]): (text: string) => string {
  const secrets = [...new Set(values.filter(({ length }) => length >= SHORTEST_ECHO).flatMap(spellingsOf))];
  const known = new Set(secrets);
  /** By how they start, their lengths from the longest down. A site may hand out thousands that start alike. */
  const lengthsByStart = new Map<string, number[]>();
  for (const secret of secrets.sort((a, b) => b.length - a.length)) {
    const lengths = getOrCreate(lengthsByStart, secret.slice(0, SHORTEST_ECHO), () => []);
    if (lengths.at(-1) !== secret.length) lengths.push(secret.length);
  }
  /** How much of a secret stands in `text` at `start`: all of it, or its start where the text was cut. */
  const echoLength = (text: string, start: number, lengths: number[]): number => {
    const whole = lengths.find((length) => {
      const piece = text.slice(start, start + length);
      // A password such as "secret" is not what `parameter-secret` repeats.
      const isInWord = PLAIN.test(piece) && /[\w-]/.test(text.charAt(start - 1) + text.charAt(start + length));
      return known.has(piece) && !isInWord;
    });
    if (whole) return whole;
    const [cut = ''] = text.slice(start, start + (lengths[0] ?? 0)).split('…', 1);
    return cut.length >= SHORTEST_CUT_ECHO && secrets.some((secret) => secret.startsWith(cut)) ? cut.length : 0;
  };
  return (text) => {
    let [result, done] = ['', 0];
    for (let at = 0; at < text.length && secrets.length > 0; at = Math.max(at + 1, done)) {
      const lengths = lengthsByStart.get(text.slice(at, at + SHORTEST_ECHO));
      const length = lengths && echoLength(text, at, lengths);
      if (length) [result, done] = [result + text.slice(done, at) + MASK, at + length];
    }
    const isInside = (piece: string): boolean => secrets.some((secret) => secret.includes(piece));
    return (result + text.slice(done)).replace(EXCERPT, (piece) => (isInside(piece) ? MASK : piece));
  };
}

export type Mask = <Value>(value: Value) => Value;

/** `maskCredentials` for many values and the same `known`. */
export function credentialMasker(known: readonly Credential[]): Mask {
  const members = new Set(known.map(({ name, value }) => `${name}=${value}`));
  const isSecret = (name: string, item: unknown): boolean =>
    isSecretMember(name, item) || members.has(`${name}=${scalarText(item)}`);
  const walk = { isSecret, replace: mask, maskEchoes: echoMasker(known.map(({ value }) => value)) };
  return <Value>(value: Value) => replaceIn(value, [], walk) as Value;
}

/**
 * A copy of a text or of any JSON data with `***` for each credential: a password in an address, a key in a query,
 * a member with a secret's name, a token or key of a known format, and each of `known` wherever it is repeated.
 */
export function maskCredentials<Value>(value: Value, known: readonly Credential[] = []): Value {
  return credentialMasker(known)(value);
}
