import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { clip, formatDuration, formatNumber, plural } from '../../src/common/text.ts';
import { isFailedRequest, requestOutcome, requestPath, requestRemark } from '../../src/engine/calls/story.ts';
import type { CallLog, CallRequest, CallRow } from '../../src/engine/model/types.ts';
import { isFaultLevel } from '../../src/events/digest.ts';
import { EXCERPT_LENGTH } from '../../src/events/limits.ts';
import { Button } from '../components/button.tsx';
import { Tag, useShowMore } from '../components/parts.tsx';
import { SourceLink } from '../components/source-link.tsx';
import { useStore } from '../store/store.ts';
import { Effects } from './effects.tsx';
import { StoryStep } from './step.tsx';

/** How many requests and lines show at first, and as many again of those that tell of a fault. */
const FIRST_STEPS = 8;
const FIRST_CHARACTERS = 240;
/** The browser times a request apart from the page, and may see its end a little later. */
const CLOCK_SLACK_MS = 50;

function Excerpt({ text, isCut }: { text: string; isCut: boolean | undefined }): VNode {
  const [isWhole, setWhole] = useState(false);
  const start = clip(text.split('\n', 4).join('\n'), FIRST_CHARACTERS);
  const isShortened = !isWhole && start !== text;
  return (
    <>
      {isShortened ? start : text}
      {isCut && <span class="muted"> (cut at {formatNumber(EXCERPT_LENGTH)} characters)</span>}{' '}
      {isShortened && <Button text="more" look="link" onClick={() => setWhole(true)} />}
    </>
  );
}

function RequestStep({ request, row }: { request: CallRequest; row: CallRow }): VNode {
  const { platform, recording } = useStore();
  const { method, url, duration, source, body, bodyCut, link, time, status, unfinished } = request;
  const path = clip(requestPath(request, row), FIRST_CHARACTERS);
  const isFailed = isFailedRequest(request);
  const remark = requestRemark(request, row);
  const wasOutlived = time + duration > row.time + (row.duration ?? Infinity) + CLOCK_SLACK_MS;
  const show = (): void => platform.openInNetwork(url);
  const text = (
    <span class="code">
      {method} {recording.value ? path : <Button text={path} look="link" title="Show in Network" onClick={show} />}{' '}
      <b class={isFailed ? 'error' : undefined}>{requestOutcome(request)}</b>
    </span>
  );
  const aside = (
    <>
      {wasOutlived && <Tag text="ended later" title="The call had ended before this request did." />}{' '}
      {status + duration > 0 && <span class="figure">{formatDuration(duration)}</span>}{' '}
      {source && <SourceLink source={source} />}
    </>
  );
  return (
    <StoryStep icon="request" tone={isFailed && 'error'} link={link} text={text} aside={aside} data-request="">
      {remark && <p class="muted">{clip(remark, FIRST_CHARACTERS)}</p>}
      {unfinished && isFailed && (
        <p class="muted">The page has not read this response, so DevTools has no body for it.</p>
      )}
      {body && (
        <pre class="code">
          <Excerpt text={body} isCut={bodyCut} />
        </pre>
      )}
    </StoryStep>
  );
}

const TONES: Partial<Record<CallLog['level'], 'error' | 'warning'>> = {
  warn: 'warning',
  error: 'error',
  uncaught: 'error',
};

function LogStep({ log: { level, text, cut, source, link } }: { log: CallLog }): VNode {
  const tone = TONES[level];
  const line = (
    <span class="code">
      <span class="unseen">{level} </span>
      <Excerpt text={text} isCut={cut} />
    </span>
  );
  const aside = source && <SourceLink source={source} />;
  return <StoryStep icon={tone ?? 'console'} tone={tone} link={link} text={line} aside={aside} data-log={level} />;
}

function isFault(step: CallRequest | CallLog): boolean {
  return step.type === 'call-log' ? isFaultLevel(step.level) : isFailedRequest(step);
}

/** What the story lacks, and why. */
function MissingSteps({ row }: { row: CallRow }): VNode {
  const { traced, tool, omitted, requests, logs } = row;
  const more = [
    omitted?.requests && plural(omitted.requests, 'more request'),
    omitted?.logs && plural(omitted.logs, 'more console line'),
  ].filter(Boolean);
  const why = tool?.form
    ? (requests ?? logs) &&
      'A form gives no proof of what it leads to, so its requests and console lines are inferred by time.'
    : tool?.late || row.document.blind
      ? 'This tool’s code could not be wrapped, so its requests and console lines are inferred by time.'
      : 'DevTools was not recording requests and console lines when this call began, so they may be missing.';
  return (
    <>
      {more.length > 0 && <p class="muted">Not kept: {more.join(' and ')}.</p>}
      {!traced && tool && why && (
        <p class="muted" data-testid="unproven">
          {why}
        </p>
      )}
    </>
  );
}

/** What a call did: its requests and console lines in the order that they began, and then what it changed. */
export function Story({ row }: { row: CallRow }): VNode {
  useStore();
  const steps = [...(row.requests ?? []), ...(row.logs ?? [])].sort((a, b) => a.time - b.time);
  const faults = new Set(steps.filter(isFault).slice(0, FIRST_STEPS));
  const [shown, more] = useShowMore(steps.length - faults.size, FIRST_STEPS);
  const hidden = new Set(steps.filter((step) => !faults.has(step)).slice(shown));
  const draw = (step: CallRequest | CallLog): VNode =>
    step.type === 'call-log' ? (
      <LogStep key={step.id} log={step} />
    ) : (
      <RequestStep key={step.id} request={step} row={row} />
    );
  return (
    <div class="call-story stack">
      <div class="story" role="group" aria-label="Requests and console lines">
        {steps.filter((step) => !hidden.has(step)).map(draw)}
      </div>
      {more}
      <Effects action={row.action} />
      <MissingSteps row={row} />
    </div>
  );
}
