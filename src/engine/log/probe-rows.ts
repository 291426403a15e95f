import { getOrCreate } from '../../common/maps.ts';
import type { CallRow, Model, Row } from '../model/types.ts';

/** Stands in the Timeline for the calls that one probe made to one tool. */
export interface ProbeRow {
  kind: 'probe';
  /** That of its first call. */
  id: number;
  calls: CallRow[];
  isOpen: boolean;
}

/** Gathers each tool's probe calls where the first of them was. An open group is followed by its calls. */
export function foldProbeCalls(
  model: Model,
  rows: readonly Row[],
  isOpen: (group: ProbeRow) => boolean,
): readonly (Row | ProbeRow)[] {
  if (![...model.runs.values()].some(({ caller }) => caller === 'probe')) return rows;
  const groups = new Map<string, ProbeRow>();
  const folded = rows.flatMap((row): (Row | ProbeRow)[] => {
    if (row.kind !== 'call' || row.caller !== 'probe') return [row];
    const key = `${row.run?.split(' ')[0]} ${row.log.id}`;
    const group = getOrCreate(groups, key, (): ProbeRow => ({ kind: 'probe', id: row.id, calls: [], isOpen: false }));
    return group.calls.push(row) === 1 ? [group] : [];
  });
  for (const group of groups.values()) group.isOpen = isOpen(group);
  return folded.flatMap((row) => (row.kind === 'probe' && row.isOpen ? [row, ...row.calls] : [row]));
}
