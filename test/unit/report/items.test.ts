import { expect, test } from 'vitest';
import { VALUE_DEPTH } from '../../../src/common/json.ts';
import { surfaceOf } from '../../../src/engine/model/surface.ts';
import { callItem, toolItem } from '../../../src/engine/report/items.ts';
import { Page } from '../../support/scripted-page.ts';

const tooDeep = Array.from({ length: VALUE_DEPTH + 1 }).reduce((inner) => [inner], 1);

test.each([
  [{}, 'whole', [undefined, undefined]],
  [{ tooDeep }, 'whole', [true, undefined]],
  [{}, tooDeep, [undefined, true]],
])('a call says which of its values were cut: %#', (input, output, cut) => {
  const { inputCut, outputCut } = callItem(new Page().call(input, output).log.model.rows.at(-1));
  expect([inputCut, outputCut]).toEqual(cut);
});

test('a tool says if its definition was cut', () => {
  const { model } = new Page().tool({ name: 'whole' }).tool({ name: 'deep', inputSchema: { tooDeep } }).log;
  const cut = surfaceOf(model)
    .tools.map(toolItem)
    .filter(({ definitionCut }) => definitionCut);
  expect(cut).toMatchObject([{ name: 'deep' }]);
});
