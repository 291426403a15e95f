// An origin trial token in a <meta> tag turns native WebMCP on in the middle of a page's load.
import { readTrialTokens } from '../../events/trial-token.ts';
import { guard } from './guard.ts';
import { stringify } from './natives.ts';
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
