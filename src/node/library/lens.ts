import { isReadOnly } from '../../engine/model/actions.ts';
import { isWhole, valueOf } from '../../engine/model/snapshots.ts';
import { surfaceOf } from '../../engine/model/surface.ts';
import type { CallRow } from '../../engine/model/types.ts';
import { probe } from '../../engine/probe/probe.ts';
import { eventsToSave, writeRecording } from '../../engine/recording/write.ts';
import { callItem, findingItem, resourceItem, toolItem } from '../../engine/report/items.ts';
import { Session } from '../../engine/session/session.ts';
import { AutomationHost } from '../host/automation-host.ts';
import { driverOf } from '../host/driver.ts';
import { writeWhole } from '../write-whole.ts';
import { find } from './find.ts';
import { writeArgument, override } from './override.ts';
import { variablesIn } from './templates.ts';
import type { Lens, Page } from './types.ts';
import { Watchdog } from './watchdog.ts';

/** A lens, and what the commands need beneath it. */
export interface Attachment {
  lens: Lens;
  session: Session;
  /** Resolves once the session holds all that has happened in the page so far. */
  sync: () => Promise<void>;
  stopScripts: AutomationHost['stopScripts'];
  watchdog: Watchdog;
}

const DRAW_WAIT_MS = 6000;

/** A document has one hook with one outbox, so a page has one session at a time. */
const attachments = new WeakMap<Page, Promise<Attachment>>();

async function connect(page: Page): Promise<Attachment> {
  const driver = await driverOf(page);
  const host = new AutomationHost(driver);
  const session = new Session(host);
  await host.start();
  let detached: Promise<void> | undefined;
  const sync = async (): Promise<void> => {
    await host.caughtUp();
    await session.sync();
    await session.sources.settled();
  };

  /** A call's requests are reported apart from it, and one that it did not await may still be under way. */
  const requestsEnded = async (call: CallRow): Promise<void> => {
    await host.caughtUp();
    await host.network.ended({ trace: call.document.trace ?? '', call: call.number });
  };
  const watchdog = new Watchdog(driver.cdp, () => session.sync());

  const lens: Lens = {
    async tools() {
      await sync();
      return surfaceOf(session.model).tools.map(toolItem);
    },
    async resources() {
      await sync();
      return surfaceOf(session.model).resources.map(resourceItem);
    },
    async read(uri, options) {
      await sync();
      const resource = await find(session, 'resource', uri, options);
      if (resource.template && resource.uri === uri) throw new Error(`${uri} is a template. Fill in its variables.`);
      const variables = resource.template ? variablesIn(resource.uri, uri) : undefined;
      const value = await watchdog.whileAnswering(session.read(resource, variables && { uri, variables }));
      if (!isWhole(value)) throw new Error(`The value of ${uri} is too large or too deep to be copied whole.`);
      return valueOf(value);
    },
    async run(name, input = {}, options = {}) {
      const json = writeArgument('input', input);
      if (json === undefined) throw new TypeError(`The input cannot be written as JSON: it is a ${typeof input}.`);
      await sync();
      const tool = await find(session, 'tool', name, options);
      const call = await watchdog.whileAnswering(session.run(tool, json, { signal: options.signal }));
      await requestsEnded(call);
      await sync().catch(() => {});
      // What the page draws after a write would otherwise be put down to the next call.
      const isDrawing = call.page?.leaves ?? (call.requests && !isReadOnly(call.action));
      if (isDrawing) await session.pageWatch.settled(call, DRAW_WAIT_MS).catch(() => {});
      return callItem(call);
    },
    async probe(options) {
      await sync();
      const probeHost = { requestsEnded, showCaughtErrors: host.showCaughtErrors };
      return watchdog.whileAnswering(probe(session, { ...options, host: probeHost }));
    },
    async calls() {
      await sync();
      return session.model.rows.filter((row) => row.kind === 'call').map(callItem);
    },
    async findings() {
      await host.caughtUp();
      await host.network.ended();
      return (await session.findings()).map(findingItem);
    },
    async override(...given) {
      await sync();
      await override(session, host.canOverride, given);
    },
    async save(file) {
      // What led up to a crash is worth keeping.
      await sync().catch(() => {});
      const recording = await writeRecording(await eventsToSave(session.log), { exportedAt: Date.now() });
      await writeWhole(file, recording);
    },
    detach() {
      if (!detached) attachments.delete(page);
      return (detached ??= host.stop());
    },
  };
  return { lens, session, sync, stopScripts: host.stopScripts, watchdog };
}

export function attachSession(page: Page): Promise<Attachment> {
  const known = attachments.get(page);
  if (known) return known;
  const attachment = connect(page);
  if (Object(page) === page) attachments.set(page, attachment);
  attachment.catch(() => attachments.delete(page));
  return attachment;
}
