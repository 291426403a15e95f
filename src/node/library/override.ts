import { isRecord } from '../../common/json.ts';
import { messageOf, quote } from '../../common/text.ts';
import { frameLabel, surfaceOf } from '../../engine/model/surface.ts';
import { NEXT_PAGE, overrideObstacle } from '../../engine/session/overrides.ts';
import type { Session } from '../../engine/session/session.ts';
import type { OverrideRule } from '../../events/overrides.ts';
import type { OverrideOptions } from './types.ts';

const FORMS = 'An override is one of { delay: ms }, { result }, { error: message } and { hang: true }.';

/** As `JSON.stringify`, with an error that names the value. */
export function writeArgument(name: string, value: unknown): string | undefined {
  try {
    return JSON.stringify(value);
  } catch (cause) {
    throw new TypeError(`The ${name} cannot be written as JSON: ${messageOf(cause)}`, { cause });
  }
}

function readRule(given: unknown): OverrideRule | undefined {
  if (given === undefined) return undefined;
  const [[key, value] = [], another] = isRecord(given) ? Object.entries(given) : [];
  if (another) throw new TypeError(FORMS);
  if (key === 'result') return { kind: 'result', json: writeArgument('result', value) ?? '' };
  if (key === 'delay' && typeof value === 'number') return { kind: 'delay', ms: value };
  if (key === 'error' && typeof value === 'string') return { kind: 'error', message: value };
  if (key === 'hang' && value === true) return { kind: 'hang' };
  throw new TypeError(FORMS);
}

/** A tool need not be registered yet. Its origin is then the page's or, before any page, that of the first to load. */
export async function override(
  session: Session,
  canOverride: (doc: string) => boolean,
  [name, given, { frame } = {}]: [name: string, rule?: unknown, options?: OverrideOptions],
): Promise<void> {
  if (typeof name !== 'string') throw new TypeError('override() takes the name of a tool first.');
  const rule = readRule(given);
  const { top, tools } = surfaceOf(session.model);
  const inFrame = [...session.model.open].find((document) => frameLabel(document) === frame);
  if (frame !== undefined && !inFrame) throw new Error(`There is no frame ${quote(frame)}.`);
  if (!rule) {
    const set = session.overrides.all.filter((old) => old.name === name && old.origin === (inFrame ?? old).origin);
    await Promise.all(set.map(({ origin }) => session.overrides.set(origin, name, undefined)));
    return;
  }
  const tool = tools.find((each) => each.name === name && each.document === (inFrame ?? each.document));
  const document = tool?.document ?? inFrame ?? top;
  const obstacle = tool && overrideObstacle(tool);
  if (obstacle) throw new Error(`${quote(name)} cannot be overridden. ${obstacle}`);
  if (document && !canOverride(document.id))
    throw new Error(`${quote(name)} cannot be overridden until the page reloads, since it loaded before attach().`);
  await session.overrides.set(document?.origin ?? NEXT_PAGE, name, rule);
}
