// What the rest of the panel shows of overrides.
import type { VNode } from 'preact';
import { clip, formatDuration, plural } from '../../src/common/text.ts';
import { heldAt, isPending } from '../../src/engine/calls/calls.ts';
import { surfaceOf } from '../../src/engine/model/surface.ts';
import type { CallOverride, CallRow, Tool } from '../../src/engine/model/types.ts';
import type { ToolOverride } from '../../src/engine/session/overrides.ts';
import type { OverrideRule } from '../../src/events/overrides.ts';
import { Button, CloseButton, Icon } from '../components/button.tsx';
import { SnapshotView } from '../components/json-tree.tsx';
import { Checkbox, Disclosure, WarningTag } from '../components/parts.tsx';
import { onDemand } from '../store/on-demand.ts';
import { useStore } from '../store/store.ts';
import './overrides.css';

/** Follows the tool's name. */
function ruleInWords(rule: OverrideRule): string {
  if (rule.kind === 'delay') return `is delayed by ${formatDuration(rule.ms)}`;
  return { result: 'returns your result', error: 'throws', hang: 'hangs', hold: 'is held' }[rule.kind];
}

/** What an override did to one call. A recording of the first release has neither `ran` nor `waited`. */
function overrideInWords(row: CallRow, override: CallOverride): string {
  const { kind, decision, input, output, error } = override;
  const byHand = decision === 'result' ? ', and answered by hand' : decision === 'error' ? ', and failed by hand' : '';
  const what = {
    result: 'This result was given in place of the tool’s',
    error: 'This error was thrown in place of the tool',
    hang: 'It was made to hang',
    delay: `It was to be delayed by ${formatDuration(override.delay ?? 0)}`,
    hold: `It was held${byHand}`,
  }[kind];
  const wasLetRun =
    kind === 'delay' ? row.status !== 'cancelled' : decision === 'continue' || (output ?? error) !== undefined;
  const hasRun = override.ran ?? wasLetRun;
  // A page that is left during a wait has no time to report its end.
  const waited = override.waited ?? (row.status === 'interrupted' && !hasRun ? row.duration : undefined);
  const tool = hasRun
    ? `The tool ran${input ? ', with edited arguments' : ''}`
    : isPending(row)
      ? 'The tool has not run'
      : 'The tool did not run';
  return `${what}. ${waited === undefined ? '' : `It waited ${formatDuration(waited)}. `}${tool}.`;
}

/** It needs the JSON editor and the validator. */
const heldCall = onDemand(async () => (await import('./held-call.tsx')).HeldCall);

function OverrideItem({ override: { origin, name, rule, isOn } }: { override: ToolOverride }): VNode {
  const { isLive, liveModel, setOverride, showOverride } = useStore();
  const { tools, top } = surfaceOf(liveModel());
  const tool = tools.find((live) => live.name === name && live.document.origin === origin);
  const text = `${clip(name, 40)} ${ruleInWords(rule)}${origin === top?.origin ? '' : ` on ${clip(origin, 60)}`}${isOn ? '' : ' (off)'}`;
  return (
    <span class="override-item">
      {tool && isLive.value ? <Button text={text} look="link" onClick={() => showOverride(tool)} /> : text}
      <CloseButton
        label={`Remove the override of ${clip(name, 40)}`}
        onClick={() => setOverride(origin, name, undefined)}
      />
    </span>
  );
}

/** In every view, for as long as there is an override or a held call. */
export function OverrideBanner(): VNode | null {
  const { heldCalls, overrides, reach, recording, showHeld, turnOverrides } = useStore();
  const held = heldCalls();
  const [first] = held;
  if ((overrides.value.length === 0 && !first) || reach.value === 'outdated') return null;
  const isAnyOn = overrides.value.some(({ isOn }) => isOn);
  return (
    <div class={`banner overrides ${isAnyOn || first ? '' : 'quiet muted'}`} data-banner="overrides">
      <Checkbox checked={isAnyOn} onChange={turnOverrides} title="Turn all overrides on or off">
        <b>Overrides</b>
      </Checkbox>
      <span role="status">
        {first && (
          <Button
            text={`${plural(held.length, 'call')} held`}
            look="primary"
            title={recording.value ? 'Leave the recording to see it' : 'Show the oldest'}
            disabled={recording.value !== undefined}
            onClick={() => showHeld(first)}
          />
        )}
      </span>
      {overrides.value.map((override) => (
        <OverrideItem key={`${override.origin} ${override.name}`} override={override} />
      ))}
    </div>
  );
}

/** On a tab. Without a tool, for any override. */
export function OverrideSign({ tool }: { tool?: Tool }): VNode | null {
  const { overrideOf, overrides } = useStore();
  if (!(tool ? [overrideOf(tool)] : overrides.value).some((override) => override?.isOn)) return null;
  return (
    <span class="override-sign" title="Overridden">
      <Icon name="warning" tone="warning" />
      <span class="unseen">overridden</span>
    </span>
  );
}

export function ToolOverrideTag({ tool }: { tool: Tool }): VNode | null {
  const { overrideOf } = useStore();
  const override = overrideOf(tool);
  if (!override?.isOn) return null;
  return <WarningTag name="overridden" title={`It ${ruleInWords(override.rule)}`} />;
}

export function CallOverrideTag({ row }: { row: CallRow }): VNode | null {
  if (!row.override) return null;
  const text = heldAt(row) ? 'held' : 'overridden';
  return <WarningTag name="overridden" text={text} title={overrideInWords(row, row.override)} />;
}

/** In a call's outcome: what an override did to it or, while it is held, the way to decide it. */
export function CallOverrideNote({ row }: { row: CallRow }): VNode | null {
  const { isLive } = useStore();
  const { override } = row;
  if (!override) return null;
  const HeldCall = isLive.value && heldAt(row) && heldCall();
  if (HeldCall) return <HeldCall key={`${row.id} ${override.held}`} row={row} />;
  const isReplaced = override.decision === 'result' || override.decision === 'error';
  return (
    <div class="notice stack overridden" data-testid="overridden">
      <p>
        <b>Overridden.</b> {overrideInWords(row, override)}
      </p>
      {override.input && (
        <Disclosure title="The arguments that the tool got">
          <SnapshotView snapshot={override.input} label="Edited arguments" />
        </Disclosure>
      )}
      {isReplaced && override.output && (
        <Disclosure title="The tool’s own result">
          <SnapshotView snapshot={override.output} label="The tool’s own result" />
        </Disclosure>
      )}
      {isReplaced && override.error && <p>The tool itself threw: {clip(override.error.message, 400)}</p>}
    </div>
  );
}
