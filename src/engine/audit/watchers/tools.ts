import { memoize } from '../../../common/maps.ts';
import { surfaceOf } from '../../model/surface.ts';
import type { Model, Tool } from '../../model/types.ts';
import { KEPT_OCCURRENCES } from '../limits.ts';
import { RULES } from '../rules.ts';
import { findingOnLive } from '../subjects.ts';
import type { Finding, Rule } from '../types.ts';
import type { Watcher } from './watcher.ts';

interface Checked {
  /** What the runtime was known to drop when the tool was checked. */
  drops: string[] | undefined;
  findings: Finding[];
  /** The live tools that it fails a pair rule with, and the gravest such rule. */
  partners: Map<Tool, Rule>;
}

const PAIR_RULES = RULES.filter((rule) => rule.pair);
const setOf = memoize((tools: Tool[]) => new Set(tools));

/** Checks each registration once, and reports on those that are live. */
export function watchTools(model: Model): Watcher {
  const checked = new Map<Tool, Checked>();
  let findings: Finding[] = [];
  let revision = -1;

  const isLive = (tool: Tool): boolean => setOf(surfaceOf(model).tools).has(tool);

  function* check(tool: Tool): Generator<void> {
    const entry: Checked = { drops: tool.document.drops, findings: [], partners: new Map() };
    for (const rule of RULES) {
      if (!rule.tool) continue;
      entry.findings.push(...findingOnLive(tool, rule, rule.tool(tool)));
      yield;
    }
    for (const [other, { partners }] of checked) {
      const failed = other !== tool && PAIR_RULES.find((rule) => rule.pair?.(tool, other).length);
      if (!failed) continue;
      partners.set(tool, failed);
      entry.partners.set(other, failed);
    }
    checked.set(tool, entry);
  }

  function pairFindings(tool: Tool, partners: Map<Tool, Rule>, tools: Tool[]): Finding[] {
    if (partners.size === 0) return [];
    return PAIR_RULES.flatMap((rule) => {
      const failing = tools.filter((other) => partners.get(other) === rule);
      const evidence = failing.slice(0, KEPT_OCCURRENCES).flatMap((other) => rule.pair?.(tool, other) ?? []);
      return findingOnLive(tool, rule, evidence, failing.length);
    });
  }

  return {
    *catchUp() {
      if (revision === model.surfaceRevision) return;
      revision = model.surfaceRevision;
      const { tools } = surfaceOf(model);
      for (const [tool, { partners }] of checked) {
        if (isLive(tool)) continue;
        checked.delete(tool);
        for (const other of partners.keys()) checked.get(other)?.partners.delete(tool);
        yield;
      }
      for (const tool of tools) {
        // Thousands of tools take many seconds to pair, and their page may go meanwhile.
        if (!isLive(tool)) continue;
        if (!checked.has(tool) || checked.get(tool)?.drops !== tool.document.drops) yield* check(tool);
      }
      const found: Finding[] = [];
      for (const [tool, entry] of checked) {
        found.push(...entry.findings, ...pairFindings(tool, entry.partners, tools));
        yield;
      }
      findings = found;
    },
    findings: () => findings,
  };
}
