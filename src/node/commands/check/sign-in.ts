// Whether a visit ended on a sign-in page. A password field alone does not show that, since a page of settings has one.
import type { HTTPResponse, Page } from 'puppeteer-core';
import { isSignInPage } from '../../../engine/calls/sign-in.ts';
import type { Tab } from '../shared/browser.ts';
import { asksToSignIn, goTo, networkIdle, SIGN_IN, startAfresh } from '../shared/open-page.ts';

/** In characters. A page with more to read than this is not there only to hold its form. */
const GATE_TEXT = 1000;
/** Script may draw a form some time after the page has loaded. */
const STRANGER_LOOKS = 4;

interface Field extends Pick<HTMLInputElement, 'type' | 'name' | 'autocomplete'> {
  isEmpty: boolean;
  /** Its form's place among the page's, and where that form is sent. */
  form: number | null;
  action: string;
  /** Its form is a tool. */
  isOffered: boolean;
}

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

/** Runs in the page. The fields that a person sees, apart from those where any page may keep a small sign-in form. */
function readFields(inputs: Element[]): Field[] {
  const isTyped = ({ type }: HTMLInputElement): boolean => ['text', 'email', 'tel', 'password'].includes(type);
  return (inputs as HTMLInputElement[])
    .filter((input) => isTyped(input) && input.checkVisibility() && !input.closest('header, nav, footer, aside'))
    .map(({ type, name, value, autocomplete, form }) => {
      const action = form?.getAttribute('action') ?? '';
      const [isEmpty, isOffered] = [!value, form?.hasAttribute('toolname') === true];
      return { type, name, isEmpty, autocomplete, action, isOffered, form: form && [...document.forms].indexOf(form) };
    });
}

function fieldsOf(page: Page): Promise<Field[]> {
  return page.$$eval('pierce/input', readFields).catch(() => []);
}

/** Whether the page itself says what a field is for: it asks who the visitor is, or is sent to a sign-in address. */
function isDeclared({ isEmpty, autocomplete, action }: Field, base: string): boolean {
  const url = URL.parse(action, base)?.href ?? '';
  return isEmpty && (/\b(?:username|webauthn)\b/.test(autocomplete) || isSignInPage({ url }));
}

/** The fields of a blank form that asks for a password and at most a name, as text to compare. Otherwise empty. */
function passwordForm(all: Field[]): string {
  const password = all.find(({ type }) => type === 'password');
  const fields = all.filter(({ form }) => form === password?.form);
  const isSmall = fields.length === 2 || (all.length === 1 && typeof password?.form === 'number');
  const isBlank = fields.every(({ isEmpty }) => isEmpty);
  return isSmall && isBlank ? fields.map(({ type, name }) => `${type} ${name}`).join() : '';
}

async function hasLittleText(page: Page): Promise<boolean> {
  return (await page.evaluate(() => document.body.innerText.length).catch(() => 0)) < GATE_TEXT;
}

/** A page of settings may have such a form too, but a visitor with no login is not shown it. */
async function isForStrangers(page: Page, fields: Field[]): Promise<boolean> {
  const form = passwordForm(fields);
  if (!form) return false;
  const context = await page.browser().createBrowserContext();
  try {
    const stranger = await context.newPage();
    stranger.on('dialog', (dialog) => void dialog.dismiss().catch(() => {}));
    await goTo(stranger, page.url()).catch(() => {});
    for (let look = 0; look < STRANGER_LOOKS; look++) {
      await networkIdle(stranger);
      if (passwordForm(await fieldsOf(stranger)) === form) return true;
    }
    return false;
  } finally {
    await context.close();
  }
}

export class SignInWatch {
  /** The page had a field for signing in when it loaded, or when it was last looked at. */
  hasForm = false;
  readonly #tab: Tab;
  readonly #url: string;
  /** The module that was to sign in. */
  readonly #setup: string | undefined;
  /** Where the target is now. Only a page that has moved is redirected for good. */
  #home: string;
  #landing: { url: string; hasForm: boolean } | undefined;
  /** Since it loaded, a request was unauthorized, or one page was served in place of another. */
  #wasRefused = false;

  constructor(tab: Tab, url: string, setup: string | undefined) {
    this.#tab = tab;
    this.#setup = setup;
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

  /** How the visit ended on a sign-in page, if it did. */
  async whySignedOut(): Promise<string | undefined> {
    const { page } = this.#tab;
    const { url: landedAt = this.#home, hasForm: hadForm } = this.#landing ?? {};
    // An exercise may sign in by itself, and come back.
    const isGate = hadForm || (leadsBack(landedAt, this.#home) && !isSignInPage({ url: this.#url }));
    if (isGate && !isSamePage(landedAt, this.#home) && !isSamePage(page.url(), this.#home))
      return `The site sent its visitor to a login page: ${SIGN_IN}.`;
    if (!(await asksToSignIn(this.#tab, this.#url))) return undefined;
    this.hasForm = true;
    const fields = await fieldsOf(page);
    const isShown = fields.some((field) => isDeclared(field, page.url()));
    const isNew = !hadForm || !isSamePage(page.url(), landedAt);
    if (isNew && (isShown || this.#wasRefused || isSignInPage({ url: page.url() })))
      return 'The site asked for a login during the visit, so the session may have expired.';
    // Nobody meant to sign in, and the page offers its login to agents, so that is what there is to check.
    if (!this.#setup && fields.some(({ isOffered }) => isOffered)) return undefined;
    const advice = this.#setup
      ? `, so ${this.#setup} did not sign in, or the session expired`
      : `: ${SIGN_IN}. To check this page as it is, end the target with #sign-in`;
    const isLogin =
      (isShown && this.#setup) || ((await hasLittleText(page)) && (isShown || (await isForStrangers(page, fields))));
    return isLogin ? `It shows a login form${advice}.` : undefined;
  }

  /** Opens the target again, since a page that has lost its login may look the same until then. This ends the visit. */
  async whyLoginWasLost(): Promise<string | undefined> {
    await startAfresh(this.#tab);
    const again = new SignInWatch(this.#tab, this.#url, this.#setup);
    const response = await goTo(this.#tab.page, this.#url).finally(() => again.stop());
    await networkIdle(this.#tab.page);
    await again.noteLanding();
    const isRefused = [401, 403].includes(response?.status() ?? 0) || (again.hasForm && !this.hasForm);
    if (!isRefused && !(await again.whySignedOut())) return undefined;
    return 'The login was lost during the exercise or the probe, so some calls may have run without it. Neither may sign out.';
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
