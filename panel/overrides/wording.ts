import { formatDuration } from '../../src/common/format.ts';
import type { CallOverride } from '../../src/engine/model/types.ts';
import type { OverrideRule } from '../../src/events/overrides.ts';

/** Follows the tool's name. */
export function ruleInWords(rule: OverrideRule): string {
  if (rule.kind === 'delay') return `is delayed by ${formatDuration(rule.ms)}`;
  return { result: 'returns your result', error: 'throws', hang: 'hangs', hold: 'is held' }[rule.kind];
}

function holdInWords({ decision, input, output, error }: CallOverride): string {
  const hasRun = (output ?? error) !== undefined;
  const edit = input ? ', and ran with other arguments' : '';
  if (decision !== 'result' && decision !== 'error') return `It was held${edit}.`;
  const verb = decision === 'result' ? 'answered' : 'failed';
  return hasRun
    ? `It was held${edit}. The tool ran, and then the call was ${verb} by hand.`
    : `It was held, and ${verb} by hand. The tool did not run.`;
}

/** What an override did to one call. */
export function overrideInWords(override: CallOverride): string {
  if (override.kind === 'hold') return holdInWords(override);
  if (override.kind === 'delay') return `It was delayed by ${formatDuration(override.delay ?? 0)}.`;
  const effects = { result: 'This result was given', error: 'This error was thrown', hang: 'It was made to hang' };
  return `${effects[override.kind]} in place of the tool, which did not run.`;
}
