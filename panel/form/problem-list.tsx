import type { JSX } from 'preact';
import { shorten } from '../../src/schema/json.ts';
import type { Problem } from '../../src/schema/json.ts';

const MOST_SHOWN = 5;

export function ProblemList({ problems }: { problems: Problem[] }): JSX.Element {
  return (
    <ul class="problem-list">
      {problems.slice(0, MOST_SHOWN).map(({ pointer, message }) => (
        <li>
          {pointer && <code>{shorten(pointer, 120)} </code>}
          {shorten(message, 300)}
        </li>
      ))}
      {problems.length > MOST_SHOWN && <li>…and more.</li>}
    </ul>
  );
}
