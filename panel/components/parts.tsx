import type { Signal } from '@preact/signals';
import type { ComponentChildren, HTMLAttributes, InputHTMLAttributes, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { clip, formatNumber } from '../../src/common/text.ts';
import { frameAddress, frameLabel } from '../../src/engine/model/surface.ts';
import type { PageDocument } from '../../src/engine/model/types.ts';
import type { Problem } from '../../src/engine/schema/explain.ts';
import { useStore } from '../store/store.ts';
import { Button, CloseButton } from './button.tsx';

type BoxProps = HTMLAttributes<HTMLDivElement>;

interface Titled {
  title: string;
  children?: ComponentChildren;
}

/** Says why a view is empty, and what to do next. */
export function EmptyState({ title, text, children, state }: Titled & { text?: string; state?: string }): VNode {
  return (
    <div class="empty" data-empty={state}>
      <h2>{title}</h2>
      {text && <p>{text}</p>}
      {children}
    </div>
  );
}

type SectionProps = Titled & { aside?: ComponentChildren; look?: string };

/** A titled part of a detail pane. `aside` sits at the end of the title's line. */
export function Section({ title, aside, look = '', children }: SectionProps): VNode {
  return (
    <div class={`section stack ${look}`}>
      <div class="cluster">
        <h3>{title}</h3>
        {aside}
      </div>
      {children}
    </div>
  );
}

/** Why something was refused. Nothing is drawn without a text. */
export function Alert({ text, look = 'error' }: { text: string | undefined; look?: string }): VNode | null {
  return text ? (
    <p class={look} role="alert">
      {text}
    </p>
  ) : null;
}

type BannerProps = { name?: string; text: string; look?: string; onClose?: () => unknown } & BoxProps;

/** One sentence across a view, and any control after it. `name` is its `data-banner` handle. */
export function Banner({ name, text, look = '', onClose, children, ...attributes }: BannerProps): VNode {
  return (
    <div class={`banner ${look}`} data-banner={name} {...attributes}>
      <p>{text}</p>
      {onClose && <CloseButton label="Dismiss" onClick={onClose} />}
      {children}
    </div>
  );
}

/** Labelled facts. One with no value is left out. */
export function Facts({ facts }: { facts: Record<string, ComponentChildren> }): VNode {
  return (
    <dl class="facts">
      {Object.entries(facts).map(
        ([name, value]) =>
          Boolean(value) && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export function FilterInput({ query, hint }: { query: Signal<string>; hint?: string }): VNode {
  return (
    <input
      type="search"
      aria-label="Filter"
      placeholder="Filter"
      title={hint}
      spellcheck={false}
      value={query.value}
      onInput={(event) => (query.value = event.currentTarget.value)}
    />
  );
}

interface CheckboxProps {
  checked: boolean;
  onChange: (checked: boolean) => void;
  children: ComponentChildren;
  title?: string;
}

export function Checkbox({ checked, onChange, children, title }: CheckboxProps): VNode {
  return (
    <label class="check" title={title}>
      <input type="checkbox" checked={checked} onChange={(event) => onChange(event.currentTarget.checked)} />
      {children}
    </label>
  );
}

interface TextFieldProps extends Omit<InputHTMLAttributes<HTMLInputElement>, 'onChange' | 'role' | 'type' | 'list'> {
  label: string;
  onChange: (text: string) => void;
}

export function TextField({ label, onChange, ...attributes }: TextFieldProps): VNode {
  return <input aria-label={label} onInput={(event) => onChange(event.currentTarget.value)} {...attributes} />;
}

type Switch = 'reread' | 'debugLines' | 'preserveLog';

/** A checkbox for one of the saved settings. */
export function Setting({ name, text, title }: { name: Switch; text: string; title?: string }): VNode {
  const { changeSettings, settings } = useStore();
  return (
    <Checkbox checked={settings.value[name]} onChange={(isOn) => changeSettings({ [name]: isOn })} title={title}>
      {text}
    </Checkbox>
  );
}

export function Toggle({ on, title, text }: { on: Signal<boolean>; title: string; text: string }): VNode {
  return (
    <Button text={text} look="chip" title={title} aria-pressed={on.value} onClick={() => (on.value = !on.value)} />
  );
}

/** Opened by a button whose `popovertarget` is `name`, which is also its class. Its content exists only while it is open. */
export function Popover({ name, children }: { name: string; children: ComponentChildren }): VNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <div id={name} class={name} popover="auto" onBeforeToggle={({ newState }) => setOpen(newState === 'open')}>
      {isOpen && children}
    </div>
  );
}

type TagProps = { text: ComponentChildren; look?: string } & HTMLAttributes<HTMLSpanElement>;

export function Tag({ text, look = '', ...attributes }: TagProps): VNode {
  return (
    <span class={`tag ${look}`} {...attributes}>
      {text}
    </span>
  );
}

/** Flags something about a call or a tool. `name` is its `data-mark` handle. */
export function WarningTag({ name, text = name, title }: { name: string; text?: string; title: string }): VNode {
  return <Tag text={text} look="warning" data-mark={name} title={title} />;
}

/** Its content exists only while it is open. */
export function Disclosure({ title, hint, children }: Titled & { hint?: string }): VNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary title={hint}>{title}</summary>
      {isOpen && children}
    </details>
  );
}

interface ChoiceProps<Name extends string> {
  label: string;
  names: readonly Name[];
  current: Name;
  onChoose: (name: Name) => void;
  /** Shown after a tab's name. */
  badges?: Partial<Record<Name, ComponentChildren>>;
}

/** Buttons side by side, of which one is pressed. */
export function Segments<Name extends string>(props: ChoiceProps<Name> & { textOf?: (name: Name) => string }): VNode {
  const { label, names, current, onChoose, textOf = String } = props;
  return (
    <div class="segments" role="group" aria-label={label}>
      {names.map((name) => (
        <Button key={name} text={textOf(name)} aria-pressed={name === current} onClick={() => onChoose(name)} />
      ))}
    </div>
  );
}

export function Tabs<Name extends string>({ label, names, current, onChoose, badges }: ChoiceProps<Name>): VNode {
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
          {name} {badges?.[name]}
        </div>
      ))}
    </div>
  );
}

