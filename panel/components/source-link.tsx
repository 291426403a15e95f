import './source-link.css';
import type { ComponentProps, VNode } from 'preact';
import { useState } from 'preact/hooks';
import {
  fileAndLine,
  type Frame,
  framesOf,
  isLibrary,
  ownFrameOf,
  type Source,
  sourceOfStack,
  writtenAt,
} from '../../src/common/stack.ts';
import { clip, headlineOf } from '../../src/common/text.ts';
import type { ErrorInfo } from '../../src/events/values.ts';
import type { FormRef } from '../store/platform.ts';
import { useStore } from '../store/store.ts';
import { Button } from './button.tsx';
import { SnapshotView } from './json-tree.tsx';
import { onEscape } from './keyboard.ts';
import { Tag } from './parts.tsx';

function FrameLink({ frame }: { frame: Frame }): VNode {
  // The places in the files as written come later than the event.
  const { notice, platform } = useStore();
  const place = writtenAt(frame);
  const open = async (): Promise<void> => {
    if ((await platform.openInSources(frame)) === false) {
      notice.value = { isError: false, text: `The page that is open does not have ${clip(place.url)}.` };
    }
  };
  return (
    <Button
      text={fileAndLine(place)}
      look="link source"
      title={clip(place.url)}
      data-source
      onClick={() => void open()}
    />
  );
}

function Frames({ frames }: { frames: Frame[] }): VNode {
  return (
    <div class="stack-frames">
      {frames.map((frame, index) => (
        <div key={index} class={isLibrary(frame) ? 'library' : undefined}>
          at {frame.name && clip(frame.name, 80)} <FrameLink frame={frame} />
        </div>
      ))}
    </div>
  );
}

function StackToggle(button: ComponentProps<typeof Button>): VNode {
  return <Button look="link stack-toggle" title="Show the whole stack" {...button} />;
}

/** Links to the app's own code in a stack, with the whole stack one click away. */
export function SourceLink({ source }: { source: Source }): VNode {
  useStore();
  const [isOpen, setOpen] = useState(false);
  const own = ownFrameOf(source);
  return (
    <span class="source-link" onKeyDown={isOpen ? onEscape(() => setOpen(false)) : undefined}>
      <span>
        <FrameLink frame={own} />
        {own.guess && (
          <Tag text="guess" title="The name stands in several places in the app’s code. This is the likeliest." />
        )}
        {(source.callers !== undefined || own.url !== source.url || own.line !== source.line) && (
          <StackToggle text="stack" aria-label="Stack" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)} />
        )}
      </span>
      {isOpen && <Frames frames={framesOf(source)} />}
    </span>
  );
}

/** One error. Its frames in the app's own code are on show, and those in libraries one click away. */
function Thrown({ error, lead = '' }: { error: ErrorInfo; lead?: string }): VNode {
  useStore();
  const [isWhole, setWhole] = useState(false);
  const source = error.source ?? sourceOfStack(error.stack ?? '');
  const frames = source ? framesOf(source) : [];
  const own = frames.filter((frame) => !isLibrary(frame));
  const hidden = own.length > 0 ? frames.length - own.length : 0;
  return (
    <>
      <pre>{lead + headlineOf(error)}</pre>
      {error.members && <SnapshotView snapshot={error.members} label="The error’s members" />}
      <Frames frames={isWhole || hidden === 0 ? frames : own} />
      {hidden > 0 && (
        <StackToggle text={`${hidden} in libraries`} aria-expanded={isWhole} onClick={() => setWhole(!isWhole)} />
      )}
    </>
  );
}

/** An error's real message, its own members and its stack, and the same for each of its causes. */
export function ErrorView({ error }: { error: ErrorInfo }): VNode {
  return (
    <div class="notice error code">
      <Thrown error={error} />
      {error.causes?.map((cause, index) => (
        <Thrown key={index} error={cause} lead="Caused by: " />
      ))}
    </div>
  );
}

export function RevealForm({ form }: { form: FormRef }): VNode | null {
  const { isLive, platform } = useStore();
  if (!isLive.value || !form.document.open) return null;
  return (
    <Button text="Reveal the form in Elements" look="link source" onClick={() => void platform.revealForm(form)} />
  );
}
