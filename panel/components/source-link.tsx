import type { VNode } from 'preact';
import { isOwnFrame, type Source, sourceOfFrame } from '../../src/common/stack.ts';
import { clip, withoutQuery } from '../../src/common/text.ts';
import type { ErrorInfo } from '../../src/events/values.ts';
import { useStore } from '../store/store.ts';
import { Button } from './button.tsx';

const STACK_FRAMES = 30;

export function SourceLink({ source }: { source: Source }): VNode {
  const { platform } = useStore();
  const path = withoutQuery(source.url);
  const file = path.slice(path.lastIndexOf('/') + 1) || '(index)';
  return (
    <Button
      text={`${clip(file, 40)}:${source.line}`}
      look="link source"
      title={clip(source.url)}
      onClick={() => platform.openInSources(source)}
    />
  );
}

function Frame({ line }: { line: string }): VNode {
  const source = sourceOfFrame(line);
  if (!source) return <div>{clip(line.trim())}</div>;
  const name = /^\s*at (.*?) \(/.exec(line)?.[1];
  return (
    <div>
      at {name && clip(name, 80)} <SourceLink source={source} />
    </div>
  );
}

/** An error's real message, and its stack without the extension's own frames. */
export function ErrorView({ error }: { error: ErrorInfo }): VNode {
  const frames = (error.stack ?? '').split('\n').filter((line) => /^\s+at /.test(line) && !isOwnFrame(line));
  return (
    <div class="notice error code">
      <pre>{[error.name, error.message].filter(Boolean).join(': ')}</pre>
      <div class="stack-frames">
        {frames.slice(0, STACK_FRAMES).map((line, index) => (
          <Frame key={index} line={line} />
        ))}
      </div>
    </div>
  );
}
