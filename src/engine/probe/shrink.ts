import { isRecord } from '../../common/json.ts';

type Fails = (value: unknown) => Promise<boolean>;

/** The least size that still fails, given that `most` does. The smallest two come first, since they usually do. */
async function leastFailing(most: number, fails: (size: number) => Promise<boolean>): Promise<number> {
  let [low, high] = [0, most];
  while (low < high) {
    const size = low < 2 ? low : Math.floor((low + high) / 2);
    if (await fails(size)) high = size;
    else low = size + 1;
  }
  return high;
}

/** The shortest run of a list that still fails. */
async function shortestRun<Item>(items: Item[], fails: (run: Item[]) => Promise<boolean>): Promise<Item[]> {
  const start = items.slice(0, await leastFailing(items.length, (size) => fails(items.slice(0, size))));
  const last = (size: number): Item[] => start.slice(start.length - size);
  return last(await leastFailing(start.length, (size) => fails(last(size))));
}

/** The smallest value found for which `fails` is still true. A value that `isKept` is left as it is, or left out. */
export async function shrink(value: unknown, fails: Fails, isKept: (value: unknown) => boolean): Promise<unknown> {
  if (isKept(value)) return value;
  if (typeof value === 'number' && Number.isInteger(value)) {
    const signed = (size: number): number => (value < 0 ? 0 - size : size);
    return signed(await leastFailing(Math.abs(value), (size) => fails(signed(size))));
  }
  if (typeof value === 'string') return (await shortestRun(Array.from(value), (run) => fails(run.join('')))).join('');
  if (Array.isArray(value)) {
    const items: unknown[] = await shortestRun(value, fails);
    for (const [index, item] of items.entries()) {
      items[index] = await shrink(item, (smaller) => fails(items.with(index, smaller)), isKept);
    }
    return items;
  }
  if (!isRecord(value)) return value;
  let members = value;
  for (const key of Object.keys(value)) {
    const { [key]: _left, ...others } = members;
    if (await fails(others)) members = others;
  }
  for (const [key, item] of Object.entries(members)) {
    const around = members;
    members = { ...around, [key]: await shrink(item, (smaller) => fails({ ...around, [key]: smaller }), isKept) };
  }
  return members;
}
