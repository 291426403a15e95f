// An origin trial token in a <meta> tag turns native WebMCP on in the middle of a page's load.
import { readTrialTokens } from '../../events/trial-token.ts';
import { guard, later } from './guard.ts';
import { type AnyFunction, hearLookups, patch, wrap, wrapOwn } from './intercept.ts';
import { apply, stringify } from './natives.ts';
import { emit } from './outbox.ts';

/** A token stays in force after its tag is removed. */
const inHead = new Set<string>();
let reported = stringify({ tags: [] });

function trialTags(root: Document | Element | null): HTMLMetaElement[] {
  const tags = [...(root?.getElementsByTagName('meta') ?? [])];
  return tags.filter(({ httpEquiv }) => httpEquiv.toLowerCase() === 'origin-trial');
}

/** Returns true if the head has a token that it did not have before. */
function collectTokens(): boolean {
  const known = inHead.size;
  for (const { content } of trialTags(document.head)) inHead.add(content);
  return inHead.size > known;
}

export function reportTrialTags(): void {
  collectTokens();
  const inBody = trialTags(document.body).map(({ content }) => content);
  const misplaced = readTrialTokens(inBody, origin).length > 0 || undefined;
  const facts = { tags: readTrialTokens(inHead, origin), misplaced };
  if (stringify(facts) === reported) return;
  reported = stringify(facts);
  emit({ type: 'origin-trial', ...facts });
}

/** `onToken` runs before the page's next script, whether the parser or a script put the token there. */
export function watchTrialTags(onToken: () => void): void {
  const look = (): void => {
    for (const parent of [document, document.documentElement, document.head]) {
      if (parent) observer.observe(parent, { childList: true });
    }
    if (collectTokens()) onToken();
  };
  const observer = new MutationObserver(() => guard(look));
  look();
}

/**
 * A script may also insert a token and register at once, before any observer runs. So for the rest of a task in which
 * it writes a WebMCP token, `onLookup` runs each time that it reaches for `document.modelContext`.
 */
export function watchTokenWrites(onLookup: () => void): void {
  let isHearing = false;
  const notice = (args: unknown[]): void => {
    const texts = args.filter((arg) => typeof arg === 'string');
    if (isHearing || readTrialTokens(texts, origin).length === 0) return;
    isHearing = true;
    later(hearLookups(Reflect.getPrototypeOf(document) as object, onLookup), 0);
    later(() => (isHearing = false), 0);
  };
  // These get a method of their own, so that other elements pay nothing. It calls whatever they inherit by then.
  const shadow = (prototype: object, name: string): void => {
    const inherited = (): AnyFunction => Reflect.get(HTMLElement.prototype, name) as AnyFunction;
    const value = wrap(inherited(), (_proceed, args, self) => (notice(args), apply(inherited(), self, args)));
    patch(prototype, name, { value, writable: true });
  };
  wrapOwn(HTMLMetaElement.prototype, 'content', 'set', (proceed, args) => (notice(args), proceed()));
  shadow(HTMLMetaElement.prototype, 'setAttribute');
  shadow(HTMLHeadElement.prototype, 'insertAdjacentHTML');
}
