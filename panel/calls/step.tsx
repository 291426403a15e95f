import type { ComponentChildren, HTMLAttributes, VNode } from 'preact';
import { clip } from '../../src/common/text.ts';
import { describeAction } from '../../src/engine/model/actions.ts';
import type { Action, Link } from '../../src/engine/model/types.ts';
import { Button, Icon, type IconName } from '../components/button.tsx';
import { useStore } from '../store/store.ts';
import './story.css';

const MEANINGS: Record<Link, string> = {
  proven: 'It ran inside the call.',
  inferred: 'It happened at about that time, with no proof that the call caused it.',
};

export function LinkTag({ link }: { link: Link }): VNode {
  return (
    <span class={link === 'proven' ? 'figure' : 'tag'} title={MEANINGS[link]}>
      {link}
    </span>
  );
}

interface Props extends HTMLAttributes<HTMLDivElement> {
  icon: IconName;
  tone?: 'error' | 'warning' | false;
  link?: Link;
  text: ComponentChildren;
  /** At the end of the first line. */
  aside?: ComponentChildren;
}

/** One thing that an action did. */
export function StoryStep({ icon, tone, link, text, aside, children, ...attributes }: Props): VNode {
  return (
    <div class="step" data-tone={tone || undefined} data-link={link} {...attributes}>
      <Icon name={icon} tone={tone || 'muted'} />
      <div class="step-line">
        <span class="step-text">{text}</span> {aside} {link && <LinkTag link={link} />}
      </div>
      {children}
    </div>
  );
}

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

/** A call or a navigation links to its row. A gesture has none. */
export function Cause({ action, link }: { action: Action | undefined; link?: Link }): VNode {
  const { showRow } = useStore();
  const row = action?.row;
  if (!row) return <span>{clip(action?.label ?? 'background')}</span>;
  const text = clip(describeAction(action));
  return (
    <>
      <Button text={text} look="link" title="Show in the Timeline" onClick={() => showRow(row)} />
      {link && row.kind === 'call' && [' ', <LinkTag link={link} />]}
    </>
  );
}
