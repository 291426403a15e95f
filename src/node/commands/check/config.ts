import { existsSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import type { Command } from 'commander';
import * as v from 'valibot';
import { isRecord } from '../../../common/json.ts';
import { quote } from '../../../common/text.ts';
import { isRoute } from '../../../engine/audit/baseline/routes.ts';
import { RULES } from '../../../engine/audit/rules.ts';
import { SEVERITIES } from '../../../engine/audit/types.ts';
import { PROBE_SCOPES } from '../../../engine/probe/result.ts';
import { explained } from '../../explained.ts';
import type { Config } from '../../library/types.ts';
import { defaultExport, urlOf } from '../shared/inputs.ts';
import { isFile } from './targets.ts';

const CONFIG_FILES = ['webmcp-lens.config.mjs', 'webmcp-lens.config.js'];

const text = v.pipe(v.string(), v.nonEmpty('must not be empty'));
const route = v.pipe(
  text,
  v.check(isRoute, ({ input }) => `is ${quote(input)}, but a route is a path such as /doctors/:id or /docs/*`),
);
const rule = v.picklist(
  [...RULES.map(({ id }) => id), 'surface-changed'],
  ({ input }) => `names the unknown rule ${quote(input)}. docs/audit.md lists the rules`,
);

function objectOf<Entries extends v.ObjectEntries>(
  entries: Entries,
): v.StrictObjectSchema<Entries, v.ErrorMessage<v.StrictObjectIssue>> {
  return v.strictObject(entries, ({ expected, received }) => {
    if (expected === 'never') return `is an unknown member. The members are ${Object.keys(entries).join(', ')}`;
    return expected === 'Object' ? `must be an object, but is ${received}` : 'is missing';
  });
}

const schema: v.GenericSchema<Config> = objectOf({
  targets: v.optional(v.array(text)),
  setup: v.optional(text),
  exercise: v.optional(text),
  probe: v.optional(v.picklist(PROBE_SCOPES)),
  baseline: v.optional(text),
  failOn: v.optional(v.picklist(['error', 'warning', 'never'])),
  routes: v.optional(v.array(route)),
  rules: v.optional(v.record(rule, v.picklist(['off', ...SEVERITIES]))),
  ignore: v.optional(v.array(objectOf({ rule, subject: v.optional(text) }))),
});

/** The config in a file, with paths that hold from the working folder. Throws with all that is wrong in it. */
function readConfig(file: string): Promise<Config> {
  return explained(`Could not use ${file}`, async () => {
    const given = await defaultExport(file);
    if (!isRecord(given)) throw new Error('Its default export must be an object, such as { targets: […] }.');
    const message = ({ expected, received }: v.BaseIssue<unknown>): string => `must be ${expected}, but is ${received}`;
    const { success, output, issues } = v.safeParse(schema, given, { message, abortPipeEarly: true });
    if (!success) throw new Error(issues.map((issue) => `“${v.getDotPath(issue)}” ${issue.message}.`).join(' '));

    const folder = dirname(file);
    const fromHere = (path: string | undefined): string | undefined => path && relative('.', resolve(folder, path));
    // The dot keeps a file that is missing from being taken for a host.
    const target = (each: string): string =>
      isFile(each) || existsSync(resolve(folder, each)) ? `./${fromHere(each)}` : urlOf(each);
    const { targets, setup, exercise, baseline } = output;
    const paths = { setup: fromHere(setup), exercise: fromHere(exercise), baseline: fromHere(baseline) };
    return { ...output, ...paths, targets: targets?.map(target) };
  });
}

/** Gives the command the members of its config file, except where the command line says otherwise. */
export async function applyConfig(command: Command): Promise<void> {
  const { config: file = CONFIG_FILES.find((name) => existsSync(name)) } = command.opts<{ config?: string | false }>();
  const { targets = [], ...members } = file === undefined || file === false ? {} : await readConfig(file);
  for (const [name, value] of Object.entries(members)) {
    if (value !== undefined && command.getOptionValueSource(name) !== 'cli') command.setOptionValue(name, value);
  }
  if (command.args.length === 0) command.args = targets;
  if (command.args.length === 0) {
    command.error(`Give a URL or a recording to check, or list them as targets in ${file || CONFIG_FILES[0]}`);
  }
}
