// Tells a sign-in page by what it asks for. Requests and `check` share it, so that they never disagree.

/** Where any page of a site may keep a small sign-in form, and text that is no markup. */
const FURNITURE = /<(header|nav|footer|aside|dialog|template|script|style)\b[^]*?(?:<\/\1\s*>|$)|<!--[^]*?(?:-->|$)/gi;
const FIELD = /<input\b[^<>]*/gi;
const PASSWORD = /\stype\s*=\s*["']?password\b/i;
const NEW_PASSWORD = /\sautocomplete\s*=\s*["']?[\w -]{0,80}new-password/i;
/** The first step of a sign-in that asks for the password later, or never. */
const USER_NAME = /\sautocomplete\s*=\s*["']?[\w -]{0,80}(?:username|webauthn)/i;
/** OAuth's and SAML's requests to sign someone in. */
const PROTOCOL = /[?&]SAMLRequest=|^(?=.*[?&]client_id=).*[?&](?:redirect_uri|response_type)=/;
/** The addresses that web frameworks give the page. */
const USUAL_PATH = /[/#](?:log|sign)[-_]?(?:in|on)(?:[/.;?]|$)/i;

/** `html` is absent if the browser did not keep it. */
export function isSignInPage({ url, html = '' }: { url: string; html?: string }): boolean {
  const fields = html.replace(FURNITURE, '').match(FIELD) ?? [];
  const passwords = fields.filter((field) => PASSWORD.test(field));
  // A page that sets a password asks for it twice, or says that it is a new one.
  const setsPassword = passwords.length > 1 || passwords.some((field) => NEW_PASSWORD.test(field));
  if (!setsPassword && passwords.length === 1) return true;
  if (!setsPassword && fields.length <= 3 && fields.some((field) => USER_NAME.test(field))) return true;
  // Script may draw the form later, or the page may offer only a button that leads to a provider.
  return PROTOCOL.test(url) || USUAL_PATH.test(url.replace(/^\w+:\/\/[^/]*|\?[^#]*/g, ''));
}
