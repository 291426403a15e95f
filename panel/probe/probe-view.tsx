import type { Signal } from '@preact/signals';
import type { VNode } from 'preact';
import { clip, messageOf, plural } from '../../src/common/text.ts';
import { type Finding, SEVERITIES } from '../../src/engine/audit/types.ts';
import { frameLabel, surfaceOf } from '../../src/engine/model/surface.ts';
import type { Tool } from '../../src/engine/model/types.ts';
import { probe } from '../../src/engine/probe/probe.ts';
import {
  describeProbe,
  describeTried,
  isInScope,
  MAX_CALLS,
  type ProbeProgress,
  type ProbeResult,
  type ProbeScope,
  SCOPE_FOR,
  type SkippedTool,
  type TriedTool,
} from '../../src/engine/probe/result.ts';
import type { Session } from '../../src/engine/session/session.ts';
import { Confirmation } from '../calls/pending-run.tsx';
import { Button, CloseButton, Icon } from '../components/button.tsx';
import { Banner, FrameName } from '../components/parts.tsx';
import { useStore } from '../store/store.ts';
import './probe.css';

/** `tools` are those that the person saw and agreed to. Without them, all that the page has or gains. */
type Request = { scope: ProbeScope; tools?: Tool[] };

export type ProbeState =
  | ({ stage: 'asking'; earlier?: ProbeState } & Required<Request>)
  | { stage: 'running'; stop: AbortController; progress?: ProbeProgress }
  | { stage: 'done'; result: ProbeResult }
  | { stage: 'failed'; cause: string };

type Shared = { state: Signal<ProbeState | undefined> };

async function start(session: Session, state: Shared['state'], { scope, tools }: Request): Promise<void> {
  const stop = new AbortController();
  const onProgress = (progress?: ProbeProgress): void => void (state.value = { stage: 'running', stop, progress });
  onProgress();
  const toolIds = tools?.map(({ id }) => id);
  state.value = await probe(session, { scope, toolIds, signal: stop.signal, onProgress }).then(
    (result): ProbeState => ({ stage: 'done', result }),
    (error: unknown): ProbeState => ({ stage: 'failed', cause: messageOf(error) }),
  );
}

/** Anything wider than `read` is asked about first. */
export function requestProbe(session: Session, state: Shared['state'], tool?: Tool): void {
  if (state.value?.stage === 'running') return;
  const scope = tool ? SCOPE_FOR[tool.safety] : 'read';
  if (!tool || scope === 'read' || tool.waitsForPerson) void start(session, state, { scope, tools: tool && [tool] });
  else state.value = { stage: 'asking', scope, tools: [tool] };
}

function Permission({ state, scope, tools, earlier }: Shared & Extract<ProbeState, { stage: 'asking' }>): VNode {
  const { session } = useStore();
  const writers = tools.filter(
    (tool) => tool.safety !== 'read' && !tool.waitsForPerson && isInScope(tool.safety, scope),
  );
  const sites = [...new Set(writers.map(({ document }) => document.origin))].join(' and ');
  const answer = (agreed: boolean): void =>
    void (agreed ? start(session, state, { scope, tools }) : (state.value = earlier));
  return (
    <div class="probe-question">
      <Confirmation label="Probe tools that write" answers={['Confirm probe', 'Cancel']} onAnswer={answer}>
        This makes up to {MAX_CALLS} calls to each of these tools on <b>{clip(sites)}</b>, and changes real data:{' '}
        {writers.map((tool, index) => (
          <span key={tool.id}>
            {index > 0 && ', '}
            <b>{clip(tool.name)}</b>
            {tool.safety === 'destructive' && ' (destructive)'}
          </span>
        ))}
        .
      </Confirmation>
    </div>
  );
}

