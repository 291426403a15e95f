import type { Protocol } from 'puppeteer-core';
import type { CodeFiles } from '../../engine/sources/files.ts';
import { DOCUMENT_SCRIPTS } from '../../engine/sources/limits.ts';
import type { Cdp } from './cdp.ts';

type Script = Pick<Protocol.Debugger.ScriptParsedEvent, 'scriptId' | 'startLine' | 'startColumn' | 'sourceMapURL'>;
type ContextData = { frameId: string; isDefault: boolean };

/**
 * With no one to resume it, the page must never stop at a `debugger` statement.
 * Turning breakpoints off would not outlast a change of process, and ignoring every script does.
 */
export const IGNORE_EVERY_SCRIPT = { patterns: ['.'], skipAnonymous: true };

/** Where a document runs, while it is open. */
type FrameOf = (doc: string) => { cdp: Cdp; frameId: string } | undefined;

async function* piecesOf(cdp: Cdp, handle: string): AsyncGenerator<Uint8Array> {
  try {
    for (let isOver = false; !isOver;) {
      const { data, base64Encoded, eof } = await cdp.send('IO.read', { handle });
      isOver = eof;
      yield Buffer.from(data, base64Encoded ? 'base64' : 'utf8');
    }
  } finally {
    await cdp.send('IO.close', { handle });
  }
}

/** The page's scripts as the browser's debugger holds them. */
export class DebuggerCode implements CodeFiles {
  /** By frame, and then by address. A page's inline scripts all have its address. */
  readonly #frames = new Map<string, Map<string, Script[]>>();
  #onScript: ((url: string) => void) | undefined;

  constructor(private readonly frameOf: FrameOf) {}

  watch(cdp: Cdp): Promise<unknown> {
    cdp.on('Page.frameDetached', ({ frameId, reason }) => reason === 'remove' && this.#frames.delete(frameId));
    cdp.on('Runtime.executionContextCreated', ({ context }) => {
      const { frameId, isDefault } = context.auxData as ContextData;
      if (isDefault) this.#frames.delete(frameId);
    });
    cdp.on('Debugger.scriptParsed', (parsed) => {
      const { url, scriptId, startLine, startColumn } = parsed;
      const { frameId = '', isDefault } = (parsed.executionContextAuxData ?? {}) as Partial<ContextData>;
      const scripts = this.#frames.get(frameId) ?? new Map<string, Script[]>();
      if (!url || !isDefault || scripts.size >= DOCUMENT_SCRIPTS) return;
      const before = (scripts.get(url) ?? []).filter(
        (other) => other.startLine < startLine || other.startColumn < startColumn,
      );
      // An inline map can be megabytes, and is read from the script's text.
      const sourceMapURL = parsed.sourceMapURL?.startsWith('data:') ? undefined : parsed.sourceMapURL;
      this.#frames.set(frameId, scripts.set(url, [...before, { scriptId, startLine, startColumn, sourceMapURL }]));
      if (before.length === 0) this.#onScript?.(url);
    });
    return Promise.all([cdp.send('Debugger.enable'), cdp.send('Debugger.setBlackboxPatterns', IGNORE_EVERY_SCRIPT)]);
  }

  listScripts(doc: string): Promise<string[]> {
    return Promise.resolve([...(this.#frames.get(this.frameOf(doc)?.frameId ?? '')?.keys() ?? [])]);
  }

  watchScripts(listener: (url: string) => void): void {
    this.#onScript = listener;
  }

  mapHeaderOf(doc: string, url: string): Promise<string | undefined> {
    const [script] = this.#frames.get(this.frameOf(doc)?.frameId ?? '')?.get(url) ?? [];
    return Promise.resolve(script?.startLine === 0 && script.startColumn === 0 ? script.sourceMapURL : undefined);
  }

  /** Inline scripts are put where they stand in their page, with blanks in place of its markup. */
  async readScript(doc: string, url: string): Promise<string | undefined> {
    const frame = this.frameOf(doc);
    if (!frame) return undefined;
    let text = '';
    for (const { scriptId, startLine, startColumn } of this.#frames.get(frame.frameId)?.get(url) ?? []) {
      const { scriptSource } = await frame.cdp.send('Debugger.getScriptSource', { scriptId });
      text += '\n'.repeat(Math.max(startLine + 1 - text.split('\n').length, 0));
      text = text.padEnd(text.lastIndexOf('\n') + 1 + startColumn) + scriptSource;
    }
    return text;
  }

  async fetchMap(doc: string, url: string, withCookies: boolean): Promise<AsyncIterable<Uint8Array> | undefined> {
    const frame = this.frameOf(doc);
    if (!frame) return undefined;
    const options = { disableCache: false, includeCredentials: withCookies };
    const { resource } = await frame.cdp.send('Network.loadNetworkResource', { frameId: frame.frameId, url, options });
    return resource.stream === undefined ? undefined : piecesOf(frame.cdp, resource.stream);
  }
}