/** A number beside a name. Nothing is shown for zero. */
export function Count({ value, tone = '' }: { value: number; tone?: string }): VNode | null {
  return value > 0 ? <span class={`count ${tone}`}>{formatNumber(value)}</span> : null;
}

/** How many of `total` items to draw, and the button that draws more. Each press adds four times as many, up to `most`. */
export function useShowMore(total: number, first: number, { unit = '', most = 1000 } = {}): [number, VNode | false] {
  const [shown, setShown] = useState(first);
  const text = `Show more (${formatNumber(total - shown)} ${unit && `${unit} `}left)`;
  const showMore = (): void => setShown(shown + Math.min(4 * shown, most));
  return [shown, total > shown && <Button text={text} look="link" onClick={showMore} />];
}

type ShowMoreProps<Item> = { items: readonly Item[]; first?: number; children: (item: Item, index: number) => VNode };

/** A list that is drawn a part at a time. */
export function ShowMore<Item>({ items, first = 20, children }: ShowMoreProps<Item>): VNode {
  const [shown, more] = useShowMore(items.length, first);
  return (
    <>
      {items.slice(0, shown).map(children)}
      {more && <p class="more">{more}</p>}
    </>
  );
}

const FIRST_CHARACTERS = 4000;
/** Laying out more than this at once would freeze the panel. */
const MOST_CHARACTERS = 100_000;

/** Page text, as text. A long one is drawn a part at a time. */
export function LongText({ text, tone = '' }: { text: string; tone?: string }): VNode {
  const [shown, more] = useShowMore(text.length, FIRST_CHARACTERS, { unit: 'characters', most: MOST_CHARACTERS });
  if (text === '') return <p class="muted">Empty text</p>;
  return (
    <div>
      <pre class={tone}>{text.slice(0, shown)}</pre>
      {more}
    </div>
  );
}

const MOST_PROBLEMS = 10;

type ProblemsProps = { problems?: Problem[]; lead?: string } & BoxProps;

/** A box of problems, after `lead` and any children. Nothing is drawn if there are none. */
export function ProblemList({ problems = [], lead, children, ...attributes }: ProblemsProps): VNode | null {
  if (problems.length === 0) return null;
  return (
    <div class="notice warning" {...attributes}>
      {lead && <p>{lead}</p>}
      {children}
      <ul class="problem-list">
        {problems.slice(0, MOST_PROBLEMS).map(({ pointer, message }) => (
          <li>
            {pointer && <code>{clip(pointer, 120)} </code>}
            {clip(message, 300)}
          </li>
        ))}
        {problems.length > MOST_PROBLEMS && <li>and {formatNumber(problems.length - MOST_PROBLEMS)} more</li>}
      </ul>
    </div>
  );
}

/** A long `address` loses its start, since frames of one site differ at the end. What `label` has before it stays. */
export function FrameName({ label, address = label }: { label: string; address?: string }): VNode {
  return (
    <span class="tag frame" title={`In the frame ${clip(label)}`}>
      {label.slice(0, label.length - address.length)}
      <span class="ellipsis">
        <bdi dir="ltr">{clip(address)}</bdi>
      </span>
    </span>
  );
}

/** Names a row's frame. */
export function FrameTag({ document }: { document: PageDocument }): VNode | null {
  return document.top ? null : <FrameName label={frameLabel(document)} address={frameAddress(document.url)} />;
}
