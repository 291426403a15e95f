// Whether a visit ended on a sign-in page. A password field alone does not show that, since a page of settings has one.
import type { HTTPResponse, Page } from 'puppeteer-core';
import { isSignInPage } from '../../../engine/calls/sign-in.ts';
import type { Tab } from '../shared/browser.ts';
import { asksToSignIn, SIGN_IN } from '../shared/open-page.ts';

/** Another scheme, a `www.` or another query makes no other page. */
function isSamePage(...urls: [string, string]): boolean {
  const [one, other] = urls.map((url) => {
    const { hostname, pathname, hash } = new URL(url);
    return hostname.replace(/^www\./, '') + pathname.replace(/\/$/, '') + hash.replace(/^#\/?$|\?.*/s, '');
  });
  return one === other;
}

/** As `/auth?next=/account` does. A page that is to send its visitor back is a gate, whatever it asks for. */
function leadsBack(url: string, home: string): boolean {
  const addresses = [...new URL(url).searchParams.values()].filter((value) => /^(?:\/|https?:)/.test(value));
  return addresses.some((address) => URL.canParse(address, home) && isSamePage(new URL(address, home).href, home));
}

/** Whether the page itself says what its form is for: it asks who the visitor is, or is sent to a sign-in address. */
async function showsSignInForm(page: Page): Promise<boolean> {
  const read = (inputs: HTMLInputElement[]): { autocomplete: string; action: string }[] =>
    inputs
      .filter((input) => input.checkVisibility() && !input.value && !input.closest('header, nav, footer, aside'))
      .map(({ autocomplete, form }) => ({ autocomplete, action: form?.getAttribute('action') ?? '' }));
  const fields = await page.$$eval('input', read).catch(() => []);
  return fields.some(
    ({ autocomplete, action }) =>
      /\b(?:username|webauthn)\b/.test(autocomplete) ||
      isSignInPage({ url: URL.parse(action, page.url())?.href ?? '' }),
  );
}

export class SignInWatch {
  /** The page had a field for signing in when it loaded, or when it was last looked at. */
  hasForm = false;
  readonly #tab: Tab;
  readonly #url: string;
  /** Where the target is now. Only a page that has moved is redirected for good. */
  #home: string;
  #landing: { url: string; hasForm: boolean } | undefined;
  /** Since it loaded, a request was unauthorized, or one page was served in place of another. */
  #wasRefused = false;

  constructor(tab: Tab, url: string) {
    this.#tab = tab;
    this.#url = this.#home = url;
    tab.page.on('response', this.#hear);
  }

  stop(): void {
    this.#tab.page.off('response', this.#hear);
  }

  async noteLanding(): Promise<void> {
    this.hasForm = await asksToSignIn(this.#tab, this.#url);
    this.#landing = { url: this.#tab.page.url(), hasForm: this.hasForm };
  }

  /** How the visit ended on a sign-in page, if it did. `setup` is the module that was to sign in. */
  async whySignedOut(setup: string | undefined): Promise<string | undefined> {
    const { page } = this.#tab;
    const { url: landedAt = this.#home, hasForm: hadForm } = this.#landing ?? {};
    // An exercise may sign in by itself, and come back.
    const isGate = hadForm || (leadsBack(landedAt, this.#home) && !isSignInPage({ url: this.#url }));
    if (isGate && !isSamePage(landedAt, this.#home) && !isSamePage(page.url(), this.#home))
      return `The site sent its visitor to a login page: ${SIGN_IN}.`;
    if (!(await asksToSignIn(this.#tab, this.#url))) return undefined;
    this.hasForm = true;
    const isShown = await showsSignInForm(page);
    const isNew = !hadForm || !isSamePage(page.url(), landedAt);
    if (isNew && (isShown || this.#wasRefused || isSignInPage({ url: page.url() })))
      return 'The site asked for a login during the visit, so the session may have expired. An exercise that signs out must end on another page.';
    return setup && isShown ? `It shows a login form, so ${setup} did not sign in, or the session expired.` : undefined;
  }

  #hear = (response: HTTPResponse): void => {
    const [status, request] = [response.status(), response.request()];
    if (this.#landing) {
      const isPage = request.isNavigationRequest() && request.frame() === this.#tab.page.mainFrame();
      this.#wasRefused ||= status === 401 || (isPage && request.method() === 'GET' && [302, 303, 307].includes(status));
    } else if ([301, 308].includes(status) && isSamePage(response.url(), this.#home)) {
      const next = URL.parse(response.headers().location ?? '', this.#home)?.href;
      if (next && !isSignInPage({ url: next })) this.#home = next;
    }
  };
}
