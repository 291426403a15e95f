import { describe, expect, test } from 'vitest';
import { checkText } from '../../../src/engine/mcp/check-text.ts';
import { durationOf, messagesOf, exchangeStatus } from '../../../src/engine/mcp/status.ts';
import { Traffic } from '../../../src/engine/mcp/traffic.ts';
import type { Direction, Incoming } from '../../../src/engine/mcp/types.ts';
import { call, DONE, failure, fixture, notify, request, result } from './messages.ts';

type Sent = [Direction, unknown, Partial<Incoming<number>>?];
const UP = 'client-to-server';
const DOWN = 'server-to-client';

function watch(...sent: Sent[]) {
  const traffic = new Traffic<number>();
  for (const [index, [direction, payload, more]] of sent.entries()) {
    traffic.add({ connection: 'a', direction, json: JSON.stringify(payload), time: index * 10, ref: index, ...more });
  }
  return traffic;
}

function replay(name: string) {
  const frames = fixture(`frames/${name}.jsonl`).trim().split('\n');
  const messages = frames.map((line) => JSON.parse(line)).filter(({ payload }) => typeof payload !== 'string');
  return watch(...messages.map(({ direction, payload }): Sent => [direction, payload]));
}

const statuses = (traffic: Traffic<number>) => traffic.exchanges.map(exchangeStatus);
const faultsIn = (traffic: Traffic<number>) =>
  traffic.exchanges
    .flatMap(messagesOf)
    .flatMap(({ id, faults }) => faults.map(({ severity, rule }) => `${id} ${severity} ${rule}`));
const tiesIn = (traffic: Traffic<number>) =>
  traffic.exchanges.flatMap(({ method, parent }) =>
    parent ? `${method} ${parent.relation} ${parent.exchange.method}` : [],
  );

describe('captured traffic', () => {
  // Each of these asked initialize for 2026-07-28, on purpose.
  const PROBED = ['probe-4 warning era'];

  test.each([
    ['mcpb-1.2.1', PROBED],
    ['mcpb-1.6.4', PROBED],
    ['mcpb-4.0.0', PROBED],
    ['mcpb-5.1.0', PROBED],
    ['mcpb-5.1.0-native', PROBED],
    ['mcpb-5.1.0-iframe', []],
    ['sdk-2.6.0-2025-11-25', []],
    ['sdk-2.6.0-2026-07-28', ['raw-1 error era', 'raw-2 error era', 'raw-3 error era', 'raw-4 error era']],
    [
      'mcpb-5.1.0-two-clients',
      ['0 warning second-initialize', '1 warning id-shared', '1 error id-in-use', '1 warning id-shared'],
    ],
  ])('%s has only its deliberate faults, live or pasted', (name, faults) => {
    const traffic = replay(name);
    expect(faultsIn(traffic)).toEqual(faults);
    expect(statuses(traffic).filter((status) => status === 'pending' || status === 'stray')).toEqual([]);
    expect(traffic.invalid.size).toBe(faults.filter((fault) => fault.includes('error')).length);

    const text = fixture(`frames/${name}.jsonl`);
    const bare = text.replace(/^.*"payload":(.*)\}$/gm, '$1').replace(/^"mcp-.*$/gm, '');
    const rules = faults.map((fault) => fault.split(' ')[2]).sort();
    for (const pasted of [text, bare])
      expect(
        checkText(pasted)
          .faults.map(({ rule }) => rule)
          .sort(),
      ).toEqual(rules);
  });

  test('a handshake connection, where both sides use id 0', () => {
    const traffic = replay('sdk-2.6.0-2025-11-25');
    expect(traffic.connections).toMatchObject([
      {
        era: 'handshake',
        version: '2025-11-25',
        client: { name: 'c 1', capabilities: { elicitation: { form: {} } } },
        server: { name: 'demo 1', capabilities: { resources: { subscribe: true } } },
      },
    ]);
    expect(tiesIn(traffic)).toEqual([
      'elicitation/create during tools/call',
      'notifications/resources/updated subscription resources/subscribe',
    ]);
  });

  test('a stateless connection, which a refused initialize does not change', () => {
    const traffic = replay('sdk-2.6.0-2026-07-28');
    expect(traffic.connections).toMatchObject([
      { era: 'stateless', version: '2026-07-28', client: { name: 'c 1' }, server: { capabilities: { tools: {} } } },
    ]);
    expect(statuses(traffic).slice(2, 4)).toEqual(['input-required', 'ok']);
    expect(tiesIn(traffic)).toEqual([
      'tools/call retry tools/call',
      'notifications/subscriptions/acknowledged subscription subscriptions/listen',
      'notifications/resources/updated subscription subscriptions/listen',
      'notifications/cancelled cancellation subscriptions/listen',
    ]);
  });

  test('a refused server/discover does not make a connection stateless', () => {
    expect(replay('mcpb-5.1.0').connections).toMatchObject([{ era: 'handshake', version: '2025-11-25' }]);
  });
});

