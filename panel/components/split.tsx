import { signal } from '@preact/signals';
import type { ComponentChildren, VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { viewState } from '../store/store.ts';
import { onEscape } from './keyboard.ts';
import { ROW_HEIGHT } from './virtual-list.tsx';

const WIDE = matchMedia('(min-width: 760px)');
const isWide = signal(WIDE.matches);
WIDE.addEventListener('change', () => (isWide.value = WIDE.matches));

/** The list's share in percent, by view and direction, once the person has moved the divider. */
const useShares = viewState(() => signal<Record<string, number>>({}));
const BAR_HEIGHT = 24;
const KEY_STEPS: Record<string, number | undefined> = { ArrowLeft: -3, ArrowUp: -3, ArrowRight: 3, ArrowDown: 3 };

/** By view, the list's share at first, in percent. */
const FIRST_SHARES = {
  audit: { wide: 55, narrow: 58 },
  checker: { wide: 50, narrow: 34 },
  prompts: { wide: 40, narrow: 35 },
  protocol: { wide: 52, narrow: 38 },
  replay: { wide: 42, narrow: 35 },
  resources: { wide: 44, narrow: 36 },
  timeline: { wide: 55, narrow: 42 },
  tools: { wide: 38, narrow: 36 },
};

interface Props {
  name: keyof typeof FIRST_SHARES;
  list: ComponentChildren;
  /** With no detail, the list fills the view. */
  detail: ComponentChildren;
  /** When narrow, a list of so few rows, under so many bars, leaves the rest of its share to the detail. */
  rows?: number;
  bars?: number;
  /** A list's first item is shown unasked. Once its detail is used, this selects it, so that no newcomer takes its place. */
  onUse?: () => void;
  /** For details that can be closed, which Escape then does. */
  onClose?: () => void;
}

/** List above detail when narrow, side by side when wide. */
export function Split(props: Props): VNode {
  const { rows, bars = 0 } = props;
  const frame = useRef<HTMLDivElement>(null);
  const shares = useShares();
  const direction = isWide.value ? 'wide' : 'narrow';
  const key = `${props.name} ${direction}`;
  const moved = shares.value[key];
  const share = moved ?? FIRST_SHARES[props.name][direction];
  const fits = moved === undefined && !isWide.value && rows !== undefined;
  const basis = fits
    ? `min(${share}%, ${bars > 0 ? Math.max(rows, 3) * ROW_HEIGHT + bars * BAR_HEIGHT + 8 : rows * ROW_HEIGHT}px)`
    : `${share}%`;
  const move = (to: number): void => {
    shares.value = { ...shares.value, [key]: Math.min(Math.max(to, 8), 88) };
  };

  const onPointerMove = (event: PointerEvent): void => {
    const box = frame.current?.getBoundingClientRect();
    if (!box || !(event.target as Element).hasPointerCapture(event.pointerId)) return;
    move(100 * (isWide.value ? (event.clientX - box.x) / box.width : (event.clientY - box.y) / box.height));
  };

  const close = (): void => {
    frame.current?.querySelector<HTMLElement>('.list')?.focus();
    props.onClose?.();
  };

  return (
    <div
      ref={frame}
      class={`split ${direction}`}
      onKeyDown={props.onClose && props.detail ? onEscape(close) : undefined}
    >
      <div class="pane" style={{ flex: props.detail ? `0 0 ${basis}` : '1' }}>
        {props.list}
      </div>
      {props.detail && (
        <>
          <div
            class="divider"
            role="separator"
            aria-label="Resize the list"
            aria-orientation={isWide.value ? 'vertical' : 'horizontal'}
            aria-valuenow={Math.round(share)}
            tabIndex={0}
            onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
            onPointerMove={onPointerMove}
            onKeyDown={(event) => event.key in KEY_STEPS && move(share + (KEY_STEPS[event.key] ?? 0))}
          />
          <section class="detail" data-testid="detail" aria-label="Details" tabIndex={0} onFocusIn={props.onUse}>
            {props.detail}
          </section>
        </>
      )}
    </div>
  );
}
