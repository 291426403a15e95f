import type { VNode } from 'preact';
import { formatPath } from '../../src/common/diff-words.ts';
import { clip } from '../../src/common/text.ts';
import { describeOrigin } from '../../src/engine/replay/carries.ts';
import type { Carry } from '../../src/engine/replay/origins.ts';
import { Token } from '../components/json-tree.tsx';
import { Checkbox, Section } from '../components/parts.tsx';
import type { ReplayEntry, ReplayRun } from '../store/replay-run.ts';

const HINT = 'Use what the page gives in this replay. Switched off, the next replay sends the recorded value.';

/** The arguments of a step that came from the page, each with a switch. */
export function CarriedValues({ run, entry }: { run: ReplayRun; entry: ReplayEntry }): VNode | null {
  const index = entry.number - 1;
  const carries = run.replay.carries.usedBy(index);
  const { choices } = run;
  const { uncarried = [] } = choices.value;
  const toggle = ({ text }: Carry, isOn: boolean): void => {
    const others = uncarried.filter((other) => other !== text);
    choices.value = { ...choices.value, uncarried: isOn ? others : [...others, text] };
  };
  if (carries.length === 0) return null;
  return (
    <Section title="Carried values">
      {carries.map((carry, key) => {
        const isOn = !uncarried.includes(carry.text);
        const live = isOn ? run.carriedValue(carry) : undefined;
        const places = carry.uses.filter(({ step }) => step === index).map(({ path }) => formatPath(path));
        return (
          <div key={key} class="cluster" data-testid="carry">
            <Checkbox checked={isOn} title={HINT} onChange={(checked) => toggle(carry, checked)}>
              <span>
                <code>{clip(places.join(', '), 80)}</code> from <code>{clip(describeOrigin(carry), 120)}</code>
              </span>
            </Checkbox>
            <span class="code carried">
              <Token value={carry.value} />
              {live !== undefined && live !== carry.value && (
                <>
                  {' → '}
                  <Token value={live} />
                </>
              )}
            </span>
          </div>
        );
      })}
    </Section>
  );
}
