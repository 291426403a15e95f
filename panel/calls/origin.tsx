import './story.css';
import type { VNode } from 'preact';
import { clip } from '../../src/common/text.ts';

/** A row's caller or cause. In a narrow list, a call's name gives way before the arguments that tell it from the next. */
export function Origin({ text }: { text: string }): VNode {
  const [, name = text, given] = /^(call [^(]*)(\(.*\))$/s.exec(text) ?? [];
  return (
    <span class="figure origin" title={clip(text)}>
      <span class="ellipsis callee">{clip(name)}</span>
      {given && <span class="ellipsis given">{given}</span>}
    </span>
  );
}