function Progress({ stop, progress }: Extract<ProbeState, { stage: 'running' }>): VNode {
  return (
    <div class="banner quiet" data-banner="probe">
      <span class="ellipsis probe-status" role="status">
        {progress ? `Probing ${clip(progress.tool)} · ${plural(progress.calls, 'call')}` : 'Probing…'}
      </span>
      <progress class="spacer" aria-label="Probe" value={progress?.done ?? 0} max={progress?.total ?? 1} />
      <Button text="Stop" onClick={() => stop.abort()} />
    </div>
  );
}

type Outcome = { outcome: TriedTool | SkippedTool; found: Finding[] };

function ToolOutcome({ outcome, found }: Outcome): VNode {
  const { showFinding } = useStore();
  const isTried = 'calls' in outcome;
  const severity = found[0]?.rule.severity;
  return (
    <li data-probed={outcome.tool}>
      <Icon name={severity ?? (!isTried ? 'removed' : outcome.reached ? 'ok' : 'info')} tone={severity ?? 'muted'} />
      <span>
        <b>{clip(outcome.tool)}</b> {outcome.frame !== 'top' && <FrameName label={outcome.frame} />}{' '}
        {found.map((finding) => (
          <span key={finding.key}>
            <Button text={finding.rule.title} look="link" onClick={() => showFinding(finding)} />
            {' · '}
          </span>
        ))}
        <span class="muted">{isTried ? describeTried(outcome) : `Skipped. ${outcome.why}`}</span>
      </span>
    </li>
  );
}

function Result({ state, result }: Shared & { result: ProbeResult }): VNode {
  const { liveModel, toolFindings } = useStore();
  const { tools } = surfaceOf(liveModel());
  const outcomes = [...result.tried, ...result.skipped].map((outcome) => {
    const tool = tools.find(({ name, document }) => name === outcome.tool && frameLabel(document) === outcome.frame);
    const raised = 'findings' in outcome ? outcome.findings : [];
    const all = toolFindings.value.get(tool?.id ?? '') ?? [];
    return { outcome, found: all.filter(({ rule }) => rule.severity !== 'info' && raised.includes(rule.id)) };
  });
  const rankOf = ({ found }: Outcome): number => SEVERITIES.indexOf(found[0]?.rule.severity ?? 'info');
  outcomes.sort((a, b) => rankOf(a) - rankOf(b));
  const left = tools.filter(
    ({ name, safety, waitsForPerson }) =>
      !waitsForPerson && !isInScope(safety, result.scope) && result.skipped.some(({ tool }) => tool === name),
  );
  const earlier = state.value;
  const widen = (scope: ProbeScope, text: string): VNode | false =>
    left.some(({ safety }) => SCOPE_FOR[safety] === scope) && (
      <Button text={text} look="link" onClick={() => (state.value = { stage: 'asking', scope, tools, earlier })} />
    );
  return (
    <section class="probe-result" aria-label="Probe result" data-banner="probe">
      <div class="banner quiet">
        <p role="status">{describeProbe(result)[0]}</p>
        {widen('write', 'Include writes…')}
        {widen('all', 'Include destructive…')}
        <CloseButton label="Close the probe’s result" onClick={() => (state.value = undefined)} />
      </div>
      <ul tabIndex={0} aria-label="Probed and skipped tools">
        {outcomes.map((each, index) => (
          <ToolOutcome key={index} {...each} />
        ))}
      </ul>
    </section>
  );
}

/** A probe that is running is on show in every view. The rest belongs to Tools. */
export function ProbeView({ state }: Shared): VNode | null {
  const { isLive, view } = useStore();
  const current = state.value;
  if (current?.stage === 'running') return <Progress {...current} />;
  if (!current || view.value !== 'Tools' || !isLive.value) return null;
  if (current.stage === 'asking') return <Permission state={state} {...current} />;
  if (current.stage === 'done') return <Result state={state} result={current.result} />;
  const text = `The probe ended early. ${clip(current.cause, 500)}`;
  return <Banner name="probe" role="alert" text={text} onClose={() => (state.value = undefined)} />;
}
