import { nativeContext } from '../contexts.ts';
import { guard, listen } from '../guard.ts';
import { parse } from '../natives.ts';
import { emit } from '../outbox.ts';
import { snapshot } from '../snapshot.ts';

/** When a call's page is left, the browser answers its agent with a list of the next page's JSON-LD blocks that parse. */
export function reportPageData(): void {
  if (!nativeContext()) return;
  if (document.readyState === 'loading') return void listen(document, 'DOMContentLoaded', reportPageData);
  const scripts = [...document.querySelectorAll('script[type]')];
  const blocks = scripts
    .filter((script) => script.getAttribute('type') === 'application/ld+json')
    .map((script) => guard((): unknown => parse(script.textContent)));
  emit({ type: 'page-data', value: snapshot(blocks.filter((block) => block !== undefined)) });
}
