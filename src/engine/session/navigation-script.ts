import type { Arrival } from './host.ts';

/** What a host evaluates in the top page to navigate. Routers follow `popstate` as they do the Back button. */
export function navigationScript(url: string, arrival: Arrival): string {
  return `((url, isLoad) => {
    const isSamePage = url.split('#')[0] === location.href.split('#')[0];
    if (isLoad && isSamePage) {
      history.replaceState(null, '', url);
      location.reload();
    } else if (isLoad || (isSamePage && url.includes('#'))) location.assign(url);
    else {
      history.pushState(null, '', url);
      dispatchEvent(new PopStateEvent('popstate'));
    }
  })(${JSON.stringify(url)}, ${arrival === 'load'})`;
}
