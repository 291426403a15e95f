// Chrome's own DevTools API. The polyfill does not declare most of these members, and what it promises for the rest
// depends on whether Chrome or the polyfill provides `browser`. The callbacks do not.
import type { HarEntry } from '../../src/engine/mcp/over-http.ts';

export interface Content {
  getContent(callback: (content: string | null, encoding: string) => void): void;
}

/** A file in the Sources panel. */
export interface PageFile extends Content {
  url: string;
  /** `sm-script` is a file that a source map names. */
  type: string;
  attachSourceMapURL?: (url: string) => Promise<void>;
}

interface Listeners<Argument> {
  addListener(listener: (argument: Argument) => void): void;
  removeListener(listener: (argument: Argument) => void): void;
}

declare const chrome: {
  devtools: {
    inspectedWindow: {
      eval(code: string, where: object, callback: (result: unknown) => void): void;
      getResources(callback: (files: PageFile[]) => void): void;
      onResourceAdded: Listeners<PageFile>;
    };
    network: {
      getHAR(callback: (log: { entries?: HarEntry[] }) => void): void;
      onRequestFinished: Listeners<HarEntry & Content & { _resourceType?: string }>;
    };
    panels: {
      themeName: string;
      setThemeChangeHandler(handler: (theme: string) => void): void;
      openResource(url: string, line: number, column: number, done: (status?: { isError?: boolean }) => void): void;
      /** Missing in older browsers. */
      network?: { show?(options: { filter: string }): unknown };
    };
  };
};

export const { inspectedWindow, network, panels } = chrome.devtools;

/** The value of an expression in the inspected page. There is none if it threw, or may not run there. */
export function evaluate(expression: string, where = {}): Promise<unknown> {
  return new Promise((resolve) => inspectedWindow.eval(expression, where, resolve));
}

/** The text of a file or a response, if DevTools has it. */
export async function readContent(source: Content): Promise<string | undefined> {
  const [content, encoding] = await new Promise<[string | null, string]>((resolve) => {
    source.getContent((...given) => resolve(given));
  });
  if (!content || encoding !== 'base64') return content ?? undefined;
  return new TextDecoder().decode(Uint8Array.from(atob(content), (byte) => byte.charCodeAt(0)));
}

/** An extension's own page has no origin trial token, so only the flag gives it WebMCP. */
export const HAS_WEBMCP_FLAG = 'modelContext' in document;
