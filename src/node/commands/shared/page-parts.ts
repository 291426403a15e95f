// The scripts and frames of a page that have not come, and so may hold tools that nobody saw.
import type { HTTPRequest, Page } from 'puppeteer-core';
import { withoutQuery } from '../../../common/text.ts';

interface Failure {
  request: HTTPRequest;
  /** Such as "answered with HTTP 404". */
  how: string;
  isHandled?: boolean;
}

/** The page itself gave the request up, or --setup blocks it on purpose. */
const CALLED_OFF = /ERR_ABORTED|ERR_BLOCKED_BY_CLIENT/;

async function howItFailed(request: HTTPRequest): Promise<string | undefined> {
  const [response, failure] = [request.response(), request.failure()];
  if (response && response.status() >= 400) return `answered with HTTP ${response.status()}`;
  // Many servers answer a path that they lack with their first page.
  const { location, 'content-type': type } = response?.headers() ?? {};
  const mayBePage = !request.isNavigationRequest() && !location && type?.includes('html');
  if (response && mayBePage && /^\s*</.test(await response.text().catch(() => '<')))
    return 'answered with a page of HTML';
  return failure && !CALLED_OFF.test(failure.errorText) ? `did not load (${failure.errorText})` : undefined;
}

/** Whether the page's code hears of the failure: by its element's `onerror`, or else as the one who called `import()`. */
async function isHandled(request: HTTPRequest): Promise<boolean> {
  const hasHandler = (scripts: HTMLScriptElement[], url: string): boolean | undefined =>
    scripts.filter(({ src }) => src === url).map(({ onerror }) => onerror !== null)[0];
  const [first = request] = request.redirectChain();
  const byElement = await request.frame()?.$$eval('script', hasHandler, first.url());
  return byElement ?? (!request.isNavigationRequest() && first.initiator()?.stack !== undefined);
}

async function failureOf(request: HTTPRequest): Promise<Failure | undefined> {
  const how = await howItFailed(request);
  return how ? { request, how, isHandled: await isHandled(request).catch(() => false) } : undefined;
}

/** Who needs a part: whoever serves it, and a module that imports it and so cannot run without it. */
function addressesOf(request: HTTPRequest): string[] {
  // A frame that has begun to arrive may be a stream, which never ends.
  if (request.isNavigationRequest() && request.response()?.ok()) return [];
  const [first = request] = request.redirectChain();
  const { type, url, stack } = first.initiator() ?? {};
  return type === 'script' && url && !stack ? [first.url(), url] : [first.url()];
}

export class PageParts {
  /** Those that are on their way, and may yet register something. */
  readonly loading = new Set<HTTPRequest>();
  /** By address, so that a second try takes the place of the first. */
  readonly #outcomes = new Map<string, Promise<Failure | undefined>>();
  /** The page's code threw or logged an error. A bundler handles a chunk's failure only to pass it on in that way. */
  #hasComplained = false;

  constructor(page: Page) {
    page.on('request', (request) => {
      // A worker's script has no initiator, and a shared worker's is never reported as finished.
      const isScript = request.resourceType() === 'script' && request.initiator()?.type !== 'other';
      if (isScript || request.isNavigationRequest()) this.loading.add(request);
    });
    // Nor are the requests of a document that is replaced.
    page.on('response', (response) => {
      if (!response.request().isNavigationRequest()) return;
      for (const request of this.loading)
        if (request.frame() === response.frame() && request !== response.request()) this.loading.delete(request);
    });
    const end = (request: HTTPRequest): void => {
      const isPart = !request.isNavigationRequest() || (request.frame()?.parentFrame() && request.method() === 'GET');
      const isCalledOff = !request.response() && CALLED_OFF.test(request.failure()?.errorText ?? '');
      if (this.loading.delete(request) && isPart && !isCalledOff) this.#outcomes.set(request.url(), failureOf(request));
    };
    page.on('requestfinished', end).on('requestfailed', end);
    page.on('pageerror', () => (this.#hasComplained = true));
    // The browser's own lines have no arguments.
    page.on('console', (line) => (this.#hasComplained ||= line.type() === 'error' && line.args().length > 0));
  }

  forget(): void {
    this.loading.clear();
    this.#outcomes.clear();
    this.#hasComplained = false;
  }

  /**
   * A sentence for each part that has failed, or is still loading. With `own` addresses, only for those of the same
   * origins that the page does not show to be optional. Another party's, such as an advert's, hold none of its tools.
   */
  async missing(own?: string[]): Promise<string[]> {
    for (const request of this.loading)
      this.#outcomes.set(request.url(), Promise.resolve({ request, how: 'did not load in time' }));
    const origins = new Set(own?.map((url) => URL.parse(url)?.origin));
    const isNeeded = ({ request, isHandled }: Failure): boolean =>
      (!isHandled || this.#hasComplained) && addressesOf(request).some((url) => origins.has(URL.parse(url)?.origin));
    return (await Promise.all(this.#outcomes.values())).flatMap((failure) =>
      failure && (!own || isNeeded(failure)) ? `${withoutQuery(failure.request.url())} ${failure.how}.` : [],
    );
  }
}
