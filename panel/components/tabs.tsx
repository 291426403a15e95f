import type { ComponentChildren, VNode } from 'preact';
import { formatNumber } from '../../src/common/format.ts';

interface Props<Name extends string> {
  label: string;
  names: readonly Name[];
  current: Name;
  onChoose: (name: Name) => void;
  /** Shown after a tab's name. */
  badgeOf?: (name: Name) => ComponentChildren;
}

export function Tabs<Name extends string>({ label, names, current, onChoose, badgeOf }: Props<Name>): VNode {
  const onKeyDown = (event: KeyboardEvent): void => {
    const at = names.indexOf(current);
    const moves: Record<string, number | undefined> = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 };
    const index = moves[event.key];
    const name = index === undefined ? undefined : names.at(index % names.length);
    if (!name) return;
    event.preventDefault();
    onChoose(name);
    ((event.currentTarget as Element).children[names.indexOf(name)] as HTMLElement).focus();
  };
  return (
    <div class="tabs" role="tablist" aria-label={label} onKeyDown={onKeyDown}>
      {names.map((name) => (
        <div
          key={name}
          role="tab"
          aria-selected={name === current}
          tabIndex={name === current ? 0 : -1}
          onClick={() => onChoose(name)}
        >
          {name} {badgeOf?.(name)}
        </div>
      ))}
    </div>
  );
}

/** A number beside a name. Nothing is shown for zero. */
export function Count({ value, tone = '' }: { value: number; tone?: string }): VNode | null {
  return value > 0 ? <span class={`count ${tone}`}>{formatNumber(value)}</span> : null;
}
