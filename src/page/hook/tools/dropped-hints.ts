import { TOOL_HINTS } from '../../../events/hints.ts';
import { exposedContexts, nativeContext } from '../contexts.ts';
import { type Foreign, guard, hasMethod, isObject, peek } from '../guard.ts';
import { parse } from '../natives.ts';
import { listOwnTools, trackListing } from './listing.ts';
import { isLive, type Tool, tools } from './registry.ts';

/** Whether the runtime kept each member, for those that some tool has set. */
const kept = new Map<string, boolean>();
const examined = new WeakSet<Tool>();

function membersOf(tool: unknown): string[] {
  const hints = TOOL_HINTS.filter((hint) => peek(peek(tool, 'annotations'), hint) === true);
  const schema = peek(tool, 'outputSchema');
  return isObject(schema) || typeof schema === 'string' ? [...hints, 'outputSchema'] : hints;
}

/** What the page set on a tool and the runtime left out of `getTools()`. */
export function droppedMembers(): string[] {
  return [...kept.keys()].filter((member) => !kept.get(member));
}

async function compare(context: Foreign, witnesses: Map<string, Tool>): Promise<void> {
  const listed = await listOwnTools(context);
  for (const [member, tool] of witnesses) {
    const entry = listed.find((candidate) => peek(candidate, 'name') === tool.ref.name);
    if (entry && isLive(tool)) kept.set(member, membersOf(entry).includes(member));
  }
}

/** Lists the tools when one has a member whose fate is not known yet, so only a few times in a document's life. */
export function findDroppedMembers(onFound: () => void): void {
  const [context] = exposedContexts();
  // A polyfill may list by messaging every frame, which a page could hear. One that must be listed anyway is.
  const isAudible = context !== nativeContext() && !hasMethod(context, 'listTools') && (window.top?.length ?? 0) > 0;
  if (!context || isAudible || !hasMethod(context, 'getTools')) return;
  const witnesses = new Map<string, Tool>();
  for (const tool of tools.values()) {
    if (examined.has(tool) || !tool.wrapped || tool.context !== context) continue;
    examined.add(tool);
    const definition = guard((): unknown => parse(tool.definition.json));
    for (const member of membersOf(definition)) if (!kept.has(member)) witnesses.set(member, tool);
  }
  if (witnesses.size > 0) trackListing(compare(context, witnesses).then(onFound));
}
