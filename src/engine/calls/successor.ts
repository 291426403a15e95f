import { toolKey } from '../../events/digest.ts';
import { frameAddress, surfaceOf } from '../model/surface.ts';
import type { Model, Tool } from '../model/types.ts';

type Registered = Pick<Tool, 'id' | 'ref' | 'document'>;

/** Frames with one address connect in any order, so after a reload nothing says which was which. */
export function isLostAmongTwins(model: Model, { document }: Pick<Tool, 'document'>): boolean {
  if (document.open || document.top) return false;
  return [document, ...model.documents.values()].some(
    (other) => other.twin && frameAddress(other.url) === frameAddress(document.url),
  );
}

/** The registration that a tool, perhaps from before a reload, has now. Never a namesake in another frame. */
export function successorOf(model: Model, tool: Registered): Tool | undefined {
  const namesakes = surfaceOf(model).tools.filter((live) => toolKey(live.ref) === toolKey(tool.ref));
  const same = namesakes.find((live) => live.id === tool.id);
  if (same || tool.document.open || tool.document.top || isLostAmongTwins(model, tool)) return same;
  // A frame gets a new number when the page around it reloads.
  return namesakes.find(({ document }) => !document.top && document.url === tool.document.url);
}
