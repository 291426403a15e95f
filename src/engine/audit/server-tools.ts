import { dig, digList, digText, parseJson } from '../../common/json.ts';
import { toolKey } from '../../events/digest.ts';
import type { EventOf } from '../../events/events.ts';
import { toolFrom } from '../calls/tools.ts';
import { idWithin } from '../model/rows.ts';
import type { PageDocument, Tool } from '../model/types.ts';

/** The tools that a stdio server lists, as if a page had registered them, so that the same rules judge both. */
export class ServerTools {
  /** Stands for the latest list, and stays open until another begins. */
  #list: PageDocument | undefined;
  #hasMorePages = false;

  /** None unless the message is a page of `tools/list`. */
  listedIn({ stdio, method, payload }: EventOf<'mcp'>, recordedIn: PageDocument): Tool[] {
    const mayList = stdio && method === undefined && payload.json.includes('"tools"');
    const result = mayList ? dig(parseJson(payload.json), 'result') : undefined;
    // A call's result may have any other member beside its content.
    if (!Array.isArray(dig(result, 'tools')) || dig(result, 'content') !== undefined) return [];
    if (this.#list) this.#list.open = this.#hasMorePages;
    const document = this.#list?.open ? this.#list : { ...recordedIn, open: true, tools: new Map<string, Tool>() };
    this.#list = document;
    this.#hasMorePages = digText(result, 'nextCursor') !== undefined;
    return digList(result, 'tools').flatMap((entry) => {
      const name = digText(entry, 'name');
      if (name === undefined) return [];
      const log = { id: idWithin(document, toolKey({ name })), calls: 0, failed: 0, rows: [] };
      const tool = toolFrom({ name, definition: { json: JSON.stringify(entry) } }, document, log);
      document.tools.set(toolKey(tool.ref), tool);
      return tool;
    });
  }
}