describe('pairing', () => {
  test('goes by connection, direction and id, whatever the order of the answers', () => {
    const traffic = watch(
      [UP, call(1)],
      [UP, call('1')],
      [UP, call(1), { connection: 'b' }],
      [UP, result(1, {})],
      [DOWN, failure('1', -32602)],
      [DOWN, result(1, { ...DONE, isError: true })],
    );
    expect(statuses(traffic)).toEqual(['tool-error', 'protocol-error', 'pending', 'stray']);
    expect(traffic.exchanges.map(durationOf)).toEqual([50, 30, undefined, undefined]);
  });

  test('relations progress by its token, and a cancellation by its id', () => {
    const traffic = watch(
      [UP, call(1, { _meta: { progressToken: 'p' } })],
      [UP, call(2)],
      [DOWN, notify('progress', { progressToken: 'p', progress: 1, total: 2 })],
      [DOWN, notify('progress', { progressToken: 'p', progress: 1 })],
      [DOWN, notify('message', { level: 'info', data: 'either call' })],
      [UP, notify('cancelled', { requestId: 2 })],
    );
    expect(statuses(traffic).slice(0, 2)).toEqual(['pending', 'cancelled']);
    const children = traffic.exchanges.slice(0, 2).map((exchange) => exchange.children?.map(({ first }) => first.ref));
    expect(children).toEqual([[2, 3], [5]]);
    expect(faultsIn(traffic)).toEqual(['undefined warning progress']);
  });

  test('relations a list change to the call that made it and to the listing that follows', () => {
    const traffic = watch(
      [UP, call(1)],
      [DOWN, notify('tools/list_changed')],
      [DOWN, result(1, DONE)],
      [UP, request(2, 'tools/list')],
      [UP, request(3, 'tools/list')],
    );
    expect(tiesIn(traffic)).toEqual([
      'notifications/tools/list_changed during tools/call',
      'tools/list refresh notifications/tools/list_changed',
    ]);
  });

  test('a request that is reported after its response still gets it, unless it was sent later', () => {
    const traffic = watch(
      [DOWN, result(2, DONE), { time: 5 }],
      [DOWN, notify('progress', { progressToken: 1, progress: 1 }), { time: 1010 }],
      [DOWN, result(1, DONE), { time: 1020 }],
      [UP, call(1, { _meta: { progressToken: 1 } }), { time: 1000 }],
      [UP, call(2), { time: 2000 }],
    );
    expect(statuses(traffic)).toEqual(['stray', 'ok', 'notification', 'pending']);
    expect(tiesIn(traffic)).toEqual(['notifications/progress progress tools/call']);
    expect(faultsIn(traffic)).toEqual(['2 warning stray-response']);
  });

  test('a call that another frame reports late takes what was sent during it, and nothing else', () => {
    const traffic = watch(
      [DOWN, notify('tools/list_changed'), { time: 5 }],
      [DOWN, request(0, 'roots/list'), { time: 20 }],
      [DOWN, result(1, DONE), { time: 30 }],
      [DOWN, notify('prompts/list_changed'), { time: 40 }],
      [UP, call(1), { time: 10 }],
      [UP, call(2), { time: 60 }],
      [DOWN, notify('resources/list_changed'), { time: 50 }],
    );
    expect(tiesIn(traffic)).toEqual(['roots/list during tools/call']);
  });

  test('the relations are the same in whichever order two frames report', () => {
    const orders = (one, other) =>
      one.length > 0 && other.length > 0
        ? [
            ...orders(one.slice(1), other).map((rest) => [one[0], ...rest]),
            ...orders(one, other.slice(1)).map((rest) => [other[0], ...rest]),
          ]
        : [[...one, ...other]];
    const server = [
      [UP, call(1), { time: 10 }],
      [UP, result(0, { roots: [] }), { time: 25 }],
      [UP, call(2), { time: 60 }],
      [UP, call(3), { time: 90 }],
    ];
    const client = [
      [DOWN, request(0, 'roots/list'), { time: 20 }],
      [DOWN, result(1, DONE), { time: 30 }],
      [DOWN, notify('prompts/list_changed'), { time: 40 }],
      [DOWN, notify('tools/list_changed'), { time: 70 }],
      [DOWN, result(2, DONE), { time: 80 }],
    ];
    for (const order of orders(server, client)) {
      const relations = watch(...order).exchanges.flatMap(({ method, parent }) =>
        parent ? `${method} ${parent.exchange.first.id}` : [],
      );
      expect(relations, order.map((sent) => sent[2].time).join()).toEqual([
        'roots/list 1',
        'notifications/tools/list_changed 2',
      ]);
    }
  });

  test('an HTTP response answers its own request or none', () => {
    const traffic = watch(
      [UP, call(1), { stream: 1 }],
      [DOWN, failure(null, -32000), { stream: 1 }],
      [UP, call(2), { stream: 2 }],
      [DOWN, result(9, DONE), { stream: 2 }],
      [UP, call(3), { stream: 3 }],
      [DOWN, notify('message', { level: 'info', data: 1 }), { stream: 3 }],
    );
    traffic.endStream('a', 3);
    expect(statuses(traffic)).toEqual(['protocol-error', 'invalid', 'unanswered', 'notification']);
    expect(tiesIn(traffic)).toEqual(['notifications/message stream tools/call']);

    traffic.add({ connection: 'a', direction: DOWN, json: JSON.stringify(result(3, DONE)), ref: 6, stream: 4 });
    expect(statuses(traffic)).toEqual(['protocol-error', 'invalid', 'ok', 'notification']);
  });

  test('a message that was too large to keep is paired and not judged', () => {
    const traffic = watch([UP, call(1)], [DOWN, { id: 1, result: {} }, { partial: true }]);
    expect([statuses(traffic), faultsIn(traffic)]).toEqual([['unchecked'], []]);
  });
});
