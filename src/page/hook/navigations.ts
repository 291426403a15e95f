import { noteAction } from './activity.ts';
import { listen, peek } from './guard.ts';
import { emit } from './outbox.ts';
import { limitText } from './snapshot.ts';
import { splitTask } from './tasks.ts';

/** Reports pushState, hash changes and the like, which keep the document and its tools. */
export function watchNavigations(): void {
  let url = location.href;
  listen(peek(window, 'navigation'), 'currententrychange', (event) => {
    if (location.href === url) return;
    const isHashChange = url.split('#')[0] === location.href.split('#')[0];
    const kind = peek(event, 'navigationType');
    url = location.href;
    noteAction();
    splitTask();
    const how = kind === 'traverse' ? 'back or forward' : isHashChange ? 'hash change' : `${String(kind)}State`;
    emit({ type: 'navigated', url: limitText(url), how });
  });
}
