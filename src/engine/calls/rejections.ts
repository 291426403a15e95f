import type { ErrorInfo } from '../../events/values.ts';

/** What to do about a rejected registration, where its error is a known one. */
export function remedyFor({ name, message }: ErrorInfo): string | undefined {
  if (!name && /\bform\b/.test(message)) {
    return 'A form needs a toolname of its own, a tooldescription, and a runtime with form tools: native or MCP-B 5.';
  }
  if (/duplicate|already/i.test(message)) {
    return 'Register each name once. To replace a tool, first abort the signal that it was registered with.';
  }
  if (name === 'NotAllowedError') return 'Add allow="tools" to the iframe, and check the page’s Permissions-Policy.';
  if (/description/i.test(message)) return 'Give the tool a description that is not empty.';
  if (/schema|circular/i.test(message)) return 'Pass each schema as a plain object that JSON can hold.';
  return /name/i.test(message) ? 'Name the tool with 1 to 128 ASCII letters, digits, "_", "." or "-".' : undefined;
}
