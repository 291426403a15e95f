import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { formatNumber } from '../../src/common/format.ts';
import { type PageStep, pageStepsOf } from '../../src/engine/calls/page-change.ts';
import type { CallRow } from '../../src/engine/model/types.ts';
import { PAGE_ELEMENTS, PAGE_LINE_LENGTH, PAGE_LINES } from '../../src/events/limits.ts';
import { Button } from '../components/button.tsx';
import type { IconName } from '../components/icon.tsx';
import { useShowMore } from '../components/parts.tsx';
import { SourceLink } from '../components/source-link.tsx';
import { useStore } from '../store/store.ts';
import { StoryStep } from './step.tsx';

const FIRST_STEPS = 5;
const KINDS: Record<PageStep['kind'], { icon: IconName; tag: string }> = {
  dialog: { icon: 'warning', tag: 'dialog' },
  address: { icon: 'navigation', tag: 'address' },
  'text-added': { icon: 'added', tag: 'text added' },
  'text-removed': { icon: 'removed', tag: 'text removed' },
  'tool-added': { icon: 'added', tag: 'tool added' },
  'tool-removed': { icon: 'removed', tag: 'tool removed' },
};
const CUT_REASONS = `A call keeps ${PAGE_LINES} lines each way, of ${PAGE_LINE_LENGTH} characters. Text is not read on a page of over ${formatNumber(PAGE_ELEMENTS)} elements, or in a long burst of calls.`;

/** Pointing at a line that came highlights it on the page, and a click reveals it in Elements. */
function useLineOnPage(row: CallRow, line: string): { handlers: object; isGone: boolean } | undefined {
  const { isLive, platform, session } = useStore();
  const [isGone, setGone] = useState(false);
  const isHighlighted = useRef(false);
  const document = row.page?.shownIn ?? row.document;
  const highlight = (isOn: boolean): void => {
    if (isOn || isHighlighted.current) session.highlight(document, row.number, isOn ? line : undefined);
    isHighlighted.current = isOn;
  };
  useEffect(() => () => highlight(false), []);
  if (!isLive.value || !document.open) return undefined;
  const [show, hide] = [(): void => highlight(true), (): void => highlight(false)];
  const onClick = (): void => {
    if (getSelection()?.isCollapsed === false) return;
    hide();
    void platform.revealLine(document, row.number, line).then((isFound) => setGone(!isFound));
  };
  return {
    handlers: { onPointerEnter: show, onPointerLeave: hide, onFocusIn: show, onFocusOut: hide, onClick },
    isGone,
  };
}

function PageChangeStep({ row, step: { kind, text, link, dialog } }: { row: CallRow; step: PageStep }): VNode {
  const line = useLineOnPage(row, text);
  const onPage = kind === 'text-added' ? line : undefined;
  const { icon, tag } = KINDS[kind];
  const isTool = kind === 'tool-added' || kind === 'tool-removed';
  const shown = (
    <>
      {onPage ? (
        <Button text={text} look="link" title="Reveal in Elements" />
      ) : (
        <span class={kind === 'text-removed' ? 'gone' : kind === 'text-added' ? undefined : 'code'}>{text}</span>
      )}{' '}
      <span class={isTool ? 'tag' : 'unseen'}>{tag}</span>
      {onPage?.isGone && (
        <span class="muted" role="status">
          is no longer on the page
        </span>
      )}
    </>
  );
  return (
    <StoryStep
      icon={icon}
      tone={dialog && 'warning'}
      link={link}
      handles={{ 'data-page-change': kind, 'data-changed': isTool ? text : undefined }}
      handlers={onPage?.handlers}
      text={shown}
      aside={dialog?.opened.source && <SourceLink source={dialog.opened.source} />}
    />
  );
}

function StepsOfKind({ row, steps }: { row: CallRow; steps: PageStep[] }): VNode {
  const [shown, more] = useShowMore(steps.length, FIRST_STEPS);
  return (
    <>
      {steps.slice(0, shown).map((step, index) => (
        <PageChangeStep key={`${index} ${step.text}`} row={row} step={step} />
      ))}
      {more && <p class="more-steps">{more}</p>}
    </>
  );
}

/** Each kind is shortened by itself, so that a page of new text does not hide the tools that came with it. */
export function pageChangeSteps(row: CallRow): VNode[] {
  const kinds = [...Map.groupBy(pageStepsOf(row), ({ kind }) => kind)];
  const steps = kinds.map(([kind, ofKind]) => <StepsOfKind key={kind} row={row} steps={ofKind} />);
  const cut = (
    <p key="cut" class="muted">
      The page’s part was cut. {CUT_REASONS}
    </p>
  );
  return row.page?.cut || row.page?.hasMoreDialogs ? [...steps, cut] : steps;
}
