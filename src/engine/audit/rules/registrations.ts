import { clip, formatDuration, headlineOf } from '../../../common/text.ts';
import { FORM_UNLISTED } from '../../../events/refusals.ts';
import { remedyFor } from '../../calls/tools.ts';
import type { RegistrationRow } from '../../model/types.ts';
import type { Evidence, RulesById } from '../types.ts';

/** Back this soon, it was never meant to go. A person who changes route and returns takes longer. */
const BOUNCE_MS = 250;
/** React's strict mode bounces once for each mount, so a few are normal. */
const CHURN_BOUNCES = 5;
const CHURN_SPAN_MS = 10_000;
/** The rows before a registration that the rules need: a removal and an addition for each bounce. */
export const REGISTRATION_HISTORY = 2 * CHURN_BOUNCES;

/** A later registration of the same name withdraws what these raised. */
export const REJECTION_RULES = ['registration-rejected', 'form-unlisted'];

function definitionOf({ definition, resource }: RegistrationRow): string {
  return definition?.json ?? JSON.stringify([resource?.name, resource?.description, resource?.mimeType]);
}

/** Whether the registration at this place in a history only puts back what was there a moment ago. */
function isBounce(history: readonly RegistrationRow[], index: number): boolean {
  const [row, before] = [history[index], history[index - 1]];
  if (!row || !before || row.change === 'removed' || definitionOf(row) !== definitionOf(before)) return false;
  const replaced = (before.change === 'removed' && history[index - 2]) || before;
  // Each route has tools of its own, and a resource's getter may hold the state that an action has just changed.
  if (replaced.url !== row.url || (row.resource && row.cause && row.cause !== replaced.cause)) return false;
  return before.change !== 'removed' || row.time - before.time <= BOUNCE_MS;
}

const DEPRECATIONS = new Map<string, Partial<Evidence>>([
  ['unregisterTool', { fix: 'Pass { signal } to registerTool, and abort it to remove the tool.' }],
  ['provideContext', { fix: 'Call registerTool for each tool, with a { signal } by which to remove it.' }],
  ['clearContext', { fix: 'Register the tools with one { signal }, and abort it to remove them all.' }],
  [
    'navigator.modelContext',
    { text: 'A tool was registered through navigator.modelContext.', fix: 'Use document.modelContext.' },
  ],
  [
    'executeTool',
    {
      text: 'executeTool() was given its arguments as JSON text, and the browser takes an object.',
      fix: 'Pass an object. If this polyfill refuses it, try the object first and fall back to text.',
    },
  ],
]);

export const REGISTRATION_RULES: RulesById = {
  'registration-rejected': {
    severity: 'error',
    basis: 'specification',
    title: 'The runtime rejected a registration',
    reason: 'Agents do not see the tool that this call meant to add.',
    fix: 'Correct what the error names, and await registerTool so that the page notices a rejection.',
    // These come from the document, and refuse every tool in it.
    isCommon: ({ row }) => row?.kind === 'registration' && /^(?:NotAllowed|Security)Error$/.test(row.error?.name ?? ''),
    registration: (row) =>
      row.error && row.refusal !== 'form-unlisted' ? [{ text: clip(headlineOf(row.error)), fix: remedyFor(row) }] : [],
  },
  'form-unlisted': {
    severity: 'info',
    title: 'A form is not a tool on this runtime',
    reason: 'Its attributes are sound, but agents here do not see it. Some polyfills have no form tools.',
    fix: 'If agents need it here, register it with registerTool, or give its iframe allow="tools".',
    isCommon: () => true,
    registration: ({ refusal }) => (refusal === 'form-unlisted' ? [{ text: FORM_UNLISTED }] : []),
  },
  'resource-unserved': {
    severity: 'info',
    title: 'MCP clients cannot see this resource',
    reason: 'The page has an MCP server, but only agents that use Edge MCP’s methods can read the resource.',
    fix: 'If MCP clients need it, register the same URI with a read function too.',
    isCommon: () => true,
    resource: ({ document, uri }) =>
      document.unserved?.includes(uri) ? [{ text: 'The page’s MCP server leaves it out of resources/list.' }] : [],
  },
  'registration-churn': {
    severity: 'warning',
    title: 'Registered again and again, unchanged',
    reason: 'Each time, agents must list again, and a call that arrives in between fails.',
    fix: 'Register once, outside the render or with stable effect dependencies, and read changing state when called.',
    registration(row, earlier) {
      const history = [...earlier, row];
      if (row.change === 'rejected' || !isBounce(history, earlier.length)) return [];
      // A click on a tab may well mount its tools anew, so what one click did is not added to the rest.
      const counts = ({ time, cause }: RegistrationRow): boolean =>
        row.time - time <= CHURN_SPAN_MS && (cause === row.cause || cause?.gesture !== 'click');
      const bounces = history.filter((each, index) => counts(each) && isBounce(history, index));
      const first = bounces.at(-CHURN_BOUNCES);
      return first
        ? [{ text: `Put back unchanged ${CHURN_BOUNCES} times in ${formatDuration(row.time - first.time)}.` }]
        : [];
    },
  },
  'deprecated-api': {
    severity: 'warning',
    basis: 'specification',
    title: 'Uses an API that WebMCP has dropped',
    reason: 'It works on this runtime, but not on the browser’s own WebMCP or on current polyfills.',
    fix: 'Use document.modelContext.registerTool, with a { signal } by which to remove the tool.',
    isCommon: () => true,
    deprecation: ({ api }) => [{ text: `${clip(api, 80)}() was called.`, ...DEPRECATIONS.get(api) }],
    tool: ({ ref }) =>
      ref.slot ? [{ text: 'It is on navigator.modelContext, so agents that use document.modelContext miss it.' }] : [],
  },
};
