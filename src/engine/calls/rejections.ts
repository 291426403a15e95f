import type { RegistrationRow } from '../model/types.ts';

/** What to do about a rejected registration, where its error is a known one. */
export function remedyFor({ error, document }: Pick<RegistrationRow, 'error' | 'document'>): string | undefined {
  const { name = '', message = '' } = error ?? {};
  if (name === 'NotAllowedError') {
    if (/\bnative\b/.test(message)) {
      return 'This polyfill works in a cross-origin frame only where the browser has native WebMCP, whatever the iframe allows. Serve the frame from the page’s origin, or register the tool in the page.';
    }
    // A sandboxed frame has no origin for a bare "tools" to name.
    const allow = document.origin === 'null' ? 'tools *' : 'tools';
    return `Add allow="${allow}" to the iframe, and check the page’s Permissions-Policy.`;
  }
  if (/exposedTo/.test(message)) {
    return 'Give exposedTo an array of whole origins that are secure, such as ["https://partner.example"]. It takes no "*".';
  }
  if (!document.secure) return 'Serve this document, and every frame above it, over HTTPS or from localhost.';
  if (name === 'SecurityError')
    return 'WebMCP needs an origin-keyed document: remove any Origin-Agent-Cluster: ?0 header.';
  if (!name && /\balready\b/.test(message)) return 'Give the form a toolname that no other form or tool has.';
  if (!name && /\bform\b/.test(message)) {
    return 'A form needs a valid toolname, a tooldescription, and a runtime that has form tools.';
  }
  if (/duplicate|already/i.test(message)) {
    return 'Register each name once. To replace a tool, first abort the signal that it was registered with.';
  }
  if (/description/i.test(message)) return 'Give the tool a description that is not empty.';
  if (/schema|circular/i.test(message)) return 'Pass each schema as a plain object that JSON can hold.';
  return /name/i.test(message) ? 'Name the tool with 1 to 128 ASCII letters, digits, "_", "." or "-".' : undefined;
}
